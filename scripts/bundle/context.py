"""What an adapter is given, and the cache of what adapters have made."""

import hashlib
import importlib
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from bundle.packages import unpacked
from bundle.recipe import Call, Recipe
from morphpiece.errors import MorphPieceError
from morphpiece.progress import track
from morphpiece.table.readers import read_rows
from morphpiece.table.rows import Derivation, Inflection, Row
from morphpiece.text.language import orthography
from morphpiece.text.morphemes import Role, bare, role_of

_SCRIPTS = Path(__file__).parent.parent
_NOT_ADAPTER_DATA = re.compile(r"recipe\.toml|overrides\.tsv|NOTICE\.md|.*\.morphpiece|\..*")


@dataclass
class Workspace:
    recipe: Recipe
    cache: Path

    @property
    def language(self) -> str:
        return self.recipe.language

    @property
    def folder(self) -> Path:
        """The language's folder in morphtables/, where an adapter's own data lies."""
        return self.recipe.folder

    def package(self, name: str) -> Path:
        """The folder with a pinned package's files, fetched on first use."""
        if name not in self.recipe.packages:
            raise MorphPieceError(f"{self.folder / 'recipe.toml'} pins no package {name}; add it")
        return unpacked(self.recipe.packages[name], self.cache / "packages")

    def make_importable(self, *names: str) -> None:
        """Put pinned packages on the import path. Name their dependencies too."""
        sys.path[:0] = [path for name in names if (path := str(self.package(name))) not in sys.path]

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """Each folded word's share of running text."""
        step = self.recipe.frequencies
        return dict(self.call(step)) if step else {}

    def fold(self, word: str) -> str:
        return orthography(self.language).lower(word).casefold()

    def frequency(self, word: str) -> float:
        return self.frequencies.get(self.fold(word), 0.0)

    def rows(self, source: str) -> Iterator[Row]:
        """The rows of another source, which the caller's step lists under `uses`."""
        for path in self.source_files(source):
            yield from read_rows(path, language=self.language)

    def source_files(self, source: str) -> list[Path]:
        """A source's rows as ordinary table files, one for each kind of row."""
        if source not in self.recipe.sources:
            raise MorphPieceError(f"{self.folder / 'recipe.toml'} has no source {source}; add it")
        step = self.recipe.sources[source]
        folder = self.cached(
            f"sources/{source}",
            self.key(step),
            lambda folder: _write_rows(
                track(self.call(step), f"Adapting {source}"), folder, source
            ),
        )
        return sorted(folder.glob("*.tsv"))

    def lines(self, text: str) -> list[str]:
        """The distinct lines of one of the recipe's texts."""
        step = self.recipe.texts[text]

        def write(folder: Path) -> None:
            lines = {" ".join(line.split()) for line in track(self.call(step), f"Reading {text}")}
            (folder / "text").write_text("\n".join(sorted(lines - {""})), "utf-8")

        folder = self.cached(f"texts/{text}", self.key(step), write)
        return (folder / "text").read_text("utf-8").splitlines()

    def call(self, step: Call) -> Any:
        module, _, function = step.adapter.rpartition(".")
        adapter = getattr(importlib.import_module(f"bundle.adapters.{module}"), function)
        return adapter(self, **step.options)

    def key(self, step: Call) -> str:
        """A digest of the options, pins, code and data that a step's result depends on."""
        steps = [step, self.recipe.frequencies] if self.recipe.frequencies else [step]
        modules = [f"bundle.adapters.{each.adapter.rpartition('.')[0]}" for each in steps]
        data = [
            path for path in self.folder.iterdir() if not _NOT_ADAPTER_DATA.fullmatch(path.name)
        ]
        used = [self.key(self.recipe.sources[source]) for source in step.uses]
        of_others = {text.options.get("package") for text in self.recipe.texts.values()}
        of_others.discard(step.options.get("package"))
        pins = [pin for name, pin in self.recipe.packages.items() if name not in of_others]
        return digest([steps, pins, used], [*_code(modules), *data])

    def cached(
        self,
        name: str,
        key: str,
        make: Callable[[Path], None],
        *,
        version: str = "",
        any_version: bool = False,
    ) -> Path:
        """A folder that `make` has filled. It runs again only when `key` or `version` changes."""
        folder = self.cache / self.folder.name / name
        stamp = folder / ".key"
        made_for = stamp.read_text() if stamp.exists() else ""
        if not (made_for.startswith(key) if any_version else made_for == key + version):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder)
            stamp.write_text(key + version)
        return folder


def digest(settings: object, files: list[Path]) -> str:
    contents = sorted(path.read_bytes() for path in files if path.is_file())
    return hashlib.sha256(b"\0".join([repr(settings).encode(), *contents])).hexdigest()


def _code(modules: list[str]) -> set[Path]:
    """The files of these modules, and of the helpers in this package that they import."""
    found: set[Path] = set()
    while modules:
        module = modules.pop()
        path = _SCRIPTS / f"{module.replace('.', '/')}.py"
        if module != __name__ and path not in found and path.exists():
            found.add(path)
            modules += re.findall(r"from (bundle\.[\w.]+) import", path.read_text("utf-8"))
    return found


def _write_rows(rows: Any, folder: Path, source: str) -> None:
    files: dict[type, TextIO] = {}
    with ExitStack() as stack:
        for row in rows:
            if type(row) not in files:
                path = folder / f"{source}.{type(row).__name__.lower()}s.tsv"
                files[type(row)] = stack.enter_context(path.open("w", encoding="utf-8"))
            print(*_cells(row), sep="\t", file=files[type(row)])


def _cells(row: Row) -> tuple[str, ...]:
    """A row as MorphyNet writes it, or as `table export` does."""
    if isinstance(row, Derivation):
        side = "prefix" if role_of(row.affix) is Role.PREFIX else "suffix"
        return (
            row.parent,
            row.word,
            row.parent_pos or "U",
            row.word_pos or "U",
            bare(row.affix),
            side,
        )
    if isinstance(row, Inflection):
        return row.lemma, row.word, row.features or "U", "|".join(map(bare, row.pieces)) or "-"
    # A joint shows that a compound without affixes is marked already.
    is_compound = row.marked and all(role_of(piece) is Role.STEM for piece in row.pieces)
    return row.word, (" # " if is_compound else " ").join(row.pieces)
