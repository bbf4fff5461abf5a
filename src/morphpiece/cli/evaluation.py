"""The commands that measure tokenizers."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from morphpiece.analyzer import Analyzer
from morphpiece.cli.options import any_model_option, corpus_options
from morphpiece.cli.paths import CORPUS, INPUT, MODEL, Output
from morphpiece.evaluation import comparison
from morphpiece.evaluation.gold import read_golds
from morphpiece.evaluation.scores import (
    Files,
    Scores,
    formatted,
    label_of,
    score_analyzer_files,
    score_files,
)
from morphpiece.evaluation.subjects import load_subject
from morphpiece.io.corpus import corpus_files, read_corpus
from morphpiece.io.files import replacing
from morphpiece.io.progress import showing_progress

# Those by which one language is seen to suffer, and one tokenizer to be better than another.
_FILE_MEASURES = "fertility fallback_share split_share byte_rate round_trip_failures".split()
_TOKENIZER_MEASURES = (
    "vocab_size fertility unknown_rate round_trip_failures morpheme_f1 boundary_f1 right_stem"
).split()

_gold = click.option(
    "--gold",
    "gold_files",
    type=INPUT,
    multiple=True,
    metavar="FILE",
    help="Segmented words or sentences, or a treebank. Repeat it for several.",
)


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=CORPUS, nargs=-1)
@click.option(
    "-m",
    "--model",
    type=MODEL,
    metavar="MODEL",
    help="A language, such as finnish, a file of ours, a tokenizer.json or a SentencePiece model.",
)
@click.option(
    "--analyzer", type=INPUT, metavar="FILE", help="Score this analyzer, and no tokenizer."
)
@click.option("--guess", is_flag=True, help="Let the analyzer guess unknown stems.")
@_gold
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@corpus_options
def evaluate(
    corpus: tuple[str, ...],
    model: str | None,
    analyzer: str | None,
    guess: bool,
    gold_files: tuple[str, ...],
    as_json: bool,
    field: str,
    document: str,
    encoding: str | None,
) -> None:
    """Score a tokenizer or an analyzer on a corpus and gold files.

    The scores are of the tokens that a model would see. A gold file is any list of split words
    that `table build` takes, or a CoNLL-U treebank.

    \b
    On a corpus:
      tokens per word   for each word between white space, a document at a time
      words by route    shares of the words that have no capital
      byte tokens       those from byte fallback, and parts of a character
      Rényi efficiency  the entropy of order 2.5, over log(vocabulary size)

    \b
    On split words:
      morpheme F1       right morphemes, by longest common subsequence, as in
                        SIGMORPHON 2022; sentences are compared without case
      boundary F1       right cuts inside words, whatever the pieces are called

    \b
    On a treebank, where "words" are nouns, verbs and adjectives:
      stem sharing      inflected words that are known and have their lemma's stems
      right_stem        inflected words that have their lemma's stem tokens
      wrong_stem        those that are split with another stem
      name_split        uninflected names that get an affix
      name_stem         inflected names that start with their lemma's tokens
      collapse          lemmas, beyond the first, that have the same stems
      thin_stem         split words whose stems have under half the lemma's letters
      function_split    adpositions, conjunctions and particles in several tokens
      bytes_or_glue     tokens that are a byte or <glue>

    Read those together: splitting nothing makes right_stem zero, and splitting everything raises
    name_split, collapse and thin_stem. Each n_ figure counts what a share is taken of.
    """
    if (model is None) == (analyzer is None):
        raise click.UsageError("Give either -m, as in -m finnish, or --analyzer.")
    if not corpus and not gold_files:
        raise click.UsageError("Give a corpus or --gold.")
    if guess and not analyzer:
        raise click.UsageError("A tokenizer never guesses; --guess goes with --analyzer.")
    golds = read_golds(gold_files, encoding=encoding)
    files = _files(corpus, field, document, encoding) if corpus else None
    with showing_progress(sys.stderr.isatty()):
        if model is None:
            scores, by_file = score_analyzer_files(
                Analyzer.load(str(analyzer)), files, golds, guess=guess
            )
        else:
            scores, by_file = score_files(load_subject(model, from_hub=False), files, golds)
    if as_json:
        everything = {**scores, "files": by_file} if by_file else scores
        click.echo(json.dumps(everything, indent=2, ensure_ascii=False))
        return
    width = max(len(label_of(key)) for key in scores)
    for key, value in scores.items():
        click.echo(f"{label_of(key):<{width}}  {formatted(value):>8}")
    if by_file:
        click.echo(f"\n{_table('file', list(by_file.items()), _FILE_MEASURES)}")


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=CORPUS, nargs=-1, required=True)
@any_model_option
@click.option(
    "-o",
    "--output",
    type=Output(kind="page"),
    default="comparison.html",
    metavar="FILE",
    help="The page.",
)
@click.option(
    "--with",
    "others",
    type=MODEL,
    multiple=True,
    metavar="TOKENIZER",
    help="A language, a file of ours or others, or a Hugging Face name. Repeat it for more.",
)
@_gold
@click.option(
    "--baselines",
    default=",".join(comparison.QUICK),
    help="Which to train, with commas, or none. portable and morfessor are slower; all adds them.",
)
@click.option(
    "--keep-whole",
    default="none",
    help="The settings to train ours again with, as in 0,1000,4000.",
)
@click.option("--sample", "samples", multiple=True, metavar="TEXT", help="A sentence to show.")
@corpus_options
def compare(
    corpus: tuple[str, ...],
    model: str,
    output: str,
    others: tuple[str, ...],
    gold_files: tuple[str, ...],
    baselines: str,
    keep_whole: str,
    samples: tuple[str, ...],
    field: str,
    document: str,
    encoding: str | None,
) -> None:
    """Put a tokenizer beside others on the same text, in a table and an HTML page."""
    trained = comparison.TRAINED if baselines == "all" else _items(baselines)
    if unknown := [name for name in trained if name not in comparison.TRAINED]:
        raise click.UsageError(f"{unknown[0]!r} is not one of {', '.join(comparison.TRAINED)}.")
    if not all(map(str.isdecimal, _items(keep_whole))):
        raise click.UsageError("--keep-whole takes whole numbers, as in 0,1000.")
    first = load_subject(model, from_hub=False)
    with showing_progress(sys.stderr.isatty()):
        compared = comparison.compare(
            replace(first, name=f"morphpiece {first.name}") if first.ours else first,
            [load_subject(name) for name in others],
            _files(corpus, field, document, encoding),
            read_golds(gold_files, encoding=encoding),
            baselines=trained,
            keep_whole=list(map(int, _items(keep_whole))),
            samples=samples,
        )
    title = f"Tokenizers on {', '.join(Path(path).name for path in corpus[:3])}"
    with replacing(output) as temporary:
        temporary.write_text(comparison.page(compared, title), "utf-8", "replace", newline="")
    rows = [(result.subject.name, result.scores) for result in compared.results]
    click.echo(_table("tokenizer", rows, _TOKENIZER_MEASURES))
    click.echo(f"Wrote {output}.", err=True)


def _files(corpus: tuple[str, ...], field: str, document: str, encoding: str | None) -> Files:
    return {
        path.as_posix(): read_corpus([path], field=field, document=document, encoding=encoding)
        for path in corpus_files(corpus)
    }


def _table(heading: str, named: Sequence[tuple[str, Scores]], measures: Sequence[str]) -> str:
    every = dict.fromkeys(key for _, scores in named for key in scores)
    keys = [key for key in every if key.partition(":")[0] in measures]
    rows = [[heading, *map(label_of, keys)]]
    for name, scores in named:
        rows.append([name, *(formatted(scores[key]) if key in scores else "–" for key in keys)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )


def _items(option: str) -> list[str]:
    return [] if option == "none" else option.replace(",", " ").split()
