"""The table inside a bundled tokenizer."""

from collections.abc import Iterator

from morphpiece.bundled import bundled_path
from morphpiece.model import Model
from morphpiece.storage import container
from morphpiece.table.entry import Entry


def bundled_entries(language: str) -> tuple[str, str, Iterator[Entry]]:
    """A bundled table's language, inner characters and entries."""
    path = bundled_path(language)
    with container.unpacking(container.read_bytes(path), "tokenizer", path) as contents:
        model = Model.from_contents(contents)
    lookup = model.morphology.lookup
    entries = (
        Entry(word, lookup.morphemes_of(row), lookup.source_of(row), None, lookup.frequency_of(row))
        for row, word in enumerate(lookup.words.texts)
    )
    return model.languages[0], model.inner_characters, entries
