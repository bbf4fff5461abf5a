"""Cutting text into units: words, digits, separators and white space."""

import re
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass

from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.core.vocabulary import Kind, Token
from morphpiece.io.arrays import Arrays, Numbers, require
from morphpiece.io.forks import cached_property

MAX_UNIT_CHARACTERS = 80
"""A longer run is cut. A word's first part is then too long for morphology, as it must be."""
WHITE_SPACE = "\t\n\v\f\r "
DIGIT_MODES = ("single", "r2l", "l2r", "learned")

# Classes of characters. Format 1 gives no character the second or the third.
LETTER = "L"
COMBINING = "C"  # a letter that forms a cluster with the one before it
EXTENDER = "E"  # likewise, but part of a word only after a letter, and a symbol elsewhere
JOINER = "J"  # part of a word between two letters, and a symbol elsewhere
SUFFIX_MARK = "M"  # may set a suffix off from a word or a number, or end an elided word
DIGIT = "D"
SPACE = "S"
SYMBOL = "O"
ALONE = "A"  # a symbol that joins no run, as other scripts' digits are
SURROGATE = "X"
CLINGING = COMBINING + EXTENDER
CLASSES = LETTER + CLINGING + JOINER + SUFFIX_MARK + DIGIT + SPACE + SYMBOL + ALONE + SURROGATE

_WORD = "[LC][LCE]*+(?:J[LC][LCE]*+)*+"
_RUN = re.compile(
    f"{_WORD}(?P<elision>(?=M[LCD]))?|(?P<clitic>(?<=[LCED])M{_WORD})|D++|S++|[OJME]++|A|X"
)

Unit = Token
"""A unit's kind is that of its first token, except that an elision is a clitic too."""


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

    def cluster_edges(self, text: str) -> list[int]:
        """Where each character with the marks on it starts, and then where the text ends."""
        classes = self.classes(text)
        return [0, *(at for at in range(1, len(text)) if classes[at] not in CLINGING), len(text)]

    def units(self, text: str, clitics: Container[str] = ()) -> Iterator[Unit]:
        """The units of `text`, which join up to it again. `clitics` are such as `'s` and `l'`."""

        def is_clitic(start: int, end: int) -> bool:
            return end - start <= MAX_UNIT_CHARACTERS and text[start:end] in clitics

        classes = self.classes(text)
        end = 0
        while run := _RUN.match(classes, end):
            start, end = run.span()
            if run.lastgroup == "elision" and is_clitic(start, end + 1):
                end += 1
                yield Unit(Kind.CLITIC, text[start:end])
            elif run.lastgroup != "clitic":
                yield from self._cut_run(text, classes, start, end)
            elif is_clitic(start, end):
                yield Unit(Kind.CLITIC, text[start:end])
            else:
                end = start + 1
                yield Unit(Kind.SEPARATOR, text[start])

    def _cut_run(self, text: str, classes: str, start: int, end: int) -> Iterator[Unit]:
        kind, size = _KINDS.get(classes[start], Kind.SEPARATOR), MAX_UNIT_CHARACTERS
        if kind is Kind.SEPARATOR and (start == 0 or classes[start - 1] == SPACE):
            kind = Kind.OPENING
        if kind is Kind.DIGITS and self.digits != "learned":
            size = 1 if self.digits == "single" else 3
        cut = start + size
        if kind is Kind.DIGITS and self.digits == "r2l":
            cut = start + (end - start - 1) % size + 1
        while cut < end:
            # A mark stays with its letter, as long as the part is still too long for a word.
            while classes[cut] in CLINGING and cut - start > MAX_WORD_CHARACTERS + 1:
                cut -= 1
            yield Unit(kind, text[start:cut])
            start, cut, kind = cut, cut + size, continued(kind)
        yield Unit(kind, text[start:end])

    @property
    def has_clusters(self) -> bool:
        return not set(CLINGING.encode()).isdisjoint(self.range_classes)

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
        require(set(CLINGING).isdisjoint(self._class_table[:0x80]), "classes")


_KINDS = {
    LETTER: Kind.STEM,
    COMBINING: Kind.STEM,
    DIGIT: Kind.DIGITS,
    SPACE: Kind.SPACES,
    SURROGATE: Kind.SURROGATE,
}
_CONTINUED = {Kind.STEM: Kind.CONTINUATION, Kind.OPENING: Kind.SEPARATOR}


def continued(kind: Kind) -> Kind:
    """The kind of the tokens after a unit's first."""
    return _CONTINUED.get(kind, kind)
