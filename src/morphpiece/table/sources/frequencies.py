"""Word frequencies, from a mapping, a file of words and counts, or `wordfreq:LANG`."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from morphpiece.core.language import language_code, orthography
from morphpiece.core.letters import caseless
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.table.sources.counts import read_counts
from morphpiece.table.sources.packaged import (
    package_of,
    with_capitals,
    wordfreq_counts,
    wordfreq_speller,
)

SecondSpelling = tuple[Callable[[str], str], float]
"""How a word is written in it, and how often against the first."""

# A short list of wordfreq's ends at a thousand in a billion words, and what it lacks lies below.
_SHORT_LIST_END, _UNLISTED = 1_000, 150.0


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
        word_list: Collection[str] = (),
        second_spelling: SecondSpelling | None = None,
    ) -> None:
        """The last two add to wordfreq's counts, as docs/recipes.md describes."""
        self.packaged = str(counts) if package_of(counts) else None
        """Their name, if they are a package's."""
        self._spelled: Callable[[str], str] = orthography(language).lower
        pairs: Iterable[tuple[str, float]] = ()
        if isinstance(counts, Mapping):
            pairs = counts.items()
        elif package_of(counts) == "wordfreq":
            if not second_spelling:  # which gives each spelling a count of its own
                self._spelled = wordfreq_speller(str(counts), self._spelled)
            pairs = self._from_wordfreq(str(counts), word_list, second_spelling)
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
        """The word as it is listed, without its case: `Straße` is `strasse`."""
        return caseless(self._spelled(word))

    def only(self, words: Iterable[str]) -> "Frequencies":
        """The same shares, of these folded words alone and in their order."""
        return self.with_shares({word: self.shares[word] for word in words})

    def with_shares(self, shares: dict[str, float]) -> "Frequencies":
        other = copy.copy(self)
        other.shares = shares
        return other

    def _from_wordfreq(
        self, name: str, word_list: Collection[str], second: SecondSpelling | None
    ) -> Iterable[tuple[str, float]]:
        counts = listed = dict(wordfreq_counts(name))
        if min(listed.values()) >= _SHORT_LIST_END:
            counts = dict.fromkeys(map(self.fold, word_list), _UNLISTED) | listed
        names = {self.fold(word) for word in word_list if word.istitle()}
        names -= {self.fold(word) for word in word_list if word.islower()}
        cased = dict(with_capitals(counts, language_code(name.partition(":")[2]), names))
        if second:
            respelled, rate = second
            cased |= {
                respelled(word): round(rate * count)
                for word, count in cased.items()
                if self.fold(word) in listed and respelled(word) != word
            }
        return cased.items()


def _checked(pair: tuple[str, float]) -> tuple[str, float]:
    word, count = pair
    try:
        if isinstance(word, str) and 0 <= count < math.inf:
            return word, float(count)
    except TypeError:
        pass
    raise MorphPieceError(f"the frequency of {word!r} is {count!r}; map words to counts")
