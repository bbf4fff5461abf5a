"""The transducer's arrays.

It reads a word one allomorph at a time. An allomorph is one spelling of a morpheme (`batt` for
`bat`), and has a symbol, a cost, and the state that it leads to. Each state prices the symbols
that may come next; for a symbol that it does not list, it backs off to a more general state.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from morphpiece.core.alignment import Edit, edits
from morphpiece.core.morphemes import MAX_WORD_BYTES, bare
from morphpiece.io.arrays import Arrays, Numbers, Ragged, numbers, require, require_below
from morphpiece.io.container import Contents
from morphpiece.io.forks import cached_property

END = 0
"""The symbol that ends a word."""
DEAD = 0
"""The state with no arcs, where every chain of backoffs ends."""
MAX_BEAM = 64
MAX_COST = 1 << 20
MAX_BACKOFFS = 16


class Allomorph(NamedTuple):
    morpheme: str
    surface: str
    symbol: int
    cost: int
    target: int


class State(NamedTuple):
    arcs: Mapping[int, int]
    """The cost of each symbol."""
    backoff: int = DEAD
    """An earlier state."""
    backoff_cost: int = 0


class Search(NamedTuple):
    """How the transducer is searched. A cost is a negative log probability times `scale`."""

    start: int
    beam: int
    scale: int
    allowance: int
    """An analysis is confident if it costs at most this, and for each letter `letter_allowance`."""
    letter_allowance: int
    capital_penalty: int
    """Taken off the allowance of a capitalised word, which may well be a name."""

    def limit(self, word: str, *, recased: bool) -> int:
        """The most that a confident analysis of `word` may cost."""
        allowed = self.allowance + self.letter_allowance * len(word)
        return max(0, allowed - self.capital_penalty * recased)


@dataclass(frozen=True)
class Allomorphs:
    """The allomorphs of each of `names`, stored as edits to its letters."""

    names: Ragged
    edit_texts: Ragged
    """Four rows an edit: what is cut and added on the left, then on the right."""
    edits: Ragged
    symbols: Numbers
    costs: Numbers
    targets: Numbers

    @classmethod
    def of(cls, allomorphs: Iterable[Allomorph]) -> "Allomorphs":
        ordered = sorted(allomorphs)
        known: dict[tuple[Edit, Edit], int] = {}
        rows: dict[str, list[int]] = {}
        for allomorph in ordered:
            edit = edits(bare(allomorph.morpheme), allomorph.surface)
            rows.setdefault(allomorph.morpheme, []).append(known.setdefault(edit, len(known)))
        return cls(
            Ragged.of_texts(rows),
            Ragged.of_texts(text for left, right in known for text in (*left, *right)),
            Ragged.of(rows.values()),
            numbers(allomorph.symbol for allomorph in ordered),
            numbers(allomorph.cost for allomorph in ordered),
            numbers(allomorph.target for allomorph in ordered),
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str, names: Ragged) -> "Allomorphs":
        return cls(
            names,
            Ragged.from_arrays(arrays, f"{name}.edit_texts"),
            Ragged.from_arrays(arrays, f"{name}.edits"),
            arrays[f"{name}.symbols"],
            arrays[f"{name}.costs"],
            arrays[f"{name}.targets"],
        )

    def to_arrays(self, name: str) -> Arrays:
        return {
            **self.edit_texts.to_arrays(f"{name}.edit_texts"),
            **self.edits.to_arrays(f"{name}.edits"),
            f"{name}.symbols": self.symbols,
            f"{name}.costs": self.costs,
            f"{name}.targets": self.targets,
        }

    def among(self, names: Ragged) -> "Allomorphs":
        """The same allomorphs, numbered by a sorted list that holds their names and others."""
        counts = dict(zip(self.names.texts, self.edits.lengths, strict=True))
        lengths = numbers(counts.get(name, 0) for name in names.texts)
        return replace(self, names=names, edits=Ragged(lengths, self.edits.values))

    def of_name(self, name: str) -> list[Allomorph]:
        row = bisect_left(self.names.texts, name)
        return self._row(row) if self.names.texts[row : row + 1] == [name] else []

    @cached_property
    def by_surface(self) -> dict[str, list[Allomorph]]:
        found: dict[str, list[Allomorph]] = {}
        for row in range(len(self.names)):
            for allomorph in self._row(row):
                found.setdefault(allomorph.surface, []).append(allomorph)
        return found

    def _row(self, row: int) -> list[Allomorph]:
        name = self.names.texts[row]
        letters = bare(name)
        found = []
        for at, edit in enumerate(self.edits[row], self.edits.starts[row]):
            cut_left, add_left, cut_right, add_right = self.edit_texts.texts[
                4 * edit : 4 * edit + 4
            ]
            surface = add_left + letters[len(cut_left) : len(letters) - len(cut_right)] + add_right
            found.append(
                Allomorph(name, surface, self.symbols[at], self.costs[at], self.targets[at])
            )
        return found

    def check(self, states: int) -> None:
        count = len(self.edits.values)
        self.names.check_texts("morphemes")
        self.edit_texts.check_texts("edits")
        require(max(self.edit_texts.lengths, default=0) <= MAX_WORD_BYTES, "edits")
        self.edits.check(len(self.edit_texts) // 4, "allomorphs")
        require(len(self.edits) == len(self.names) and len(self.symbols) == count, "allomorphs")
        require_below(self.costs, MAX_COST, count, "allomorph costs")
        require_below(self.targets, states, count, "allomorph targets")


@dataclass(frozen=True)
class Transducer:
    search: Search
    allomorphs: Allomorphs
    endings: Allomorphs
    """For guessing: the allomorphs of an unknown stem's last letters."""
    arc_symbols: Ragged
    arc_costs: Numbers
    backoffs: Numbers
    backoff_costs: Numbers

    @classmethod
    def of(
        cls,
        search: Search,
        states: Sequence[State],
        allomorphs: Iterable[Allomorph],
        endings: Iterable[Allomorph] = (),
    ) -> "Transducer":
        arcs = [sorted(state.arcs.items()) for state in states]
        return cls(
            search,
            Allomorphs.of(allomorphs),
            Allomorphs.of(endings),
            Ragged.of([symbol for symbol, _ in row] for row in arcs),
            numbers(cost for row in arcs for _, cost in row),
            numbers(state.backoff for state in states),
            numbers(state.backoff_cost for state in states),
        )

    @classmethod
    def from_contents(cls, contents: Contents, morphemes: Ragged) -> "Transducer":
        """`morphemes` is stored apart, since a tokenizer's table and transducers share it."""
        arrays = contents.arrays
        return cls(
            Search(**contents.settings),
            Allomorphs.from_arrays(arrays, "allomorphs", morphemes),
            Allomorphs.from_arrays(arrays, "endings", Ragged.from_arrays(arrays, "endings")),
            Ragged.from_arrays(arrays, "arc_symbols"),
            arrays["arc_costs"],
            arrays["backoffs"],
            arrays["backoff_costs"],
        )

    def to_contents(self) -> Contents:
        arrays = {
            **self.allomorphs.to_arrays("allomorphs"),
            **self.endings.names.to_arrays("endings"),
            **self.endings.to_arrays("endings"),
            **self.arc_symbols.to_arrays("arc_symbols"),
            "arc_costs": self.arc_costs,
            "backoffs": self.backoffs,
            "backoff_costs": self.backoff_costs,
        }
        return Contents(self.search._asdict(), arrays)

    @cached_property
    def states(self) -> list[State]:
        spans = pairwise(self.arc_symbols.starts)
        symbols, costs = self.arc_symbols.values, self.arc_costs
        return [
            State(dict(zip(symbols[start:end], costs[start:end], strict=True)), backoff, cost)
            for (start, end), backoff, cost in zip(
                spans, self.backoffs, self.backoff_costs, strict=True
            )
        ]

    def arc_cost(self, state: int, symbol: int) -> int | None:
        """What `symbol` costs in `state`, or None if it cannot come next."""
        states = self.states
        total = 0
        while state != DEAD:
            arcs, state, backoff_cost = states[state]
            if symbol in arcs:
                return total + arcs[symbol]
            total += backoff_cost
        return None

    def check(self) -> None:
        count = len(self.arc_symbols)
        require(all(type(value) is int for value in self.search), "search settings")
        require(all(0 <= value < MAX_COST for value in self.search[1:]), "search settings")
        require(0 <= self.search.start < count and self.search.scale > 0, "search settings")
        require(0 < self.search.beam <= MAX_BEAM, "search settings")
        self.allomorphs.check(count)
        self.endings.check(count)
        self.arc_symbols.check(1 << 32, "arcs")
        require_below(self.arc_costs, MAX_COST, len(self.arc_symbols.values), "arc costs")
        require_below(self.backoff_costs, MAX_COST, count, "backoff costs")
        require_below(self.backoffs, count, count, "backoffs")
        depths = [0]
        for backoff in self.backoffs[1:]:
            require(backoff < len(depths) and depths[backoff] < MAX_BACKOFFS, "backoffs")
            depths.append(depths[backoff] + 1)
