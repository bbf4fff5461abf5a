"""Sheets: TSV, CSV and xlsx. Every file of rows is split, and has its header found, here.

A reader of one kind of file says what its headings and its data look like, and nothing more.
What is written reads back the same, and a spreadsheet never takes a word in it for a formula.
"""

import csv
import re
import unicodedata
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import (
    MAX_ROW_CHARACTERS,
    MAX_WORKSHEET_ROWS,
    Document,
    Text,
    Worksheet,
    openpyxl_for,
)
from morphpiece.io.files import StrPath, replacing
from morphpiece.io.opening import Line

Cells = Sequence[str]
WriteRow = Callable[[Cells], None]

MARKS = "\t;,|"
WHOLE_LINE = "\n"
FIRST_SPACE = " "
TOP_ROWS = 20
"""How far down a header may stand."""

DECORATION = re.compile(r"(?:```|~~~)\w*|sep=.|\|? ?:?---[-:| ]*")
"""Markdown's fence and rule, and the line that tells Excel the delimiter."""

# Not the joiners, which Persian and Indic words are spelled with.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff\x1a]")
_RUN_OF_MARKS = re.compile(r"([^\w\x00-\x7f]{64})")
_SHEET_ERRORS = ("#NAME?", "#REF!", "#VALUE!", "#N/A", "#ERROR!")
_FORMULA = re.compile(r"'*[=+\-@]")
_SHEET_NAME = re.compile(r"(?i)\.([ct]sv|tab|txt|xlsx?|ods|jsonl?)(\.(gz|bz2|xz|zst|zip))?$")
_CONTROL = re.compile(r"[\x00-\x1f]")


