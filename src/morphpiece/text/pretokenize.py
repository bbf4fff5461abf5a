"""Cutting text into units: words, digits, separators and white space."""

import re
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from morphpiece.storage.arrays import Arrays, Numbers, require
from morphpiece.vocabulary import Kind, Token

MAX_UNIT_CHARACTERS = 80
"""A longer run is cut. A word's first part is then too long for morphology, as it must be."""
WHITE_SPACE = "\t\n\v\f\r "
DIGIT_MODES = ("single", "r2l", "l2r", "learned")

# Classes of characters.
LETTER = "L"
JOINER = "J"  # part of a word between two letters, and a symbol elsewhere
SUFFIX_MARK = "M"  # may set a suffix off from a word or a number
DIGIT = "D"
SPACE = "S"
SYMBOL = "O"
ALONE = "A"  # a symbol that joins no run, as other scripts' digits are
SURROGATE = "X"
CLASSES = LETTER + JOINER + SUFFIX_MARK + DIGIT + SPACE + SYMBOL + ALONE + SURROGATE

_WORD = "L++(?:JL++)*+"
_RUN = re.compile(f"{_WORD}|(?P<clitic>(?<=[LD])M{_WORD})|D++|S++|[OJM]++|A|X")

Unit = Token
"""A unit's kind is that of its first token."""


@dataclass(frozen=True)
class Scanner:
    """Each range of code points has a class, stored so that no Unicode version changes it."""

    range_starts: Numbers
    range_classes: Numbers
    digits: str

    @classmethod
    def from_arrays(cls, arrays: Arrays, digits: str) -> "Scanner":
        return cls(arrays["ranges.starts"], arrays["ranges.classes"], digits)

    def to_arrays(self) -> Arrays:
        return {"ranges.starts": self.range_starts, "ranges.classes": self.range_classes}

    def classes(self, text: str) -> str:
        """One class letter for each character."""
        return text.translate(self._class_table)

    def units(self, text: str, clitics: Container[str] = ()) -> Iterator[Unit]:
        """The units of `text`, which join up to it again."""
        classes = self.classes(text)
        for run in _RUN.finditer(classes):
            start, end = run.span()
            if run.lastgroup == "clitic":
                if end - start <= MAX_UNIT_CHARACTERS and text[start:end] in clitics:
                    yield Unit(Kind.CLITIC, text[start:end])
                    continue
                yield Unit(Kind.SEPARATOR, text[start])
                start += 1

            kind, size = _KINDS.get(classes[start], Kind.SEPARATOR), MAX_UNIT_CHARACTERS
            if kind is Kind.SEPARATOR and (start == 0 or classes[start - 1] == SPACE):
                kind = Kind.OPENING
            if kind is Kind.DIGITS and self.digits != "learned":
                size = 1 if self.digits == "single" else 3
            cut = start + size
            if kind is Kind.DIGITS and self.digits == "r2l":
                cut = start + (end - start - 1) % size + 1
            while start < end:
                yield Unit(kind, text[start : min(cut, end)])
                start, cut, kind = cut, cut + size, continued(kind)

    @cached_property
    def _class_table(self) -> str:
        ends = [*self.range_starts[1:], sys.maxunicode + 1]
        ranges = zip(self.range_starts, ends, self.range_classes, strict=True)
        return "".join(chr(letter) * (end - start) for start, end, letter in ranges)

    def check(self) -> None:
        starts = list(self.range_starts)
        require(self.digits in DIGIT_MODES, "digit grouping")
        require(starts == sorted({0, *starts}) and starts[-1] <= sys.maxunicode, "classes")
        require(set(self._class_table) <= set(CLASSES), "classes")
        spaces = [chr(found.start()) for found in re.finditer(SPACE, self._class_table)]
        require(spaces == list(WHITE_SPACE), "classes")


_KINDS = {LETTER: Kind.STEM, DIGIT: Kind.DIGITS, SPACE: Kind.SPACES, SURROGATE: Kind.SURROGATE}
_CONTINUED = {Kind.STEM: Kind.CONTINUATION, Kind.OPENING: Kind.SEPARATOR}


def continued(kind: Kind) -> Kind:
    """The kind of the tokens after a unit's first."""
    return _CONTINUED.get(kind, kind)
