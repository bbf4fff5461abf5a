"""A treebank's sentences as they are written, each with its words and their lemmas."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from morphpiece.io.documents import Document, Text
from morphpiece.io.records import Record

_TEXT = re.compile(r"#\s*text\s*=\s*(.*\S)")
_JOINT = re.compile(r"(?<=\w)[#+](?=\w)")
_NUMBER, _FORM, _LEMMA, _TAG, _OTHER = 0, 1, 2, 3, 9


class TaggedWord(NamedTuple):
    form: str
    lemma: str
    tag: str


class Sentence(NamedTuple):
    text: str
    words: list[TaggedWord]


def sentences_of(document: Document, tokens: Sequence[Record]) -> Iterator[Sentence]:
    """Where no `# text` comment gives a sentence, it is put together from its tokens."""
    lines = list(document.lines()) if isinstance(document, Text) else []
    texts = {at: found[1] for at, line in enumerate(lines, 1) if (found := _TEXT.match(line))}
    places, previous_line = list(texts), 0
    for rows in _by_sentence([_as_written(row, lines) for row in tokens]):
        written = list(_written(rows))
        text = "".join(word.form + " " * is_spaced for word, is_spaced in written).rstrip()
        above = bisect_left(places, rows[0].line) - 1
        if above >= 0 and places[above] > previous_line:
            text = texts[places[above]]
        yield Sentence(text, [word for word, _ in written])
        previous_line = rows[-1].line


def _as_written(row: Record, lines: Sequence[str]) -> Record:
    """Reading has taken quotes and invisible marks off the cells, but the text keeps them."""
    cells = [cell.strip(" ") for cell in lines[row.line - 1].split("\t")] if lines else []
    is_plain = len(cells) >= len(row.cells) and cells[_NUMBER] == row.cells[_NUMBER]
    return row._replace(cells=cells) if is_plain else row


def _by_sentence(tokens: Sequence[Record]) -> Iterator[list[Record]]:
    rows: list[Record] = []
    for row in tokens:
        if "." in row.cells[_NUMBER]:
            continue  # an empty node has no letters
        if rows and _first(row) == 1 and not (len(rows) == 1 and "-" in rows[0].cells[_NUMBER]):
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def _first(row: Record) -> int:
    return int(row.cells[_NUMBER].partition("-")[0])


def _written(rows: Sequence[Record]) -> Iterator[tuple[TaggedWord, bool]]:
    """Each word, and whether a space follows. Spanish `del` has the lemma and the tag of `de`."""
    covered = 0
    for at, row in enumerate(rows):
        if _first(row) > covered:
            covered = int(row.cells[_NUMBER].rpartition("-")[2])
            head = rows[min(at + ("-" in row.cells[_NUMBER]), len(rows) - 1)].cells
            word = TaggedWord(row.cells[_FORM], _JOINT.sub("", head[_LEMMA]), head[_TAG])
            yield word, "SpaceAfter=No" not in row.cells[_OTHER]
