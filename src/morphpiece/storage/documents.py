"""From a path to the texts and worksheets in it, through gzip and zip."""

import codecs
import gzip
import os
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from morphpiece.errors import MorphPieceError
from morphpiece.storage.files import StrPath, reading
from morphpiece.storage.sheets import openpyxl_for

MAX_ROW_CHARACTERS = 100_000
MAX_EXPANSION = 200
MAX_NESTING = 3
ALWAYS_UNPACKED_BYTES = 16 << 20

_ARCHIVE_ERRORS = (EOFError, RuntimeError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error)
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_UNREADABLE = {b"\xd0\xcf\x11\xe0": "an old or encrypted Office file", b"%PDF-": "a PDF file"}
_ENCODING_REMEDY = "save it as UTF-8, or name its encoding, as in --encoding cp1252"


@dataclass(frozen=True)
class Text:
    name: str
    lines: Callable[[], Iterator[str]]
    """Each call starts again at the top."""


@dataclass(frozen=True)
class Worksheet:
    name: str
    rows: Callable[[], Iterator[tuple[object, ...]]]


Document = Text | Worksheet


@dataclass
class _Allowance:
    """The bytes that one file may still unpack to, however its archives are nested."""

    left: int

    def spend(self, size: int, name: str) -> None:
        self.left -= size
        if self.left < 0:
            raise MorphPieceError(
                f"{name} unpacks to over {MAX_EXPANSION} times its size, as no word list does; "
                "if you trust it, unpack it yourself"
            )


def documents(path: StrPath, encoding: str | None = None) -> Iterator[Document]:
    """Each one can be read until the next is asked for."""
    with reading(path) as file, ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(file.open("rb"))
        if not stream.seekable():
            pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, stream)
        size = stream.seek(0, os.SEEK_END)
        allowance = _Allowance(max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * size))
        try:
            yield from _unpack(stream, Path(path).name, encoding, allowance, 0)
        except _ARCHIVE_ERRORS as error:
            raise MorphPieceError(
                f"cannot unpack {path} ({error}); download or pack it again"
            ) from error


def _unpack(
    stream: IO[bytes], name: str, encoding: str | None, allowance: _Allowance, depth: int
) -> Iterator[Document]:
    if depth > MAX_NESTING:
        raise MorphPieceError(f"{name} is packed over {MAX_NESTING} times; unpack it yourself")
    stream.seek(0)
    start = stream.read(8)
    stream.seek(0)
    if start.startswith(b"\x1f\x8b"):
        with gzip.GzipFile(fileobj=stream) as packed, _copy(packed, name, allowance) as inner:
            yield from _unpack(inner, name, encoding, allowance, depth + 1)
    elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(stream) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            if "xl/workbook.xml" in archive.namelist():
                allowance.spend(sum(member.file_size for member in members), name)
                yield from _worksheets(stream, name)
                return
            if "mimetype" in archive.namelist():
                raise MorphPieceError(f"{name} is an OpenDocument file; save it as xlsx or CSV")
            for member in filter(_is_content, members):
                inner_name = f"{name}/{member.filename}"
                with archive.open(member) as file, _copy(file, inner_name, allowance) as inner:
                    yield from _unpack(inner, inner_name, encoding, allowance, depth + 1)
    else:
        for magic, kind in _UNREADABLE.items():
            if start.startswith(magic):
                raise MorphPieceError(f"{name} is {kind}; save it as xlsx, CSV or TSV")
        marked = (codec for mark, codec in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
        yield Text(name, partial(_lines, stream, name, next(marked, encoding or "utf-8")))


def _is_content(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)


@contextmanager
def _copy(
    packed: IO[bytes] | gzip.GzipFile, name: str, allowance: _Allowance
) -> Iterator[IO[bytes]]:
    """Unpack before parsing, so that a damaged or swollen archive is refused at once."""
    with tempfile.TemporaryFile() as copy:
        while block := packed.read(1 << 20):
            allowance.spend(len(block), name)
            copy.write(block)
        copy.flush()
        yield copy


def _lines(stream: IO[bytes], name: str, encoding: str) -> Iterator[str]:
    try:
        text = open(stream.fileno(), encoding=encoding, errors="replace", closefd=False)  # noqa: SIM115
    except LookupError:
        raise MorphPieceError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
    with text:
        os.lseek(stream.fileno(), 0, os.SEEK_SET)
        number = 0
        try:
            while line := text.readline(MAX_ROW_CHARACTERS + 2):
                number += 1
                line = line.rstrip("\n")
                if "\N{REPLACEMENT CHARACTER}" in line or "\0" in line:
                    raise UnicodeError
                if len(line) > MAX_ROW_CHARACTERS:
                    raise MorphPieceError(
                        f"{name}:{number}: the row has over {MAX_ROW_CHARACTERS:,} characters; "
                        "give one word a line"
                    )
                yield line
        except UnicodeError:
            raise MorphPieceError(
                f"{name}:{number or 1}: this is not {encoding} text; {_ENCODING_REMEDY}"
            ) from None


def _worksheets(stream: IO[bytes], name: str) -> Iterator[Worksheet]:
    load = partial(openpyxl_for(name).load_workbook, stream, read_only=True)
    with _reading_workbook(name):
        values, formulas = load(data_only=True), load()
    with closing(values), closing(formulas):
        sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            label = f"{name}/{sheet.title}" if len(sheets) > 1 else name
            yield Worksheet(label, partial(_sheet_rows, sheet, formulas[sheet.title], label))


def _sheet_rows(values: Any, formulas: Any, name: str) -> Iterator[tuple[object, ...]]:
    """A formula that was never computed, such as a script's `=A1`, is its own text."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some writers state a wrong size, which would cut rows off
    with _reading_workbook(name):
        for computed, typed in zip(values.values, formulas.values, strict=True):
            pairs = zip(computed, typed, strict=True)
            yield tuple(formula if value is None else value for value, formula in pairs)


@contextmanager
def _reading_workbook(name: str) -> Iterator[None]:
    warnings.filterwarnings("ignore", module="openpyxl")  # they are about styles
    try:
        yield
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise MorphPieceError(f"{name} is a damaged workbook; save it again") from error
