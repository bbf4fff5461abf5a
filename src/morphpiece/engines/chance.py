"""The random numbers of dropout. They are whole numbers, so that every engine draws the same."""

import operator
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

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
