"""The table inside a bundled tokenizer."""

from collections.abc import Iterator

from morphpiece.bundled import bundled_path
from morphpiece.core.model import Model
from morphpiece.core.table import TableLookup
from morphpiece.io import container
from morphpiece.table.entry import Entry


def bundled_model(language: str) -> Model:
    path = bundled_path(language)
    with container.unpacking(container.read_bytes(path), "tokenizer", path) as contents:
        return Model.from_contents(contents)


def entries_of(lookup: TableLookup) -> Iterator[Entry]:
    return (
        Entry(word, morphemes, lookup.source_of(row), None, lookup.frequency_of(row))
        for row, (word, morphemes) in enumerate(
            zip(lookup.words.texts, lookup.splits(), strict=True)
        )
    )
