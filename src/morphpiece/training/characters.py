"""The character classes and case maps that a tokenizer stores."""

import sys
from functools import cache

import regex

from morphpiece.core import pretokenize
from morphpiece.core.casing import Casing
from morphpiece.core.language import APOSTROPHES, orthography
from morphpiece.core.pretokenize import Scanner
from morphpiece.io.arrays import numbers

_ZERO_WIDTH_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


def build_scanner(inner_characters: str, suffix_marks: str, digits: str) -> Scanner:
    classes = bytearray(_unicode_classes(digits == "learned"))
    for characters, letter in (
        (suffix_marks + APOSTROPHES, pretokenize.SUFFIX_MARK),
        (inner_characters, pretokenize.JOINER),
        (_ZERO_WIDTH_JOINERS, pretokenize.EXTENDER),
    ):
        for character in characters:
            classes[ord(character)] = ord(letter)
    any_run = "|".join(f"{letter}+" for letter in pretokenize.CLASSES).encode()
    starts = [run.start() for run in regex.finditer(any_run, classes)]
    return Scanner(numbers(starts), numbers(classes[start] for start in starts), digits)


def build_casing(language: str) -> Casing:
    capitals = orthography(language).capitals
    taken = {*capitals, *capitals.values()}
    pairs = [pair for pair in _unicode_case_pairs() if taken.isdisjoint(pair)]
    pairs = sorted([*pairs, *capitals.items()])
    return Casing(numbers(ord(pair[0]) for pair in pairs), numbers(ord(pair[1]) for pair in pairs))


@cache
def _unicode_classes(digits_run: bool) -> bytes:
    classes = bytearray(pretokenize.SYMBOL.encode() * (sys.maxunicode + 1))
    everything = _every_character()
    for pattern, letter in (
        (r"\p{L}+", pretokenize.LETTER),
        (r"\p{M}+", pretokenize.COMBINING),
        # These marks most often belong to an emoji or a digit.
        (r"[\p{Variation_Selector}\p{Me}]+", pretokenize.EXTENDER),
        (r"\p{Nd}+", pretokenize.SYMBOL if digits_run else pretokenize.ALONE),
        (r"[0-9]+", pretokenize.DIGIT),
        (f"[{pretokenize.WHITE_SPACE}]+", pretokenize.SPACE),
        (r"\p{Cs}+", pretokenize.SURROGATE),
    ):
        for run in regex.finditer(pattern, everything):
            classes[run.start() : run.end()] = letter.encode() * len(run[0])
    return bytes(classes)


@cache
def _unicode_case_pairs() -> list[tuple[str, str]]:
    smalls = regex.findall(r"\p{Ll}", _every_character())
    return [
        (small, capital)
        for small in smalls
        if (capital := small.upper()) != small and len(capital) == 1 and capital.lower() == small
    ]


def _every_character() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))
