"""The loop of the commands that work line by line. Only a line feed ends a line.

A long line goes through in parts, so that memory does not grow with it.
"""

import codecs
import io
import os
import sys
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import click

from morphpiece.cli.options import Command
from morphpiece.cli.paths import INPUT, check_not_printed_to
from morphpiece.errors import MorphPieceError
from morphpiece.io.opening import check_is_text, open_unpacked

Parts = Iterable[bytes]
"""They join up to a line without its end. Each but the first starts with a space between words."""
Convert = Callable[[Parts], Iterable[bytes]]

PART_BYTES = 1 << 16
MAX_HELD_BYTES = 32 << 20

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def line_options(command: Command) -> Command:
    """Passes `text` and `source`, for `each_line`."""
    text = click.argument("text", nargs=-1)
    source = click.option(
        "-i",
        "--input",
        "source",
        type=INPUT,
        metavar="FILE",
        help="Read this file, not standard input.",
    )
    return text(source(command))


def each_line(
    text: tuple[str, ...],
    source: str | None,
    convert: Convert,
    *,
    lossless: bool = False,
    in_blocks: bool = False,
) -> None:
    """Print one line for each line of the arguments, the file or standard input.

    With `lossless`, any bytes are taken as they are, a byte order mark too. With `in_blocks`,
    `convert` may get several lines at once.
    """
    output, is_unended = sys.stdout.buffer, False
    for name, stream in _inputs(text, source, lossless):
        number = 1
        for start in _starts(stream, in_blocks):
            try:
                if number == 1:
                    _check_encoding(start, lossless)
                number_after = number + start.count(b"\n")
                if not lossless:  # `cat` leaves the marks of later files at the starts of lines
                    start = start.replace(b"\n" + codecs.BOM_UTF8, b"\n")
                    start = start.removeprefix(codecs.BOM_UTF8)
                    if not start:
                        continue
                if is_unended:  # the last line of an archive's file before this one
                    output.write(b"\n")
                if start.endswith(b"\n"):
                    output.writelines(convert((start[:-1],)))
                    is_unended = False
                else:
                    line = _LongLine(start, stream)
                    output.writelines(convert(line))
                    is_unended = not line.is_ended
                    number_after += 1
            except MorphPieceError as error:
                raise MorphPieceError(f"{name}:{number}: {error}" if name else error) from error
            number = number_after
            if not is_unended:
                output.write(b"\n")
            if not source:  # a program that feeds us a line at a time waits for each answer
                output.flush()


def by_words(function: Callable[[str], str]) -> Convert:
    """For a function that gives for two words what it gives for each, with a space between."""

    def convert(parts: Parts) -> Iterator[bytes]:
        space = b""
        for at, part in enumerate(parts):
            result = function(part[bool(at) :].decode(errors="surrogateescape"))
            if result:
                yield space + result.encode(errors="surrogateescape")
                space = b" "

    return convert


def whole(parts: Parts, option: str) -> bytes:
    """The line in one piece, which `option` needs."""
    line = bytearray()
    for part in parts:
        line += part
        if len(line) > MAX_HELD_BYTES:
            raise MorphPieceError(
                f"with {option}, a line may have {MAX_HELD_BYTES >> 20} MiB at most; break it up"
            )
    return bytes(line)


def no_space_error(limit: int) -> MorphPieceError:
    return MorphPieceError(
        f"the line runs for over {limit >> 20} MiB with no space between two words; break it up"
    )


class _LongLine:
    """The parts of a line of which only the start has been read."""

    def __init__(self, start: bytes, stream: io.BufferedIOBase) -> None:
        self._start, self._stream = start, stream
        self.is_ended = False

    def __iter__(self) -> Iterator[bytes]:
        held = bytearray(self._start)
        while not held.endswith(b"\n") and (more := self._stream.readline(PART_BYTES)):
            held += more
            if cut := _space_between_words(held, len(held) - len(more)):
                yield bytes(held[:cut])
                del held[:cut]
            elif len(held) > MAX_HELD_BYTES:
                raise no_space_error(MAX_HELD_BYTES)
        self.is_ended = held.endswith(b"\n")
        yield bytes(held).removesuffix(b"\n")


def _space_between_words(data: bytearray, start: int) -> int | None:
    """The first from `start` on that no normalisation merges with its neighbours."""
    at = start
    while (at := data.find(b" ", at + 1)) > 0:
        if data[at - 1] != data[at]:
            before = data[max(at - 4, 0) : at].decode(errors="ignore")[-1:]
            after = data[at + 1 : at + 5].decode(errors="ignore")[:1]
            left, right = (unicodedata.normalize("NFKC", each) for each in (before, after))
            if left[-1:].strip() and right[:1].strip():
                return at
    return None


def _inputs(text: tuple[str, ...], source: str | None, lossless: bool) -> Iterator[tuple[str, Any]]:
    """Each stream, after the name that an error gives it."""
    if text and source:
        raise MorphPieceError("give text as arguments or with -i, not both")
    if text:
        yield "", io.BytesIO(os.fsencode(" ".join(text)) + b"\n")
    elif not source or source == "-":
        check_not_printed_to("-")
        yield "standard input", sys.stdin.buffer
    else:
        for file in open_unpacked(source):
            if not lossless:
                check_is_text(file.stream, source + file.member)
            yield source + file.member, file.stream


def _starts(stream: io.BufferedIOBase, in_blocks: bool) -> Iterator[bytes]:
    """Whole lines, without waiting for more than have arrived, or the start of one."""
    if not in_blocks:
        yield from iter(lambda: stream.readline(PART_BYTES), b"")
        return
    while block := stream.read1(PART_BYTES):
        end = block.rfind(b"\n") + 1
        if end:
            yield block[:end]
        if end < len(block):
            yield block[end:] + stream.readline(PART_BYTES)


def _check_encoding(start: bytes, lossless: bool) -> None:
    if start.startswith(_UTF16_MARKS):
        problem = "the input looks like UTF-16; convert it to UTF-8 first"
        if not lossless:
            raise MorphPieceError(problem)
        warnings.warn(problem, stacklevel=1)
