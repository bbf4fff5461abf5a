"""The ways in which a dictionary's lexemes make their forms, to be tried on other lexemes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from morphpiece.core.letters import shared_start
from morphpiece.table.grammar.lexemes import Lexemes
from morphpiece.table.grammar.paradigms import Lexeme

_SHORTEST_BASE = 3
_MOST_LOST = 4
# The share of lexemes that must have a frame: of all in a class, and of those that end alike.
_USUAL_SHARES, _POSSIBLE_SHARES = (0.03, 0.2), (0.005, 0.01)


class Shape(NamedTuple):
    """Lexemes that end alike. `lost` is the end of the base, which a frame spells anew."""

    part: str
    citation: str
    lost: str = ""


class Frame(NamedTuple):
    """The letters around what is kept of the base."""

    before: str
    after: str


class Frames:
    def __init__(self, lexicon: Lexemes) -> None:
        self._paradigms = paradigms = lexicon.paradigms
        self._counts: defaultdict[Shape, Counter[Frame]] = defaultdict(Counter)
        for word, lexeme in lexicon.readings.items():
            if word != lexeme.lemma and (affixes := paradigms.affixes(word, lexeme)):
                base, before = paradigms.base(lexeme), "".join(affixes.prefixes).replace("#", "")
                shared = shared_start(base, word[len(before) :])
                # A frame that keeps the whole base is counted under its last letter too.
                for kept in (shared, shared - 1) if shared == len(base) else (shared,):
                    if kept > 0 and len(base) - kept <= _MOST_LOST:
                        shape = Shape(lexeme.part, paradigms.citation(lexeme), base[kept:])
                        self._counts[shape][Frame(before, word[len(before) + kept :])] += 1
        self._sizes = Counter(
            shape for lexeme in set(lexicon.readings.values()) for shape, _ in self._shapes(lexeme)
        )
        self._usual = self._seen_with(_USUAL_SHARES, count=20)
        self._possible = self._seen_with(_POSSIBLE_SHARES, count=5)

    def usual_forms(self, lexeme: Lexeme) -> list[str]:
        """Those that many lexemes like this one have."""
        return self._forms(lexeme, self._usual)

    def possible_forms(self, lexeme: Lexeme) -> list[str]:
        """More than the grammar makes, so it must be asked about each."""
        return self._forms(lexeme, self._possible)

    def _forms(self, lexeme: Lexeme, frames: Mapping[Shape, list[Frame]]) -> list[str]:
        forms = (
            before + kept + after
            for shape, kept in self._shapes(lexeme)
            for before, after in frames.get(shape, ())
        )
        return list(dict.fromkeys(forms))

    def _shapes(self, lexeme: Lexeme) -> Iterator[tuple[Shape, str]]:
        """Each shape that the lexeme has, with what it keeps of the base."""
        base, citation = self._paradigms.base(lexeme), self._paradigms.citation(lexeme)
        if len(base) >= _SHORTEST_BASE and self._paradigms.inflects(lexeme):
            for kept in range(len(base), max(0, len(base) - _MOST_LOST - 1), -1):
                yield Shape(lexeme.part, citation, base[kept:]), base[:kept]

    def _seen_with(self, shares: tuple[float, float], *, count: int) -> dict[Shape, list[Frame]]:
        """The frames that so many lexemes of a shape have."""
        return {
            shape: sorted(
                frame
                for frame, seen in counts.items()
                if seen >= max(count, shares[bool(shape.lost)] * self._sizes[shape])
            )
            for shape, counts in self._counts.items()
        }
