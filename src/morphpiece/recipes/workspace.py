"""A recipe's ingredients as frequencies, rows and lines. It is what an adapter is given."""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, TextIO

from morphpiece.core.morphemes import Role, bare, role_of
from morphpiece.errors import MorphPieceError
from morphpiece.io.corpus import corpus_files, read_corpus
from morphpiece.io.files import StrPath
from morphpiece.io.progress import track
from morphpiece.io.sheets import tsv_line
from morphpiece.recipes.cache import cached, digest
from morphpiece.recipes.recipe import Ingredient, Recipe
from morphpiece.table.rows import Derivation, Inflection, Segmentation
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.packaged import package_of
from morphpiece.table.sources.sources import source_files


@dataclass
class Workspace:
    recipe: Recipe
    cache: Path

    @property
    def language(self) -> str:
        return self.recipe.language

    @property
    def folder(self) -> Path:
        """The recipe's folder, where an adapter's own data lies."""
        return self.recipe.path.parent

    @cached_property
    def frequencies(self) -> Frequencies:
        given = self.recipe.frequencies
        if given is None or given.adapter:
            return Frequencies(dict(self._call(given)) if given else None, self.language)
        if len(given.paths) > 1:
            raise MorphPieceError(f"{self.recipe.path}: frequencies: give one file")
        return Frequencies(given.paths[0], self.language, **given.options)

    def source_paths(self, name: str) -> Sequence[StrPath]:
        """An adapter's rows are kept as ordinary table files, one for each kind of row."""
        source = self.recipe.sources[name]
        if not source.adapter:
            return source.paths

        def write(folder: Path) -> None:
            _write_rows(track(self._call(source), f"Adapting {name}"), folder, name)

        key = digest([self.key(source), self.key(self.recipe.frequencies)])
        return sorted(cached(self.cache / "sources" / name, key, write).glob("*.tsv"))

    def lines(self) -> Iterator[str]:
        """The documents of all the texts."""
        for name, text in self.recipe.texts.items():
            if text.adapter:
                yield from read_corpus(self._adapted_text(name, text))
            else:
                yield from read_corpus(text.paths, **text.options)

    def key(self, ingredient: Ingredient | None) -> str:
        """A digest of the options, files and code that an ingredient depends on."""
        if ingredient is None:
            return ""
        if ingredient.adapter:
            module = Path(inspect.getfile(inspect.unwrap(self._function(ingredient))))
            grammars = sorted(self.folder.glob("grammar*.toml"))
            files = [*sorted(module.parent.glob("*.py")), *grammars, *self._named_files(ingredient)]
            return digest([ingredient, self.language, self.recipe.packages], files)
        packages = filter(None, map(package_of, ingredient.paths))
        versions = [each.version for name in packages for each in distributions(name=name)]
        return digest([ingredient, versions], files_of(ingredient))

    def _named_files(self, ingredient: Ingredient) -> list[Path]:
        """An adapter's option may name a file that it reads."""
        names = (value for value in ingredient.options.values() if isinstance(value, str))
        paths = (self.folder / name for name in names if len(name) < 200 and "\0" not in name)
        return [path for path in paths if path.is_file()]

    def _adapted_text(self, name: str, text: Ingredient) -> Path:
        def write(folder: Path) -> None:
            lines = {" ".join(line.split()) for line in track(self._call(text), f"Reading {name}")}
            (folder / "text.txt").write_text("\n".join(sorted(lines)), "utf-8")

        return cached(self.cache / "texts" / name, self.key(text), write) / "text.txt"

    def _call(self, ingredient: Ingredient) -> Any:
        function = self._function(ingredient)
        try:
            inspect.signature(function).bind(self, **ingredient.options)
        except TypeError as error:
            raise MorphPieceError(f"{self.recipe.path}: {ingredient.place}: {error}") from None
        return function(self, **ingredient.options)

    def _function(self, ingredient: Ingredient) -> Callable[..., Any]:
        module, _, name = str(ingredient.adapter).partition(":")
        if (code := str(self.recipe.code.resolve())) not in sys.path:
            sys.path.insert(0, code)
        try:
            function: Callable[..., Any] = getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError) as error:
            raise MorphPieceError(
                f"{self.recipe.path}: {ingredient.place}.adapter: {error}; "
                f"its module must be in {code}, or installed"
            ) from None
        return function


def files_of(ingredient: Ingredient) -> list[StrPath]:
    if ingredient.place.startswith("texts."):
        return [*corpus_files(ingredient.paths)]
    return [file for path in ingredient.paths for file in source_files(path)]


def _write_rows(rows: Iterable[Any], folder: Path, source: str) -> None:
    files: dict[type, TextIO] = {}
    with ExitStack() as stack:
        for row in rows:
            if type(row) not in files:
                path = folder / f"{source}.{type(row).__name__.lower()}s.tsv"
                files[type(row)] = stack.enter_context(path.open("w", encoding="utf-8"))
            files[type(row)].write(tsv_line(_cells(row)))


def _cells(row: Any) -> Sequence[str]:
    """Our own rows as MorphyNet and `table export` write them. Others as they are."""
    if isinstance(row, Derivation):
        side = "prefix" if role_of(row.affix) is Role.PREFIX else "suffix"
        parts = row.parent_pos or "U", row.word_pos or "U"
        return row.parent, row.word, *parts, bare(row.affix), side
    if isinstance(row, Inflection):
        return row.lemma, row.word, row.features or "U", "|".join(map(bare, row.pieces)) or "-"
    if isinstance(row, Segmentation):
        # A joint shows that a compound without affixes is marked already.
        is_compound = row.marked and all(role_of(piece) is Role.STEM for piece in row.pieces)
        return row.word, (" # " if is_compound else " ").join(row.pieces)
    return [row] if isinstance(row, str) else list(map(str, row))
