"""The rows of a file that lists words: each sheet's layout is found, and its rows are parsed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Document, documents
from morphpiece.io.files import StrPath
from morphpiece.io.progress import track
from morphpiece.io.sheets import Cells, Record, data_rows, records
from morphpiece.table.report import BuildReport
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Row, Segmentation
from morphpiece.table.sources.columns import UnclearColumns
from morphpiece.table.sources.format import BrokenRow, Noise, Origin
from morphpiece.table.sources.layout import Layout, find_layout
from morphpiece.table.sources.lists import SEGMENTATIONS

_REMEDY = "give --columns the header's cells, or else numbers, and put # before a title"


@dataclass(frozen=True)
class ReadOptions:
    language: str
    format: str | None = None
    columns: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    mixed: bool = False
    """With several sources, `format` and `columns` are meant for those that need them."""


def listed_rows(
    path: StrPath,
    report: BuildReport,
    options: ReadOptions,
    other: Callable[[Document], Iterator[Row] | None] = lambda _: None,
) -> Iterator[Row]:
    """An archive may hold a README, and a workbook a sheet of notes, beside the words.

    `other` is asked first, and gives the rows of a document that is no list of ours.
    """
    unclear = []
    any_read = False
    for document in documents(path, options.encoding):
        if (rows := other(document)) is not None:
            any_read = True
            yield from rows
            continue
        try:
            layout = _layout(document, options)
        except UnclearColumns as error:
            unclear.append(str(error))
            continue
        any_read = True
        yield from document_rows(document, layout, report, options)
    if not any_read:
        raise MorphPieceError(unclear[0] if unclear else f"{path} holds no files; give a word list")
    for message in unclear:
        report.warn(f"skipped {message}")


def _layout(document: Document, options: ReadOptions) -> Layout:
    if options.mixed and (options.format or options.columns):
        with suppress(UnclearColumns):
            layout = find_layout(document, None, None)
            if not layout.is_plain:
                return layout
            with suppress(UnclearColumns):
                return find_layout(document, options.format, options.columns)
            return layout
    return find_layout(document, options.format, options.columns)


def document_rows(
    document: Document, layout: Layout, report: BuildReport, options: ReadOptions
) -> Iterator[Row]:
    name, count = document.name, 0
    misspelled: list[int] = []
    sheet = records(document, layout.delimiter)
    data = data_rows(sheet, layout.header, layout.is_data, name, _REMEDY, report.warn)
    for record in track(layout.format.completed(data), f"Reading {name}"):
        try:
            rows = layout.format.parse(
                _picked(record, layout), Origin(name, record.line, options.language)
            )
        except Noise as noise:
            count += 1
            report.drop_line(name, record.line, str(noise), record.cells)
        except BrokenRow as error:
            count += 1
            report.broken(name, record.line, error, record.cells, skip=options.skip_bad_rows)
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
