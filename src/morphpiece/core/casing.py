"""Capitals. Only letters that map one to one are recased, so recasing loses nothing."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from morphpiece.io.arrays import Numbers, require_below
from morphpiece.io.forks import cached_property


@dataclass(frozen=True)
class Casing:
    smalls: Numbers
    capitals: Numbers

    def forms(self, word: str) -> Iterator[tuple[str, bool]]:
        """The forms that a capitalised word may stand for, and whether it is all capitals."""
        if ord(word[0]) not in self._to_small:
            return
        small = word.translate(self._to_small)
        if len(word) > 1 and small.translate(self._to_capital) == word:
            yield small, True
            yield word[0] + small[1:], True
        else:
            yield small[0] + word[1:], False

    def recase(self, form: str, all_capitals: bool) -> str:
        end = len(form) if all_capitals else 1
        return form[:end].translate(self._to_capital) + form[end:]

    @cached_property
    def _to_small(self) -> dict[int, int]:
        return dict(zip(self.capitals, self.smalls, strict=True))

    @cached_property
    def _to_capital(self) -> dict[int, int]:
        return dict(zip(self.smalls, self.capitals, strict=True))

    def check(self) -> None:
        for letters in (self.smalls, self.capitals):
            require_below(letters, sys.maxunicode + 1, len(set(self.smalls)), "case map")
