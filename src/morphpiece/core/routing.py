"""From a word to its morphemes and back, through the table and then the transducers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from morphpiece.core.casing import Casing
from morphpiece.core.fst import Transducer
from morphpiece.core.fst_search import analyses, spelling
from morphpiece.core.morphemes import MAX_MORPHEMES, MAX_WORD_CHARACTERS, Role, bare, role_of
from morphpiece.core.table import MAX_VARIANTS, Morphemes, TableLookup


class Reading(NamedTuple):
    morphemes: Morphemes
    from_table: bool
    form: str
    """The word as morphology knows it: `cats` for `Cats`."""
    case: int | None
    """Which case marker turns the form into the word."""
    variant: int


@dataclass(frozen=True)
class Morphology:
    lookup: TableLookup
    casings: tuple[Casing, ...]
    transducers: tuple[Transducer, ...]
    transducer_casings: tuple[int, ...]
    plain_joins: bool = False
    """Whether the variant after a transducer's is the plain join: `되었다` beside `됐다`."""

    def read(self, word: str) -> Reading | None:
        """The word's morphemes, if they are known and `spell` gives the word back from them."""
        if not 0 < len(word) <= MAX_WORD_CHARACTERS:
            return None
        return next(self._readings(word), None)

    def spell(self, morphemes: Morphemes, variant: int) -> str:
        """The reversed table first, then a transducer run backwards, then plain joining."""
        if (
            len(morphemes) > 1
            and role_of(morphemes[0]) is not Role.SUFFIX
            and role_of(morphemes[-1]) is not Role.PREFIX
        ):
            if listed := self.lookup.spellings.get((morphemes, variant)):
                return listed
            for transducer in () if self._is_plain_join(morphemes, variant) else self.transducers:
                choices = [transducer.allomorphs.of_name(name) for name in morphemes]
                if spelled := spelling(transducer, choices):
                    return spelled
        return "".join(map(bare, morphemes))

    def recase(self, form: str, case: int | None) -> str:
        if case is None:
            return form
        casing, all_capitals = divmod(case, 2)
        return self.casings[casing].recase(form, bool(all_capitals))

    def forms(self, word: str, casing: int) -> Iterator[tuple[str, int]]:
        for form, all_capitals in self.casings[casing].forms(word):
            yield form, 2 * casing + all_capitals

    def known_forms(self, word: str) -> Iterator[tuple[str, int]]:
        """The listed words and the stems that a case marker turns into this word."""
        for casing in range(len(self.casings) if len(word) <= MAX_WORD_CHARACTERS else 0):
            for form, case in self.forms(word, casing):
                if form in self.lookup.rows or self._is_stem(form):
                    yield form, case

    def _is_plain_join(self, morphemes: Morphemes, variant: int) -> bool:
        is_possible = self.plain_joins and 0 < variant < MAX_VARIANTS
        return is_possible and (morphemes, variant - 1) not in self.lookup.spellings

    def _is_stem(self, word: str) -> bool:
        return word in self.lookup.known_morphemes and role_of(word) is Role.STEM

    def _readings(self, word: str) -> Iterator[Reading]:
        yield from self._from_table(word, None)
        if self._is_stem(word):
            yield Reading((word,), True, word, None, 0)
        for casing in range(len(self.casings)):
            for form, case in self.forms(word, casing):
                yield from self._from_table(form, case)
        for transducer, casing in zip(self.transducers, self.transducer_casings, strict=True):
            yield from self._from_transducer(transducer, word, None)
            for form, case in self.forms(word, casing):
                yield from self._from_transducer(transducer, form, case)

    def _from_table(self, form: str, case: int | None) -> Iterator[Reading]:
        row = self.lookup.rows.get(form)
        if row is not None:
            morphemes, variant = self.lookup.morphemes_of(row), self.lookup.variants[row]
            yield Reading(morphemes, True, form, case, variant)

    def _from_transducer(
        self, transducer: Transducer, form: str, case: int | None
    ) -> Iterator[Reading]:
        limit = transducer.search.limit(form, recased=case is not None)
        for path in analyses(transducer, form, limit=limit):
            morphemes = path.morphemes
            unlisted = next(n for n in count() if (morphemes, n) not in self.lookup.spellings)
            for variant in range(unlisted, min(unlisted + 1 + self.plain_joins, MAX_VARIANTS)):
                if len(morphemes) <= MAX_MORPHEMES and self.spell(morphemes, variant) == form:
                    yield Reading(morphemes, False, form, case, variant)
