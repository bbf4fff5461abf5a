"""The one way to open a user's file: unpacked, whatever its name says, and then decoded."""

import codecs
import io
import json
import math
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath, reading

Line = tuple[int, str]
"""A line's number, and the line with its end."""

MAX_NESTING = 3
MAX_EXPANSION = 200
ALWAYS_UNPACKED_BYTES = 16 << 20

_BUFFER_BYTES = 1 << 16
_MAGIC_BYTES = 6
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_PZSTD = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")  # it starts with a frame that xopen does not know
_FOREIGN = {
    rb"%PDF-": "a PDF file",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file",
    rb"SQLite format 3\0": "a SQLite database",
    rb"morphpiece\r\n.\0": "a tokenizer or an analyzer",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
    rb"PK\x03\x04": "an Office or OpenDocument file",
}

BAD_BYTES = "\udcff"
"""No decoder gives a lone surrogate, so it tells a bad line without ending the reading."""
MARK_BAD_BYTES = "morphpiece.mark"
codecs.register_error(MARK_BAD_BYTES, lambda error: (BAD_BYTES, getattr(error, "end", 0)))


@dataclass(frozen=True)
class Unpacked:
    """A file with its packing off, or one file of an archive."""

    member: str
    """Where it is in the archive, as in `/folder/words.tsv`. Empty if there is no archive."""
    stream: io.BufferedReader
    is_workbook: bool = False


@dataclass
class _Allowance:
    """The bytes that one file may still unpack to, however its archives are nested."""

    left: float

    def spend(self, size: int, name: str) -> None:
        self.left -= size
        if self.left < 0:
            raise MorphPieceError(
                f"{name} unpacks to over {MAX_EXPANSION} times its size, as no word list does; "
                "if you trust it, unpack it yourself"
            )


def open_unpacked(path: StrPath, *, bounded: bool = False) -> Iterator[Unpacked]:
    """What a file or a pipe holds, through gzip, bzip2, xz, zstd and zip, as it is read.

    Each can be read until the next is asked for. `bounded` limits the size that they unpack to.
    """
    with reading(path), Path(path).open("rb") as file:
        stream = _Reader.over(file, str(path), seekable=file.seekable())
        if not bounded:
            yield from _unpack(Unpacked("", stream), str(path), _Allowance(math.inf), 0)
            return
        with seekable(stream) as stream:
            size = stream.seek(0, io.SEEK_END)
            stream.seek(0)
            allowance = _Allowance(max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * size))
            yield from _unpack(Unpacked("", stream), str(path), allowance, 0)


def decoded(
    stream: io.BufferedReader, encoding: str | None, *, errors: str, newline: str | None = None
) -> io.TextIOWrapper:
    """Text in the encoding of its byte order mark or, if it has none, in `encoding` or UTF-8."""
    marked = json.detect_encoding(stream.peek(4))  # unlike a browser's rule, this knows UTF-32
    codec = marked if marked.endswith(("-sig", "-16", "-32")) else encoding or "utf-8"
    try:
        text = io.TextIOWrapper(stream, codec, errors, newline)
    except LookupError:
        raise MorphPieceError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
    # Its own reads of 8 kB would pass the buffer by, and each goes through `_Reader`.
    text._CHUNK_SIZE = _BUFFER_BYTES  # type: ignore[attr-defined]
    return text


def numbered_lines(text: io.TextIOWrapper, name: str, limit: int) -> Iterator[Line]:
    """A line of over `limit` characters is refused before the rest of it is read."""
    for item in enumerate(iter(partial(text.readline, limit + len("\r\n")), ""), 1):
        number, line = item
        if len(line) > limit and line[limit:].strip("\r\n"):
            raise MorphPieceError(
                f"{name}:{number}: the line has over {limit:,} characters; cut it into shorter ones"
            )
        yield item


