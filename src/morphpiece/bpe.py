"""The fallback route: byte-pair encoding over characters, and bytes where those run out."""

from morphpiece.pretokenize import Unit, continued
from morphpiece.vocabulary import BYTES, Token, Vocabulary


def encode_pieces(vocabulary: Vocabulary, unit: Unit) -> list[int]:
    """Merge the neighbours that make the token with the lowest id, until none make a token.

    A merge is any token that two neighbours spell, so stems serve as pieces too.
    """
    ids = vocabulary.ids
    if unit in ids:
        return [ids[unit]]
    rest = continued(unit.kind)
    pieces = list(unit.text)
    no_merge = len(vocabulary)

    def token(at: int, text: str) -> Token:
        return Token(rest if at else unit.kind, text)

    def rank(at: int) -> int:
        return ids.get(token(at, pieces[at] + pieces[at + 1]), no_merge)

    ranks = [rank(at) for at in range(len(pieces) - 1)]
    while (best := min(ranks, default=no_merge)) != no_merge:
        at = ranks.index(best)
        pieces[at] += pieces.pop(at + 1)
        del ranks[at]
        for neighbour in range(max(at - 1, 0), min(at + 1, len(ranks))):
            ranks[neighbour] = rank(neighbour)

    encoded = []
    for piece in map(token, range(len(pieces)), pieces):
        encoded += [ids[piece]] if piece in ids else encode_bytes(vocabulary, piece.data)
    return encoded


def encode_bytes(vocabulary: Vocabulary, data: bytes) -> list[int]:
    return [vocabulary.ids[BYTES[byte]] for byte in data]
