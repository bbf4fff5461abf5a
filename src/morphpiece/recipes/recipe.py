"""What a recipe says, checked before any work."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from msgspec import Meta, field
from msgspec.structs import asdict

from morphpiece.core.language import language_code
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath, matching
from morphpiece.io.settings import Settings, checked, mistake, parse_toml, read_text
from morphpiece.table.grammar.reading import grammar_file
from morphpiece.table.sources.packaged import package_of
from morphpiece.table.sources.sources import names_bundled_table

_Texts = str | list[str]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Section = str | dict[str, Any]

_ADAPTER = re.compile(r"\w+(\.\w+)*:\w+")
_NAME = re.compile(r"\w[\w-]{0,99}")


class Files(Settings, frozen=True):
    path: _Texts
    package: str | None = None
    """The pinned package that the path is taken from, in place of the recipe's folder."""
    encoding: str | None = None


class SourceFiles(Files, frozen=True):
    format: str | None = None
    columns: str | None = None
    skip_bad_rows: bool = False
    frequent: bool = False
    rare_lemmas: bool = False
    prefixed: bool = True
    lemmas_from: str | None = None


class CountFiles(Files, frozen=True):
    columns: str | None = None
    second_spelling: _Share = 0.0


class TextFiles(Files, frozen=True):
    field: str = "text"
    document: str = "line"


class _Table(Settings, frozen=True):
    entries: Annotated[int, Meta(ge=1)] | None = None
    inner_characters: str | None = None


class _Training(Settings, frozen=True):
    vocab_size: int | None = None
    keep_whole: int | None = None
    fallback: str | None = None
    digits: str | None = None
    special_tokens: _Texts | None = None
    normalize: _Texts | None = None


class _Written(Settings, frozen=True):
    language: str
    sources: dict[str, _Section]
    frequencies: _Section | None = None
    word_list: _Section | None = None
    texts: dict[str, _Section] = field(default_factory=dict)
    grammar: str | None = None
    overrides: _Texts = field(default_factory=list)
    lemmas: _Texts | dict[str, Any] = field(default_factory=list)
    table: _Table = _Table()
    training: _Training = _Training()
    text_share: _Share = 0.1
    stand_in: Annotated[str, Meta(min_length=1)] = "a"
    code: str = "."
    packages: dict[str, Any] = field(default_factory=dict)


Kind = TypeVar("Kind", bound=Files, covariant=True)


@dataclass(frozen=True)
class Adapter:
    function: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Ingredient(Generic[Kind]):
    place: str
    """Its dotted key."""
    given: Kind | Adapter


@dataclass(frozen=True)
class Recipe:
    path: Path
    language: str
    sources: Mapping[str, Ingredient[SourceFiles]]
    frequencies: Ingredient[CountFiles] | None
    word_list: Ingredient[TextFiles] | None
    texts: Mapping[str, Ingredient[TextFiles]]
    grammar: Path | None
    overrides: tuple[str, ...]
    lemmas: tuple[str, ...]
    """Where search takes forms and their lemmas from, if not from the sources."""
    lemma_adapter: Ingredient[Files] | None
    table: _Table
    training: Mapping[str, Any]
    text_share: float
    """How much the texts weigh in the word counts, against the frequencies."""
    stand_in: str
    """The word that punctuation is counted around. After a hyphen it must not read as a suffix."""
    code: Path
    """The folder that adapters are imported from."""
    packages: Mapping[str, Any]

    @property
    def ingredients(self) -> list[Ingredient[Files]]:
        single: list[Ingredient[Files] | None] = [self.frequencies, self.word_list]
        return [*filter(None, single), *self.sources.values(), *self.texts.values()]


def read_recipe(given: StrPath) -> Recipe:
    """From its file, or from a folder that has a recipe.toml."""
    path = Path(given, "recipe.toml") if Path(given).is_dir() else Path(given)
    top = checked(parse_toml(read_text(path), path), _Written, path)
    if not top.sources:
        raise mistake(path, "sources", 'there are none; add [sources.words] with path = "FILE"')
    try:
        language = language_code(top.language)
    except MorphPieceError as error:
        raise mistake(path, "language", str(error)) from None
    training = {key: value for key, value in asdict(top.training).items() if value is not None}
    for key in ("special_tokens", "normalize"):
        if isinstance(training.get(key), str):
            training[key] = training[key].split()
    lemmas, lemma_adapter = top.lemmas, None
    if isinstance(lemmas, dict):
        if "adapter" not in lemmas:
            raise mistake(path, "lemmas", 'give "FILE", or a section with an adapter')
        lemma_adapter = _ingredient(lemmas, Files, path, "lemmas")
        lemmas = []
    recipe = Recipe(
        path=path,
        language=language,
        sources=_ingredients(top.sources, SourceFiles, path, "sources"),
        frequencies=_single(top.frequencies, CountFiles, path, "frequencies"),
        word_list=_single(top.word_list, TextFiles, path, "word_list"),
        texts=_ingredients(top.texts, TextFiles, path, "texts"),
        grammar=None if top.grammar is None else _grammar(top.grammar, path),
        overrides=found_paths(top.overrides, path.parent, path, "overrides"),
        lemmas=found_paths(lemmas, path.parent, path, "lemmas"),
        lemma_adapter=lemma_adapter,
        table=top.table,
        training=training,
        text_share=top.text_share,
        stand_in=top.stand_in,
        code=path.parent / top.code,
        packages=top.packages,
    )
    _check_needs(recipe)
    return recipe


