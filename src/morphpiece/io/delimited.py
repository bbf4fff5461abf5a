"""One column of a CSV or TSV corpus, as it is read. Its cells are kept to the letter."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.io.delimiters import MARKS, delimiters

Line = tuple[int, str]
"""A line's number, and the line with its end."""

TOP_LINES = 20

_MAX_CELL_CHARACTERS = 2**31 - 1


class Column(NamedTuple):
    position: int
    delimiter: str
    header: Sequence[str] = ()
    header_line: int = 0


def headed_column(top: Sequence[Line], field: str, usual: str = "") -> Column | None:
    """The column under the heading `field`, in any case. What stands above that is a title.

    `usual` is the delimiter of a file whose header has only one cell.
    """
    for number, line in top:
        for delimiter in delimiters([line]) or usual:
            header = _heading_cells(line, delimiter)
            folded = [cell.casefold() for cell in header]
            if field in header:
                return Column(header.index(field), delimiter, header, number)
            if field.casefold() in folded:
                return Column(folded.index(field.casefold()), delimiter, header, number)
    return None


def chosen_column(top: Sequence[Line], field: str, name: str) -> Column | None:
    """By its heading, or by its number where there is no header. None for a file of plain lines."""
    filled = [(number, line) for number, line in top if line.strip(f"{MARKS} \r\n")]
    usual = "\t" if ".tsv" in name.lower() else ","
    if column := headed_column(top, field, usual):
        return column
    found = [mark for mark in delimiters([line for _, line in filled]) if usual in (mark, ",")]
    if field.isdecimal() and int(field) > 0:
        return Column(int(field) - 1, (found or usual)[0])
    if not found:
        return None
    number, line = next(pair for pair in filled if found[0] in pair[1])
    raise MorphPieceError(
        f"{name}:{number}: no column is headed {field!r}; choose one of "
        f"{_heading_cells(line, found[0])!r:.200} with --field, or a number from 1 if there is "
        "no header; to read whole lines, name the file .txt"
    )


def is_header(column: Column, below: Sequence[Line]) -> bool:
    """Whether the next row fits it. A line of prose may have the word `text` between commas."""
    row = next(_rows(below, column.delimiter, len(column.header)), None)
    return row is not None and len(row[1] or ()) == len(column.header)


def column_cells(lines: Iterable[Line], column: Column) -> Iterator[tuple[int, str, str | None]]:
    """Each row's line, its cell, and what is wrong with it. Empty cells are left out."""
    index, delimiter, header, header_line = column
    width = len(header)
    for number, cells in _rows((line for line in lines if line[0] > header_line), delimiter, width):
        if cells is None:
            yield number, "", "a quote is not closed where its cell ends; write a quote as two"
            continue
        width = width or len(cells)
        if len(cells) <= index or any(map(str.strip, cells[width:])):
            counted = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
            expected = max(width, index + 1)
            yield number, "", f"the row has {counted}, not {expected}; put its text in quotes"
        elif cells[index].strip() and not (header and _repeats(header, cells, index)):
            yield number, cells[index], None


def _repeats(header: Sequence[str], cells: list[str], index: int) -> bool:
    """Files that were joined end to end have their header many times."""
    return header[index] in cells[index] and [cell.strip() for cell in cells] == header


def _rows(
    lines: Iterable[Line], delimiter: str, width: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Rows that are not empty, or None for one whose quotes are wrong.

    A TSV file may or may not quote. It is taken to until a row shows that it does not.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    source, quotes, padding = iter(lines), True, f"{delimiter} \r\n"
    while item := next(source, None):
        number, line = item
        if not line.strip(padding):
            continue
        if not (quotes and '"' in line):
            yield number, line.rstrip("\r\n").split(delimiter)
            continue
        used: list[Line] = []
        cells = _quoted_row(chain([item], source), delimiter, used)
        are_rows = len(used) > 1 and all(text.count("\t") + 1 == width > 1 for _, text in used)
        if delimiter == "\t" and (cells is None or are_rows):
            source, quotes = chain(used, source), False
        elif cells is None or any(cells):
            yield number, cells


def _quoted_row(lines: Iterable[Line], delimiter: str, used: list[Line]) -> list[str] | None:
    def texts() -> Iterator[str]:
        for number, line in lines:
            used.append((number, line))
            yield line.replace("\r\n", "\n")

    try:
        return next(csv.reader(texts(), delimiter=delimiter, strict=True))
    except csv.Error:
        return None


def _heading_cells(line: str, delimiter: str) -> list[str]:
    cells = _quoted_row([(0, line)], delimiter, []) or line.split(delimiter)
    return [cell.strip().strip('"') for cell in cells]
