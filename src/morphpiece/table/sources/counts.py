"""Files of words and their counts."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Document, Worksheet, documents
from morphpiece.io.files import StrPath
from morphpiece.io.sheets import (
    FIRST_SPACE,
    Cells,
    Record,
    data_rows,
    delimiters,
    find_header,
    records,
    top_lines,
)
from morphpiece.table.resemblance import folded
from morphpiece.table.sources.columns import UnclearColumns, chosen_columns, used_columns

_REMEDY = "add a header such as word,count, or pass --count-columns word=1,count=2"
_AT_THE_TOP = "put # before a title, or the header word,count above the data"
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
_SAMPLE_ROWS = 50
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
    top = list(islice(rows, _SAMPLE_ROWS))
    if delimiter == FIRST_SPACE and _has_more_columns(top):
        top, rows = list(map(_at_every_space, top)), map(_at_every_space, rows)
    header, chosen, name = find_header(top, _is_header), None, document.name
    place = name
    try:
        if choice:
            chosen, named = chosen_columns(_chosen_names(choice), top)
            header = named if named.line else header
        body = [row for row in top if row.line > header.line and _has_number(row.cells)]
        if not body:
            return
        place, sample = f"{name}:{body[0].line}", [row.cells for row in body]
        numbers = _number_columns(sample, header.cells)
        word_at, count_at = chosen or _guessed_columns(sample, numbers, header.cells)
    except UnclearColumns as error:
        raise MorphPieceError(f"{place}: {error}; {_REMEDY}") from None

    phrases = [cells for cells in sample if " " in _cell(cells, word_at)]

    def is_data(cells: Cells) -> bool | None:
        if phrases == [cells] and not header.line:  # as in `Top words, 2024`
            return None
        return bool((_NUMBER if header.line else _NO_VALUE).fullmatch(_cell(cells, count_at)))

    def is_cut(cells: Cells) -> bool:
        """Whether the delimiter may have cut a number in two, as in `the,5,000`."""
        beside = {count_at + 1, len(header.cells or cells)} - {word_at, *numbers}
        return delimiter in (",", FIRST_SPACE) and any(
            _is_number(_cell(cells, at)) for at in beside
        )

    for row in data_rows(chain(top, rows), header, is_data, name, _AT_THE_TOP):
        word, count = _cell(row.cells, word_at), _cell(row.cells, count_at)
        is_count = _COUNT.fullmatch(count) and not (len(row.cells) > 2 and is_cut(row.cells))
        if row.fault or not word or not is_count:
            raise MorphPieceError(
                f"{name}:{row.line}: {row} is no word and count; write the count in plain "
                "digits, as in 1200 or 0.5, or choose other columns with --count-columns"
            )
        yield word, float(count)


def _delimiter(document: Document) -> str:
    if isinstance(document, Worksheet):
        return "\t"
    lines = top_lines(document, _SAMPLE_ROWS)
    telling = [" " if _COMMAS_IN_NUMBER.fullmatch(line) else line for line in lines]
    # A list with spaces may count the comma itself, and a title may have one.
    spaced = [line for line in lines if any(map(_is_number, line.split()[:2]))]
    marks = [mark for mark in delimiters(telling) if mark == "\t" or not _is_rare(mark, spaced)]
    return marks[0] if marks else FIRST_SPACE


def _is_rare(mark: str, lines: Sequence[str]) -> bool:
    return 3 * sum(mark in line for line in lines) < 2 * len(lines)


def _has_more_columns(top: Sequence[Record]) -> bool:
    """After `uniq -c`, a few rows may be phrases."""
    return 2 * sum(" " in record.cells[-1] for record in top) > len(top)


def _at_every_space(record: Record) -> Record:
    return record._replace(cells=" ".join(record.cells).split())


def _chosen_names(choice: str) -> list[str]:
    if not (match := _CHOICE.fullmatch(choice)):
        raise MorphPieceError(f"cannot tell two columns from {choice!r}; write word=1,count=2")
    return [name.strip() for name in match.groups() if name]


def _is_header(cells: Cells) -> bool:
    roles = (_WORD_HEADINGS, _COUNT_HEADINGS, _RANK_HEADINGS)
    return sum(bool(_headed(cells, role)) for role in roles) > 1 and not _has_number(cells)


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _has_number(cells: Cells) -> bool:
    return len(cells) > 1 and any(map(_is_number, cells))


def _headed(header: Cells, groups: Sequence[str]) -> list[int]:
    names = [folded(cell.partition("(")[0]).removesuffix("s") for cell in header]
    found = ([at for at, name in enumerate(names) if name in group.split()] for group in groups)
    return next(filter(None, found), [])


def _cell(cells: Cells, at: int) -> str:
    return cells[at] if at < len(cells) else ""


def _number_columns(rows: Sequence[Cells], header: Cells) -> list[int]:
    used = used_columns(row[: len(header) or None] for row in rows)
    return [at for at in used if 2 * sum(_is_number(_cell(row, at)) for row in rows) > len(rows)]


def _guessed_columns(rows: Sequence[Cells], numbers: Sequence[int], header: Cells) -> list[int]:
    count, used = _count_column(rows, numbers, header), used_columns(rows)
    texts = [at for at in used if at != count and at not in numbers]
    beside_count = [at for at in used[:2] if at in texts and count in used[:2]]
    found = _headed(header, _WORD_HEADINGS) or beside_count or texts
    if len(found) != 1:
        raise UnclearColumns(f"{'several columns' if found else 'no column'} could hold the words")
    return [found[0], count]


def _count_column(rows: Sequence[Cells], numbers: Sequence[int], header: Cells) -> int:
    headed = _headed(header, _COUNT_HEADINGS)
    others = _headed(header, _RANK_HEADINGS) + _headed(header, _WORD_HEADINGS)
    found = headed or [at for at in numbers if at not in others]
    if not found:
        raise UnclearColumns("no column holds counts")
    first, *rest = ([_cell(row, at) for row in rows] for at in found)
    if not all(_are_proportional(first, other) for other in rest):
        places = " or ".join(str(at + 1) for at in found)
        raise UnclearColumns(f"the counts could be in column {places}, or be cut in two")
    if not headed and len(first) >= _LEAST_RANKS and _are_ranks(first):
        raise UnclearColumns(f"column {found[0] + 1} could hold ranks, and no counts")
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
