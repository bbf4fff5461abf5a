"""Writing rows as TSV, CSV or xlsx, such that a spreadsheet never takes a word for a formula."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io.files import StrPath, replacing

WriteRow = Callable[[Sequence[str]], None]

_XLSX_ROWS = 1_048_576
_FORMULA = re.compile(r"'*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x1f]")


def guarded(cell: str) -> str:
    """The cell behind the apostrophe that spreadsheets read as "this is text"."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def tsv_line(cells: Sequence[str]) -> str:
    return "\t".join(map(_tsv_cell, cells)) + "\n"


def openpyxl_for(path: StrPath) -> Any:
    return require_extra("openpyxl", "xlsx", f"the workbook {path}")


@contextmanager
def writing_sheet(path: StrPath, *, for_people: bool = False) -> Iterator[WriteRow]:
    """Write what the suffix names. TSV is for programs, and unguarded, unless `for_people`."""
    suffix = Path(path).suffix.lower()
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            yield from _workbook_writer(temporary, path)
            return
        # Excel reads a CSV file as UTF-8 only after a byte order mark.
        encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"
        with temporary.open("w", encoding=encoding, newline="") as file:

            def write(cells: Sequence[str]) -> None:
                if suffix == ".csv":
                    csv.writer(file).writerow(map(guarded, cells))
                else:
                    file.write(tsv_line(list(map(guarded, cells)) if for_people else cells))

            yield write


def _tsv_cell(cell: str) -> str:
    if cell.startswith('"'):
        cell = '"' + cell.replace('"', '""') + '"'
    return _CONTROL.sub(" ", cell)


def _workbook_writer(temporary: Path, path: StrPath) -> Iterator[WriteRow]:
    openpyxl = openpyxl_for(path)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    rows = 0

    def write(cells: Sequence[str]) -> None:
        nonlocal rows
        rows += 1
        if rows > _XLSX_ROWS:
            raise MorphPieceError(f"{path}: a sheet holds {_XLSX_ROWS:,} rows; write .tsv or .csv")
        row = [openpyxl.cell.WriteOnlyCell(sheet, _CONTROL.sub(" ", cell)) for cell in cells]
        for cell in row:
            cell.data_type, cell.number_format = "s", "@"
        sheet.append(row)

    try:
        yield write
    finally:
        book.save(temporary)  # also what removes openpyxl's own temporary file
