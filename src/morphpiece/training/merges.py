"""Byte-pair encoding's training: merge the commonest pair of neighbours, again and again."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from morphpiece.core.pretokenize import Unit, continued
from morphpiece.core.vocabulary import Kind, Token

# A piece is its text behind one character for its kind: strings hash far faster than tuples.
Pair = tuple[str, str]


def learn_merges(
    counts: Mapping[Unit, int], places: Callable[[Unit], Sequence[int]]
) -> Iterator[Token]:
    """Each new token in turn, until every unit is one token. `places` are where one may be cut.

    Of two pairs that are equally common, the first by kind and then by code points wins.
    """
    weights = list(counts.values())
    known: dict[str, str] = {}
    units = [
        [known.setdefault(piece, piece) for piece in _pieces(unit, places(unit))] for unit in counts
    ]
    frequency: defaultdict[Pair, int] = defaultdict(int)
    holders: defaultdict[Pair, list[int]] = defaultdict(list)
    for at, pieces in enumerate(units):
        for pair in pairwise(pieces):
            frequency[pair] += weights[at]
            holders[pair].append(at)
    queue = [(-count, pair) for pair, count in frequency.items()]
    heapq.heapify(queue)

    while queue:
        negative_count, pair = heapq.heappop(queue)
        if frequency[pair] != -negative_count:  # it has become rarer since it was queued
            if frequency[pair]:
                heapq.heappush(queue, (-frequency[pair], pair))
            continue
        merged = pair[0] + pair[1][1:]
        yield Token(Kind(ord(merged[0])), merged[1:])

        made = set()
        for at in holders.pop(pair):
            for lost, gained in _merge(units[at], pair, merged):
                frequency[lost] -= weights[at]
                frequency[gained] += weights[at]
                holders[gained].append(at)
                made.add(gained)
        frequency[pair] = 0
        for gained in made:
            if frequency[gained]:
                heapq.heappush(queue, (-frequency[gained], gained))


def _pieces(unit: Unit, places: Sequence[int]) -> list[str]:
    first, rest = chr(unit.kind), chr(continued(unit.kind))
    return [(rest if start else first) + unit.text[start:end] for start, end in pairwise(places)]


def _merge(pieces: list[str], pair: Pair, merged: str) -> Iterator[tuple[Pair, Pair]]:
    """Merge in place, giving each pair of neighbours that is lost and the one that replaces it."""
    left, right = pair
    # Iteration sees the list shrink, so it goes on after the merged piece.
    for at, piece in enumerate(pieces):
        if piece == left and at + 1 < len(pieces) and pieces[at + 1] == right:
            pieces[at : at + 2] = [merged]
            if at:
                yield (pieces[at - 1], left), (pieces[at - 1], merged)
            if at + 1 < len(pieces):
                yield (right, pieces[at + 1]), (merged, pieces[at + 1])
