"""Splitting a form's ending into a chain of suffixes: `issamme` is `i`, `ssa`, `mme`.

The evidence is in the paradigms. `mme` is a suffix because the words that take `ssamme` and
`llamme` also take `ssa` and `lla`; `i` is one because those that take `issa` also take `ssa`.
Where that holds for only some endings, Morfessor has to agree with the cut.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from itertools import accumulate

from morphpiece.table.grammar.learning.unsupervised import train_morfessor

Takers = Mapping[str, Set[str]]
"""For each ending, the lemmas that take it."""

_MAX_ENDINGS = 3_000
_RARE_SHARE = 0.004
_SURE_SHARE = 0.7
_LIKELY_SHARE = 0.4
_MIN_PARTNERS = 3
_SHARE_OF_CHANCE = 0.5
_MAX_LINK = 3
_LINK_SHARE = 0.25


class _Paradigms:
    """Which of the common endings the same words take."""

    def __init__(self, takers: Takers) -> None:
        ranked = sorted(takers, key=lambda ending: (-len(takers[ending]), ending))[:_MAX_ENDINGS]
        floor = _RARE_SHARE * len(takers[ranked[0]]) if ranked else 0
        self.takers = {ending: takers[ending] for ending in ranked if len(takers[ending]) >= floor}
        self._lemmas = len(set().union(*self.takers.values()))

    def meet(self, first: str, second: str) -> bool:
        """Variants of one suffix exclude each other, so they meet far less than by chance."""
        if first not in self.takers or second not in self.takers:
            return False
        these, those = self.takers[first], self.takers[second]
        return len(these & those) + 0.5 >= _SHARE_OF_CHANCE * len(these) * len(those) / self._lemmas

    def are_neighbours(self, first: str, second: str) -> bool:
        """Whether the words that take either are of one class: they share another ending."""
        these, those = self.takers[first], self.takers[second]
        return any(
            4 * len(these & others) >= len(these) and 4 * len(those & others) >= len(those)
            for ending, others in self.takers.items()
            if ending not in (first, second)
        )

    def detachable(self, *, at_start: bool) -> dict[str, float]:
        """For the letters at one edge of endings, how often the rest is in the same paradigms."""
        seen: Counter[str] = Counter()
        wholes = defaultdict(list)
        for ending, takers in self.takers.items():
            for cut in range(1, len(ending)):
                edge, rest = (ending[:cut], ending[cut:])[:: 1 if at_start else -1]
                seen[edge] += len(takers)
                if self.meet(ending, rest):
                    wholes[edge].append(ending)
        return {
            edge: sum(len(self.takers[ending]) for ending in endings) / seen[edge]
            for edge, endings in wholes.items()
            if self._fill_several_cells(endings, len(edge))
        }

    def _fill_several_cells(self, endings: list[str], edge: int) -> bool:
        cells: list[str] = []
        for ending in endings:
            if all(self.meet(ending, other) for other in cells):
                cells.append(ending)
                if sum(1 if len(cell) > edge + 1 else 0.5 for cell in cells) >= _MIN_PARTNERS - (
                    edge > 2
                ):
                    return True
        return False


def without_links(takers: Takers) -> dict[str, str]:
    """Endings whose first letters belong to the stem, each with what is left: `ting` is `ing`.

    No word takes both the long and the short one, unlike Finnish `issa` and `ssa`.
    """
    paradigms = _Paradigms(takers)
    forms = Counter(lemma for lemmas in takers.values() for lemma in lemmas)
    linked = Counter(
        (lemma, ending[:cut])
        for ending, lemmas in takers.items()
        for cut in range(1, min(len(ending), _MAX_LINK) + 1)
        for lemma in lemmas
    )
    shorter: dict[str, str] = {}
    for ending, lemmas in paradigms.takers.items():
        for cut in range(1, min(len(ending), _MAX_LINK + 1)):
            link, rest = ending[:cut], ending[cut:]
            if paradigms.meet(ending, rest):
                break
            if len(paradigms.takers.get(rest, ())) <= 1.5 * len(lemmas):
                continue
            # A stem's letters show in much of its paradigm; a linking vowel need not.
            share = sum(linked[lemma, link] for lemma in lemmas) / sum(
                map(forms.__getitem__, lemmas)
            )
            if share >= _LINK_SHARE or (cut == 1 and paradigms.are_neighbours(ending, rest)):
                shorter[ending] = shorter.get(rest, rest)
                break
    return shorter


class ChainSplitter:
    def __init__(self, takers: Takers) -> None:
        self._paradigms = _Paradigms(takers)
        self._firsts = self._paradigms.detachable(at_start=True)
        self._lasts = self._paradigms.detachable(at_start=False)
        self._chains: dict[str, tuple[str, ...]] = {}
        self._morfessor = None
        if self._firsts or self._lasts:
            endings = dict.fromkeys(self._paradigms.takers, 1)
            self._morfessor = train_morfessor(endings, step="Splitting endings")

    def split(self, ending: str) -> tuple[str, ...]:
        if ending not in self._chains:
            cut = self._best_cut(ending)
            chain = (*self.split(ending[:cut]), *self.split(ending[cut:])) if cut else (ending,)
            self._chains[ending] = chain
        return self._chains[ending]

    def _best_cut(self, ending: str) -> int:
        if self._morfessor is None:
            return 0
        proposed = set(accumulate(map(len, self._morfessor(ending))))
        best = (0.0, 0)
        for cut in range(1, len(ending)):
            left, right = ending[:cut], ending[cut:]
            first, last = self._firsts.get(left, 0.0), self._lasts.get(right, 0.0)
            share = max(
                first if first and self._stands_alone(right, ending) else 0,
                last if last and self._stands_alone(left, ending) else 0,
            )
            # A cut needs more evidence if it leaves one letter, or if Morfessor makes none there.
            doubts = (len(right) == 1) + (cut not in proposed)
            if doubts < 2 and share >= (_LIKELY_SHARE, _SURE_SHARE)[doubts]:
                best = max(best, (first + last + 0.5 * (cut in proposed), cut))
        return best[1]

    def _stands_alone(self, part: str, ending: str) -> bool:
        """An ending too rare to be judged by its paradigms is split by analogy."""
        paradigms = self._paradigms
        if ending in paradigms.takers and part in paradigms.takers:
            return paradigms.meet(part, ending)
        return part in paradigms.takers or (len(part) > 3 and len(self.split(part)) > 1)