def found_paths(names: _Texts, folder: Path, recipe: Path, key: str) -> tuple[str, ...]:
    """Names and patterns are taken from `folder`. A file that several of them fit is given once."""
    found: list[str] = []
    for name in _listed(names):
        if not 0 < len(name) < 256 or "\0" in name:
            raise mistake(recipe, key, f"{name[:60]!r} is no path; name a file")
        if (folder / name).exists():
            found.append(str((folder / name).absolute()))
        elif package_of(name) or names_bundled_table(name):
            found.append(name)
        elif matches := matching(name, folder):
            found += [str((folder / match).absolute()) for match in matches]
        else:
            raise mistake(recipe, key, f"there is no file {name} in {folder.absolute()}")
    return tuple(dict.fromkeys(found))


def _listed(texts: _Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else texts


def _grammar(name: str, recipe: Path) -> Path:
    if not _NAME.fullmatch(name) or (recipe.parent / name).is_file():
        return Path(found_paths(name, recipe.parent, recipe, "grammar")[0])
    try:
        return grammar_file(name)
    except MorphPieceError as error:
        raise mistake(recipe, "grammar", str(error)) from None


def _ingredients(
    sections: Mapping[str, _Section], kind: type[Kind], recipe: Path, key: str
) -> dict[str, Ingredient[Kind]]:
    for name in sections:
        if not _NAME.fullmatch(name):
            raise mistake(recipe, key, f"write {name[:60]!r} in letters, digits and hyphens")
    return {name: _ingredient(sections[name], kind, recipe, f"{key}.{name}") for name in sections}


def _single(
    section: _Section | None, kind: type[Kind], recipe: Path, key: str
) -> Ingredient[Kind] | None:
    return None if section is None else _ingredient(section, kind, recipe, key)


def _ingredient(section: _Section, kind: type[Kind], recipe: Path, key: str) -> Ingredient[Kind]:
    """`name = "FILE"` is short for a section that has only `path`."""
    options = {"path": section} if isinstance(section, str) else dict(section)
    if ("path" in options) == ("adapter" in options):
        raise mistake(recipe, key, 'give either path = "FILE" or adapter = "module:function"')
    if "adapter" in options:
        function = checked(options.pop("adapter"), str, recipe, f"{key}.adapter")
        if not _ADAPTER.fullmatch(function):
            raise mistake(recipe, f"{key}.adapter", 'write it as "module:function"')
        return Ingredient(key, Adapter(function, options))
    files = checked(options, kind, recipe, key)
    if not files.path:
        raise mistake(recipe, key, "name a file")
    if not files.package:
        found_paths(files.path, recipe.parent, recipe, key)
    return Ingredient(key, files)


def _check_needs(recipe: Recipe) -> None:
    """Of the keys that mean nothing without another."""
    counts = recipe.frequencies.given if recipe.frequencies else None
    is_wordfreq = isinstance(counts, CountFiles) and package_of(counts.path) == "wordfreq"
    if recipe.word_list and not is_wordfreq:
        raise mistake(recipe.path, "word_list", 'it needs frequencies = "wordfreq:LANG"')
    if isinstance(counts, CountFiles) and counts.second_spelling and not is_wordfreq:
        raise mistake(recipe.path, "frequencies.second_spelling", 'it needs "wordfreq:LANG"')
    for source in recipe.sources.values():
        if not isinstance(files := source.given, SourceFiles):
            continue
        if files.rare_lemmas and not files.frequent:
            raise mistake(recipe.path, f"{source.place}.rare_lemmas", "it needs frequent = true")
        if files.frequent and not (counts and recipe.grammar):
            key = f"{source.place}.frequent"
            raise mistake(recipe.path, key, "it needs frequencies and a grammar; add them")
