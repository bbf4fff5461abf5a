"""The command that trains a tokenizer."""

import click

from morphpiece.analyzer import Analyzer
from morphpiece.cli.options import corpus_options, count_columns_option, load_table, whole_counts
from morphpiece.cli.paths import CORPUS, INPUT, MODEL, Output
from morphpiece.core.normalize import STEPS
from morphpiece.core.pretokenize import DIGIT_MODES
from morphpiece.core.vocabulary import FALLBACKS
from morphpiece.io.corpus import read_corpus
from morphpiece.io.progress import showing_progress
from morphpiece.tokenizer import Tokenizer
from morphpiece.training.options import SHARED_WORDS


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=CORPUS, nargs=-1)
@click.option(
    "-o",
    "--output",
    type=Output(kind="tokenizer"),
    required=True,
    metavar="FILE",
    help="Where to save the tokenizer.",
)
@click.option(
    "--table",
    "tables",
    type=MODEL,
    multiple=True,
    metavar="TABLE",
    help="A bundled language or a table file. Repeat it for several languages.",
)
@click.option(
    "--shared-words",
    type=click.Choice(SHARED_WORDS),
    show_default="commonest, where the tables have frequencies",
    help="Which table takes a word that several have.",
)
@click.option(
    "--counts", type=INPUT, metavar="FILE", help="Words and their counts, one pair a line."
)
@count_columns_option
@click.option("--analyzer", type=INPUT, default="auto", help="auto, none, or an analyzer file.")
@click.option("--vocab-size", type=int, default=32_000, help="The most ids.")
@click.option("--keep-whole", type=int, default=0, help="How many frequent words stay unsplit.")
@click.option("--fallback", type=click.Choice(FALLBACKS), default="bpe", help="For unknown words.")
@click.option("--digits", type=click.Choice(DIGIT_MODES), default="single", help="How they group.")
@click.option(
    "--special-token",
    "special_tokens",
    multiple=True,
    metavar="NAME",
    help="Repeat it for each. They replace the default ones.",
)
@click.option(
    "--normalize", multiple=True, metavar="STEP", help=f"Any of {', '.join(STEPS)}; this is lossy."
)
@corpus_options
def train(
    corpus: tuple[str, ...],
    output: str,
    tables: tuple[str, ...],
    shared_words: str | None,
    counts: str | None,
    count_columns: str | None,
    analyzer: str,
    vocab_size: int,
    keep_whole: int,
    fallback: str,
    digits: str,
    special_tokens: tuple[str, ...],
    normalize: tuple[str, ...],
    field: str,
    document: str,
    encoding: str | None,
) -> None:
    """Train a tokenizer on a corpus, on word counts, or on both."""
    if not corpus and not counts:
        raise click.UsageError("Give a corpus or --counts.")
    texts = read_corpus(corpus, field=field, document=document, encoding=encoding)
    with showing_progress():
        tokenizer = Tokenizer.train(
            texts,
            counts=whole_counts(counts, encoding, count_columns) if counts else None,
            table=[load_table(name) for name in tables],
            analyzer=(
                "auto"
                if analyzer == "auto"
                else None
                if analyzer == "none"
                else Analyzer.load(analyzer)
            ),
            vocab_size=vocab_size,
            keep_whole=keep_whole,
            fallback=fallback,
            digits=digits,
            special_tokens=special_tokens or None,
            normalize=",".join(normalize),
            shared_words=shared_words,
        )
    tokenizer.save(output)
    filled = "" if tokenizer.vocab_size == vocab_size else "; the corpus is too small for more"
    click.echo(f"Saved {tokenizer.vocab_size:,} ids to {output}{filled}.", err=True)
