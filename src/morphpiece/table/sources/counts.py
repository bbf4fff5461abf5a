"""Files of words and their counts."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from morphpiece.errors import MorphPieceError
from morphpiece.io.delimiters import FIRST_SPACE, delimiters
from morphpiece.io.documents import Document, Worksheet, documents
from morphpiece.io.files import StrPath
from morphpiece.io.records import Record, records, top_lines
from morphpiece.table.sources.count_columns import CountColumns, find_columns, is_number

_TOP_ROWS = 50
# Not 1.200, which may well be twelve hundred.
_COUNT = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
_NO_VALUE = re.compile(r"(?i)n/?a|nan|null|none|unknown|[\W\d].*")
_COMMAS_IN_NUMBER = re.compile(r"[^,]*\S +\d+(,\d+)+|\d+(,\d+)+ +[^,]+")
_TOTAL = re.compile(r"(?:Grand )?(?:Total|TOTAL|Sum|SUM):?")


def read_counts(
    path: StrPath, *, encoding: str | None = None, columns: str | None = None
) -> Iterator[tuple[str, float]]:
    """A word and its count on each row. `columns` is the value of `--count-columns`.

    A row named `Total` is left out if it holds the sum of those above it.
    """
    found = False
    for document in documents(path, encoding):
        total = 0.0
        for word, count in _document_counts(document, columns):
            if not (_TOTAL.fullmatch(word) and total and math.isclose(count, total, rel_tol=1e-6)):
                found = True
                total += count
                yield word, count
    if not found:
        raise MorphPieceError(f"{path} has no frequencies; write a word and its count on each line")


def _document_counts(document: Document, choice: str | None) -> Iterator[tuple[str, float]]:
    delimiter = _delimiter(document)
    rows = records(document, delimiter)
    top = list(islice(rows, _TOP_ROWS))
    if delimiter == FIRST_SPACE and _has_more_columns(top):
        top, rows = list(map(_at_every_space, top)), map(_at_every_space, rows)
    if not (columns := find_columns(top, choice, document.name)):
        return
    may_be_title = not columns.header
    for line, cells, fault in chain(top, rows):
        if line < columns.header_line or cells == columns.header:
            continue
        word, count = ("".join(cells[at : at + 1]) for at in (columns.word, columns.count))
        text = repr(" ".join(cells)[:60])
        if may_be_title and not _NO_VALUE.fullmatch(count):
            warnings.warn(
                f"{document.name}:{line}: took {text} for a title or a header", stacklevel=1
            )
            continue
        may_be_title = False
        if fault or not word or not _COUNT.fullmatch(count) or _spills(cells, columns, delimiter):
            raise MorphPieceError(
                f"{document.name}:{line}: {text} is no word and count; write the count in plain "
                "digits, as in 1200 or 0.5, or choose other columns with --count-columns"
            )
        yield word, float(count)


def _delimiter(document: Document) -> str:
    if isinstance(document, Worksheet):
        return "\t"
    lines = top_lines(document, _TOP_ROWS)
    telling = [" " if _COMMAS_IN_NUMBER.fullmatch(line) else line for line in lines]
    # A list with spaces may count the comma itself, and a title may have one.
    spaced = [line for line in lines if any(map(is_number, line.split()[:2]))]
    marks = [mark for mark in delimiters(telling) if mark == "\t" or not _is_rare(mark, spaced)]
    return marks[0] if marks else FIRST_SPACE


def _is_rare(mark: str, lines: Sequence[str]) -> bool:
    return 3 * sum(mark in line for line in lines) < 2 * len(lines)


def _has_more_columns(top: Sequence[Record]) -> bool:
    """After `uniq -c`, a few rows may be phrases."""
    return 2 * sum(" " in record.cells[-1] for record in top) > len(top)


def _at_every_space(record: Record) -> Record:
    return record._replace(cells=" ".join(record.cells).split())


def _spills(cells: Sequence[str], columns: CountColumns, delimiter: str) -> bool:
    """Whether the delimiter may have cut a number in two, as in `the,5,000`."""
    if delimiter not in (",", FIRST_SPACE) or len(cells) == 2:
        return False
    beside = (columns.count + 1, len(columns.header) or len(cells))
    return any(
        at < len(cells)
        and at != columns.word
        and at not in columns.numbers
        and is_number(cells[at])
        for at in beside
    )
