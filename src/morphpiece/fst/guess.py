"""Stems that the transducer has never seen. They behave like known stems that end alike."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from heapq import nsmallest

from morphpiece.fst.transducer import Allomorph, Transducer
from morphpiece.text.morphemes import Role, role_of

ENDING_LETTERS = 3
_CONTEXT_LETTERS = 3
_SHORTEST_STEM = 2
_ENDINGS_TRIED = 6
_NATS_PER_LETTER = 2
_EDGE = " "
# One long unknown stem is likelier than its letters say, and two short ones less so.
_LETTER_WEIGHT, _STEM_NATS = 0.9, 2.0


class StemGuesser:
    def __init__(self, transducer: Transducer) -> None:
        self._transducer = transducer

    def allomorphs_of(self, stem: str) -> list[Allomorph]:
        """The ways to spell an unknown stem."""
        ending = self._ending(stem)
        start = stem[: len(stem) - len(ending)]
        return [
            allomorph._replace(morpheme=stem, surface=start + allomorph.surface)
            for allomorph in self._by_ending.get(ending, ())
        ]

    def stems_written(self, surface: str) -> Iterator[Allomorph]:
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
                    cost = round(
                        (self._letters.surprise(stem) * _LETTER_WEIGHT + _STEM_NATS)
                        * self._transducer.search.scale
                    )
                    _, _, symbol, own_cost, target = allomorph
                    yield Allomorph(stem, surface, symbol, own_cost + cost, target)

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
