"""The tokenizers that ship with the library."""

import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.storage.container import refuse_portable

# Not importlib.resources, whose import alone takes a quarter of the time to load a tokenizer.
_FOLDER = Path(str(import_module("morphpiece.morphtables").__file__)).parent
_BUILD_MARK = "-v"
_NAME = re.compile(r"[a-z]{3}(-v[0-9]{1,3})?")


def languages(*, newest: bool = False) -> list[str]:
    """The names of the bundled tokenizers, or with `newest` only each language's latest build."""
    names = sorted((path.stem for path in _FOLDER.glob("*/*.morphpiece")), key=_language_and_build)
    return (
        list({_language_and_build(name)[0]: name for name in names}.values()) if newest else names
    )


def bundled_path(language: str) -> Path:
    """The file for a bundled name, in which the language may have its two-letter code."""
    code, mark, build = str(language).lower().partition(_BUILD_MARK)

    def path_for(code: str) -> Path | None:
        path = _FOLDER / code / f"{code}{mark}{build}.morphpiece"
        return path if _NAME.fullmatch(f"{code}{mark}{build}") and path.is_file() else None

    if path := path_for(code):
        return path
    from morphpiece.text.language import language_code

    with suppress(MorphPieceError):
        if path := path_for(language_code(code)):
            return path
    refuse_portable(str(language))
    raise MorphPieceError(
        f"no bundled language {language!r}; choose from {', '.join(languages())}, or train your own"
    )


def bundled_grammars() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(_FOLDER.glob("*/grammar.toml"))}


def _language_and_build(name: str) -> tuple[str, int]:
    code, _, build = name.partition(_BUILD_MARK)
    return code, int(build or 1)
