"""Comparing spellings letter by letter."""

import unicodedata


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
