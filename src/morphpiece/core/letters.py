"""Comparing spellings letter by letter."""

import unicodedata


class _BaseLetters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        base, *marks = list(unicodedata.normalize("NFD", letter))
        self[code] = (base if all(map(unicodedata.combining, marks)) else letter).lower()[0]
        return self[code]


_BASE_LETTERS = _BaseLetters()
_TAKEN_APART = "\u0390\u03b0\u0587"  # ΐ, ΰ and և, of which case folding makes two or three


def plain(text: str) -> str:
    """`text` without case and accents, letter for letter."""
    return text.lower() if text.isascii() else text.translate(_BASE_LETTERS)


def caseless(text: str) -> str:
    """Case folding that leaves a word as it is written in lower case, but for `ß`, now `ss`."""
    folded = text.casefold()
    if folded.isascii():
        return folded
    for letter in _TAKEN_APART:
        folded = folded.replace(letter.casefold(), letter)
    return f"{folded[:-1]}ς" if folded[1:].endswith("σ") else folded


def shared_start(first: str, second: str) -> int:
    if second.startswith(first):
        return len(first)
    for index, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return index
    return len(second)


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
