"""Files of words and their counts."""

import math
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from morphpiece.errors import MorphPieceError
from morphpiece.storage.delimiters import FIRST_SPACE, WHOLE_LINE
from morphpiece.storage.documents import Document, documents
from morphpiece.storage.files import StrPath
from morphpiece.storage.records import records

_TOP_ROWS = 20
_NUMBER = re.compile(r"-?\d[\d\s.,']*(?:[eE][-+]?\d+)?")
# Not 1.200, which may well be twelve hundred.
_COUNT = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
_TOTAL = re.compile(r"(?:Grand )?(?:Total|TOTAL|Sum|SUM):?")


def read_counts(path: StrPath, *, encoding: str | None = None) -> Iterator[tuple[str, float]]:
    """A word and its count on each row, in either order, under an optional title and header.

    A row named `Total` is left out if it holds the sum of those above it.
    """
    found = False
    for document in documents(path, encoding):
        rows = records(document, _delimiter(document))
        top = list(islice(rows, _TOP_ROWS))
        top = list(dropwhile(lambda row: _count_column(row.cells) is None, top))
        if not top:
            continue
        step = 1 if _count_column(top[0].cells) else -1
        total = 0.0
        for line, cells, fault in chain(top, rows):
            word, count = [*cells, ""][:2][::step]
            if fault or not word or not _COUNT.fullmatch(count):
                raise MorphPieceError(
                    f"{document.name}:{line}: {' '.join(cells)[:60]!r} is no word and count; "
                    "write the count in plain digits, as in 1200 or 0.5"
                )
            if _TOTAL.fullmatch(word) and total and math.isclose(float(count), total, rel_tol=1e-6):
                continue
            found = True
            total += float(count)
            yield word, float(count)
    if not found:
        raise MorphPieceError(f"{path} has no frequencies; write a word and its count on each line")


def _delimiter(document: Document) -> str:
    lines = [record.cells[0] for record in islice(records(document, WHOLE_LINE), _TOP_ROWS)]
    marks = (mark for mark in "\t;," if 3 * sum(mark in line for line in lines) > 2 * len(lines))
    return next(marks, FIRST_SPACE)


def _count_column(cells: list[str]) -> int | None:
    """The second column or else the first. None for a row of a title or a header."""
    numeric = [at for at, cell in enumerate(cells[:2]) if _NUMBER.fullmatch(cell)]
    return numeric[-1] if numeric and len(cells) > 1 else None
