"""What a recipe says, checked before any work."""

import glob
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from morphpiece.core.language import language_code
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.io.settings import Section, read_text
from morphpiece.table.grammar.reading import grammar_file
from morphpiece.table.sources.packaged import package_of
from morphpiece.table.sources.sources import names_bundled_table

_KEYS = """language frequencies grammar overrides sources texts table training text_share stand_in
    code packages""".split()
_READING: dict[str, dict[str, type]] = {
    "frequencies": {"encoding": str, "columns": str},
    "sources": {"encoding": str, "columns": str, "format": str, "skip_bad_rows": bool},
    "texts": {"encoding": str, "field": str, "document": str},
}
_TRAINING: dict[str, type] = {"vocab_size": int, "keep_whole": int, "fallback": str, "digits": str}
_TRAINING_LISTS = ("special_tokens", "normalize")
_ADAPTER = re.compile(r"\w+(\.\w+)*:\w+")
_NAME = re.compile(r"\w[\w-]*")


@dataclass(frozen=True)
class Ingredient:
    """Files and the options to read them with, or else a function and its options."""

    place: str
    paths: tuple[str, ...]
    adapter: str | None
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Recipe:
    path: Path
    language: str
    frequencies: Ingredient | None
    sources: Mapping[str, Ingredient]
    texts: Mapping[str, Ingredient]
    grammar: Path | None
    overrides: tuple[str, ...]
    entries: int | None
    inner_characters: str | None
    training: Mapping[str, Any]
    text_share: float
    """How much the texts weigh in the word counts, against the frequencies."""
    stand_in: str
    """The word that punctuation is counted around. After a hyphen it must not read as a suffix."""
    code: Path
    """The folder that adapters are imported from."""
    packages: Mapping[str, Any]
    """For adapters to read, such as the versions of the data that they fetch."""

    @property
    def ingredients(self) -> list[Ingredient]:
        return [*filter(None, [self.frequencies]), *self.sources.values(), *self.texts.values()]


def read_recipe(given: StrPath) -> Recipe:
    """From its file, or from a folder that has a recipe.toml."""
    path = Path(given, "recipe.toml") if Path(given).is_dir() else Path(given)
    top = Section.parse(read_text(path), str(path))
    top.allow(_KEYS)
    folder, table = path.parent, top.section("table")
    table.allow(("entries", "inner_characters"))
    sources, texts = (_ingredients(top, kind, folder) for kind in ("sources", "texts"))
    if not sources:
        raise top.mistake("sources", 'this is missing; add [sources.words] with path = "FILE"')
    if (entries := table.get("entries", int)) is not None and entries < 1:
        raise table.mistake("entries", "give 1 or more")
    if not 0 <= (share := _default(top.get("text_share", float), 0.1)) <= 1:
        raise top.mistake("text_share", "give a number from 0 to 1")
    return Recipe(
        path=path,
        language=_language(top),
        frequencies=(
            _ingredient(top, "frequencies", "frequencies", folder) if "frequencies" in top else None
        ),
        sources=sources,
        texts=texts,
        grammar=_grammar(top, folder),
        overrides=_paths(top, "overrides", folder),
        entries=entries,
        inner_characters=table.get("inner_characters", str),
        training=_training(top.section("training")),
        text_share=share,
        stand_in=top.get("stand_in", str) or "a",
        code=folder / (top.get("code", str) or "."),
        packages=top.section("packages").values,
    )


def _default(value: float | None, default: float) -> float:
    return default if value is None else value


def _language(top: Section) -> str:
    if (language := top.get("language", str)) is None:
        raise top.mistake("language", 'this is missing; give an ISO 639 code, such as "fin"')
    try:
        return language_code(language)
    except MorphPieceError as error:
        raise top.mistake("language", str(error)) from None


def _grammar(top: Section, folder: Path) -> Path | None:
    if (name := top.get("grammar", str)) is None:
        return None
    if (folder / name).is_file() or not _NAME.fullmatch(name):
        return Path(_paths(top, "grammar", folder)[0])
    try:
        return grammar_file(name)
    except MorphPieceError as error:
        raise top.mistake("grammar", str(error)) from None


def _training(section: Section) -> dict[str, Any]:
    section.allow([*_TRAINING, *_TRAINING_LISTS])
    return {
        key: section.get(key, _TRAINING[key]) if key in _TRAINING else section.words(key)
        for key in section
    }


def _ingredients(top: Section, kind: str, folder: Path) -> dict[str, Ingredient]:
    listed = top.section(kind)
    for name in listed:
        if not _NAME.fullmatch(name):
            raise listed.mistake(name, "write the name in letters, digits and hyphens")
    return {name: _ingredient(listed, name, kind, folder) for name in listed}


def _ingredient(parent: Section, name: str, kind: str, folder: Path) -> Ingredient:
    """`name = "FILE"` is short for a section that has only `path`."""
    place = name if name == kind else f"{kind}.{name}"
    if isinstance(parent.values[name], str):
        return Ingredient(place, _paths(parent, name, folder), None, {})
    section = parent.section(name)
    if ("path" in section) == ("adapter" in section):
        raise parent.mistake(name, 'give either path = "FILE" or adapter = "module:function"')
    if adapter := section.get("adapter", str):
        if not _ADAPTER.fullmatch(adapter):
            raise section.mistake("adapter", f'{adapter!r} is no function; write "module:function"')
        options = {key: section.values[key] for key in section if key != "adapter"}
        return Ingredient(place, (), adapter, options)
    section.allow(["path", *_READING[kind]])
    if not (paths := _paths(section, "path", folder)):
        raise section.mistake("path", "name a file")
    options = {key: section.get(key, _READING[kind][key]) for key in section if key != "path"}
    return Ingredient(place, paths, None, options)


def _paths(section: Section, key: str, folder: Path) -> tuple[str, ...]:
    """Names and patterns are taken from the recipe's folder."""
    found: list[str] = []
    for name in section.texts(key):
        if (folder / name).exists():
            found.append(str((folder / name).absolute()))
        elif package_of(name) or names_bundled_table(name):
            found.append(name)
        elif matches := glob.glob(name, root_dir=folder, recursive=True):  # noqa: PTH207
            found += sorted(str((folder / match).absolute()) for match in matches)
        else:
            raise section.mistake(key, f"there is no file {name} in {folder.absolute()}")
    return tuple(found)
