"""The fallback route: a unit is cut into pieces of whole characters, or bytes where those run out.

Any token that the letters spell may be a piece, so stems serve as pieces too. A cluster, which is
a character with the marks on it, is never cut if it has a token.
"""

from collections.abc import Callable, Container, Sequence
from itertools import pairwise

from morphpiece.core.pretokenize import Scanner, Unit, continued
from morphpiece.core.vocabulary import BYTES, UNKNOWN_COST, Token, Vocabulary

Lookup = Callable[[int, int], int | None]
"""The id of the text between two of the places where it may be cut, if it has one."""


def encode_pieces(vocabulary: Vocabulary, scanner: Scanner, unit: Unit) -> list[int]:
    ids = vocabulary.ids
    if unit in ids:
        return [ids[unit]]
    rest = continued(unit.kind)

    def piece(start: int, end: int) -> Token:
        return Token(rest if start else unit.kind, unit.text[start:end])

    places = cutting_places(scanner, unit, ids)
    cuts = _SCHEMES[vocabulary.fallback](
        vocabulary, len(places) - 1, lambda start, end: ids.get(piece(places[start], places[end]))
    )
    encoded = []
    for token in (piece(places[start], places[end]) for start, end in pairwise(cuts)):
        encoded += [ids[token]] if token in ids else encode_bytes(vocabulary, token.data)
    return encoded


def cutting_places(scanner: Scanner, unit: Unit, tokens: Container[Token]) -> Sequence[int]:
    """The edges of a unit's characters, but for those inside a cluster that is in `tokens`."""
    if unit.text.isascii():
        return range(len(unit.text) + 1)
    places = [0]
    for start, end in pairwise(scanner.cluster_edges(unit.text)):
        cluster = Token(continued(unit.kind) if start else unit.kind, unit.text[start:end])
        places += [end] if cluster in tokens else range(start + 1, end + 1)
    return places


def encode_bytes(vocabulary: Vocabulary, data: bytes) -> list[int]:
    return [vocabulary.ids[BYTES[byte]] for byte in data]


def _merge_pairs(vocabulary: Vocabulary, length: int, id_of: Lookup) -> list[int]:
    """BPE: merge the neighbours that make the token with the lowest id, until none make one."""
    cuts = list(range(length + 1))
    no_merge = len(vocabulary)

    def rank(at: int) -> int:
        merged = id_of(cuts[at], cuts[at + 2])
        return no_merge if merged is None else merged

    ranks = [rank(at) for at in range(length - 1)]
    while (best := min(ranks, default=no_merge)) != no_merge:
        at = ranks.index(best)
        del cuts[at + 1], ranks[at]
        for neighbour in range(max(at - 1, 0), min(at + 1, len(ranks))):
            ranks[neighbour] = rank(neighbour)
    return cuts


def _take_longest(vocabulary: Vocabulary, length: int, id_of: Lookup) -> list[int]:
    """WordPiece: the longest token at each place, from the left."""
    cuts = [0]
    while (start := cuts[-1]) < length:
        ends = (end for end in range(length, start, -1) if id_of(start, end) is not None)
        cuts.append(next(ends, start + 1))
    return cuts


def _take_likeliest(vocabulary: Vocabulary, length: int, id_of: Lookup) -> list[int]:
    """Unigram: the tokens that cost least together. In a tie, the longer last token wins."""
    best = [(0, 0)]  # for each end, the cost so far and where the last piece starts
    for end in range(1, length + 1):
        found = ((start, id_of(start, end)) for start in range(end))
        best.append(
            min(
                (best[start][0] + (UNKNOWN_COST if at is None else vocabulary.costs[at]), start)
                for start, at in found
                if at is not None or start + 1 == end
            )
        )
    cuts = [length]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]


_SCHEMES = {"bpe": _merge_pairs, "wordpiece": _take_longest, "unigram": _take_likeliest}
