"""Clitics: small words that are written as part of the next or the last one, their *host*."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product, takewhile
from typing import NamedTuple

from morphpiece.core.alignment import align
from morphpiece.core.morphemes import bare
from morphpiece.core.table import Morphemes

MOST_CHAINS, MOST_SEAMS = 10_000, 16
_HOST = "\0"


class Seam(NamedTuple):
    """Where a piece that ends in `end` meets one that starts with `start`, both are respelled."""

    end: str
    start: str
    new_end: str
    new_start: str

    def left(self, piece: str) -> str:
        return piece.removesuffix(self.end) + self.new_end

    def right(self, piece: str) -> str:
        return self.new_start + piece.removeprefix(self.start)


PLAIN = Seam("", "", "", "")


class Peeling(NamedTuple):
    before: Morphemes
    host: str
    after: Morphemes


_Edges = dict[str, list[tuple[Morphemes, str]]]
"""By the letters at a word's edge: the clitics, and the host's letters, that they may be."""


@dataclass(frozen=True)
class Clitics:
    """The slots on each side of a word in their order. Each holds one clitic or none."""

    before: tuple[Morphemes, ...] = ()
    after: tuple[Morphemes, ...] = ()
    seams: tuple[Seam, ...] = ()

    def __post_init__(self) -> None:
        for side in (self.before, self.after):
            if math.prod(len(slot) + 1 for slot in side) > MOST_CHAINS:
                raise ValueError(
                    f"the clitics of one side combine in over {MOST_CHAINS:,} ways; "
                    "put those that exclude each other in one slot"
                )
        if len(self.seams) > MOST_SEAMS:
            raise ValueError(f"there are over {MOST_SEAMS} changes; keep the commonest")

    @classmethod
    def from_json(cls, text: str) -> "Clitics":
        before, after, seams = json.loads(text)
        return cls(
            tuple(tuple(f"{bare(name)}#" for name in slot) for slot in before),
            tuple(tuple(f"#{bare(name)}" for name in slot) for slot in after),
            tuple(Seam(*map(str, seam)) for seam in seams),
        )

    def to_json(self) -> str:
        return json.dumps([self.before, self.after, self.seams], ensure_ascii=False)

    @cached_property
    def morphemes(self) -> frozenset[str]:
        return frozenset(name for slot in self.before + self.after for name in slot)

    def __bool__(self) -> bool:
        return bool(self.morphemes)

    def peelings(self, word: str) -> list[Peeling]:
        """Every way to take clitics off the word, whether or not what is left is a word."""
        fronts, backs, reach = self._edges
        sizes = range(min(reach + 1, len(word)))
        starts = [(size, *each) for size in sizes for each in fronts.get(word[:size], ())]
        ends = [
            (end, *each)
            for end in (len(word) - n for n in sizes)
            for each in backs.get(word[end:], ())
        ]
        found = (
            Peeling(before, first + word[start:end] + last, after)
            for (start, before, first), (end, after, last) in product(starts, ends)
            if start < end and (before or after)
        )
        return list(dict.fromkeys(found))

    def written_as(self, letters: str) -> list[Morphemes]:
        """The chains of clitics that are written so before a host."""
        return [chain for chain, first in self._edges[0].get(letters, ()) if chain and not first]

    def unstacked(self, piece: str) -> Morphemes:
        """A prefix that consists of clitics in any order, as those. Any other piece as it is."""
        found: dict[str, Morphemes] = {"": ()}
        for end in range(1, len(piece)) if piece.endswith("#") else ():
            for start in reversed(range(end)):  # the longest clitic wins
                if piece[:start] in found and (name := f"{piece[start:end]}#") in self.morphemes:
                    found[piece[:end]] = (*found[piece[:start]], name)
        return found.get(piece[:-1]) or (piece,)

    def host_of(self, word: str, morphemes: Morphemes) -> tuple[str, Morphemes]:
        """An entry of a table without its clitics."""
        found = [(word, morphemes)]
        if not self.morphemes.isdisjoint(morphemes):
            for before, host, after in self.peelings(word):
                rest = morphemes[len(before) : len(morphemes) - len(after)]
                if rest and before + rest + after == morphemes:
                    found.append((host, rest))

        def oddness(each: tuple[str, Morphemes]) -> tuple[int, bool, bool]:
            host, rest = each
            return len(rest), not host.startswith(bare(rest[0])), not host.endswith(bare(rest[-1]))

        return min(found, key=oddness)

    def host_start(self, word: str, morphemes: Morphemes) -> int:
        """Where the clitics before an entry's host end."""
        count = sum(1 for _ in takewhile(self.morphemes.__contains__, morphemes[:-1]))
        return align(word, morphemes)[count][0] if count else 0

    @cached_property
    def _edges(self) -> tuple[_Edges, _Edges, int]:
        """Found by spelling each chain with a blank host, and with each edge that a seam names."""
        fronts: _Edges = {"": [((), "")]}
        backs: _Edges = {"": [((), "")]}
        firsts = sorted({"", *(seam.start for seam in self.seams)})
        lasts = sorted({"", *(seam.end for seam in self.seams)})
        for chain, first in product(_chains(self.before), firsts):
            for text in self._spellings("", *map(bare, chain), first + _HOST):
                fronts.setdefault(text[:-1], []).append((chain, first))
        for chain, last in product(_chains(self.after), lasts):
            for text in self._spellings("", _HOST + last, *map(bare, chain)):
                backs.setdefault(text[1:], []).append((chain, last))
        return fronts, backs, max(map(len, (*fronts, *backs)))

    def _spellings(self, done: str, left: str, *rest: str) -> Iterator[str]:
        if not rest:
            yield done + left
            return
        fitting = [s for s in self.seams if left.endswith(s.end) and rest[0].startswith(s.start)]
        for seam in fitting or [PLAIN]:
            yield from self._spellings(done + seam.left(left), seam.right(rest[0]), *rest[1:])


NO_CLITICS = Clitics()


def _chains(slots: tuple[Morphemes, ...]) -> list[Morphemes]:
    filled = product(*(("", *slot) for slot in slots))
    return sorted({tuple(filter(None, chain)) for chain in filled} - {()})