def not_text(encoding: str) -> str:
    """What to say of a line that `decoded` could not read."""
    remedy = "save it as UTF-8, or read a corpus or a source with --encoding cp1252 or the like"
    return f"this is not {encoding.upper().removesuffix('-SIG')} text; {remedy}"


def check_is_text(stream: io.BufferedReader, name: str) -> None:
    start = stream.peek(512)
    for magic, kind in _FOREIGN.items():
        if re.match(magic, start):
            raise MorphPieceError(f"{name} is {kind}; give its content as text or CSV")


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[io.BufferedReader]:
    """The stream itself if it is a file on disk, or else a temporary copy."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield _Reader.over(copy, "a temporary file", seekable=True)


def from_the_top(stream: io.BufferedReader, name: str) -> io.BufferedReader:
    """A seekable stream once more. Closing the result leaves the stream open."""
    stream.seek(0)
    return _Reader.over(stream, name)


def _unpack(file: Unpacked, path: str, allowance: _Allowance, depth: int) -> Iterator[Unpacked]:
    from xopen import xopen

    name, start = path + file.member, file.stream.peek(_MAGIC_BYTES)
    if depth > MAX_NESTING:
        raise MorphPieceError(f"{name} is packed over {MAX_NESTING} times; unpack it yourself")
    if start.startswith(_ZIP):
        yield from _unzip(file, path, allowance, depth)
        return
    packing = "zst" if _PZSTD.match(start) else None
    with xopen(file.stream, "rb", threads=0, format=packing) as inner:
        if inner is file.stream:
            yield file
        else:
            stream = _Reader.over(inner, name, allowance)
            yield from _unpack(Unpacked(file.member, stream), path, allowance, depth + 1)


def _unzip(file: Unpacked, path: str, allowance: _Allowance, depth: int) -> Iterator[Unpacked]:
    name = path + file.member
    with seekable(file.stream) as stream, _unpacking(name), zipfile.ZipFile(stream) as archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        names = set(archive.namelist())
        if names & {"xl/workbook.xml", "[Content_Types].xml", "mimetype"}:  # a document of its own
            allowance.spend(sum(member.file_size for member in members), name)
            stream.seek(0)
            yield Unpacked(file.member, stream, "xl/workbook.xml" in names)
            return
        for member in filter(_is_content, members):
            place = f"{file.member}/{member.filename}"
            with archive.open(member) as inner:
                content = Unpacked(place, _Reader.over(inner, path + place, allowance))
                yield from _unpack(content, path, allowance, depth + 1)


def _is_content(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (MorphPieceError, MemoryError):
        raise
    except Exception as error:  # each packing's library has errors of its own
        if isinstance(error, OSError) and error.errno:
            raise MorphPieceError(f"cannot read {name}: {error.strerror}") from error
        raise MorphPieceError(f"cannot unpack {name} ({error}); fetch or pack it again") from error


class _Reader(io.RawIOBase):
    """Names the file in an error as it happens, so that no error in writing is taken for one."""

    def __init__(self, source: Any, name: str, allowance: _Allowance, seekable: bool) -> None:
        self._source, self._name, self._allowance = source, name, allowance
        self._seekable, self._is_fresh = seekable, True

    @classmethod
    def over(
        cls,
        source: IO[bytes],
        name: str,
        allowance: _Allowance | None = None,
        *,
        seekable: bool = False,
    ) -> io.BufferedReader:
        raw = cls(source, name, allowance or _Allowance(math.inf), seekable)
        return io.BufferedReader(raw, _BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._source.seek(offset, whence)) if self._seekable else super().seek(offset)

    def readinto(self, buffer: Any) -> int:
        with _unpacking(self._name):
            data = self._source.read1(len(buffer))
            if self._is_fresh and len(data) < _MAGIC_BYTES:  # a pipe may give one byte at a time
                data += self._source.read(_MAGIC_BYTES - len(data))
        self._is_fresh = False
        self._allowance.spend(len(data), self._name)
        buffer[: len(data)] = data
        return len(data)
