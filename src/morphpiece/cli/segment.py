"""The command that writes running text as morphemes."""

import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

import click

from morphpiece.cli.line_loop import Parts, by_words, each_line, line_options, whole
from morphpiece.cli.lines import dropout_options
from morphpiece.cli.options import model_option
from morphpiece.cli.paths import INPUT, Output
from morphpiece.core.dropout import Dropout
from morphpiece.segmenting.capping import write_piece_counts
from morphpiece.segmenting.pieces import STYLES
from morphpiece.tokenizer import Tokenizer


@click.command()
@line_options
@model_option
@click.option(
    "--style",
    type=click.Choice(list(STYLES)),
    default="canonical",
    show_default=True,
    help="Write batting as 'bat #ing', 'batt #ing', 'batt@@ ing' or '▁batt ing'.",
)
@click.option("--guess", is_flag=True, help="Split unknown words too, by guessing their stems.")
@click.option(
    "--protect",
    multiple=True,
    metavar="PATTERN",
    help="What this regular expression matches stays in one piece. Repeat it for several.",
)
@click.option(
    "--vocabulary",
    type=INPUT,
    metavar="FILE",
    help="Pieces and their counts. A piece that it lacks is split further.",
)
@click.option("--threshold", type=int, metavar="N", help="So is one with a lower count than this.")
@click.option(
    "--write-vocabulary",
    type=Output(kind="vocabulary"),
    metavar="FILE",
    help="Count the pieces that are printed.",
)
@dropout_options
def segment(
    text: tuple[str, ...],
    source: str | None,
    tokenizer: Tokenizer,
    write_vocabulary: str | None,
    dropout: float,
    seed: int | None,
    **options: Any,
) -> None:
    """Split running text into morphemes, whatever the tokenizer's vocabulary."""
    tokenizer.segment("", dropout=dropout, seed=seed, **options)  # to refuse before any work
    segmenter = tokenizer._segmenter.prepared(**options)
    space_mark, counts = STYLES[options["style"]].before, Counter[str]()
    # A span or a line's random numbers may depend on all of the line.
    needs_line = "--protect" if options["protect"] else "--dropout" if dropout else None

    @by_words
    def convert(words: str) -> str:
        nonlocal space_mark
        if space_mark and space_mark in words:
            warnings.warn(f"the input holds {space_mark}, which stands for a space", stacklevel=1)
            space_mark = ""
        pieces = segmenter(words, Dropout.checked(dropout, seed) if dropout else None)
        if write_vocabulary:
            counts.update(pieces.split())
        return pieces

    def convert_whole(parts: Parts) -> Iterable[bytes]:
        return convert([whole(parts, str(needs_line))])

    each_line(text, source, convert_whole if needs_line else convert, in_blocks=not needs_line)
    if write_vocabulary:
        write_piece_counts(write_vocabulary, counts)
