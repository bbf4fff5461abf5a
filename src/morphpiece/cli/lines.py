"""The commands that work line by line. Only a line feed ends a line, and each gives one line."""

import codecs
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import IO

import click

from morphpiece.cli.long_lines import id_runs, parts, written
from morphpiece.cli.options import Command, model_option
from morphpiece.cli.paths import INPUT, check_not_printed_to
from morphpiece.engines.segment import STYLES, SUBWORD_MARK
from morphpiece.errors import MorphPieceError
from morphpiece.storage.opening import open_unpacked
from morphpiece.tokenizer import Tokenizer

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_allow_special = click.option(
    "--allow-special", is_flag=True, help="Read the names of special tokens as those tokens."
)
_skip_special = click.option("--skip-special", is_flag=True, help="Leave special tokens out.")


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
def tokenize(
    text: tuple[str, ...], source: str | None, tokenizer: Tokenizer, allow_special: bool
) -> None:
    """Turn text into tokens."""
    name_of = list(tokenizer.vocab()).__getitem__
    _each_line(text, source, lambda line: written(id_runs(tokenizer, line, allow_special), name_of))


@click.command()
@_line_options
@_skip_special
def detokenize(
    text: tuple[str, ...], source: str | None, tokenizer: Tokenizer, skip_special: bool
) -> None:
    """Turn tokens into text."""

    def convert(line: bytes) -> Iterator[bytes]:
        ids = list(map(tokenizer.token_to_id, _fields(line)))
        yield tokenizer.decode_bytes(ids, skip_special=skip_special)

    _each_line(text, source, convert, lossless=False)


@click.command()
@_line_options
@_allow_special
def encode(
    text: tuple[str, ...], source: str | None, tokenizer: Tokenizer, allow_special: bool
) -> None:
    """Turn text into ids."""
    name_of = list(map(str, range(tokenizer.vocab_size))).__getitem__
    _each_line(text, source, lambda line: written(id_runs(tokenizer, line, allow_special), name_of))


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
    type=click.Choice(STYLES),
    default="canonical",
    show_default=True,
    help="Write batting as 'bat #ing', 'batt #ing' or 'batt@@ ing'.",
)
@click.option("--guess", is_flag=True, help="Split unknown words too, by guessing their stems.")
def segment(
    text: tuple[str, ...], source: str | None, tokenizer: Tokenizer, style: str, guess: bool
) -> None:
    """Split running text into morphemes, whatever the vocabulary."""
    warned = False

    def convert(line: bytes) -> Iterator[bytes]:
        nonlocal warned
        if style == "subword-nmt" and not warned and SUBWORD_MARK.encode() in line:
            warnings.warn(
                f"the input already holds {SUBWORD_MARK!r}, which undoing the splits will remove",
                stacklevel=1,
            )
            warned = True
        for part in parts(line):
            segmented = tokenizer.segment(
                part.decode(errors="surrogateescape"), style=style, guess=guess
            )
            yield segmented.encode(errors="surrogateescape")

    _each_line(text, source, convert)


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
) -> None:
    """With `lossless`, the input's bytes are taken as they are, even if they are not UTF-8."""
    if text and source:
        raise MorphPieceError("give text as arguments or with -i, not both")
    if not text:
        check_not_printed_to(source or "-")
    streams: Iterable[IO[bytes]] = [sys.stdin.buffer]
    if text:
        streams = [io.BytesIO(os.fsencode(" ".join(text)) + b"\n")]
    elif source not in (None, "-"):
        streams = (file.stream for file in open_unpacked(str(source)))
    for stream in streams:
        output = sys.stdout.buffer
        number = 0
        while line := stream.readline():
            number += 1
            place = "" if text else f"{source or 'standard input'}:{number}: "
            if number == 1 and line.startswith(_UTF16_MARKS):
                problem = f"{place}this looks like UTF-16; convert it to UTF-8 first"
                if not lossless:
                    raise MorphPieceError(problem)
                warnings.warn(problem, stacklevel=1)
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
