"""The rows of files, saved tables and bundled tables, counted in a report."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.files import StrPath, reading
from morphpiece.progress import track
from morphpiece.table.entry import Entry
from morphpiece.table.readers.columns import UnclearColumns
from morphpiece.table.readers.containers import Document, documents
from morphpiece.table.readers.format import BrokenRow, Cells, Noise, Origin
from morphpiece.table.readers.layout import Layout, check_format, find_layout
from morphpiece.table.readers.lists import SEGMENTATIONS
from morphpiece.table.readers.records import Record, records
from morphpiece.table.report import BuildReport
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Derivation, Row, Segmentation
from morphpiece.table.storage import SQLITE_MAGIC, open_table


@dataclass(frozen=True)
class _Options:
    language: str
    format: str | None
    columns: str | None
    encoding: str | None
    skip_bad_rows: bool
    mixed: bool = False
    """With several sources, `format` and `columns` are meant for those that need them."""


def read_rows(
    path: StrPath,
    report: BuildReport | None = None,
    *,
    language: str = "und",
    format: str | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
) -> Iterator[Row]:
    """The rows of one source."""
    options = _Options(language, format, columns, encoding, skip_bad_rows)
    return _source_rows(path, report or BuildReport(), options)


def read_sources(
    sources: StrPath | Iterable[StrPath],
    report: BuildReport,
    *,
    language: str,
    format: str | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
) -> Iterator[Row]:
    """The rows of all sources in order, but bundled tables last, so that a user's own rows win."""
    paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not paths:
        raise MorphPieceError("there are no sources; give at least one file")
    options = _Options(language, format, columns, encoding, skip_bad_rows, len(paths) > 1)
    kinds = set()
    for path in sorted(paths, key=names_bundled_table):
        for row in _source_rows(path, report, options):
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


def _source_rows(path: StrPath, report: BuildReport, options: _Options) -> Iterator[Row]:
    check_format(options.format)
    if names_bundled_table(path):
        from morphpiece.bundled import bundled_entries

        code, _, entries = bundled_entries(str(path))
        yield from _table_rows(entries, code, "a bundled table", report)
    elif is_saved_table(path):
        with open_table(path) as stored:
            yield from _table_rows(stored.entries, Path(path).name, "a saved table", report)
    else:
        yield from _file_rows(path, report, options)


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


def _file_rows(path: StrPath, report: BuildReport, options: _Options) -> Iterator[Row]:
    """An archive may hold a README, and a workbook a sheet of notes, beside the words."""
    unclear = []
    any_read = False
    for document in documents(path, options.encoding):
        try:
            layout = _layout(document, options)
        except UnclearColumns as error:
            unclear.append(str(error))
            continue
        any_read = True
        yield from _document_rows(document, layout, report, options)
    if not any_read:
        raise MorphPieceError(unclear[0] if unclear else f"{path} holds no files; give a word list")
    for message in unclear:
        report.warn(f"skipped {message}")


def _layout(document: Document, options: _Options) -> Layout:
    if options.mixed and (options.format or options.columns):
        with suppress(UnclearColumns):
            layout = find_layout(document, None, None)
            if not layout.is_plain:
                return layout
            with suppress(UnclearColumns):
                return find_layout(document, options.format, options.columns)
            return layout
    return find_layout(document, options.format, options.columns)


def _document_rows(
    document: Document, layout: Layout, report: BuildReport, options: _Options
) -> Iterator[Row]:
    name, count = document.name, 0
    misspelled: list[int] = []
    for record in track(records(document, layout.delimiter), f"Reading {name}"):
        if record.line < layout.first_line or record.cells == layout.header:
            if layout.guessed_top and record.line < layout.first_line:
                text = " ".join(record.cells)[:60]
                report.warn(f"{name}:{record.line}: took {text!r} for a title or a header")
            continue
        try:
            rows = layout.format.parse(
                _picked(record, layout), Origin(name, record.line, options.language)
            )
        except Noise as noise:
            count += 1
            report.drop_line(name, record.line, str(noise), record.cells)
        except BrokenRow as error:
            if not options.skip_bad_rows:
                raise MorphPieceError(
                    f"{name}:{record.line}: {error}; fix the row or pass --skip-bad-rows"
                ) from None
            count += 1
            report.drop_line(name, record.line, "broken row", record.cells)
        else:
            count += len(rows)
            if layout.format is SEGMENTATIONS and not _spelled(rows[0]):
                misspelled.append(record.line)
            yield from rows
    report.sources.append((name, layout.format.title, count))
    if misspelled:
        others = f" (nor do {len(misspelled) - 1:,} more)" if len(misspelled) > 1 else ""
        report.warn(
            f"{name}:{misspelled[0]}: the pieces do not spell the word{others}; "
            "see `morphpiece table lint`"
        )


def _spelled(row: Row) -> bool:
    return not isinstance(row, Segmentation) or spells(row.word, row.pieces)


def _picked(record: Record, layout: Layout) -> Cells:
    cells = record.cells
    if record.fault:
        raise BrokenRow(record.fault)
    if len(cells) <= (layout.width or len(cells)):
        try:
            return [cells[column] for column in layout.columns]
        except IndexError:
            pass
    expected = layout.width or max(layout.columns) + 1
    counted = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
    raise BrokenRow(f"the row has {counted}, where {layout.format.title} have {expected} here")
