"""TOML and JSON files of settings, whose mistakes are reported with the file and the key.

A shape is made of `msgspec.Struct`s, lists, dicts and plain values. Encoding never imports this.
"""

import re
import tomllib
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec.structs import fields

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text, documents
from morphpiece.io.files import StrPath

Shape = TypeVar("Shape")
Hook = Callable[[type, Any], Any] | None

MOST_CHARACTERS = 1_000_000

# tomllib takes quadratic time over the first, and Python refuses to read or print the second.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LIMITS = {
    "a key has over 16 parts": rf"(?:^|[\[{{,])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{16}}",
    "a number has over 100 digits": r"(?<!\w)\d[\dA-Fa-f_xo]{100}",
}
_TYPE_NAMES = {
    "str": "text in quotes",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "array": "a list in brackets",
    "object": "a [section]",
}


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of a shape that people write, in which a misspelled key is a mistake."""


def read_text(path: StrPath) -> str:
    lines, size = [], 0
    for count, document in enumerate(documents(path), 1):
        if count > 1 or not isinstance(document, Text):
            raise MorphPieceError(f"{path} is a workbook or an archive; give one TOML file")
        for line in document.lines():
            lines.append(line)
            if (size := size + len(line) + 1) > MOST_CHARACTERS:
                raise MorphPieceError(
                    f"{path} has over {MOST_CHARACTERS:,} characters; give a file of settings"
                )
    return "\n".join(lines) + "\n"


def parse_toml(text: str, file: StrPath) -> dict[str, Any]:
    for excess, pattern in _LIMITS.items():
        if found := re.search(pattern, text, re.MULTILINE):
            number = text.count("\n", 0, found.start()) + 1
            raise MorphPieceError(f"{file}:{number}: {excess}; shorten it")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise MorphPieceError(f"{file}: its brackets are nested too deeply; remove some") from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        hint = "; put regexes and paths in 'single quotes'" if "\\" in line else ""
        shown = f" in `{line[:60]}`" if line else ""
        raise MorphPieceError(f"{file}: not valid TOML: {error}{shown}{hint}") from None


def parse_json(data: str | bytes, file: StrPath) -> Any:
    try:
        return msgspec.json.decode(data)
    except (ValueError, RecursionError) as error:
        raise MorphPieceError(f"{file}: not valid JSON: {error}") from None


def checked(
    values: object, shape: type[Shape], file: StrPath, key: str = "", *, hook: Hook = None
) -> Shape:
    """`values` in the given shape. `key` is where they stand, if they are a part of the file.

    `hook` makes the types that msgspec does not know, and may raise a `ValueError`.
    """
    try:
        return msgspec.convert(values, shape, dec_hook=hook)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
    keys, kind = _followed(path, values, shape, hook)
    if field := re.fullmatch(
        r"Object (contains unknown|missing required) field `(.*)`", cause, re.S
    ):
        keys.append(field[2][:60].replace("\n", " "))
        known = [each.encode_name for each in fields(kind)]
        cause = f"there is no such key here; {choices(keys[-1], known)}"
        cause = cause if field[1] == "contains unknown" else "this is missing; add it"
    elif cause.startswith("Expected"):
        cause = cause.replace("Expected", "give").replace(", got", ", not")
        cause = re.sub("`(.*?)`", lambda found: _in_words(found[1]), cause)
    raise mistake(file, ".".join(filter(None, [key, *keys])), cause)


def mistake(file: StrPath, key: str, message: str) -> MorphPieceError:
    return MorphPieceError(f"{file}: {key}: {message}" if key else f"{file}: {message}")


def choices(given: str, known: Iterable[str]) -> str:
    """The remedy for a name that is none of `known`."""
    names = sorted(known)
    close = get_close_matches(given, names, 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(names) or 'nothing'}"


def _in_words(types: str) -> str:
    names = [name for name in types.split(" | ") if name != "null"] or ["null"]
    return " or ".join(_TYPE_NAMES.get(name, name) for name in names)


def _followed(path: str, values: Any, shape: Any, hook: Hook) -> tuple[list[str], Any]:
    """The keys along msgspec's path, which writes a dict's as `[...]`, and the type at its end."""
    keys = []
    for field, index in re.findall(r"\.([^.\[`]+)|\[(\d+|\.\.\.)\]", path):
        shape = _member(shape, values)
        if field:
            shape = next(each.type for each in fields(shape) if each.encode_name == field)
        else:
            field = _first_misfit(values, shape, hook) if index == "..." else int(index)
            shape = get_args(shape)[1 if index == "..." else 0]
        keys.append(str(field + 1) if isinstance(field, int) else field)
        values = values[field]
    return keys, _member(shape, values)


def _member(shape: Any, values: object) -> Any:
    """Of a union, the type that is meant for a list or a table."""
    if get_origin(shape) is Annotated:
        return _member(get_args(shape)[0], values)
    if get_origin(shape) not in (Union, UnionType):
        return shape
    wanted = (list, tuple) if isinstance(values, list) else (dict, msgspec.Struct)
    for each in (_member(each, values) for each in get_args(shape)):
        if isinstance(origin := get_origin(each) or each, type) and issubclass(origin, wanted):
            return each
    return shape


def _first_misfit(values: dict[str, Any], shape: Any, hook: Hook) -> str:
    for key, value in values.items():
        try:
            msgspec.convert({key: value}, shape, dec_hook=hook)
        except msgspec.ValidationError:
            return key
    raise AssertionError("msgspec named a dict whose items all fit")
