"""The rows of files, saved tables and bundled tables, counted in a report."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.progress import track
from morphpiece.storage.files import StrPath, reading
from morphpiece.table.entry import Entry
from morphpiece.table.readers.bundled import bundled_entries
from morphpiece.table.readers.frequencies import Frequencies
from morphpiece.table.readers.layout import check_format
from morphpiece.table.readers.listing import ReadOptions, listed_rows
from morphpiece.table.readers.packaged import package_of
from morphpiece.table.readers.simplemma import simplemma_rows
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Row, Segmentation
from morphpiece.table.storage import SQLITE_MAGIC, open_table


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
    return _source_rows(path, report or BuildReport(), options, frequencies)


def read_sources(
    sources: StrPath | Iterable[StrPath],
    report: BuildReport,
    *,
    language: str,
    format: str | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    frequencies: Frequencies | None = None,
) -> Iterator[Row]:
    """The rows of all sources in order, but bundled tables last, so that a user's own rows win."""
    paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not paths:
        raise MorphPieceError("there are no sources; give at least one file")
    options = ReadOptions(language, format, columns, encoding, skip_bad_rows, len(paths) > 1)
    kinds = set()
    for path in sorted(paths, key=names_bundled_table):
        for row in _source_rows(path, report, options, frequencies):
            kinds.add(type(row))
            yield row
    if kinds == {Derivation}:
        report.warn(
            "the sources have derivations but no inflections, so inflected forms are missing; "
            "add paradigms, a treebank or a list of lemmas and forms"
        )


def names_bundled_table(path: StrPath) -> bool:
    """Whether this is a language code such as `eng`, and no file has that name."""
    code = str(path).partition("-v")[0]
    return isinstance(path, str) and code.isalpha() and len(code) < 4 and not Path(path).is_file()


def _source_rows(
    path: StrPath, report: BuildReport, options: ReadOptions, frequencies: Frequencies | None
) -> Iterator[Row]:
    check_format(options.format)
    package = package_of(path)
    if package == "wordfreq":
        raise MorphPieceError(f"{path} has no lemmas; pass it as --frequencies, beside a source")
    if package:
        yield from simplemma_rows(str(path), report, frequencies)
    elif names_bundled_table(path):
        code, _, entries = bundled_entries(str(path))
        yield from _table_rows(entries, code, "a bundled table", report)
    elif is_saved_table(path):
        with open_table(path) as stored:
            yield from _table_rows(stored.entries, Path(path).name, "a saved table", report)
    else:
        yield from listed_rows(path, report, options)


def is_saved_table(path: StrPath) -> bool:
    with reading(path) as file:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return stream.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


def _table_rows(
    entries: Iterable[Entry], name: str, title: str, report: BuildReport
) -> Iterator[Row]:
    count = 0
    for word, morphemes, source, line, _ in track(entries, f"Reading {name}"):
        count += 1
        yield Segmentation(word, morphemes, True, source or name, line or 0)
    report.sources.append((name, title, count))
