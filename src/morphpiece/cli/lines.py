"""The commands that work line by line. Only a line feed ends a line, and each gives one line."""

import codecs
import io
import os
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import click

from morphpiece.cli.long_lines import at_spaces, id_runs, parts, written
from morphpiece.cli.options import Command, model_option
from morphpiece.cli.paths import INPUT, OUTPUT, check_not_printed_to
from morphpiece.core.dropout import Dropout
from morphpiece.errors import MorphPieceError
from morphpiece.io.opening import open_unpacked
from morphpiece.segmenting.piece_counts import write_piece_counts
from morphpiece.segmenting.styles import STYLES
from morphpiece.tokenizer import Tokenizer

_BLOCK_BYTES = 1 << 16
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_allow_special = click.option(
    "--allow-special", is_flag=True, help="Read the names of special tokens as those tokens."
)
_skip_special = click.option("--skip-special", is_flag=True, help="Leave special tokens out.")


def _dropout_options(command: Command) -> Command:
    dropout = click.option(
        "--dropout",
        type=float,
        default=0.0,
        metavar="P",
        help="The chance that a word is cut finer.",
    )
    seed = click.option("--seed", type=int, help="With it, dropout gives the same on each run.")
    return dropout(seed(command))


def _line_options(command: Command) -> Command:
    text = click.argument("text", nargs=-1)
    source = click.option(
        "-i",
        "--input",
        "source",
        type=INPUT,
        metavar="FILE",
        help="Read this file, not standard input.",
    )
    return text(source(model_option(command)))


@click.command()
@_line_options
@_allow_special
@_dropout_options
def tokenize(
    text: tuple[str, ...], source: str | None, tokenizer: Tokenizer, **options: Any
) -> None:
    """Turn text into tokens."""
    _each_line(text, source, _encoding(tokenizer, list(tokenizer.vocab()), **options))


@click.command()
@_line_options
@_skip_special
@click.option(
    "--keep-unknown",
    is_flag=True,
    help="Pass on what is no token, such as <unk>. Each line then gives one line of valid text.",
)
def detokenize(
    text: tuple[str, ...],
    source: str | None,
    tokenizer: Tokenizer,
    skip_special: bool,
    keep_unknown: bool,
) -> None:
    """Turn tokens into text."""

    def convert(line: bytes) -> Iterator[bytes]:
        if keep_unknown:
            decoded = tokenizer.detokenize(
                _fields(line), skip_special=skip_special, keep_unknown=True
            )
            yield decoded.replace("\n", " ").encode(errors="replace")
        else:
            ids = list(map(tokenizer.token_to_id, _fields(line)))
            yield tokenizer.decode_bytes(ids, skip_special=skip_special)

    _each_line(text, source, convert, lossless=False)


@click.command()
@_line_options
@_allow_special
@_dropout_options
def encode(text: tuple[str, ...], source: str | None, tokenizer: Tokenizer, **options: Any) -> None:
    """Turn text into ids."""
    _each_line(
        text, source, _encoding(tokenizer, list(map(str, range(tokenizer.vocab_size))), **options)
    )


@click.command()
@_line_options
@_skip_special
def decode(
    text: tuple[str, ...], source: str | None, tokenizer: Tokenizer, skip_special: bool
) -> None:
    """Turn ids into text."""

    def convert(line: bytes) -> Iterator[bytes]:
        ids = list(map(_id, _fields(line.translate(bytes.maketrans(b"[],", b"   ")))))
        yield tokenizer.decode_bytes(ids, skip_special=skip_special)

    _each_line(text, source, convert, lossless=False)


