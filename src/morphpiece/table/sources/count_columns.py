"""Which columns of a list of counts hold the word and its count."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from morphpiece.errors import MorphPieceError
from morphpiece.io.records import Record
from morphpiece.table.resemblance import folded
from morphpiece.table.sources.columns import UnclearColumns, chosen_columns
from morphpiece.table.sources.format import Cells

_REMEDY = "add a header such as word,count, or pass --count-columns word=1,count=2"
_NUMBER = re.compile(r"-?\d[\d\s.,']*(?:[eE][-+]?\d+)?%?")
_CHOICE = re.compile(r"(?=.*\bword=([^,]+))(?=.*\bcount=([^,]+))[^,]*,[^,]*|([^,=]+),([^,=]+)")
# Of the headings for one role, those of an earlier group win.
_WORD_HEADINGS = ("word wordform form", "token term type item", "lemma")
_COUNT_HEADINGS = (
    "count wordcount freqcount occurrence absolutefrequency rawfrequency",
    "frequency freq wordfrequency",
    "n f total hit",
)
_RANK_HEADINGS = ("rank id index no nr row position",)
_LEAST_RANKS = 6


@dataclass(frozen=True)
class CountColumns:
    word: int
    count: int
    numbers: frozenset[int]
    """The columns that are known to hold numbers of their own."""
    header: Cells = ()
    header_line: int = 0


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def find_columns(top: Sequence[Record], choice: str | None, name: str) -> CountColumns | None:
    """By the user's choice, by the header, or by the cells. None if no row has a number."""
    header = _header(top)
    chosen = None
    if choice:
        try:
            chosen, at = chosen_columns(_chosen_names(choice), [record.cells for record in top])
        except UnclearColumns as error:
            raise MorphPieceError(f"{name}: {error}") from None
        header = header if at is None else top[at]
    body = [record for record in top if record.line > header.line and _has_number(record)]
    if not body:
        return None
    rows = [record.cells for record in body]
    used = [at for at in range(max(map(len, rows))) if any(_column(rows, at))]
    numbers = [at for at in used if 2 * sum(map(is_number, _column(rows, at))) > len(rows)]
    numbers = [at for at in numbers if at < len(header.cells)] if header.cells else numbers
    try:
        if chosen:
            word, count = chosen
        else:
            count = _count_column(rows, numbers, header.cells)
            word = _word_column(used, numbers, count, header.cells)
    except UnclearColumns as error:
        raise MorphPieceError(f"{name}:{body[0].line}: {error}; {_REMEDY}") from None
    return CountColumns(word, count, frozenset(numbers), header.cells, header.line)


def _chosen_names(choice: str) -> list[str]:
    if not (match := _CHOICE.fullmatch(choice)):
        raise MorphPieceError(f"cannot tell two columns from {choice!r}; write word=1,count=2")
    return [name.strip() for name in match.groups() if name]


def _header(top: Sequence[Record]) -> Record:
    """A title may have a number in it, but two such rows are data."""
    rows_with_numbers = 0
    for record in top:
        rows_with_numbers += _has_number(record)
        if rows_with_numbers > 1:
            break
        roles = (_WORD_HEADINGS, _COUNT_HEADINGS, _RANK_HEADINGS)
        named = sum(bool(_headed(record.cells, headings)) for headings in roles)
        if named > 1 and not _has_number(record):
            return record
    return Record(0, [])


def _has_number(record: Record) -> bool:
    return len(record.cells) > 1 and any(map(is_number, record.cells))


def _headed(header: Cells, groups: Sequence[str]) -> list[int]:
    names = [folded(cell.partition("(")[0]).removesuffix("s") for cell in header]
    found = ([at for at, name in enumerate(names) if name in group.split()] for group in groups)
    return next(filter(None, found), [])


def _column(rows: Sequence[Cells], at: int) -> list[str]:
    return [row[at] if at < len(row) else "" for row in rows]


def _count_column(rows: Sequence[Cells], numbers: Sequence[int], header: Cells) -> int:
    headed = _headed(header, _COUNT_HEADINGS)
    others = _headed(header, _RANK_HEADINGS) + _headed(header, _WORD_HEADINGS)
    found = headed or [at for at in numbers if at not in others]
    if not found:
        raise UnclearColumns("no column holds counts")
    first, *rest = (_column(rows, at) for at in found)
    if not all(_are_proportional(first, other) for other in rest):
        places = " or ".join(str(at + 1) for at in found)
        raise UnclearColumns(f"the counts could be in column {places}, or be cut in two")
    if not headed and len(first) >= _LEAST_RANKS and _are_ranks(first):
        raise UnclearColumns(f"column {found[0] + 1} could hold ranks, and no counts")
    return found[0]


def _word_column(used: Sequence[int], numbers: Sequence[int], count: int, header: Cells) -> int:
    texts = [at for at in used if at != count and at not in numbers]
    beside_count = [at for at in used[:2] if at in texts and count in used[:2]]
    found = _headed(header, _WORD_HEADINGS) or beside_count or texts
    if len(found) != 1:
        raise UnclearColumns(f"{'several columns' if found else 'no column'} could hold the words")
    return found[0]


def _are_proportional(first: Cells, second: Cells) -> bool:
    """As counts and their shares are."""
    try:
        ratios = [float(b.rstrip("%")) / float(a) for a, b in zip(first, second, strict=True)]
    except (ValueError, ZeroDivisionError):
        return False
    is_steady = all(math.isclose(ratio, ratios[0], rel_tol=0.05) for ratio in ratios)
    return is_steady and ratios[0] > 0 and len(set(first)) > 1


def _are_ranks(cells: Cells) -> bool:
    return any(cells == [str(at) for at in range(start, start + len(cells))] for start in (0, 1))
