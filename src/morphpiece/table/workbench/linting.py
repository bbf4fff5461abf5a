"""Finding the entries that a curator should look at, and the rows that they come from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from morphpiece.core.alignment import align
from morphpiece.core.morphemes import Role, bare, role_of
from morphpiece.io.progress import track
from morphpiece.table.entry import Entry
from morphpiece.table.resemblance import folded, spells
from morphpiece.table.table import MorphTable

# An affix may be written with other letters altogether, if this many words write it so.
_REGULAR = 3

Kind = Literal["misspelled", "collision", "one-off affix"]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    word: str
    message: str
    place: str
    """The file and line of the entry's row."""

    def __str__(self) -> str:
        return f"{self.place}: {self.kind}: {self.message}"


def lint(table: MorphTable) -> list[Finding]:
    """Splits that do not spell their word, words that share a split, and affixes of one word."""
    entries = list(table.entries())
    return [*_misspelled(entries), *_collisions(entries), *_one_off_affixes(entries)]


def _misspelled(entries: Sequence[Entry]) -> Iterator[Finding]:
    changed = [entry for entry in entries if "".join(map(bare, entry.morphemes)) != entry.word]
    unlike = [_unlike_affixes(entry) for entry in track(changed, "Checking splits", len(changed))]
    uses = Counter(pair for pairs in unlike for pair in pairs)
    for entry, pairs in zip(changed, unlike, strict=True):
        if not spells(entry.word, entry.morphemes) or any(uses[pair] < _REGULAR for pair in pairs):
            message = f"{' '.join(entry.morphemes)!r} does not spell {entry.word!r}"
            yield Finding("misspelled", entry.word, message, place_of(entry))


def _unlike_affixes(entry: Entry) -> list[tuple[str, str]]:
    """The affixes that share no letter with their part of the word, each with that part."""
    spans = align(entry.word, entry.morphemes)
    return [
        (morpheme, entry.word[start:end])
        for morpheme, (start, end) in zip(entry.morphemes, spans, strict=True)
        if role_of(morpheme) is not Role.STEM and len(bare(morpheme)) > 1
        if set(folded(morpheme)).isdisjoint(folded(entry.word[max(0, start - 1) : end]))
    ]


def _collisions(entries: Sequence[Entry]) -> Iterator[Finding]:
    first: dict[tuple[str, ...], str] = {}
    for entry in entries:
        other = first.setdefault(entry.morphemes, entry.word)
        if other != entry.word:
            message = f"{entry.word!r} and {other!r} are both {' '.join(entry.morphemes)!r}"
            yield Finding("collision", entry.word, message, place_of(entry))


def _one_off_affixes(entries: Sequence[Entry]) -> Iterator[Finding]:
    takers = defaultdict(list)
    for entry in entries:
        for morpheme in set(entry.morphemes):
            if role_of(morpheme) is not Role.STEM:
                takers[morpheme].append(entry)
    for affix, (entry, *others) in sorted(takers.items()):
        if not others:
            message = f"only {entry.word!r} has {affix!r}"
            yield Finding("one-off affix", entry.word, message, place_of(entry))


def place_of(entry: Entry) -> str:
    """The file and line of an entry's row, or the name of its rule."""
    source = entry.source or "no source"
    return f"{source}:{entry.line}" if entry.line else source


def source_rows(table: MorphTable, word: str) -> list[str]:
    """A line for the word's entry and for each entry that it is built on, longest first."""
    if word not in table:
        return []
    own = table[word]
    parts = {own[start:end] for end in range(len(own) + 1) for start in range(end)} - {own}
    parents = [entry for entry in table.entries() if entry.morphemes in parts]
    parents.sort(key=lambda entry: -len(entry.morphemes))
    return [
        f"{entry.word} = {' '.join(entry.morphemes)}  ({place_of(entry)})"
        for entry in (table.entry(word), *parents)
    ]
