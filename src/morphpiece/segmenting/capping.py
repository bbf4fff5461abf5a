"""Keeping `segment` to a vocabulary, by splitting the pieces that are rare in it.

Its files are subword-nmt's: a piece and its count on each line. `#`, `"` and `12` are pieces too.
"""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from numbers import Real
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import MAX_ROW_CHARACTERS
from morphpiece.io.files import StrPath, reading, replacing
from morphpiece.io.opening import (
    MARK_BAD_BYTES,
    check_is_text,
    decoded,
    numbered_lines,
    open_unpacked,
)
from morphpiece.io.sheets import FIRST_SPACE, split_rows
from morphpiece.segmenting.pieces import CANONICAL, SENTENCEPIECE, SUBWORD_NMT, Style

MAX_PART_CHARACTERS = 32
"""A rare piece is split into parts no longer than this, which keeps the time linear."""

# A character that is rare itself costs more than any parts, and a part more than any count gains.
_RARE_COST, _PART_COST = 1e6, 1e3
_COUNT = re.compile("[0-9]{1,18}")
# subword-nmt splits only at spaces, so its pieces may hold a tab. None of ours does.
_TABBED = re.compile(r"[^ \t]*+\t[^ ]*+ [0-9]++\n?")
_NOT_TEXT = re.compile("[\ud800-\udfff]")
_MARKED = {
    SUBWORD_NMT: re.compile(r".+@@").fullmatch,
    SENTENCEPIECE: re.compile("▁").match,
    CANONICAL: re.compile(r"#\w+").fullmatch,
}
_FEW_PIECES = 100


@dataclass(frozen=True)
class Cap:
    counts: Mapping[str, int]
    threshold: float

    @classmethod
    def checked(
        cls, vocabulary: Mapping[str, int] | StrPath | None, threshold: int | None
    ) -> "Cap | None":
        if vocabulary is None:
            if threshold is not None:
                raise MorphPieceError("a threshold needs a vocabulary to count in; give both")
            return None
        if isinstance(vocabulary, str | os.PathLike):
            vocabulary = read_piece_counts(vocabulary)
        if not isinstance(vocabulary, Mapping):
            raise MorphPieceError(
                f"vocabulary is {type(vocabulary).__name__}; "
                "give a mapping from pieces to counts, or the name of a file"
            )
        if threshold is not None and not (isinstance(threshold, Real) and threshold >= 0):
            raise MorphPieceError(f"threshold is {threshold!r:.40}; give a count, such as 50")
        return cls(vocabulary, threshold or 0)

    def check_fits(self, style: Style) -> None:
        """By counts in another style, or of whole words, every word would fall into letters."""
        style.check_cuts_morphemes("a vocabulary")
        for pieces in (islice(self.counts, _FEW_PIECES), self.counts):  # a few usually tell
            marks = _styles_of(pieces)
            if marks[style] and marks[style] >= max(marks[SUBWORD_NMT], marks[SENTENCEPIECE]):
                return
        if marks or len(self.counts) > _FEW_PIECES:
            other = f"the style {marks.most_common(1)[0][0].name}" if marks else "unmarked pieces"
            raise MorphPieceError(
                f"the vocabulary has counts of {other}, not of the style {style.name}; "
                f"write one with segment --style {style.name} --write-vocabulary"
            )

    def allows(self, written: str) -> bool:
        count = self.counts.get(written)
        try:
            return count is not None and count >= self.threshold
        except TypeError:
            raise MorphPieceError(
                f"the vocabulary gives {written!r} the count {count!r:.40}; give numbers"
            ) from None

    def split(self, piece: str, before: str, inner: str, after: str) -> list[str]:
        """The fewest parts that are allowed or are one character; in a tie, the commonest.

        `before` is written before the first part, `after` after the last, and `inner` after the
        others. `before` counts as a character, so it may be left alone, with an empty part.
        """
        text = before + piece
        if len(text) <= 1 or self.allows(text + after):
            return [piece]
        count_of, size = self.counts.get, len(text)
        best = [(0.0, 0)]  # for each end, the cost so far and where the last part starts
        for end in range(1, size + 1):
            mark = after if end == size else inner
            choice = best[-1][0] + _RARE_COST, end - 1
            for start in range(max(end - MAX_PART_CHARACTERS, 0), end):
                written = text[start:end] + mark
                if (count := count_of(written)) is not None and self.allows(written):
                    choice = min(choice, (best[start][0] + _PART_COST - math.log1p(count), start))
            best.append(choice)
        parts = []
        while size:
            start = best[size][1]
            parts.append(text[max(start, len(before)) : size])
            size = start
        return parts[::-1]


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


def write_piece_counts(path: StrPath, counts: Counter[str]) -> None:
    """The commonest first. A piece that could not be read back is left out, and so is rare."""
    rows = (f"{piece} {count}\n" for piece, count in counts.most_common())
    kept = (row for row in rows if len(row) <= MAX_ROW_CHARACTERS and not _NOT_TEXT.search(row))
    with replacing(path) as temporary:
        temporary.write_bytes("".join(kept).encode())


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
        text = decoded(file.stream, None, errors=MARK_BAD_BYTES)
        lines = numbered_lines(text, name, MAX_ROW_CHARACTERS)
        for row in split_rows((n for n in lines if not _TABBED.fullmatch(n[1])), FIRST_SPACE):
            piece, *count = row.cells
            if _NOT_TEXT.search(piece):
                raise MorphPieceError(f"{name}:{row.line}: this is not UTF-8; save it as UTF-8")
            if not (count and _COUNT.fullmatch(count[0])):
                raise MorphPieceError(
                    f"{name}:{row.line}: {row} is no piece and count; write a piece, a space "
                    "and a whole number, as segment --write-vocabulary does"
                )
            yield piece, int(count[0])


def _styles_of(pieces: Iterable[str]) -> Counter[Style]:
    return Counter(style for each in pieces for style, has in _MARKED.items() if has(str(each)))
