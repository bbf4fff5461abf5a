"""Other encodings of the same text, in Python. It works on ids, so plain encoding pays nothing.

The decoder joins a stem and the pieces after it, so any of those may be cut without changing the
text.
"""

from collections.abc import Iterator, Sequence

from morphpiece.engines.chance import Draws
from morphpiece.engines.decoder import NEXT_IN_WORD, WORD_KINDS
from morphpiece.fallback import encode_pieces
from morphpiece.model import Model
from morphpiece.vocabulary import Kind, Token


class Sampler:
    def __init__(self, model: Model, chance: int, draws: Draws) -> None:
        self._vocabulary, self._scanner = model.vocabulary, model.scanner
        self._chance, self._draws = chance, draws

    def sample(self, ids: Sequence[int]) -> Iterator[int]:
        kinds = [self._vocabulary.tokens[at].kind for at in ids]
        start = 0
        for end in range(1, len(ids) + 1):
            if end == len(ids) or kinds[end] not in NEXT_IN_WORD.get(kinds[end - 1], ()):
                is_dropped = kinds[start] in WORD_KINDS and self._draws.happens(self._chance)
                yield from self._word(ids[start:end]) if is_dropped else ids[start:end]
                start = end

    def _word(self, ids: Sequence[int]) -> Sequence[int]:
        for at in self._from_anywhere(len(ids)):
            if pieces := self._cut(ids[at]):
                return [*ids[:at], *pieces, *ids[at + 1 :]]
        return ids

    def _cut(self, token_id: int) -> list[int] | None:
        """The token in smaller pieces, each of which may be cut again."""
        vocabulary = self._vocabulary
        kind, text, _ = vocabulary.tokens[token_id]
        if kind not in (Kind.STEM, Kind.CONTINUATION):
            return None
        places = self._scanner.cluster_edges(text)[1:-1]
        for place in map(places.__getitem__, self._from_anywhere(len(places))):
            halves = Token(kind, text[:place]), Token(Kind.CONTINUATION, text[place:])
            ids = [at for half in halves for at in encode_pieces(vocabulary, self._scanner, half)]
            is_spaced_alike = vocabulary.follows[ids[-1]] == vocabulary.follows[token_id]
            if is_spaced_alike and all(vocabulary.kinds[at] != Kind.BYTE for at in ids):
                return [piece for at in ids for piece in self._perhaps_cut(at)]
        return None

    def _perhaps_cut(self, token_id: int) -> list[int]:
        return (self._draws.happens(self._chance) and self._cut(token_id)) or [token_id]

    def _from_anywhere(self, count: int) -> list[int]:
        """Every index below `count`, starting at a random one."""
        first = self._draws.below(count)
        return [*range(first, count), *range(first)]
