"""Word frequencies, from a mapping or from a file of words and counts."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from morphpiece.errors import MorphPieceError
from morphpiece.storage.files import StrPath
from morphpiece.table.readers.counts import read_counts
from morphpiece.text.language import orthography


class Frequencies:
    """Each word's share of running text, whatever its case. Empty where none are known."""

    def __init__(self, counts: Mapping[str, float] | StrPath | None, language: str) -> None:
        self._lower = orthography(language).lower
        pairs: Iterable[tuple[str, float]] = ()
        if counts is not None:
            pairs = counts.items() if isinstance(counts, Mapping) else read_counts(counts)
        totals: defaultdict[str, float] = defaultdict(float)
        for word, count in sorted(map(_checked, pairs)):
            totals[self._lower(word).casefold()] += count
        total = sum(totals.values())
        self._shares = {word: count / total for word, count in totals.items() if count}
        self.floor = min(self._shares.values(), default=1.0)
        """What a word that is not listed may have at most."""

    def __bool__(self) -> bool:
        return bool(self._shares)

    def of(self, word: str) -> float:
        return self._shares.get(self._lower(word).casefold(), 0.0) if self._shares else 0.0


def _checked(pair: tuple[str, float]) -> tuple[str, float]:
    word, count = pair
    try:
        if isinstance(word, str) and 0 <= count < math.inf:
            return word, float(count)
    except TypeError:
        pass
    raise MorphPieceError(f"the frequency of {word!r} is {count!r}; map words to counts")
