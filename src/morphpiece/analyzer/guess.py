"""Stems that the transducer has never seen. They behave like known stems that end alike."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import nsmallest
from typing import NamedTuple

from morphpiece.core.fst import Allomorph, Transducer
from morphpiece.core.fst_search import Lookup
from morphpiece.core.morphemes import Role, role_of
from morphpiece.io.forks import NO_FORK, cached_property

ENDING_LETTERS = 3
_CONTEXT_LETTERS = 3
_SHORTEST_STEM = 2
_ENDINGS_TRIED = 6
_NATS_PER_LETTER = 2
_EDGE = " "


class Prices(NamedTuple):
    """What a morpheme costs beyond its place in the transducer, in nats, when stems are guessed."""

    new_stem: float
    surprise: float
    """The weight of a new stem's letters. One long stem is likelier than they say."""
    new_letter: float = 0.0
    changed_new_stem: float = 0.0
    known_stem: float = 0.0
    known_letter: float = 0.0
    changed_known_stem: float = 0.0
    prefix: float = 0.0
    silent: float = 0.0
    in_capitalised_word: float = 0.0
    whole_word: float = 0.0
    seam: float = 0.0
    """The weight of the log odds of a cut behind the morpheme."""


# An analyzer that was saved or imported without seams goes by these.
_WITHOUT_SEAMS = Prices(new_stem=2.0, surprise=0.9)
# Fitted by logistic regression to a twentieth of the English, Hungarian and Spanish training rows.
_WITH_SEAMS = Prices(
    new_stem=3.9,
    surprise=0.55,
    new_letter=0.09,
    changed_new_stem=0.9,
    known_stem=-3.0,
    known_letter=0.3,
    changed_known_stem=0.3,
    prefix=0.4,
    silent=1.2,
    in_capitalised_word=1.1,
    whole_word=1.2,
    seam=-0.4,
)
# A small table knows few stems, so the fitted prices, which favour those, come in only by degrees.
_OF_SMALL_TABLE = _WITHOUT_SEAMS._replace(seam=_WITH_SEAMS.seam)
_SMALL_SEAMS, _LARGE_SEAMS = 40_000, 800_000  # those of about 2,000 and 40,000 words


def _prices_for(seams: bytes) -> Prices:
    if not seams:
        return _WITHOUT_SEAMS
    grown = math.log(len(seams) / _SMALL_SEAMS, _LARGE_SEAMS / _SMALL_SEAMS)
    share = min(max(grown, 0), 1)
    pairs = zip(_OF_SMALL_TABLE, _WITH_SEAMS, strict=True)
    return Prices(*(small + share * (large - small) for small, large in pairs))


