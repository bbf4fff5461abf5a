"""Beam search through a transducer: forwards to analyse a word, backwards to spell one.

The kernel does the same, step for step. Costs are integers, and of two paths that cost the same
the one found first wins, so the two agree.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from morphpiece.core.fst import END, MAX_BEAM, Allomorph, Transducer
from morphpiece.core.morphemes import MAX_WORD_BYTES

NO_LIMIT = 1 << 30
MAX_SILENT = 2
"""How many morphemes in a row may have no surface."""

Lookup = Callable[[int, int], Iterable[Allomorph]]
"""The allomorphs that may stand between two places in the word."""


class Path(NamedTuple):
    cost: int
    state: int
    steps: tuple[Allomorph, ...] = ()

    @property
    def morphemes(self) -> tuple[str, ...]:
        return tuple(step.morpheme for step in self.steps)


class _Beam:
    """The cheapest paths that have read the same letters.

    Of the paths that meet in a state only the cheapest goes on, unless several `rivals` may.
    """

    def __init__(
        self, transducer: Transducer, paths: Iterable[Path], width: int, rivals: int = 1
    ) -> None:
        self._transducer = transducer
        self._rivals = rivals
        self._by_symbol: dict[int, list[tuple[int, Path]]] = {}
        kept: dict[Hashable, Path] = {}
        for path in sorted(paths, key=attrgetter("cost")):
            kept.setdefault(path.state if rivals == 1 else (path.state, path.morphemes), path)
            if len(kept) == width:
                break
        self.paths = list(kept.values())

    def extended(self, allomorphs: Iterable[Allomorph], limit: int) -> Iterator[Path]:
        for allomorph in allomorphs:
            for cost, path in self._reading(allomorph.symbol):
                if cost + allomorph.cost <= limit:
                    yield Path(cost + allomorph.cost, allomorph.target, (*path.steps, allomorph))

    def finished(self, limit: int) -> list[Path]:
        return [path._replace(cost=cost) for cost, path in self._reading(END) if cost <= limit]

    def _reading(self, symbol: int) -> list[tuple[int, Path]]:
        """The paths that read `symbol` most cheaply, each with its cost then."""
        if symbol not in self._by_symbol:
            arcs = ((self._transducer.arc_cost(path.state, symbol), path) for path in self.paths)
            costs = [(path.cost + arc, path) for arc, path in arcs if arc is not None]
            self._by_symbol[symbol] = sorted(costs, key=lambda pair: pair[0])[: self._rivals]
        return self._by_symbol[symbol]


def analyses(
    transducer: Transducer,
    word: str,
    *,
    limit: int = NO_LIMIT,
    guesses: Lookup | None = None,
    count: int = 1,
) -> list[Path]:
    """At most `count` paths that read `word` and cost at most `limit`, cheapest first.

    `guesses` takes the place of the transducer's own allomorphs.
    """
    known = transducer.allomorphs.by_surface
    between = guesses or (lambda start, end: known.get(word[start:end], ()))
    width = transducer.search.beam * count * (2 if guesses else 1)
    arrivals: list[list[Path]] = [[] for _ in range(len(word) + 1)]
    arrivals[0].append(Path(0, transducer.search.start))

    for start, arrived in enumerate(arrivals):
        beam = _Beam(transducer, arrived, width, count)
        if not beam.paths:
            continue
        for _ in range(MAX_SILENT if "" in known else 0):
            silent = beam.extended(between(start, start), limit)
            beam = _Beam(transducer, [*beam.paths, *silent], width, count)
        for end in range(start + 1, len(word) + 1):
            arrivals[end] += beam.extended(between(start, end), limit)
    return beam.finished(limit)


def spelling(transducer: Transducer, choices: Sequence[Iterable[Allomorph]]) -> str | None:
    """The likeliest word made of one allomorph from each of `choices`."""
    beam = _Beam(transducer, [Path(0, transducer.search.start)], MAX_BEAM)
    for allomorphs in choices:
        beam = _Beam(transducer, beam.extended(allomorphs, NO_LIMIT), MAX_BEAM)
    word = "".join(step.surface for path in beam.finished(NO_LIMIT) for step in path.steps)
    return word if 0 < len(word.encode(errors="surrogateescape")) <= MAX_WORD_BYTES else None