class Record(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""

    def __str__(self) -> str:
        return repr(" ".join(self.cells)[:60])


NO_HEADER = Record(0, [])


def delimiters(lines: Sequence[str]) -> list[str]:
    """The marks that could delimit these lines, the likeliest first. There may be none.

    A title may lack the delimiter, and so may a broken row. A cell is likelier to hold a comma
    than a semicolon, and a semicolon than a tab.
    """
    counts = {mark: sum(mark in line for line in lines) for mark in MARKS}
    found = [mark for mark in MARKS if counts[mark] and 3 * counts[mark] >= len(lines)]
    return sorted(found, key=lambda mark: 3 * counts[mark] <= 2 * len(lines))


def split_rows(
    lines: Iterable[Line], delimiter: str, *, padded: bool = True, limit: int = MAX_ROW_CHARACTERS
) -> Iterator[Record]:
    """The rows that are not empty. Quotes around a cell come off, and nothing else is changed.

    TSV need not quote, so there a quote that encloses no cell is an ordinary character.
    If `padded`, spaces may stand before a quote. A row of several lines has `limit` characters.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limit))
    source, width = iter(lines), 0
    ahead: deque[Line] = deque()  # read in search of a closing quote, and not yet used
    while item := (ahead.popleft() if ahead else next(source, None)):
        number, line = item
        text, fault = line.rstrip("\r\n"), ""
        if delimiter == FIRST_SPACE:
            cells = re.split("[ \t]+", text.strip(" \t"), maxsplit=1)
        else:
            cells = text.split(delimiter)
        if '"' in text and delimiter in MARKS:
            # No line is searched twice, which would take quadratic time.
            following = () if ahead else source
            quoted, used = _quoted_row(chain([item], following), delimiter, padded, limit)
            if quoted and (delimiter != "\t" or not _swallows_cells(quoted, used, width)):
                cells = quoted
            else:
                ahead.extend(used[1:])
                if delimiter != "\t":
                    fault = "a quote is not closed where its cell ends"
        if any(map(str.strip, cells)):
            width = len(cells)
            yield Record(number, cells, fault)


def _quoted_row(
    lines: Iterable[Line], delimiter: str, padded: bool, limit: int
) -> tuple[list[str] | None, list[Line]]:
    """The first row's cells, if its quotes are right, and the lines that were read."""
    used: list[Line] = []
    after_closing = re.compile(rf'(?<=[^"{delimiter}])("(?:"")*+) ++(?=[{delimiter}]|\r?$)')

    def texts(room: int) -> Iterator[str]:
        for number, line in lines:
            used.append((number, line))
            if room < 0:
                return
            room -= len(line)
            yield (after_closing.sub(r"\1", line) if '" ' in line else line).replace("\r\n", "\n")

    reader = csv.reader(texts(limit), delimiter=delimiter, skipinitialspace=padded, strict=True)
    try:
        return next(reader), used
    except csv.Error:
        return None, used


def _swallows_cells(quoted: Cells, used: Sequence[Line], width: int) -> bool:
    """Whether the tabs between two quotes are delimiters, going by the width of the row above."""
    return any("\t" in cell for cell in quoted) and (
        len(quoted) != width or all(line.count("\t") + 1 == width for _, line in used)
    )


def find_header(rows: Iterable[Record], is_header: Callable[[Cells], object]) -> Record:
    """The first row near the top that has the headings that its reader knows, or `NO_HEADER`."""
    return next((row for row in islice(rows, TOP_ROWS) if is_header(row.cells)), NO_HEADER)


def data_rows(
    rows: Iterable[Record],
    header: Record,
    is_data: Callable[[Cells], bool | None],
    name: str,
    remedy: str,
    warn: Callable[[str], None] = warnings.warn,
) -> Iterator[Record]:
    """The rows below a title and a header. `is_data` gives None where it cannot tell.

    Data above the header is refused, and so is a first row that may be either. What is left out
    for its look alone is reported.
    """
    rest = iter(rows)
    above: list[Record] = []
    for row in islice(rest, TOP_ROWS):
        if row.line == header.line:
            break
        verdict = is_data(row.cells)
        if header.line and verdict:
            raise MorphPieceError(
                f"{name}:{row.line}: {row} stands above what could be a header, {header}; {remedy}"
            )
        if header.line:
            continue
        if verdict is None:
            raise MorphPieceError(f"{name}:{row.line}: {row} could be a heading or data; {remedy}")
        if verdict:
            for title in above:
                warn(f"{name}:{title.line}: took {title} for a title or a header")
            above = [row]
            break
        above.append(row)
    yield from above
    # Files that were joined end to end have their header many times.
    yield from (row for row in rest if row.cells != header.cells)


def records(document: Document, delimiter: str) -> Iterator[Record]:
    """The rows of a list of words: without comments, padding and the empty cells at their ends."""
    if isinstance(document, Worksheet):
        numbered = enumerate(document.rows(), 1)
        rows: Iterable[Record] = (Record(at, list(map(_cell_text, row))) for at, row in numbered)
    else:
        rows = split_rows(_filled_lines(document, delimiter), delimiter)
    is_guarded = isinstance(document, Text)
    for row in rows:
        cells = row.cells
        cells[:] = map(str.strip, cells)
        if is_guarded and "'" in "".join(cells):
            cells[:] = map(_unguarded, cells)
        while cells and not cells[-1]:
            cells.pop()
        if cells and (not cells[0].startswith("#") or cells[0] in _SHEET_ERRORS):
            yield row


def top_lines(document: Document, count: int) -> list[str]:
    """The first lines of a list of words, to tell its delimiter by. A worksheet has none."""
    if isinstance(document, Worksheet):
        return []
    lines = (line.strip(" \n") for _, line in _filled_lines(document, MARKS))
    return list(islice((line for line in lines if not line.startswith("#")), count))


def _filled_lines(text: Text, marks: str) -> Iterator[Line]:
    """Empty rows and comments are passed over in bulk, as a small archive can hold millions."""
    errors = "|".join(map(re.escape, _SHEET_ERRORS))
    empty_row = rf'[\s{marks}]*\n|(?:""|[ {marks.strip(WHOLE_LINE)}])++\n'
    # A comment with a quote may be the end of a cell of several lines.
    comment = rf' *(?!{errors})#[^"\n]*\n|(?:{DECORATION.pattern})\n'
    skipped = re.compile(rf"^((?:{empty_row}|{comment})++)", re.MULTILINE)
    for number, block in text.blocks():
        for at, part in enumerate(skipped.split(_cleaned(block) + "\n")):
            if at % 2 == 0:
                yield from enumerate(re.findall(".*\n", part), number)
            number += part.count("\n")


def _cleaned(text: str) -> str:
    if text.isascii():
        return text.replace("\x1a", "")
    text = _INVISIBLE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    # Sorting a run of marks takes quadratic time, and no word has so long a run.
    return "".join(unicodedata.normalize("NFC", part) for part in _RUN_OF_MARKS.split(text))


def _cell_text(value: object) -> str:
    if isinstance(value, bool):  # what a spreadsheet makes of the words true and false
        return str(value).lower()
    return "" if value is None else _cleaned(str(value))


def _guarded(cell: str) -> str:
    """The cell behind the apostrophe that spreadsheets read as "this is text"."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def check_is_no_sheet(path: StrPath) -> None:
    """For a table, which is a SQLite file whatever its name."""
    if _SHEET_NAME.search(Path(path).name):
        raise MorphPieceError(
            f"{path} is named as a sheet, but a table is a SQLite file; name it .db, and write "
            "a sheet from that with `morphpiece table export`"
        )


def tsv_line(cells: Cells) -> str:
    quoted = ('"' + cell.replace('"', '""') + '"' if cell[:1] == '"' else cell for cell in cells)
    return "\t".join(_CONTROL.sub(" ", _guarded(cell)) for cell in quoted) + "\n"


@contextmanager
def writing_sheet(path: StrPath) -> Iterator[WriteRow]:
    """Write CSV or xlsx if the suffix says so, and else TSV."""
    suffix = Path(path).suffix.lower()
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            yield from _workbook_writer(temporary, path)
            return
        # Excel reads a CSV file as UTF-8 only after a byte order mark.
        encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"
        with temporary.open("w", encoding=encoding, newline="") as file:

            def write(cells: Cells) -> None:
                if suffix == ".csv":
                    csv.writer(file).writerow(map(_guarded, cells))
                else:
                    file.write(tsv_line(cells))

            yield write


def _workbook_writer(temporary: Path, path: StrPath) -> Iterator[WriteRow]:
    openpyxl = openpyxl_for(path)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    rows = 0

    def write(cells: Cells) -> None:
        nonlocal rows
        rows += 1
        if rows > MAX_WORKSHEET_ROWS:
            raise MorphPieceError(
                f"{path}: a sheet holds {MAX_WORKSHEET_ROWS:,} rows; write .tsv or .csv"
            )
        row = [openpyxl.cell.WriteOnlyCell(sheet, _CONTROL.sub(" ", cell)) for cell in cells]
        for cell in row:
            cell.data_type, cell.number_format = "s", "@"
        sheet.append(row)

    try:
        yield write
    finally:
        book.save(temporary)  # also what removes openpyxl's own temporary file
