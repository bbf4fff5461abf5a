"""Beam search through a transducer: forwards to analyse a word, backwards to spell one.

The kernel does the same, step for step. Costs are integers, and of two paths that cost the same
the one found first wins, so the two agree.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from morphpiece.fst.transducer import END, MAX_BEAM, Allomorph, Transducer
from morphpiece.morphemes import MAX_WORD_BYTES

NO_LIMIT = 1 << 30
MAX_SILENT = 2
"""How many morphemes in a row may have no surface."""

Lookup = Callable[[str], Iterable[Allomorph]]


class Path(NamedTuple):
    cost: int
    state: int
    steps: tuple[Allomorph, ...] = ()

    @property
    def morphemes(self) -> tuple[str, ...]:
        return tuple(step.morpheme for step in self.steps)


def analyses(
    transducer: Transducer,
    word: str,
    *,
    limit: int = NO_LIMIT,
    guesses: Lookup | None = None,
    alternatives: bool = False,
) -> list[Path]:
    """The paths that read `word` and cost at most `limit`, cheapest first.

    Of the paths that meet in a state only the cheapest goes on, unless `alternatives` are wanted.
    """
    known = transducer.allomorphs.by_surface
    width = MAX_BEAM if alternatives else transducer.search.beam
    rivalry = attrgetter("state", "morphemes") if alternatives else attrgetter("state")
    arrivals: list[list[Path]] = [[] for _ in range(len(word) + 1)]
    arrivals[0].append(Path(0, transducer.search.start))

    for start, arrived in enumerate(arrivals):
        beam = _best(arrived, width, rivalry)
        if not beam:
            continue
        for _ in range(MAX_SILENT if "" in known else 0):
            beam = _best([*beam, *_extend(transducer, beam, known[""], limit)], width, rivalry)
        for end in range(start + 1, len(word) + 1):
            surface = word[start:end]
            arrivals[end] += _extend(transducer, beam, known.get(surface, ()), limit)
            if guesses:
                arrivals[end] += _extend(transducer, beam, guesses(surface), limit)
    return _finish(transducer, beam, limit)


def spelling(transducer: Transducer, choices: Sequence[Iterable[Allomorph]]) -> str | None:
    """The likeliest word made of one allomorph from each of `choices`."""
    beam = [Path(0, transducer.search.start)]
    for allomorphs in choices:
        extended = _extend(transducer, beam, allomorphs, NO_LIMIT)
        beam = _best(extended, MAX_BEAM, attrgetter("state"))
    finished = _finish(transducer, beam, NO_LIMIT)
    word = "".join(step.surface for step in finished[0].steps) if finished else ""
    return word if 0 < len(word.encode(errors="surrogateescape")) <= MAX_WORD_BYTES else None


def _extend(
    transducer: Transducer, beam: list[Path], allomorphs: Iterable[Allomorph], limit: int
) -> Iterator[Path]:
    for allomorph in allomorphs:
        for path in beam:
            arc = transducer.arc_cost(path.state, allomorph.symbol)
            if arc is not None and (cost := path.cost + arc + allomorph.cost) <= limit:
                yield Path(cost, allomorph.target, (*path.steps, allomorph))


def _best(paths: Iterable[Path], width: int, rivalry: Callable[[Path], Hashable]) -> list[Path]:
    kept: dict[Hashable, Path] = {}
    for path in sorted(paths, key=attrgetter("cost")):
        kept.setdefault(rivalry(path), path)
        if len(kept) == width:
            break
    return list(kept.values())


def _finish(transducer: Transducer, beam: list[Path], limit: int) -> list[Path]:
    finished = [
        path._replace(cost=path.cost + arc)
        for path in beam
        if (arc := transducer.arc_cost(path.state, END)) is not None and path.cost + arc <= limit
    ]
    return sorted(finished, key=attrgetter("cost"))
