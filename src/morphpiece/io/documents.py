"""The texts and worksheets in a file that lists words. Each can be read more than once."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io.files import StrPath, reading
from morphpiece.io.opening import (
    check_is_text,
    decoded,
    from_the_top,
    not_text,
    open_unpacked,
    seekable,
)

MAX_ROW_CHARACTERS = 100_000
MAX_WORKSHEET_ROWS = 1_048_576
MAX_WORKSHEET_COLUMNS = 256

_BLOCK_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class Text:
    name: str
    stream: io.BufferedReader
    encoding: str | None
    errors: str = "replace"
    """With `replace`, a byte that is no character is refused with its line."""

    def lines(self) -> Iterator[str]:
        """Each call starts again at the top."""
        for _, block in self.blocks():
            yield from block.split("\n")

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, joined by line feeds, each with the number of its first."""
        stream, number = from_the_top(self.stream, self.name), 1
        with decoded(stream, self.encoding, errors=self.errors) as text:
            try:
                while block := text.read(_BLOCK_CHARACTERS):
                    block = (block + text.readline(MAX_ROW_CHARACTERS + 1)).removesuffix("\n")
                    self._check(block, number, text.encoding)
                    yield number, block
                    number += block.count("\n") + 1
            except UnicodeError:  # UTF-16 without its byte order mark
                raise self._not_text(number, text.encoding) from None

    def _check(self, block: str, number: int, encoding: str) -> None:
        signs = "\0\N{REPLACEMENT CHARACTER}" if self.errors == "replace" else "\0"
        if places := [block.index(sign) for sign in signs if sign in block]:
            raise self._not_text(number + block.count("\n", 0, min(places)), encoding)
        if len(block) - block.rfind("\n") - 1 > MAX_ROW_CHARACTERS:  # only the last can be so long
            line = number + block.count("\n")
            raise MorphPieceError(
                f"{self.name}:{line}: the row has over {MAX_ROW_CHARACTERS:,} characters; "
                "give one word a line"
            )

    def _not_text(self, line: int, encoding: str) -> MorphPieceError:
        return MorphPieceError(f"{self.name}:{line}: {not_text(encoding)}")


@dataclass(frozen=True)
class Worksheet:
    name: str
    rows: Callable[[], Iterator[tuple[object, ...]]]


Document = Text | Worksheet


def documents(path: StrPath, encoding: str | None = None) -> Iterator[Document]:
    """Each one can be read until the next is asked for."""
    for file in open_unpacked(path, bounded=True):
        name = Path(path).name + file.member
        # Unpack before parsing, so that a damaged or swollen archive is refused at once.
        with reading(path), seekable(file.stream) as stream:
            if file.is_workbook:
                yield from _worksheets(stream, name)
            else:
                check_is_text(stream, name)
                yield Text(name, stream, encoding)


def openpyxl_for(path: StrPath) -> Any:
    return require_extra("openpyxl", "xlsx", f"the workbook {path}")


def _worksheets(stream: IO[bytes], name: str) -> Iterator[Worksheet]:
    load = partial(openpyxl_for(name).load_workbook, stream, read_only=True)
    with _reading_workbook(name):
        values, formulas = load(data_only=True), load()
    with closing(values), closing(formulas):
        sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            label = f"{name}/{sheet.title}" if len(sheets) > 1 else name
            yield Worksheet(label, partial(_sheet_rows, sheet, formulas[sheet.title], label))


def _sheet_rows(values: Any, formulas: Any, name: str) -> Iterator[tuple[object, ...]]:
    """A formula that was never computed, such as a script's `=A1`, is its own text."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some writers state a wrong size, which would cut rows off
    with _reading_workbook(name):
        rows = zip(values.values, formulas.values, strict=True)
        for number, (computed, typed) in enumerate(rows, 1):
            if len(typed) > MAX_WORKSHEET_COLUMNS or number > MAX_WORKSHEET_ROWS:
                raise MorphPieceError(
                    f"{name}:{number}: a worksheet may have {MAX_WORKSHEET_COLUMNS} columns and "
                    f"{MAX_WORKSHEET_ROWS:,} rows; delete those beyond, even if they look empty"
                )
            pairs = zip(computed, typed, strict=True)
            yield tuple(formula if value is None else value for value, formula in pairs)


@contextmanager
def _reading_workbook(name: str) -> Iterator[None]:
    warnings.filterwarnings("ignore", module="openpyxl")  # they are about styles
    try:
        yield
    except (MorphPieceError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise MorphPieceError(f"{name} is a damaged workbook; save it again") from error
