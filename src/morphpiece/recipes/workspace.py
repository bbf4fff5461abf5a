"""A recipe's ingredients, made ready for `MorphTable.build`. It is what an adapter is given."""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import distributions
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any, TextIO

from morphpiece.core.morphemes import Role, bare, role_of
from morphpiece.io.corpus import corpus_files, read_corpus
from morphpiece.io.files import StrPath
from morphpiece.io.progress import track
from morphpiece.io.settings import checked, mistake
from morphpiece.io.sheets import tsv_line
from morphpiece.recipes.cache import Stage, digest, library_digest
from morphpiece.recipes.forms import frequent_forms, relemmatised, unprefixed
from morphpiece.recipes.packages import Name, Pin, fetched
from morphpiece.recipes.recipe import (
    Adapter,
    Files,
    Ingredient,
    Recipe,
    SourceFiles,
    TextFiles,
    found_paths,
)
from morphpiece.table.building.entries import respeller
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.grammar.lexicon import frequent_words
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Inflection, Row, Segmentation
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.packaged import LICENCES, package_of
from morphpiece.table.sources.sources import Source, names_bundled_table, read_rows, source_files

_ROW_FILES = {Derivation: "derivations", Inflection: "inflections", Segmentation: "segmentations"}
_OTHER_ROWS = "rows"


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

    def package(self, name: str) -> Path:
        """The folder with a pinned package's files, fetched on first use."""
        path, key = self.recipe.path, f"packages.{name}"
        if name not in self.recipe.packages:
            raise mistake(path, key, "this is missing; give its registry, version and sha256")
        pin = checked(self.recipe.packages[name], Pin, path, key)
        return fetched(checked(name, Name, path, key), pin)

    @cached_property
    def grammar(self) -> Grammar:
        if self.recipe.grammar is None:
            raise mistake(self.recipe.path, "grammar", "this is missing, and other keys need it")
        return read_grammar(self.recipe.grammar)

    @cached_property
    def frequencies(self) -> Frequencies:
        if (counts := self.recipe.frequencies) is None:
            return Frequencies(None, self.language)
        if isinstance(given := counts.given, Adapter):
            return Frequencies(dict(self._call(counts.place, given)), self.language)
        path, *others = self._paths(counts.place, given)
        if others:
            raise mistake(self.recipe.path, counts.place, "give one file")
        second = None
        if given.second_spelling:
            if not self.grammar.second_spelling:
                key = "frequencies.second_spelling"
                raise mistake(self.recipe.path, key, "the grammar has none; add it there")
            second = respeller(self.grammar.second_spelling), given.second_spelling
        listed = self._lines(self.recipe.word_list) if self.recipe.word_list else ()
        return Frequencies(
            path,
            self.language,
            encoding=given.encoding,
            columns=given.columns,
            word_list={word for line in listed for word in line.split()},
            second_spelling=second,
        )

    @cached_property
    def frequent(self) -> Frequencies:
        """The words that the recipe's grammar will be asked about, the commonest first."""
        return self.frequencies.only(frequent_words(self.frequencies, self.grammar))

    def sources(self) -> list[Source]:
        """An adapter's rows are kept as ordinary table files, one for each kind of row."""
        found: list[Source] = []
        for source in self.recipe.sources.values():
            if isinstance(given := source.given, Adapter):
                found += self._adapted(source.place, given)
            elif given == SourceFiles(given.path, given.package):
                found += self._paths(source.place, given)
            else:
                paths = self._paths(source.place, given)
                # A bundled table takes no options, and the builder must see it to put it last.
                found += filter(names_bundled_table, paths)
                others = list(filterfalse(names_bundled_table, paths))
                found.append(partial(self._chosen_rows, source.place, given, others))
        return found

    def rows(self) -> Iterator[Row]:
        """The rows of all the sources, as the builder gets them."""
        for source in self.sources():
            if callable(source):
                yield from source(BuildReport())
            else:
                yield from read_rows(source, language=self.language, frequencies=self.frequencies)

    def adapted_lemmas(self) -> Iterator[tuple[str, str]]:
        """Forms with their lemmas. The adapter gives them as a source's does, the lemma first."""
        if (lemmas := self.recipe.lemma_adapter) and isinstance(lemmas.given, Adapter):
            yield from ((form, lemma) for lemma, form in self._call(lemmas.place, lemmas.given))

    def lines(self) -> Iterator[str]:
        """The documents of all the texts."""
        return chain.from_iterable(map(self._lines, self.recipe.texts.values()))

    def files(self, ingredient: Ingredient[Files]) -> list[StrPath]:
        """The user's own files that an ingredient reads. An adapter's option may name one."""
        place, given = ingredient.place, ingredient.given
        if isinstance(given, Adapter):
            return [*self._named_files(given)]
        paths = () if given.package else self._paths(place, given)
        if isinstance(given, TextFiles):
            return [*corpus_files(paths)] if paths else []
        if isinstance(given, SourceFiles) and given.lemmas_from:
            paths += self._lemma_paths(place, given.lemmas_from)
        return [file for path in paths for file in source_files(path)]

    def key(self, ingredients: Iterable[Ingredient[Files] | None]) -> str:
        """A digest of the options, files, packages and code that the ingredients depend on."""
        given = list(filter(None, ingredients))
        files = [file for each in given for file in self.files(each)]
        for each in given:
            if isinstance(each.given, Adapter):
                module = inspect.getfile(inspect.unwrap(self._function(each.place, each.given)))
                files += sorted(Path(module).parent.glob("*.py"))
                files += sorted(self.folder.glob("grammar*.toml"))
        files += filter(None, [self.recipe.grammar])
        versions = [each.version for name in LICENCES for each in distributions(name=name)]
        settings = given, self.language, self.recipe.packages, versions, library_digest()
        return digest(settings, files)

    def stage(self, place: str) -> Stage:
        """Where an adapter's output is kept."""
        kind, _, name = place.partition(".")
        names = [f"{name}.{rows}.tsv" for rows in (*_ROW_FILES.values(), _OTHER_ROWS)]
        return Stage(self.cache / kind / name, tuple(names if kind == "sources" else ["text.txt"]))

    def _paths(self, place: str, files: Files) -> tuple[str, ...]:
        folder = self.package(files.package) if files.package else self.folder
        return found_paths(files.path, folder, self.recipe.path, place)

    def _lemma_paths(self, place: str, name: str) -> tuple[str, ...]:
        return found_paths(name, self.folder, self.recipe.path, f"{place}.lemmas_from")

    def _named_files(self, adapter: Adapter) -> list[Path]:
        names = (value for value in adapter.options.values() if isinstance(value, str))
        paths = (self.folder / name for name in names if len(name) < 200 and "\0" not in name)
        return [path for path in paths if path.is_file()]

    def _chosen_rows(
        self, place: str, files: SourceFiles, paths: list[str], report: BuildReport
    ) -> Iterable[Row]:
        used = self.frequent if files.frequent else self.frequencies
        rows: Iterable[Row] = chain.from_iterable(
            read_rows(
                path,
                report,
                language=self.language,
                format=files.format,
                columns=files.columns,
                encoding=files.encoding,
                skip_bad_rows=files.skip_bad_rows,
                # simplemma's reader would drop the rare forms, among which `frequent` chooses.
                frequencies=None if files.frequent and package_of(path) else used,
            )
            for path in paths
        )
        if not files.prefixed:
            rows = unprefixed(rows, report)
        if files.lemmas_from:
            others = self._lemma_paths(place, files.lemmas_from)
            listed = (row for path in others for row in read_rows(path, language=self.language))
            lemmas = {row.word: row.lemma for row in listed if isinstance(row, Inflection)}
            rows = relemmatised(rows, lemmas)
        if files.frequent:
            is_word = self.grammar.word.fullmatch
            rows = frequent_forms(rows, used, is_word, report, rare_lemmas=files.rare_lemmas)
        return rows

    def _adapted(self, place: str, adapter: Adapter) -> list[Path]:
        name = place.partition(".")[2]

        def write(folder: Path) -> None:
            _write_rows(track(self._call(place, adapter), f"Adapting {name}"), folder, name)

        used = Ingredient[Files](place, adapter), self.recipe.frequencies, self.recipe.word_list
        return self.stage(place).made(self.key(used), write)

    def _lines(self, text: Ingredient[TextFiles]) -> Iterable[str]:
        if isinstance(given := text.given, TextFiles):
            paths = self._paths(text.place, given)
            return read_corpus(
                paths, field=given.field, document=given.document, encoding=given.encoding
            )

        def write(folder: Path) -> None:
            called = track(self._call(text.place, given), f"Reading {text.place}")
            lines = {" ".join(line.split()) for line in called} - {""}
            (folder / "text.txt").write_text("\n".join(sorted(lines)), "utf-8", newline="")

        (path,) = self.stage(text.place).made(self.key([text]), write)
        return path.read_text("utf-8").splitlines()

    def _call(self, place: str, adapter: Adapter) -> Any:
        function = self._function(place, adapter)
        try:
            inspect.signature(function).bind(self, **adapter.options)
        except TypeError as error:
            raise mistake(self.recipe.path, place, str(error)) from None
        return function(self, **adapter.options)

    def _function(self, place: str, adapter: Adapter) -> Callable[..., Any]:
        module, _, name = adapter.function.partition(":")
        if (code := str(self.recipe.code.resolve())) not in sys.path:
            sys.path.insert(0, code)
        try:
            function: Callable[..., Any] = getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError) as error:
            remedy = f"its module must be in {code}, or installed"
            raise mistake(self.recipe.path, f"{place}.adapter", f"{error}; {remedy}") from None
        return function


def _write_rows(rows: Iterable[Any], folder: Path, source: str) -> None:
    files: dict[str, TextIO] = {}
    with ExitStack() as stack:
        for row in rows:
            if (kind := _ROW_FILES.get(type(row), _OTHER_ROWS)) not in files:
                path = folder / f"{source}.{kind}.tsv"
                files[kind] = stack.enter_context(path.open("w", encoding="utf-8", newline=""))
            files[kind].write(tsv_line(_cells(row)))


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
