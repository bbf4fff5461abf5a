"""From a text's lines or a worksheet's rows to clean cells."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from morphpiece.storage.documents import Document, Worksheet
from morphpiece.storage.sheets import unguarded

WHOLE_LINE = "\n"
FIRST_SPACE = " "

_MAX_LINES_IN_ROW = 50
# Not the joiners, which Persian and Indic words are spelled with.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff\x1a]")
_SHEET_ERRORS = ("#NAME?", "#REF!", "#VALUE!", "#N/A", "#ERROR!")


class Record(NamedTuple):
    line: int
    cells: list[str]
    """Without the empty cells at the row's end."""
    fault: str = ""


def records(document: Document, delimiter: str) -> Iterator[Record]:
    """The rows that are neither blank nor comments."""
    rows = (
        _worksheet_records(document.rows())
        if isinstance(document, Worksheet)
        else _text_records(document.lines(), delimiter)
    )
    for record in rows:
        cells = record.cells
        while cells and not cells[-1]:
            cells.pop()
        if cells and (not cells[0].startswith("#") or cells[0] in _SHEET_ERRORS):
            yield record


def cleaned(text: str) -> str:
    if text.isascii():
        return text.rstrip("\x1a")
    text = _INVISIBLE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    return unicodedata.normalize("NFC", text)


def _worksheet_records(rows: Iterable[tuple[object, ...]]) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        yield Record(number, [_cell_text(value) for value in row])


def _cell_text(value: object) -> str:
    if isinstance(value, bool):  # what a spreadsheet makes of the words true and false
        return str(value).lower()
    return "" if value is None else cleaned(str(value)).strip()


def _text_records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    source = enumerate(map(cleaned, lines), 1)
    ahead: list[tuple[int, str]] = []  # read in search of a closing quote, and not yet used
    while item := (ahead.pop(0) if ahead else next(source, None)):
        number, line = item
        fault = ""
        cells = line.split(maxsplit=1) if delimiter == FIRST_SPACE else line.split(delimiter)
        if '"' in line and delimiter not in (WHOLE_LINE, FIRST_SPACE) and _opens_quote(cells):
            ahead.extend(islice(source, _MAX_LINES_IN_ROW - len(ahead)))
            if quoted := _quoted_cells(chain([item], ahead), delimiter):
                cells, used = quoted
                del ahead[: used - 1]
            elif delimiter != "\t":  # in TSV a quote may be an ordinary character
                fault = "a quote is not closed where its cell ends"
        cells = [cell.strip() for cell in cells]
        if "'" in line and delimiter != "\t":
            cells = list(map(unguarded, cells))
        yield Record(number, cells, fault)


def _opens_quote(cells: list[str]) -> bool:
    starts = [cell.lstrip()[:1] for cell in cells]
    return '"' in starts and starts[0] != "#"


def _quoted_cells(lines: Iterable[tuple[int, str]], delimiter: str) -> tuple[list[str], int] | None:
    """The first row's cells and the number of lines that they take."""
    padding = re.compile(f'(?<=") +(?={delimiter}|$)')
    unpadded = (padding.sub("", line) + "\n" for _, line in lines)
    reader = csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    if delimiter == "\t" and any("\t" in cell for cell in cells):
        return None
    return cells, reader.line_num
