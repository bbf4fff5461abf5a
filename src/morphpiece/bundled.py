"""The tokenizers that ship with the library, and the tables inside them."""

from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from morphpiece import container
from morphpiece.errors import MorphPieceError
from morphpiece.model import Model

if TYPE_CHECKING:
    from morphpiece.table.entry import Entry

# Not importlib.resources, whose import alone takes a quarter of the time to load a tokenizer.
_FOLDER = Path(str(import_module("morphpiece.morphtables").__file__)).parent


def languages() -> list[str]:
    """The names of the bundled tokenizers."""
    return sorted(path.stem for path in _FOLDER.glob("*/*.morphpiece"))


def bundled_path(language: str) -> Path:
    """The file for a bundled name or its two-letter code."""
    names = languages()
    name = str(language).lower()
    if name not in names:
        from morphpiece.language import language_code

        with suppress(MorphPieceError):
            name = language_code(name)
    if name not in names:
        raise MorphPieceError(
            f"no bundled language {language!r}; choose from {', '.join(names)}, or train your own"
        )
    return _FOLDER / name / f"{name}.morphpiece"


def bundled_entries(language: str) -> tuple[str, str, Iterator["Entry"]]:
    """A bundled table's language, inner characters and entries."""
    from morphpiece.table.entry import Entry

    path = bundled_path(language)
    with container.unpacking(container.read_bytes(path), "tokenizer", path) as contents:
        model = Model.from_contents(contents)
    lexicon = model.morphology.lexicon
    entries = (
        Entry(word, lexicon.morphemes_of(row), lexicon.source_of(row))
        for row, word in enumerate(lexicon.words.texts)
    )
    return model.languages[0], model.inner_characters, entries
