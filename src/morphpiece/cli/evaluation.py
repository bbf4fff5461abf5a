"""The commands that measure tokenizers."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import click

from morphpiece.analyzer import Analyzer
from morphpiece.cli.options import any_model_option, corpus_options, load_any_tokenizer
from morphpiece.cli.paths import CORPUS, INPUT, MODEL, OUTPUT
from morphpiece.evaluation import comparison
from morphpiece.evaluation.gold import read_golds
from morphpiece.evaluation.page import page
from morphpiece.evaluation.scores import (
    Files,
    Scores,
    formatted,
    label_of,
    score_analyzer_files,
    score_files,
)
from morphpiece.evaluation.subjects import Subject, load_subject, our_subject
from morphpiece.io.corpus import corpus_files, read_corpus
from morphpiece.io.files import replacing
from morphpiece.io.progress import showing_progress
from morphpiece.load import find
from morphpiece.portable.folder import TIKTOKEN, TOKENIZER

_ROW_KEYS = "fertility fallback_share split_share byte_rate round_trip_failures".split()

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
@any_model_option
@click.option(
    "--analyzer", type=INPUT, metavar="FILE", help="Score this analyzer, and no tokenizer."
)
@click.option("--guess", is_flag=True, help="Let the analyzer guess unknown stems.")
@_gold
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@corpus_options
def evaluate(
    corpus: tuple[str, ...],
    model: str,
    analyzer: str | None,
    guess: bool,
    gold_files: tuple[str, ...],
    as_json: bool,
    field: str,
    document: str,
    encoding: str | None,
) -> None:
    """Score a tokenizer or an analyzer on a corpus and gold files."""
    if not corpus and not gold_files:
        raise click.UsageError("Give a corpus or --gold.")
    if guess and not analyzer:
        raise click.UsageError("A tokenizer never guesses; --guess goes with --analyzer.")
    golds = read_golds(gold_files, encoding=encoding)
    files = _files(corpus, field, document, encoding) if corpus else None
    with showing_progress(sys.stderr.isatty()):
        if analyzer:
            scores, by_file = score_analyzer_files(
                Analyzer.load(analyzer), files, golds, guess=guess
            )
        else:
            scores, by_file = score_files(_subject(model, model), files, golds)
    if as_json:
        everything = {**scores, "files": by_file} if by_file else scores
        click.echo(json.dumps(everything, indent=2, ensure_ascii=False))
        return
    width = max(len(label_of(key)) for key in scores)
    for key, value in scores.items():
        click.echo(f"{label_of(key):<{width}}  {formatted(value):>8}")
    if by_file:
        click.echo(f"\n{_rows(by_file)}")


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=CORPUS, nargs=-1, required=True)
@any_model_option
@click.option(
    "-o", "--output", type=OUTPUT, default="comparison.html", metavar="FILE", help="The page."
)
@click.option(
    "--with",
    "others",
    type=MODEL,
    multiple=True,
    metavar="TOKENIZER",
    help="A Hugging Face name or file, a SentencePiece model, or one of ours. Repeat it for more.",
)
@_gold
@click.option(
    "--baselines",
    default=",".join(comparison.TRAINED),
    help="Which to train, with commas, or none.",
)
@click.option(
    "--keep-whole",
    default=",".join(map(str, comparison.KEEP_WHOLE)),
    help="The settings to train ours again with, or none.",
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
    """Put a tokenizer beside others on the same text, in one HTML page."""
    if unknown := [name for name in _items(baselines) if name not in comparison.TRAINED]:
        raise click.UsageError(f"{unknown[0]!r} is not one of {', '.join(comparison.TRAINED)}.")
    if not all(map(str.isdecimal, _items(keep_whole))):
        raise click.UsageError("--keep-whole takes whole numbers, as in 0,1000.")
    with showing_progress():
        compared = comparison.compare(
            _subject(f"morphpiece {Path(model).name}", model),
            [load_subject(name) for name in others],
            _files(corpus, field, document, encoding),
            read_golds(gold_files, encoding=encoding),
            baselines=_items(baselines),
            keep_whole=list(map(int, _items(keep_whole))),
            samples=samples,
        )
    title = f"Tokenizers on {', '.join(Path(path).name for path in corpus[:3])}"
    with replacing(output) as temporary:
        temporary.write_text(page(compared, title), "utf-8", errors="replace")
    click.echo(f"Wrote {output}.", err=True)


def _subject(title: str, model: str) -> Subject:
    """A tokenizer of ours has the title. Any other goes by its own name."""
    path = Path(model, TOKENIZER) if Path(model).is_dir() else Path(model)
    is_foreign = path.suffix in (".json", ".model") and not path.with_name(TIKTOKEN).is_file()
    if is_foreign and path.is_file() and not find(model).build:
        return load_subject(model)
    return our_subject(title, load_any_tokenizer(model))


def _files(corpus: tuple[str, ...], field: str, document: str, encoding: str | None) -> Files:
    """A file that is named twice is read twice."""
    named = defaultdict(list)
    for path in corpus_files(corpus):
        named[str(path)].append(path)
    return {
        name: read_corpus(paths, field=field, document=document, encoding=encoding)
        for name, paths in named.items()
    }


def _rows(by_file: dict[str, Scores]) -> str:
    """The measures by which one language is seen to suffer. JSON has them all."""
    keys = [key for key in _ROW_KEYS if any(key in scores for scores in by_file.values())]
    rows = [["file", *map(label_of, keys)]]
    for name, scores in by_file.items():
        rows.append([name, *(formatted(scores[key]) if key in scores else "–" for key in keys)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )


def _items(option: str) -> list[str]:
    return [] if option == "none" else option.replace(",", " ").split()
