"""The tokenizers that ship with the library."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.storage.container import refuse_portable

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
        from morphpiece.text.language import language_code

        with suppress(MorphPieceError):
            name = language_code(name)
    if name not in names:
        refuse_portable(str(language))
        raise MorphPieceError(
            f"no bundled language {language!r}; choose from {', '.join(names)}, or train your own"
        )
    return _FOLDER / name / f"{name}.morphpiece"
