"""The table route: a tokenizer's own copy of its tables, read forwards and backwards."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from morphpiece.storage.arrays import Arrays, Numbers, Ragged, numbers, require, require_below
from morphpiece.text.morphemes import MAX_MORPHEMES, MAX_WORD_BYTES

MAX_VARIANTS = 16
"""Words that share their morphemes beyond this many are left to the fallback."""

Morphemes = tuple[str, ...]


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

    @classmethod
    def of(
        cls, rows: Iterable[tuple[str, Morphemes, int, str]], more_morphemes: Iterable[str]
    ) -> "TableLookup":
        """Each row is a word, its morphemes, its variant and its source."""
        ordered = sorted(rows)
        morphemes = sorted({*more_morphemes, *(name for row in ordered for name in row[1])})
        sources = sorted({row[3] for row in ordered})
        morpheme_numbers = {name: at for at, name in enumerate(morphemes)}
        source_numbers = {name: at for at, name in enumerate(sources)}
        return cls(
            Ragged.of_texts(morphemes),
            Ragged.of_texts(row[0] for row in ordered),
            Ragged.of([morpheme_numbers[name] for name in row[1]] for row in ordered),
            numbers(min(row[2], MAX_VARIANTS) for row in ordered),
            numbers(source_numbers[row[3]] for row in ordered),
            tuple(sources),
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
        )

    def to_arrays(self) -> Arrays:
        return {
            **self.morphemes.to_arrays("morphemes"),
            **self.words.to_arrays("words"),
            **self.entries.to_arrays("entries"),
            "entries.variants": self.variants,
            "entries.sources": self.sources,
        }

    def morphemes_of(self, row: int) -> Morphemes:
        return tuple(map(self.morphemes.texts.__getitem__, self.entries[row]))

    def source_of(self, row: int) -> str:
        return self.source_names[self.sources[row]]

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
