"""One spelling for all the ways to write a word: in capitals, decomposed, with or without accents.

Unicode promises that the normal forms and the case folding of a character never change once it is
assigned. Later characters are left as they are, so the result is the same on every Python.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from unicodedata import decimal, normalize

from morphpiece.core.language import orthography
from morphpiece.io.forks import cached_property
from morphpiece.spelling.characters import (
    DIGIT,
    INVISIBLE,
    JOINING,
    OPTIONAL,
    UNASSIGNED,
    class_of,
)

APOSTROPHES = "'’‘‛ʼʻʹ′´`＇׳"
_EVERYWHERE = dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys("‐‑־", "-") | {"״": '"'}
# Letters with no decomposition, which a language that lacks them writes like this.
_PLAIN = dict(zip("æœøłđðþıħ", "ae oe o l d d th i h".split(), strict=True))
# str.isspace, which a later Unicode could change, and the space of no width.
_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\u1680\u2028\u2029\u200b"


@dataclass(frozen=True)
class Folding:
    letters: str = ""
    """The language's own letters with accents. Any other letter loses its accents."""
    same: Mapping[str, str] = field(default_factory=dict)
    """Letters, or runs of them, that count as others."""

    @classmethod
    def of(cls, languages: Iterable[str], words: Iterable[str] = ()) -> "Folding":
        """Where a language is not described, every letter of its `words` is its own."""
        described = list(map(orthography, languages))
        letters = {letter for each in described for letter in each.letters or ""}
        if any(each.letters is None for each in described):
            letters |= {letter for letter in "".join(words).lower() if not letter.isascii()}
        pairs = [pair.split("=") for each in described for pair in each.same.split()]
        same = {letter: other for letter, other in pairs if letter not in letters}
        same |= {big: small for each in described for small, big in each.capitals.items()}
        return cls("".join(sorted(letters)), same)

    def without(self, signs: str) -> "Folding":
        """One that drops these too, in any spelling."""
        same = {letters: other.strip(signs) for letters, other in self.same.items()}
        return Folding(self.letters, same | dict.fromkeys(signs, ""))

    def __call__(self, word: str) -> str:
        if word.isascii() and not self._runs:
            return word.translate(self._of_ascii)
        runs = groupby(word, lambda character: class_of(character) == UNASSIGNED)
        return "".join("".join(run) if new else self._folded("".join(run)) for new, run in runs)

    def of_letter(self, character: str) -> str | None:
        """What it folds to wherever it stands, or None if that depends on its neighbours."""
        if class_of(character) == UNASSIGNED:
            return character
        is_bound = class_of(normalize("NFKD", character)[0]) in (JOINING, OPTIONAL)
        if is_bound and character not in _EVERYWHERE:
            return None
        folded = self._letter_by_letter(character)
        return None if any(run[1] in folded for run in self._runs) else folded

    def _folded(self, text: str) -> str:
        text = self._letter_by_letter(text)
        for run in self._runs:
            text = text.replace(run, self.same[run])
        return text

    def _letter_by_letter(self, text: str) -> str:
        # Apostrophes go first, as NFKD would make a space and an accent of some.
        text = normalize("NFKD", normalize("NFC", text).translate(self._first))
        letters: list[str] = []
        for character in normalize("NFKD", text.casefold()):
            kind = class_of(character)
            if kind == OPTIONAL:
                if letters and (accented := normalize("NFC", letters[-1] + character)) in self._own:
                    letters[-1] = accented
            elif kind != INVISIBLE:
                letters.append(str(decimal(character)) if kind == DIGIT else character)
        return normalize("NFC", "".join(letters).translate(self._last))

    @cached_property
    def _of_ascii(self) -> list[str]:
        return [self._folded(chr(code)) for code in range(0x80)]

    @cached_property
    def _runs(self) -> list[str]:
        return [letters for letters in self.same if len(letters) > 1]

    @cached_property
    def _own(self) -> set[str]:
        """With each step on the way to a letter that has several accents."""
        apart = [normalize("NFD", letter) for letter in (*self.letters, *self.same)]
        return {normalize("NFC", each[:end]) for each in apart for end in range(2, len(each) + 1)}

    @cached_property
    def _first(self) -> dict[int, str]:
        capitals = {letter: other for letter, other in self.same.items() if letter.isupper()}
        return str.maketrans(_EVERYWHERE | capitals)

    @cached_property
    def _last(self) -> dict[int, str]:
        foreign = {letter: plain for letter, plain in _PLAIN.items() if letter not in self.letters}
        single = {letter: other for letter, other in self.same.items() if len(letter) == 1}
        return str.maketrans(_EVERYWHERE | dict.fromkeys(_SPACES, "_") | foreign | single)
