"""The class of each character, as of Unicode 14. Stored, so that no later version moves it."""

from bisect import bisect_right
from functools import cache, lru_cache
from pathlib import Path

LETTER = "L"
UNSPACED = "W"  # a letter of a script that puts no spaces between words
DIGIT = "D"
MARK = "M"
JOINING = "J"  # may form one character with the one before it
OPTIONAL = "O"  # an accent or a vowel point, which a language may do without
INVISIBLE = "I"
SYMBOL = "S"  # an emoji or a currency sign
UNASSIGNED = "U"
# All the rest, such as punctuation and white space, is "P".

WORD_LETTERS = LETTER + MARK + JOINING + UNASSIGNED
CLINGING = MARK + JOINING + OPTIONAL + INVISIBLE


@lru_cache(1 << 14)
def class_of(character: str) -> str:
    starts, classes = _ranges()
    return classes[bisect_right(starts, ord(character)) - 1]


def character_set(wanted: str) -> str:
    """The characters of these classes, for a regular expression."""
    starts, classes = _ranges()
    ranges = zip(starts, [*starts[1:], 0x110000], classes, strict=True)
    inside = (rf"\U{start:08x}-\U{end - 1:08x}" for start, end, name in ranges if name in wanted)
    return f"[{''.join(inside)}]"


@cache
def _ranges() -> tuple[list[int], str]:
    fields = Path(__file__).with_suffix(".txt").read_text("utf-8").split()
    return [int(field[:-1], 16) for field in fields], "".join(field[-1] for field in fields)
