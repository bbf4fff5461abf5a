"""Folding words and applying rules to them, on either engine."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from morphpiece.core.engine import kernel_wanted
from morphpiece.core.morphemes import MAX_WORD_BYTES, MAX_WORD_CHARACTERS
from morphpiece.spelling.characters import WORD_LETTERS, class_of
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rules import NO_ENDS, NO_STARTS, Rules

_CACHED_WORDS = 1 << 16


class Rewriter:
    """Folds each word. One of letters alone then meets the rules, and any other goes to `mixed`."""

    def __init__(
        self,
        folding: Folding,
        starts: Rules = NO_STARTS,
        ends: Rules = NO_ENDS,
        mixed: Callable[[str], str] = str,
    ) -> None:
        self._folding, self._starts, self._ends, self._mixed = folding, starts, ends, mixed
        self._remembered = lru_cache(_CACHED_WORDS)(self._one)
        self._kernel = None
        if kernel_wanted():
            from morphpiece import _kernel

            self._kernel = _kernel.Rewriter(starts.to_arrays() | ends.to_arrays())
        else:
            starts.check()
            ends.check()

    def __call__(self, words: Iterable[str]) -> list[str]:
        left: Iterable[int]
        if self._kernel:
            # It does the words that fold letter by letter, and says which are left.
            done, left = self._kernel.simple_words(words, self._simple_letter)
        else:
            left = range(len(done := list(words)))
        for at in left:
            if not isinstance(word := done[at], str):
                raise TypeError(f"a word is str, not {type(word).__name__}")
            done[at] = (self._remembered if len(word) <= MAX_WORD_CHARACTERS else self._one)(word)
        return done

    def by_rules(self, folded: str) -> str:
        if self._kernel:
            return self._kernel.folded_word(folded)
        is_short = len(folded.encode()) < MAX_WORD_BYTES
        return self._ends.rewrite(self._starts.rewrite(folded)) if is_short else folded

    def of_folded(self, folded: str) -> str:
        return self.by_rules(folded) if is_letters(folded) else self._mixed(folded)

    def _one(self, word: str) -> str:
        return self.of_folded(self._folding(word))

    def _simple_letter(self, character: str) -> bytes:
        folded = self._folding.of_letter(character)
        return folded.encode() if folded and is_letters(folded) else b""


def is_letters(folded: str) -> bool:
    if folded.isascii():
        return folded.isalpha() or not folded
    return all(class_of(character) in WORD_LETTERS for character in folded)
