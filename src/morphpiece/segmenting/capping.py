"""Keeping `segment` to a vocabulary, by splitting the pieces that are rare in it."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.segmenting.piece_counts import read_piece_counts

MAX_PART_CHARACTERS = 32
"""A rare piece is split into parts no longer than this, which keeps the time linear."""

# A character that is rare itself costs more than any parts, and a part more than any count gains.
_RARE_COST, _PART_COST = 1e6, 1e3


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
