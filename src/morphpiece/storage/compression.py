"""Opening a file that may be compressed. Its first bytes decide, not its name."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.extras import require_extra
from morphpiece.storage.files import StrPath, reading

_BUFFER_BYTES = 1 << 16


@contextmanager
def open_unpacked(path: StrPath) -> Iterator[io.BufferedReader]:
    """The file's bytes, through gzip, bzip2, xz or zstd. Damage is an error that names it."""
    with reading(path) as found, found.open("rb") as file:
        start = file.peek(10)
        stream: Any
        if start.startswith(b"\x1f\x8b"):
            stream = gzip.GzipFile(fileobj=file)
        elif re.match(rb"BZh\d1AY&SY", start):
            stream = bz2.BZ2File(file)
        elif start.startswith(b"\xfd7zXZ\0"):
            stream = lzma.LZMAFile(file)  # noqa: SIM115
        elif re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", start):
            stream = _ZstdReader(file, require_extra("zstandard", "zstd", f"reading {path}"))
        else:
            yield file
            return
        try:
            with io.BufferedReader(stream, _BUFFER_BYTES) as unpacked:
                yield unpacked
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise MorphPieceError(f"cannot unpack {path} ({error}); fetch it again") from error


class _ZstdReader(io.RawIOBase):
    """zstandard's own reader takes a file that was cut short for a whole one."""

    def __init__(self, file: io.BufferedReader, zstandard: Any) -> None:
        self._blocks = self._unpack(file, zstandard)
        self._block = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._block = self._block or memoryview(next(filter(None, self._blocks), b""))
        size = min(len(buffer), len(self._block))
        buffer[:size], self._block = self._block[:size], self._block[size:]
        return size

    @staticmethod
    def _unpack(file: io.BufferedReader, zstandard: Any) -> Iterator[bytes]:
        decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
        frame, packed = None, b""
        while packed := packed or file.read(1 << 12):
            frame = frame or decompressor.decompressobj()
            try:
                yield frame.decompress(packed)
            except zstandard.ZstdError as error:
                raise EOFError(error) from error
            frame, packed = (None, frame.unused_data) if frame.eof else (frame, b"")
        if frame:
            raise EOFError("it ends in the middle of a frame")
