"""Whether morphemes could spell a word, allowing for the changes that joining them makes."""

import unicodedata
from collections.abc import Sequence

from morphpiece.morphemes import Role, bare, role_of


class _BaseLetters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        base, *marks = list(unicodedata.normalize("NFD", letter))
        self[code] = (base if all(map(unicodedata.combining, marks)) else letter).lower()[0]
        return self[code]


_BASE_LETTERS = _BaseLetters()


def plain(text: str) -> str:
    """`text` without case and accents, letter for letter."""
    return text.lower() if text.isascii() else text.translate(_BASE_LETTERS)


def shared_start(first: str, second: str) -> int:
    if second.startswith(first):
        return len(first)
    for index, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return index
    return len(second)


def folded(text: str) -> str:
    """The letters and digits of `text`, without case and accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.casefold())))


def shared_letters(first: str, second: str) -> int:
    """The length of the longest common subsequence, by Hyyrö's bit-parallel method."""
    places: dict[str, int] = {}
    for index, letter in enumerate(first):
        places[letter] = places.get(letter, 0) | 1 << index
    everything = unmatched = (1 << len(first)) - 1
    for letter in second:
        matched = unmatched & places.get(letter, 0)
        unmatched = (unmatched + matched | unmatched - matched) & everything
    return len(first) - unmatched.bit_count()


def resembles(part: str, word: str) -> bool:
    """Whether half of `part` is found in `word`, as `happy` is in `happiness`."""
    letters = folded(part)
    return 2 * shared_letters(letters, folded(word)) >= len(letters)


def spells(word: str, morphemes: Sequence[str]) -> bool:
    """Whether each stem is seen in the word, and the morphemes account for most of it."""
    joined = "".join(map(bare, morphemes))
    if joined == word:
        return True
    letters = folded(word)
    return 5 * shared_letters(letters, folded(joined)) >= 3 * len(letters) and all(
        len(morpheme) < 3 or resembles(morpheme, word)
        for morpheme in morphemes
        if role_of(morpheme) is Role.STEM
    )
