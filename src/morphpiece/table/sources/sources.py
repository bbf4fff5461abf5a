"""The rows of files, saved tables and bundled tables, counted in a report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from morphpiece.bundled import bundled_path
from morphpiece.core.model import Model
from morphpiece.core.table import TableLookup
from morphpiece.errors import MorphPieceError
from morphpiece.io import container
from morphpiece.io.documents import Document, Text
from morphpiece.io.files import StrPath
from morphpiece.io.progress import track
from morphpiece.load import find, model_file
from morphpiece.table.entry import Entry
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Row, Segmentation
from morphpiece.table.sources.analyses import analysed_rows
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.hunspell import hunspell_rows
from morphpiece.table.sources.hunspell.files import extension, partner
from morphpiece.table.sources.layout import check_format
from morphpiece.table.sources.listing import ReadOptions, listed_rows
from morphpiece.table.sources.packaged import LICENCES, package_of, simplemma_rows
from morphpiece.table.storage import open_table

Source = StrPath | Callable[[BuildReport], Iterable[Row]]
"""A name, or a function that reads one with options of its own."""


def read_rows(
    path: StrPath,
    report: BuildReport | None = None,
    *,
    language: str = "und",
    format: str | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    frequencies: Frequencies | None = None,
) -> Iterator[Row]:
    """The rows of one source."""
    options = ReadOptions(language, format, columns, encoding, skip_bad_rows)
    return source_rows(path, report or BuildReport(), options, frequencies)


def read_sources(
    sources: Sequence[Source], report: BuildReport, options: ReadOptions, frequencies: Frequencies
) -> Iterator[Row]:
    """The rows of all sources in order, but bundled tables last, so that a user's own rows win."""
    if not sources:
        raise MorphPieceError("there are no sources; give at least one file")
    kinds = set()
    # A pattern such as `id_ID.*` names the .aff too, which is read with its .dic.
    paths = [source for source in sources if not callable(source)]
    partners = {partner(path) for path in paths if extension(path) == "dic"}
    sources = [source for source in sources if callable(source) or Path(source) not in partners]
    for source in sorted(sources, key=names_bundled_table):
        rows = (
            source(report)
            if callable(source)
            else source_rows(source, report, options, frequencies)
        )
        for row in rows:
            kinds.add(type(row))
            yield row
    if kinds == {Derivation}:
        report.warn(
            "the sources have derivations but no inflections, so inflected forms are missing; "
            "add paradigms, a treebank or a list of lemmas and forms"
        )


def source_files(source: Source) -> list[StrPath]:
    """The files that reading a source opens, so that no output replaces one."""
    if callable(source):
        return []
    if names_bundled_table(source):
        return [find(source, portable=False).path]
    beside = partner(source)
    return [] if package_of(source) else [source, beside] if beside else [source]


def names_bundled_table(source: Source) -> bool:
    return not callable(source) and find(source, portable=False).build is not None


def source_rows(
    path: StrPath, report: BuildReport, options: ReadOptions, frequencies: Frequencies | None
) -> Iterator[Row]:
    check_format(options.format)
    package = package_of(path)
    if package == "wordfreq":
        raise MorphPieceError(f"{path} has no lemmas; pass it as --frequencies, beside a source")
    if package:
        report.licences[str(path)] = LICENCES[package]
        yield from simplemma_rows(str(path), report, frequencies.of if frequencies else None)
    elif names_bundled_table(path):
        model = bundled_model(str(path))
        code, entries = model.languages[0], _entries_of(model.morphology.lookup)
        yield from _table_rows(entries, code, "a bundled table", report)
    elif (kind := find(path, portable=False).kind) == "table":
        with open_table(path) as stored:
            report.clitics = report.clitics or stored.clitics
            yield from _table_rows(stored.entries, Path(path).name, "a saved table", report)
    else:
        if kind == "missing":
            model_file(path)  # refuses what is meant as a name, and offers the nearest
        shares = frequencies or Frequencies(None, options.language)

        def other_rows(document: Document) -> Iterator[Row] | None:
            if not isinstance(document, Text):
                return None
            rows = hunspell_rows(path, document, report, options, shares)
            if rows is None and (options.mixed or not (options.format or options.columns)):
                return analysed_rows(document, report, options)
            return rows

        yield from listed_rows(path, report, options, other_rows)


def bundled_model(language: str) -> Model:
    path = bundled_path(language)
    with container.unpacking(container.read_bytes(path), "tokenizer", path) as contents:
        return Model.from_contents(contents)


def _entries_of(lookup: TableLookup) -> Iterator[Entry]:
    return (
        Entry(word, morphemes, lookup.source_of(row), None, lookup.frequency_of(row))
        for row, (word, morphemes) in enumerate(
            zip(lookup.words.texts, lookup.splits(), strict=True)
        )
    )


def _table_rows(
    entries: Iterable[Entry], name: str, title: str, report: BuildReport
) -> Iterator[Row]:
    count = 0
    for word, morphemes, source, line, _ in track(entries, f"Reading {name}"):
        count += 1
        yield Segmentation(word, morphemes, True, source or name, line or 0)
    report.sources.append((name, title, count))
