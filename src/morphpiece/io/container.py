"""The file that holds a tokenizer or an analyzer. docs/building.md gives its layout."""

import hashlib
import json
import struct
import sys
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.io.arrays import Arrays, require
from morphpiece.io.files import StrPath, reading
from morphpiece.io.versions import FORMAT_VERSIONS, unknown_parts

MAGIC = b"morphpiece\r\n"
_START = struct.Struct("<12sII")  # magic, format version, length of the header
_CHECKSUM_BYTES = 32
_TYPECODES = {1: "B", 2: "H", 4: "I"}
SQLITE_MAGIC = b"SQLite format 3\0"

Settings = dict[str, Any]


class Contents(NamedTuple):
    settings: Settings
    arrays: Arrays


def pack(kind: str, contents: Contents) -> bytes:
    listing = [[name, values.itemsize, len(values)] for name, values in contents.arrays.items()]
    header = {"kind": kind, "settings": contents.settings, "arrays": listing}
    written = json.dumps(header).encode()
    parts = [_START.pack(MAGIC, FORMAT_VERSIONS[kind], len(written)), written]
    for values in contents.arrays.values():
        stored = values[:]
        if sys.byteorder == "big":
            stored.byteswap()
        parts.append(stored.tobytes())
    body = b"".join(parts)
    return body + hashlib.sha256(body).digest()


def format_version(data: bytes) -> int:
    return int(_START.unpack_from(data)[1])


def checksum(data: bytes) -> str:
    return data[-_CHECKSUM_BYTES:].hex()


def read_bytes(path: StrPath) -> bytes:
    """The file's bytes; only its start if it is some other file, which may be huge."""
    with reading(path) as found, found.open("rb") as file:
        start = file.read(len(SQLITE_MAGIC))
        return start + file.read() if start.startswith(MAGIC) else start


def stored_checksum(path: StrPath) -> str:
    """A file's fingerprint, without reading the rest of it."""
    with reading(path) as found, found.open("rb") as file:
        file.seek(max(0, found.stat().st_size - _CHECKSUM_BYTES))
        return file.read().hex()


@contextmanager
def unpacking(data: bytes, kind: str, name: StrPath) -> Iterator[Contents]:
    """Yield the contents, and report whatever the block finds wrong in them as damage."""
    _check_envelope(data, kind, name)
    try:
        header_end = _START.size + _START.unpack_from(data)[2]
        header = json.loads(data[_START.size : header_end])
        if header["kind"] != kind:
            raise MorphPieceError(f"{name} is a saved {header['kind']}; give a saved {kind}")
        if unknown := unknown_parts(kind, header):
            raise MorphPieceError(
                f"{name} has the {unknown[0]}, which this library does not know; upgrade morphpiece"
            )
        body = memoryview(data)[header_end:-_CHECKSUM_BYTES]
        yield Contents(header["settings"], _arrays(header["arrays"], body))
    except MorphPieceError:
        raise
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise MorphPieceError(f"{name} is damaged ({error}); restore or rebuild it") from error


def _check_envelope(data: bytes, kind: str, name: StrPath) -> None:
    if not data:
        raise MorphPieceError(f"{name} is empty; give a saved {kind}")
    if data.startswith(SQLITE_MAGIC):
        raise MorphPieceError(f"{name} is a table, not a saved {kind}; train one on it first")
    if not data.startswith(MAGIC):
        raise MorphPieceError(f"{name} is not a morphpiece {kind} file")
    whole = len(data) >= _START.size + _CHECKSUM_BYTES
    newest = max(FORMAT_VERSIONS.values())
    if whole and (version := format_version(data)) > newest:
        raise MorphPieceError(
            f"{name} has format version {version}, newer than this library's {newest}; "
            "upgrade morphpiece"
        )
    body = memoryview(data)[:-_CHECKSUM_BYTES]
    if not whole or hashlib.sha256(body).hexdigest() != checksum(data):
        raise MorphPieceError(f"{name} is damaged (wrong checksum); restore or rebuild it")


def _arrays(listing: list[tuple[str, int, int]], body: memoryview) -> Arrays:
    arrays = {}
    start = 0
    for name, width, count in listing:
        end = start + width * count
        require(start <= end <= len(body), f"length of {name}")
        arrays[name] = values = array(_TYPECODES[width])
        values.frombytes(body[start:end])
        if sys.byteorder == "big":
            values.byteswap()
        start = end
    require(start == len(body), "length")
    return arrays
