"""A linguist's transducer as one of ours: each path between two boundaries is an allomorph."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from morphpiece.analyzer.att import IDENTITY, READ_OUTPUT, UNKNOWN, Arc, Machine
from morphpiece.core.fst import END, MAX_BEAM, MAX_COST, Allomorph, Search, State, Transducer
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS, Role, marked
from morphpiece.errors import MorphPieceError

MAX_STEPS = 5_000_000

_SCALE = 100
_WILDCARDS = frozenset({IDENTITY, UNKNOWN})


@dataclass(frozen=True)
class Marks:
    """The boundaries on the lexical side, named for what they stand beside."""

    suffix: Collection[str]
    prefix: Collection[str]
    joint: Collection[str]

    @classmethod
    def of(cls, *given: Iterable[str]) -> "Marks":
        suffix, prefix, joint = ({each} if isinstance(each, str) else set(each) for each in given)
        return cls(suffix - prefix - {""}, prefix - {""}, joint - {""})

    def __contains__(self, symbol: str) -> bool:
        return symbol in self.suffix or symbol in self.prefix or symbol in self.joint


class Imported(NamedTuple):
    transducer: Transducer
    summary: str
    """How much was read, and how much left out."""
    is_whole: bool


class _Boundary(NamedTuple):
    """A state just after a boundary, and whether a suffix comes next."""

    state: int
    before_suffix: bool
    written: str = ""
    """What the boundary itself wrote of the next morpheme, as in the arc `+Pl:s`."""


class _Path(NamedTuple):
    state: int
    letters: str
    surface: str
    weight: float = 0.0
    depth: int = 0
    tags_from: int | None = None
    """The length of the surface before the tags that the path ends in, if it ends in any."""


class _Stretch(NamedTuple):
    letters: str
    surface: str
    weight: float
    boundary: str
    following: _Boundary | None
    """None where the word ends."""


def import_machine(machine: Machine, marks: Marks, name: str) -> Imported:
    importer = _Importer(_lexical_side_up(machine, marks, name), marks, name)
    transducer, left_out = importer.transducer(), importer.left_out
    reasons = ", ".join(f"{count:,} with {reason}" for reason, count in sorted(left_out.items()))
    summary = f"{name}: read {importer.paths:,} paths between boundaries, and left out "
    summary += f"{left_out.total():,} ({reasons})" if left_out else "none"
    # In such a path, an ending would be taken for a spelling of the stem.
    gives_lemmas = 2 * importer.inflected_paths > importer.paths
    if gives_lemmas:
        summary += f". {importer.inflected_paths:,} have tags for their endings. {READ_OUTPUT}"
    return Imported(transducer, summary, not left_out and not gives_lemmas)


def _lexical_side_up(machine: Machine, marks: Marks, name: str) -> Machine:
    """The lexical side is the one with the boundaries, whichever way the file runs."""
    arcs = [arc for row in machine.arcs.values() for arc in row]
    uppers = sum(arc.upper in marks for arc in arcs)
    lowers = sum(arc.lower in marks for arc in arcs)
    if not uppers and not lowers:
        raise MorphPieceError(
            f"{name} has none of the boundary symbols; name those that it uses. {READ_OUTPUT}"
        )
    if lowers > uppers:
        for row in machine.arcs.values():
            row[:] = [Arc(target, lower, upper, weight) for target, upper, lower, weight in row]
    return machine


class _Importer:
    def __init__(self, machine: Machine, marks: Marks, name: str) -> None:
        self._machine, self._marks, self._name = machine, marks, name
        self._steps = self.paths = self.inflected_paths = 0
        self.left_out: Counter[str] = Counter()
        self._least_steps: dict[int, int] = {}

    def transducer(self) -> Transducer:
        """State 1 ends the word. Each place has a state, and a symbol that only it reads."""
        places = [_Boundary(self._machine.start, False)]
        numbers = {places[0]: 2}
        costs: dict[tuple[str, str, int, int], int] = {}
        arcs: dict[int, dict[int, int]] = {}
        for place in places:
            own = arcs[numbers[place]] = {numbers[place]: 0}
            for letters, surface, weight, boundary, following in self._stretches(place):
                cost = min(MAX_COST - 1, round(min(weight, MAX_COST) * _SCALE))
                if not letters:  # nothing after the last boundary
                    own[END] = min(cost, own.get(END, cost))
                    continue
                if following and following not in numbers:
                    numbers[following] = len(numbers) + 2
                    places.append(following)
                role = Role.SUFFIX if place.before_suffix else Role.STEM
                morpheme = marked(letters, Role.PREFIX if boundary in self._marks.prefix else role)
                key = morpheme, surface, numbers[place], numbers[following] if following else 1
                costs[key] = min(cost, costs.get(key, cost))
        if not any(target == 1 or END in arcs[target] for *_, target in costs):
            raise MorphPieceError(
                f"{self._name} accepts no word of listed morphemes. {READ_OUTPUT}"
            )
        states = [State({}), State({END: 0}), *map(State, arcs.values())]
        allomorphs = [
            Allomorph(morpheme, surface, symbol, cost, target)
            for (morpheme, surface, symbol, target), cost in costs.items()
        ]
        # A grammar's own analyses need no test of confidence.
        search = Search(2, MAX_BEAM, _SCALE, MAX_COST - 1, MAX_COST - 1, 0)
        return Transducer.of(search, states, allomorphs)

    def _stretches(self, place: _Boundary) -> Iterator[_Stretch]:
        """The paths from a place to the next boundary or the word's end. None repeats a state."""
        self._check_steps(self._steps + self._steps_at_least(place.state))
        best: dict[tuple[int, str, str], float] = {}
        trail: dict[int, _Path] = {}
        paths = [_Path(place.state, "", place.written)]
        while paths:
            state, letters, surface, weight, depth, _ = path = paths.pop()
            if best.get((state, letters, surface), weight + 1) <= weight:
                continue
            best[state, letters, surface] = weight
            while len(trail) > depth:
                trail.popitem()
            trail[state] = path
            if state in self._machine.finals:
                yield from self._whole(path, weight + self._machine.finals[state], "", None)
            arcs = self._machine.arcs.get(state, ())
            self._steps += len(arcs)
            self._check_steps(self._steps)
            for arc in arcs:
                if arc.upper in _WILDCARDS or arc.lower in _WILDCARDS:
                    self.left_out["wildcards"] += 1
                elif len(surface) > 4 * MAX_WORD_CHARACTERS:
                    self.left_out[f"over {MAX_WORD_CHARACTERS} characters"] += 1
                elif arc.upper in self._marks and (letters or surface):
                    yield from self._ended(path, arc, place)
                elif (longer := self._extended(path, arc)).state not in trail:
                    paths.append(longer)
                elif longer[1:3] != trail[longer.state][1:3]:
                    self.left_out["a loop inside a morpheme"] += 1

    def _labels(self, arc: Arc) -> tuple[str, str]:
        """What an arc adds to a morpheme's letters and to its surface.

        A symbol of several characters that is no run of letters is a tag: +Noun.
        """
        is_tag = arc.upper in self._marks or (len(arc.upper) > 1 and not arc.upper.isalpha())
        return "" if is_tag else arc.upper, "" if arc.lower in self._marks else arc.lower

    def _extended(self, path: _Path, arc: Arc) -> _Path:
        read, written = self._labels(arc)
        tags_from = None if read else path.tags_from
        if arc.upper and not read and tags_from is None:
            tags_from = len(path.surface)
        letters, surface = path.letters + read, path.surface + written
        return _Path(
            arc.target, letters, surface, path.weight + arc.weight, path.depth + 1, tags_from
        )

    def _ended(self, path: _Path, arc: Arc, place: _Boundary) -> Iterator[_Stretch]:
        """lexc aligns `+N+Pl:s` from the left, so an earlier tag may write the suffix."""
        is_suffix, written = arc.upper in self._marks.suffix, self._labels(arc)[1]
        surface = path.surface + written
        cut = len(surface)
        if is_suffix and len(arc.upper) > 1:
            cut = len(path.surface)
            if path.tags_from and not (place.before_suffix and written):
                cut = path.tags_from
        following = _Boundary(arc.target, is_suffix, surface[cut:])
        path = path._replace(surface=surface[:cut])
        return self._whole(path, path.weight + arc.weight, arc.upper, following)

    def _whole(
        self, path: _Path, weight: float, boundary: str, following: _Boundary | None
    ) -> Iterator[_Stretch]:
        """With its bytes put together. A morpheme that has only tags is named as it is written."""
        try:
            letters, surface = (t.encode(errors="surrogateescape").decode() for t in path[1:3])
        except UnicodeError:
            self.left_out["a part of a character"] += 1
            return
        letters = letters or surface
        if any(letter.isspace() or letter == "#" for letter in letters + surface):
            self.left_out["a space or a #"] += 1
        elif max(len(letters), len(surface)) > MAX_WORD_CHARACTERS:
            self.left_out[f"over {MAX_WORD_CHARACTERS} characters"] += 1
        else:
            self.paths += 1
            has_tags = path.tags_from is not None and not following
            self.inflected_paths += has_tags and letters != surface
            yield _Stretch(letters, surface, weight, boundary, following)

    def _steps_at_least(self, start: int) -> int:
        """Counts paths without walking them. It passes over loops, and repeats of a label."""
        known, waiting, entered = self._least_steps, [start], set()
        while waiting:
            state = waiting[-1]
            arcs = [
                arc
                for arc in (() if state in known else self._machine.arcs.get(state, ()))
                if arc.upper not in self._marks and _WILDCARDS.isdisjoint(arc[1:3])
            ]
            if state not in entered:
                entered.add(state)
                waiting += (arc.target for arc in arcs if arc.target not in entered)
                continue
            by_label: dict[tuple[str, str], int] = {}
            for arc in arcs:
                label = self._labels(arc)
                by_label[label] = max(by_label.get(label, 0), 1 + known.get(arc.target, 0))
            silent = by_label.pop(("", ""), 0)
            known.setdefault(waiting.pop(), min(MAX_STEPS + 1, max(silent, sum(by_label.values()))))
        return known[start]

    def _check_steps(self, steps: int) -> None:
        if steps > MAX_STEPS:
            raise MorphPieceError(
                f"{self._name} takes over {MAX_STEPS:,} steps to list its morphemes; "
                f"remove its guessers and mark every boundary. {READ_OUTPUT}"
            )
