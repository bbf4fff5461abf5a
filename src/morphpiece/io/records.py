"""From a text's lines or a worksheet's rows to clean cells."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import regex

from morphpiece.io.delimiters import FIRST_SPACE, MARKS, WHOLE_LINE
from morphpiece.io.documents import Document, Text, Worksheet
from morphpiece.io.sheets import unguarded

_MAX_LINES_IN_ROW = 50
# Not the joiners, which Persian and Indic words are spelled with.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff\x1a]")
_RUN_OF_MARKS = regex.compile(r"(\p{M}{64})")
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
        else _text_records(document, delimiter)
    )
    for record in rows:
        cells = record.cells
        while cells and not cells[-1]:
            cells.pop()
        if cells and (not cells[0].startswith("#") or cells[0] in _SHEET_ERRORS):
            yield record


def top_lines(document: Document, count: int) -> list[str]:
    """The first lines that are neither empty rows nor comments. A worksheet has none."""
    if isinstance(document, Worksheet):
        return []
    lines = (line.strip(" ") for _, line in _filled_lines(document, MARKS))
    return list(islice((line for line in lines if not line.startswith("#")), count))


def cleaned(text: str) -> str:
    if text.isascii():
        return text.replace("\x1a", "")
    text = _INVISIBLE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    # Sorting a run of marks takes quadratic time, and no word has so long a run.
    return "".join(unicodedata.normalize("NFC", part) for part in _RUN_OF_MARKS.split(text))


def _worksheet_records(rows: Iterable[tuple[object, ...]]) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        yield Record(number, [_cell_text(value) for value in row])


def _cell_text(value: object) -> str:
    if isinstance(value, bool):  # what a spreadsheet makes of the words true and false
        return str(value).lower()
    return "" if value is None else cleaned(str(value)).strip()


def _filled_lines(text: Text, marks: str) -> Iterator[tuple[int, str]]:
    """Empty rows and comments are passed over in bulk, as a small archive can hold millions."""
    errors = "|".join(map(re.escape, _SHEET_ERRORS))
    empty_row = rf'[\s{marks}]*\n|(?:""|[ {marks.strip(WHOLE_LINE)}])++\n'
    # A comment with a quote may be the end of a cell of several lines.
    skipped = re.compile(rf'^((?:{empty_row}| *(?!{errors})#[^"\n]*\n)++)', re.MULTILINE)
    for number, block in text.blocks():
        for at, part in enumerate(skipped.split(cleaned(block) + "\n")):
            if at % 2 == 0:
                yield from enumerate(part.split("\n")[:-1], number)
            number += part.count("\n")


def _text_records(text: Text, delimiter: str) -> Iterator[Record]:
    source = _filled_lines(text, delimiter)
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