@click.command()
@_line_options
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
    "--write-vocabulary", type=OUTPUT, metavar="FILE", help="Count the pieces that are printed."
)
@_dropout_options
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
    segmented = tokenizer._segmenter.prepared(**options)
    style, counts = STYLES[options["style"]], Counter[bytes]()
    mark = style.mark.encode()
    # A span or a line's random numbers may depend on all of the line.
    is_divisible = not (options["protect"] or dropout)

    def convert(line: bytes) -> Iterator[bytes]:
        nonlocal mark
        if mark and mark in line:
            problem = (
                f"the input already holds {style.mark!r}, which undoing the splits will remove"
            )
            warnings.warn(problem, stacklevel=1)
            mark = b""
        sampling = Dropout.checked(dropout, seed) if dropout else None
        for at, part in enumerate(at_spaces(line) if is_divisible else [line]):
            pieces = segmented(part.decode(errors="surrogateescape"), sampling)
            data = pieces.encode(errors="surrogateescape")
            if write_vocabulary:
                counts.update(data.split())
            yield b" " + data if at else data

    _each_line(text, source, convert, in_blocks=is_divisible and not tokenizer._normalizer.steps)
    if write_vocabulary:
        write_piece_counts(write_vocabulary, counts)


def _encoding(
    tokenizer: Tokenizer, names: list[str], allow_special: bool, dropout: float, seed: int | None
) -> Callable[[bytes], Iterator[bytes]]:
    Dropout.checked(dropout, seed)  # to refuse before any work

    def convert(line: bytes) -> Iterator[bytes]:
        if not dropout:
            return written(id_runs(tokenizer, line, allow_special), names.__getitem__)
        ids = tokenizer.encode(line, allow_special=allow_special, dropout=dropout, seed=seed)
        return written(iter([ids]), names.__getitem__)

    return convert


def _fields(line: bytes) -> Iterator[str]:
    texts = (part.decode("utf-8", "replace") for part in parts(line.removeprefix(codecs.BOM_UTF8)))
    return chain.from_iterable(map(str.split, texts))


@lru_cache(1 << 18)  # equal ids are then one object, however long the line
def _id(field: str) -> int:
    try:
        return int(field)
    except ValueError:
        raise MorphPieceError(f"{field!r:.40} is not an id; for tokens, use detokenize") from None


def _each_line(
    text: tuple[str, ...],
    source: str | None,
    convert: Callable[[bytes], Iterable[bytes]],
    *,
    lossless: bool = True,
    in_blocks: bool = False,
) -> None:
    """With `lossless`, the input's bytes are taken as they are, even if they are not UTF-8.

    With `in_blocks`, `convert` may get several lines at once.
    """
    if text and source:
        raise MorphPieceError("give text as arguments or with -i, not both")
    if not text:
        check_not_printed_to(source or "-")
    streams: Iterable[Any] = [sys.stdin.buffer]
    if text:
        streams = [io.BytesIO(os.fsencode(" ".join(text)) + b"\n")]
    elif source not in (None, "-"):
        streams = (file.stream for file in open_unpacked(str(source)))
    for stream in streams:
        output = sys.stdout.buffer
        number = 1
        for line in _blocks(stream) if in_blocks else iter(stream.readline, b""):
            place = "" if text else f"{source or 'standard input'}:{number}: "
            if number == 1 and line.startswith(_UTF16_MARKS):
                problem = f"{place}this looks like UTF-16; convert it to UTF-8 first"
                if not lossless:
                    raise MorphPieceError(problem)
                warnings.warn(problem, stacklevel=1)
            number += line.count(b"\n")
            ending = b"\n" if line.endswith(b"\n") else b""
            line = line.removesuffix(ending)
            try:
                output.writelines(convert(line))
                output.write(ending)
            except MorphPieceError as error:
                raise MorphPieceError(f"{place}{error}") from error
            # A program that feeds us a line at a time waits for each answer.
            if not source:
                output.flush()


def _blocks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    """The whole lines that have arrived, without waiting for more."""
    while block := stream.read1(_BLOCK_BYTES):
        end = block.rfind(b"\n") + 1
        if end:
            yield block[:end]
        if end < len(block):
            yield block[end:] + stream.readline()
