"""The table route: a tokenizer's own copy of its tables, read forwards and backwards."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from morphpiece.core.morphemes import MAX_MORPHEMES, MAX_WORD_BYTES
from morphpiece.io.arrays import Arrays, Numbers, Ragged, numbers, require, require_below
from morphpiece.io.forks import cached_property

MAX_VARIANTS = 16
"""Words that share their morphemes beyond this many are left to the fallback."""

# A frequency is stored in two bytes, as thousandths of a power of ten above the least. 0 is none.
_STEPS_IN_A_DECADE = 1000
_LEAST_EXPONENT = -40
_MOST_STEPS = 0xFFFF

Morphemes = tuple[str, ...]


class LookupRow(NamedTuple):
    word: str
    morphemes: Morphemes
    variant: int
    source: str
    frequency: float


@dataclass(frozen=True)
class TableLookup:
    morphemes: Ragged
    """Every morpheme of the tables and the analyzers, sorted."""
    words: Ragged
    entries: Ragged
    variants: Numbers
    """Each word's place among the words with the same morphemes, commonest first."""
    sources: Numbers
    source_names: tuple[str, ...]
    frequencies: Numbers
    """Empty if no word has one. They decide no id, and serve whoever trains on this table."""

    @classmethod
    def of(cls, rows: Iterable[LookupRow], more_morphemes: Iterable[str]) -> "TableLookup":
        ordered = sorted(rows)
        names = [name for row in ordered for name in row.morphemes]
        morphemes = sorted({*more_morphemes, *names})
        sources = sorted({row.source for row in ordered})
        morpheme_numbers = {name: at for at, name in enumerate(morphemes)}
        source_numbers = {name: at for at, name in enumerate(sources)}
        frequencies = [_steps(row.frequency) for row in ordered]
        return cls(
            Ragged.of_texts(morphemes),
            Ragged.of_texts(row.word for row in ordered),
            Ragged(
                numbers(len(row.morphemes) for row in ordered),
                numbers(map(morpheme_numbers.__getitem__, names)),
            ),
            numbers(min(row.variant, MAX_VARIANTS) for row in ordered),
            numbers(source_numbers[row.source] for row in ordered),
            tuple(sources),
            numbers(frequencies if any(frequencies) else ()),
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays, source_names: Iterable[str]) -> "TableLookup":
        return cls(
            Ragged.from_arrays(arrays, "morphemes"),
            Ragged.from_arrays(arrays, "words"),
            Ragged.from_arrays(arrays, "entries"),
            arrays["entries.variants"],
            arrays["entries.sources"],
            tuple(map(str, source_names)),
            arrays.get("entries.frequencies", numbers(())),
        )

    def to_arrays(self) -> Arrays:
        return {
            **self.morphemes.to_arrays("morphemes"),
            **self.words.to_arrays("words"),
            **self.entries.to_arrays("entries"),
            "entries.variants": self.variants,
            "entries.sources": self.sources,
            "entries.frequencies": self.frequencies,
        }

    def morphemes_of(self, row: int) -> Morphemes:
        return tuple(map(self.morphemes.texts.__getitem__, self.entries[row]))

    def splits(self) -> list[Morphemes]:
        """The morphemes of every row."""
        names = tuple(map(self.morphemes.texts.__getitem__, self.entries.values))
        return [names[start:end] for start, end in pairwise(self.entries.starts)]

    def source_of(self, row: int) -> str:
        return self.source_names[self.sources[row]]

    def frequency_of(self, row: int) -> float:
        steps = self.frequencies[row] if self.frequencies else 0
        return 10 ** (steps / _STEPS_IN_A_DECADE + _LEAST_EXPONENT) if steps else 0.0

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words.texts)}

    @cached_property
    def known_morphemes(self) -> frozenset[str]:
        return frozenset(self.morphemes.texts)

    @cached_property
    def spellings(self) -> dict[tuple[Morphemes, int], str]:
        """The reversed table: the split word for some morphemes and a variant."""
        return {
            (self.morphemes_of(row), variant): word
            for row, (word, variant) in enumerate(zip(self.words.texts, self.variants, strict=True))
            if self.entries.lengths[row] > 1 and variant < MAX_VARIANTS
        }

    def check(self) -> None:
        count = len(self.words)
        for texts in (self.morphemes, self.words):
            texts.check_texts("table")
            require(all(0 < length <= MAX_WORD_BYTES + 1 for length in texts.lengths), "table")
        self.entries.check(len(self.morphemes), "entries")
        require_below(self.entries.lengths, MAX_MORPHEMES + 1, count, "entries")
        require(0 not in self.entries.lengths, "entries")
        require_below(self.variants, MAX_VARIANTS + 1, count, "variants")
        require_below(self.sources, len(self.source_names), count, "sources")
        require_below(
            self.frequencies, _MOST_STEPS + 1, count if self.frequencies else 0, "frequencies"
        )


def _steps(frequency: float) -> int:
    if not frequency > 0:
        return 0
    steps = (math.log10(frequency) - _LEAST_EXPONENT) * _STEPS_IN_A_DECADE
    return round(min(max(steps, 1), _MOST_STEPS))
