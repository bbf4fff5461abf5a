"""Splitting a compound into a modifier and a head, by the frequencies of its parts.

The best split has the most frequent parts (Koehn and Knight 2003). Each call makes one cut:
a part that is a compound itself is cut when its own turn comes.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

# A short string turns up inside words by chance, so it must be a common word to count as a part.
LEAST_FREQUENCY_BY_LENGTH = {3: 8e-6, 4: 1.5e-6, 5: 3e-7}
SHORTEST_PART = 3
# A word this many times as frequent as its rarer part is not understood through that part.
MOST_EXCESS = 4.0


class Part(NamedTuple):
    """What a stretch of a compound stands for: a lemma, then any linking element."""

    morphemes: tuple[str, ...]
    frequency: float


@dataclass(frozen=True)
class CompoundSplitter:
    """Both mappings are keyed by lower-case spelling. See `likeliest`."""

    modifiers: Mapping[str, Part]
    heads: Mapping[str, Part]

    def split(self, word: str, frequency: float = 0.0) -> tuple[Part, Part] | None:
        """The modifier and head of a lower-case word, or None if it is no compound."""
        return max(self._splits(word, frequency), key=_score, default=None)

    def _splits(self, word: str, frequency: float) -> Iterator[tuple[Part, Part]]:
        for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART + 1):
            head = self.heads.get(word[cut:])
            modifier = head and self.modifiers.get(word[:cut])
            if head and modifier and frequency <= MOST_EXCESS * _rarer(modifier, head):
                yield modifier, head


def likeliest(parts: Iterable[tuple[str, Part]]) -> dict[str, Part]:
    """The most frequent part for each spelling, less those that could be there by chance."""
    best: dict[str, Part] = {}
    for spelling, part in parts:
        least = LEAST_FREQUENCY_BY_LENGTH.get(len(spelling), 0.0)
        if len(spelling) < SHORTEST_PART or part.frequency <= least:
            continue
        rival = best.get(spelling)
        if rival is None or (part.frequency, part.morphemes) > (rival.frequency, rival.morphemes):
            best[spelling] = part
    return best


def _rarer(modifier: Part, head: Part) -> float:
    return min(modifier.frequency, head.frequency)


def _score(split: tuple[Part, Part]) -> float:
    modifier, head = split
    return sqrt(modifier.frequency * head.frequency)
