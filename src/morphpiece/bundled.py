"""The names of the tokenizers that ship with the library. No name ever moves to another build."""

import re
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.io.container import stored_checksum

# Not importlib.resources, whose import alone takes a quarter of the time to load a tokenizer.
_FOLDER = Path(str(import_module("morphpiece.morphtables").__file__)).parent
_BUILD = r"([a-z]{2,3})(?:-v([1-9][0-9]{0,2}))?"
_LOCALE = r"([a-z]{2,3})(?:-latn|-cyrl)?(?:-[a-z]{2}|-[0-9]{3})?(?:\.utf-?8)?"


def languages(*, newest: bool = False) -> list[str]:
    """The names of the bundled tokenizers, or with `newest` only each language's latest build."""
    builds = sorted(
        (path.stem for path in _FOLDER.glob("*/*.morphpiece")),
        key=lambda build: (build[:3], len(build), build),
    )
    return list({build[:3]: build for build in builds}.values()) if newest else builds


def build_named(name: str) -> str | None:
    """`fin-v2` for `Finnish`, `fi-FI` or `fi-v2`; and `fin` for `fi`, `fin` or `fin-v1`."""
    name = _typed(name)
    if match := re.fullmatch(_BUILD, name):
        code = match[1] if len(match[1]) == 3 else _three_letter_codes().get(match[1], "")
        build = code if match[2] in (None, "1") else f"{code}-v{match[2]}"
        if code and build_file(build).is_file():
            return build
    return best_build_named(name)


def best_build_named(language: str) -> str | None:
    """The build that a language's English name means, by that name, a code or a locale."""
    name = _typed(language)
    locale = re.fullmatch(_LOCALE, name)
    return _best_builds().get(locale[1] if locale else name)


def build_file(build: str, suffix: str = ".morphpiece") -> Path:
    return _FOLDER / build[:3] / f"{build}{suffix}"


def bundled_path(name: str) -> Path:
    """The tokenizer's file. A bare code means the first build, so that says if there is a later."""
    build = build_named(name)
    if build is None:
        raise unknown_name(name)
    if len(_typed(name)) <= 3 and (best := best_build_named(build)) not in (build, None):
        warnings.warn(
            f"{name} is the first build; {english_name(build).lower()} ({best}) is better, "
            f"and {build}-v1 keeps these ids without this notice",
            stacklevel=3,
        )
    return build_file(build)


def unknown_name(name: str) -> MorphPieceError:
    from difflib import get_close_matches

    names = [*(row[2] for row in _rows()), *languages()]
    nearest = get_close_matches(_typed(name)[:40], names, 3)
    guess = f"did you mean {' or '.join(nearest)}? " if nearest else ""
    return MorphPieceError(
        f"no bundled language {str(name)!r:.60}; {guess}`morphpiece languages` lists them, "
        "or train your own"
    )


def build_with(fingerprint: str, language: str) -> str | None:
    """The bundled build of this language that has the fingerprint."""
    files = _FOLDER.glob("*/*.morphpiece")
    own = (path for path in files if path.parent.name == language)
    return next((path.stem for path in own if stored_checksum(path) == fingerprint), None)


def english_name(build: str) -> str:
    return next(row[2] for row in _rows() if row[0][:3] == build[:3]).title()


def bundled_grammars() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(_FOLDER.glob("*/grammar.toml"))}


def _typed(name: str) -> str:
    return str(name).strip().lower().replace("_", "-").replace(" ", "-")


@cache
def _rows() -> list[list[str]]:
    lines = (_FOLDER / "names.txt").read_text("utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def _three_letter_codes() -> dict[str, str]:
    return {short: build[:3] for build, short, *_ in _rows()}


def _best_builds() -> dict[str, str]:
    return {name: build for build, *names in _rows() for name in (build[:3], *names)}
