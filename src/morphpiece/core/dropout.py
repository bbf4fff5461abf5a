"""Other encodings of the same text. It works on ids, so plain encoding pays nothing.

The decoder joins a stem and the pieces after it, so any of those may be cut without changing the
text. The random numbers are whole numbers, so that every engine draws the same.
"""

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from morphpiece.core.decoder import NEXT_IN_WORD, WORD_KINDS
from morphpiece.core.fallback import encode_pieces
from morphpiece.core.model import Model
from morphpiece.core.vocabulary import Kind, Token
from morphpiece.errors import MorphPieceError

CERTAIN = 1 << 32
"""Chances and draws are fractions of this."""

_MASK = (1 << 64) - 1
_GOLDEN = 0x9E3779B97F4A7C15


class Dropout(NamedTuple):
    chance: int
    seed: int
    stride: int
    """What each text of a call adds to the seed. With no seed from the user, equal texts differ."""

    @classmethod
    def checked(cls, probability: Any, seed: Any) -> "Dropout | None":
        """None if nothing is to be dropped."""
        probability = 0.0 if probability is None else probability
        if isinstance(probability, bool) or not (
            hasattr(probability, "__float__") and 0 <= probability <= 1
        ):
            raise MorphPieceError(f"dropout is {probability!r:.40}; give a number from 0 to 1")
        chance = round(float(probability) * CERTAIN)
        if not (seed is None or hasattr(seed, "__index__")):
            raise MorphPieceError(f"seed is {seed!r:.40}; give a whole number or None")
        if not chance:
            return None
        if seed is None:  # not from `random` or NumPy, whose state a forked worker may inherit
            return cls(chance, int.from_bytes(os.urandom(8)), 1)
        return cls(chance, operator.index(seed) & _MASK, 0)

    def draws(self, position: int, content: Iterable[int]) -> "Draws":
        """For the text at this position of a call. Other content gives other numbers."""
        state = _scrambled(self.seed + position * self.stride)
        for number in content:
            state = ((state ^ state >> 29 ^ number) + 1) * _GOLDEN & _MASK
        return Draws(state)


class Draws:
    """Steele, Lea and Flood's SplitMix64."""

    def __init__(self, state: int) -> None:
        self._state = state

    def below(self, limit: int) -> int:
        self._state += _GOLDEN
        return (_scrambled(self._state) >> 32) * limit >> 32

    def happens(self, chance: int) -> bool:
        return self.below(CERTAIN) < chance


def _scrambled(value: int) -> int:
    value &= _MASK
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    value = (value ^ value >> 27) * 0x94D049BB133111EB & _MASK
    return value ^ value >> 31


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
