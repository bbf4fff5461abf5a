"""The file that holds a tokenizer or an analyzer. docs/formats.md gives its layout."""

import hashlib
import json
import struct
import sys
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.storage.arrays import Arrays, require
from morphpiece.storage.files import StrPath, reading
from morphpiece.storage.versions import FORMAT_VERSION, lowest_version, unknown_parts

_MAGIC = b"morphpiece\r\n"
_START = struct.Struct("<12sII")  # magic, format version, length of the header
_CHECKSUM_BYTES = 32
_TYPECODES = {1: "B", 2: "H", 4: "I"}
_SQLITE_MAGIC = b"SQLite format 3\0"
_PORTABLE_FILE = "tokenizer.json"

Settings = dict[str, Any]


class Contents(NamedTuple):
    settings: Settings
    arrays: Arrays


def pack(kind: str, contents: Contents) -> bytes:
    listing = [[name, values.itemsize, len(values)] for name, values in contents.arrays.items()]
    header = {"kind": kind, "settings": contents.settings, "arrays": listing}
    written = json.dumps(header).encode()
    parts = [_START.pack(_MAGIC, lowest_version(kind, header), len(written)), written]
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
    with reading(path) as found:
        if found.is_dir():
            refuse_portable(path)
        with found.open("rb") as file:
            start = file.read(len(_SQLITE_MAGIC))
            return start + file.read() if start.startswith(_MAGIC) else start


def refuse_portable(path: StrPath) -> None:
    """For a path that holds no file of ours: say so if it is a portable tokenizer."""
    with reading(path) as found:
        is_portable = (found if found.name == _PORTABLE_FILE else found / _PORTABLE_FILE).is_file()
    if is_portable:
        raise MorphPieceError(
            f"{path} is a portable tokenizer, which holds no morphemes; open it with "
            "morphpiece.portable.PortableTokenizer.load or with transformers' AutoTokenizer"
        )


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
        require(format_version(data) >= lowest_version(kind, header), "format version")
        body = memoryview(data)[header_end:-_CHECKSUM_BYTES]
        yield Contents(header["settings"], _arrays(header["arrays"], body))
    except MorphPieceError:
        raise
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise MorphPieceError(f"{name} is damaged ({error}); restore or rebuild it") from error


def _check_envelope(data: bytes, kind: str, name: StrPath) -> None:
    if not data:
        raise MorphPieceError(f"{name} is empty; give a saved {kind}")
    if data.startswith(_SQLITE_MAGIC):
        raise MorphPieceError(f"{name} is a table, not a saved {kind}; train one on it first")
    if not data.startswith(_MAGIC):
        refuse_portable(name)
        raise MorphPieceError(f"{name} is not a morphpiece {kind} file")
    whole = len(data) >= _START.size + _CHECKSUM_BYTES
    if whole and (version := format_version(data)) > FORMAT_VERSION:
        raise MorphPieceError(
            f"{name} has format version {version}, newer than this library's {FORMAT_VERSION}; "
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
