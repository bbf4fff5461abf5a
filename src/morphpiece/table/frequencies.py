"""Word frequencies, from a mapping or from a file of words and counts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, dropwhile, islice

from morphpiece.errors import MorphPieceError
from morphpiece.files import StrPath
from morphpiece.language import orthography
from morphpiece.table.readers.containers import Document, documents
from morphpiece.table.readers.records import FIRST_SPACE, WHOLE_LINE, records

_TOP_ROWS = 20
_NUMBER = re.compile(r"-?\d[\d\s.,']*(?:[eE][-+]?\d+)?")
# Not 1.200, which may well be twelve hundred.
_COUNT = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
_TOTAL = re.compile(r"(?:Grand )?(?:Total|TOTAL|Sum|SUM):?")


class Frequencies:
    """Each word's share of running text, whatever its case. Empty where none are known."""

    def __init__(self, counts: Mapping[str, float] | StrPath | None, language: str) -> None:
        self._lower = orthography(language).lower
        pairs: Iterable[tuple[str, float]] = ()
        if counts is not None:
            pairs = counts.items() if isinstance(counts, Mapping) else read_counts(counts)
        totals: defaultdict[str, float] = defaultdict(float)
        for word, count in sorted(map(_checked, pairs)):
            totals[self._lower(word).casefold()] += count
        total = sum(totals.values())
        self._shares = {word: count / total for word, count in totals.items() if count}
        self.floor = min(self._shares.values(), default=1.0)
        """What a word that is not listed may have at most."""

    def __bool__(self) -> bool:
        return bool(self._shares)

    def of(self, word: str) -> float:
        return self._shares.get(self._lower(word).casefold(), 0.0) if self._shares else 0.0


def _checked(pair: tuple[str, float]) -> tuple[str, float]:
    word, count = pair
    try:
        if isinstance(word, str) and 0 <= count < math.inf:
            return word, float(count)
    except TypeError:
        pass
    raise MorphPieceError(f"the frequency of {word!r} is {count!r}; map words to counts")


def read_counts(path: StrPath) -> Iterator[tuple[str, float]]:
    """A word and its count on each row, in either order, under an optional title and header.

    A row named `Total` is left out if it holds the sum of those above it.
    """
    found = False
    for document in documents(path):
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
