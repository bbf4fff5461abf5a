"""Where a word's split comes from."""

from morphpiece.table.entry import Entry
from morphpiece.table.table import MorphTable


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