class StemGuesser:
    def __init__(self, transducer: Transducer, seams: bytes = b"") -> None:
        self._transducer = transducer
        self._seams = seams
        self._prices = _prices_for(seams)

    def lookup(self, word: str) -> Lookup:
        """The known morphemes and the unknown stems that each stretch of the word could be."""
        prices, known = self._prices, self._transducer.allomorphs.by_surface
        odds = [0.0] * (len(word) + 1)
        if self._seams:
            with NO_FORK:
                from morphpiece.analyzer.seams import seam_odds

            odds[1:-1] = seam_odds(self._seams, word)

        def between(start: int, end: int) -> Iterator[Allomorph]:
            surface = word[start:end]
            shared = prices.seam * odds[end] if surface else prices.silent
            shared += prices.in_capitalised_word * word[0].isupper()
            shared += prices.whole_word * (surface == word)
            for each in known.get(surface, ()):
                yield self._dearer(each, shared + self._known_price(each))
            for each in self._stems_written(surface) if surface else ():
                yield self._dearer(each, shared + self._new_price(each))

        return between

    def allomorphs_of(self, stem: str) -> list[Allomorph]:
        """The ways to spell an unknown stem."""
        ending = self._ending(stem)
        start = stem[: len(stem) - len(ending)]
        return [
            allomorph._replace(morpheme=stem, surface=start + allomorph.surface)
            for allomorph in self._by_ending.get(ending, ())
        ]

    def _stems_written(self, surface: str) -> Iterator[Allomorph]:
        """The unknown stems that `surface` could be a spelling of."""
        for start in range(max(0, len(surface) - 2 * ENDING_LETTERS), len(surface) + 1):
            for allomorph in self._likeliest.get(surface[start:], ()):
                stem = surface[:start] + allomorph.morpheme
                if (
                    len(stem) >= min(_SHORTEST_STEM, len(surface))
                    and stem[0] == surface[0]
                    and self._ending(stem) == allomorph.morpheme
                    and role_of(stem) is Role.STEM
                ):
                    yield Allomorph(stem, surface, *allomorph[2:])

    def _known_price(self, allomorph: Allomorph) -> float:
        prices, name = self._prices, allomorph.morpheme
        if (role := role_of(name)) is not Role.STEM:
            return prices.prefix * (role is Role.PREFIX)
        changed = prices.changed_known_stem * (name != allomorph.surface)
        return prices.known_stem + prices.known_letter * len(name) + changed

    def _new_price(self, allomorph: Allomorph) -> float:
        prices, stem = self._prices, allomorph.morpheme
        letters = prices.surprise * self._letters.surprise(stem) + prices.new_letter * len(stem)
        return letters + prices.new_stem + prices.changed_new_stem * (stem != allomorph.surface)

    def _dearer(self, allomorph: Allomorph, nats: float) -> Allomorph:
        morpheme, surface, symbol, cost, target = allomorph
        cost += round(nats * self._transducer.search.scale)
        return Allomorph(morpheme, surface, symbol, cost, target)

    def _ending(self, stem: str) -> str:
        endings = (stem[-length:] for length in range(ENDING_LETTERS, 0, -1))
        return next((ending for ending in endings if ending in self._by_ending), "")

    @cached_property
    def _likeliest(self) -> dict[str, list[Allomorph]]:
        """A few endings for each surface. Trying all of them takes ten times as long."""

        def unlikeliness(ending: Allomorph) -> float:
            return ending.cost + self._transducer.search.scale * _NATS_PER_LETTER * len(
                ending.morpheme
            )

        by_surface = self._transducer.endings.by_surface
        return {
            text: nsmallest(_ENDINGS_TRIED, by_surface[text], unlikeliness) for text in by_surface
        }

    @cached_property
    def _by_ending(self) -> dict[str, list[Allomorph]]:
        endings = self._transducer.endings
        return {ending: endings.of_name(ending) for ending in endings.names.texts}

    @cached_property
    def _letters(self) -> "LetterModel":
        known = self._transducer.allomorphs
        return LetterModel(
            name
            for name, count in zip(known.names.texts, known.edits.lengths, strict=True)
            if count and role_of(name) is Role.STEM
        )


class LetterModel:
    """A character n-gram model of stems, with Witten-Bell smoothing."""

    def __init__(self, stems: Iterable[str]) -> None:
        grams = Counter(gram for stem in stems for gram in _grams(stem))
        self._following: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for gram, count in grams.items():
            for start in range(len(gram)):
                self._following[gram[start:-1]][gram[-1]] += count
        self._totals = {context: seen.total() for context, seen in self._following.items()}
        self._gram = lru_cache(1 << 17)(self._gram_surprise)
        self._start = lru_cache(1 << 12)(self._start_surprise)

    def surprise(self, stem: str) -> float:
        """The stem's negative log probability."""
        return self._start(_EDGE * _CONTEXT_LETTERS + stem + _EDGE)

    def _start_surprise(self, start: str) -> float:
        if len(start) == _CONTEXT_LETTERS:
            return 0.0
        return self._start(start[:-1]) + self._gram(start[-_CONTEXT_LETTERS - 1 :])

    def _gram_surprise(self, gram: str) -> float:
        probability = 1 / 100
        for start in reversed(range(len(gram))):
            if (seen := self._following.get(gram[start:-1])) is None:
                break
            total = self._totals[gram[start:-1]]
            probability = (seen[gram[-1]] + len(seen) * probability) / (total + len(seen))
        return -math.log(probability)


def _grams(stem: str) -> Iterator[str]:
    padded = _EDGE * _CONTEXT_LETTERS + stem + _EDGE
    return (padded[start : start + _CONTEXT_LETTERS + 1] for start in range(len(stem) + 1))
