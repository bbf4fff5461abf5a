"""subword-nmt's vocabulary files: a piece and its count on each line.

They are not read as word lists are, because `#`, `"` and `12` are pieces like any other.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath, reading, replacing
from morphpiece.io.opening import check_is_text, decoded, open_unpacked

_ROW = re.compile(r"[ \t]*+([^ ]*[^ \t])[ \t]++([0-9]{1,18})[ \t]*+\n?")
_NOT_TEXT = re.compile("[\ud800-\udfff]")


class PieceCounts(Mapping[str, int]):
    """Counts that never change, so what is segmented by them can be cached."""

    def __init__(self, counts: dict[str, int]) -> None:
        self._counts = counts
        self.get = counts.get  # type: ignore[method-assign]  # Mapping's own is ten times slower

    def __getitem__(self, piece: str) -> int:
        return self._counts[piece]

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)


def read_piece_counts(path: StrPath) -> PieceCounts:
    """A file that has not changed since the last call is not read again."""
    with reading(path):
        found = Path(path).stat()
    return _read(os.fspath(path), (found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns))


def write_piece_counts(path: StrPath, counts: Counter[bytes]) -> None:
    """The commonest first. A piece that is not UTF-8 is left out, and so counts as rare."""
    rows = (b"%s %d\n" % row for row in counts.most_common())
    texts = (row.decode(errors="surrogateescape") for row in rows)
    with replacing(path) as temporary:
        temporary.write_bytes("".join(t for t in texts if not _NOT_TEXT.search(t)).encode())


@lru_cache(4)
def _read(path: str, _version: tuple[int, ...]) -> PieceCounts:
    counts: dict[str, int] = {}
    for piece, count in _rows(path):
        # As in subword-nmt, a piece that is listed twice needs one count that suffices.
        counts[piece] = max(count, counts.get(piece, 0))
    if not counts:
        raise MorphPieceError(f"{path} has no pieces; write it with segment --write-vocabulary")
    return PieceCounts(counts)


def _rows(path: str) -> Iterator[tuple[str, int]]:
    for file in open_unpacked(path, bounded=True):
        name = path + file.member
        check_is_text(file.stream, name)
        text = decoded(file.stream, None, errors="surrogateescape")
        for number, line in enumerate(text, 1):
            if _NOT_TEXT.search(line):
                raise MorphPieceError(f"{name}:{number}: this is not UTF-8 text; save it as UTF-8")
            if row := _ROW.fullmatch(line):
                yield row[1], int(row[2])
            elif line.strip():
                raise MorphPieceError(
                    f"{name}:{number}: {line.strip()[:60]!r} is no piece and count; write a "
                    "piece, a space and a whole number, as segment --write-vocabulary does"
                )
