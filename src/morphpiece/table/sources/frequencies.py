"""Word frequencies, from a mapping, a file of words and counts, or `wordfreq:LANG`."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from morphpiece.core.language import orthography
from morphpiece.core.letters import caseless
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.table.sources.counts import read_counts
from morphpiece.table.sources.packaged import package_of, wordfreq_counts, wordfreq_with_names


def word_counts(
    source: StrPath, *, encoding: str | None = None, columns: str | None = None
) -> Iterator[tuple[str, float]]:
    """The words and counts of a file or of `wordfreq:LANG`."""
    package = package_of(source)
    if package == "simplemma":
        raise MorphPieceError(
            f"{source} has no frequencies; give wordfreq:LANG or a file of counts"
        )
    if package:
        return wordfreq_counts(str(source))
    return read_counts(source, encoding=encoding, columns=columns)


class Frequencies:
    """Each word's share of running text, whatever its case. Empty where none are known."""

    def __init__(
        self,
        counts: Mapping[str, float] | StrPath | None,
        language: str,
        *,
        encoding: str | None = None,
        columns: str | None = None,
    ) -> None:
        self.packaged = str(counts) if package_of(counts) else None
        """Their name, if they are a package's."""
        self._lower = orthography(language).lower
        pairs: Iterable[tuple[str, float]] = ()
        if isinstance(counts, Mapping):
            pairs = counts.items()
        elif package_of(counts) == "wordfreq":
            pairs = wordfreq_with_names(str(counts))
        elif counts is not None:
            pairs = word_counts(counts, encoding=encoding, columns=columns)
        totals: defaultdict[str, float] = defaultdict(float)
        self._capitalised: defaultdict[str, float] = defaultdict(float)
        for word, count in sorted(map(_checked, pairs)):
            totals[folded := self.fold(word)] += count
            if count and word.istitle():
                self._capitalised[folded] += count
        for folded in self._capitalised:
            self._capitalised[folded] /= totals[folded]
        total = sum(totals.values())
        self.shares = {word: count / total for word, count in totals.items() if count}
        """By folded word."""
        self.floor = min(self.shares.values(), default=1.0)
        """What a word that is not listed may have at most."""

    def __bool__(self) -> bool:
        return bool(self.shares)

    def of(self, word: str) -> float:
        return self.shares.get(self.fold(word), 0.0) if self.shares else 0.0

    def capital_share(self, word: str) -> float:
        """How much of the word's frequency was given with a capital."""
        return self._capitalised.get(self.fold(word), 0.0) if self._capitalised else 0.0

    def fold(self, word: str) -> str:
        """The word without its case, as wordfreq lists it: `Straße` is `strasse`."""
        return caseless(self._lower(word))


def _checked(pair: tuple[str, float]) -> tuple[str, float]:
    word, count = pair
    try:
        if isinstance(word, str) and 0 <= count < math.inf:
            return word, float(count)
    except TypeError:
        pass
    raise MorphPieceError(f"the frequency of {word!r} is {count!r}; map words to counts")
