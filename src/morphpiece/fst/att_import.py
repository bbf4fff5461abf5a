"""A linguist's transducer as one of ours: each path between two boundaries is an allomorph."""

import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.fst.att import IDENTITY, UNKNOWN, Arc, Machine
from morphpiece.fst.transducer import END, MAX_BEAM, MAX_COST, Allomorph, Search, State, Transducer
from morphpiece.text.morphemes import MAX_WORD_CHARACTERS, Role, marked

MAX_STEPS = 5_000_000

_SCALE = 100


@dataclass(frozen=True)
class Marks:
    """The boundaries on the lexical side, named for what they stand beside."""

    suffix: Collection[str]
    prefix: Collection[str]
    joint: Collection[str]

    def __contains__(self, symbol: str) -> bool:
        return symbol in self.suffix or symbol in self.prefix or symbol in self.joint


class _Boundary(NamedTuple):
    """A state just after a boundary, and whether a suffix comes next."""

    state: int
    before_suffix: bool
    written: str = ""
    """What the boundary itself wrote of the next morpheme, as in the arc `+Pl:s`."""


class _Stretch(NamedTuple):
    letters: str
    surface: str
    weight: float
    boundary: str
    following: _Boundary | None
    """None where the word ends."""


def import_machine(machine: Machine, marks: Marks, name: str) -> Transducer:
    return _Importer(_lexical_side_up(machine, marks, name), marks, name).transducer()


def _lexical_side_up(machine: Machine, marks: Marks, name: str) -> Machine:
    """The lexical side is the one with the boundaries, whichever way the file runs."""
    arcs = [arc for row in machine.arcs.values() for arc in row]
    if any({arc.upper, arc.lower} & {IDENTITY, UNKNOWN} for arc in arcs):
        warnings.warn(f"{name}: paths with wildcards are left out; list the stems", stacklevel=4)
    uppers = sum(arc.upper in marks for arc in arcs)
    lowers = sum(arc.lower in marks for arc in arcs)
    if not uppers and not lowers:
        raise MorphPieceError(f"{name} has none of the boundary symbols; name those that it uses")
    if lowers > uppers:
        for row in machine.arcs.values():
            row[:] = [Arc(target, lower, upper, weight) for target, upper, lower, weight in row]
    return machine


class _Importer:
    def __init__(self, machine: Machine, marks: Marks, name: str) -> None:
        self._machine, self._marks, self._name = machine, marks, name
        self._steps = 0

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
            raise MorphPieceError(f"{self._name} accepts no word of listed morphemes")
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
        machine = self._machine
        best: dict[tuple[int, str, str], float] = {}
        paths = [(place.state, "", place.written, 0.0, frozenset([place.state]))]
        while paths:
            state, letters, surface, weight, seen = paths.pop()
            if best.get((state, letters, surface), weight + 1) <= weight:
                continue
            best[state, letters, surface] = weight
            if state in machine.finals:
                yield from _whole(letters, surface, weight + machine.finals[state], "", None)
            for target, upper, lower, more in machine.arcs.get(state, ()):
                self._count_step()
                lower = "" if lower in self._marks else lower
                written = surface + lower
                if {upper, lower} & {IDENTITY, UNKNOWN} or len(written) > 4 * MAX_WORD_CHARACTERS:
                    continue
                if upper in self._marks and (letters or surface):
                    is_suffix = upper in self._marks.suffix
                    carried = lower if is_suffix and len(upper) > 1 else ""
                    following = _Boundary(target, is_suffix, carried)
                    written = surface if carried else written
                    yield from _whole(letters, written, weight + more, upper, following)
                elif target not in seen:
                    # A symbol of several characters that is no run of letters is a tag: +Noun.
                    is_tag = upper in self._marks or (len(upper) > 1 and not upper.isalpha())
                    read = letters + ("" if is_tag else upper)
                    paths.append((target, read, written, weight + more, seen | {target}))

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise MorphPieceError(
                f"{self._name} takes over {MAX_STEPS:,} steps to list its morphemes; "
                "remove its guessers and mark every boundary"
            )


def _whole(
    letters: str, surface: str, weight: float, boundary: str, following: _Boundary | None
) -> Iterator[_Stretch]:
    """With its bytes put together. A morpheme that has only tags is named as it is written."""
    try:
        letters, surface = (t.encode(errors="surrogateescape").decode() for t in (letters, surface))
    except UnicodeError:
        return
    letters = letters or surface
    is_word = not any(letter.isspace() or letter == "#" for letter in letters + surface)
    if is_word and max(len(letters), len(surface)) <= MAX_WORD_CHARACTERS:
        yield _Stretch(letters, surface, weight, boundary, following)
