"""Morfessor's segmentations, `12 walk + ed`, and annotations, `unions union s, un ion s`."""

import re

from morphpiece.table.rows import Segmentation
from morphpiece.table.sources.format import (
    BrokenRow,
    Cells,
    Format,
    Origin,
    checked_word,
    marked_row,
    unmarked_row,
)

_LINE = re.compile(r"\d+\s+(\S+( \+ \S+)*)")
_CATEGORIES = {"PRE": "{}#", "STM": "{}", "SUF": "#{}"}


def _segmentation(cells: Cells, origin: Origin) -> list[Segmentation]:
    match = _LINE.fullmatch(cells[0])
    if not match:
        raise BrokenRow("it is not a count and pieces, as in '12 walk + ed'")
    pieces = match[1].split(" + ")
    # FlatCat and Categories-MAP write each piece's role after a slash.
    tagged = [piece.rpartition("/")[::2] for piece in pieces]
    if all(tag in _CATEGORIES or tag == "ZZZ" for _, tag in tagged):
        pieces = [letters for letters, _ in tagged]
    word = checked_word("".join(pieces))
    if all(tag in _CATEGORIES for _, tag in tagged):
        return [marked_row(word, [_CATEGORIES[tag].format(piece) for piece, tag in tagged], origin)]
    return [unmarked_row(word, pieces, origin)]


def _annotation(cells: Cells, origin: Origin) -> list[Segmentation]:
    """The first of the alternatives."""
    if not _is_annotation(cells):
        raise BrokenRow(
            "it is not a word and pieces that spell it, as in 'unions union s, un ion s'"
        )
    word, *pieces = cells[0].partition(",")[0].split()
    return [unmarked_row(checked_word(word), pieces, origin)]


def _is_annotation(cells: Cells) -> bool:
    word, *pieces = cells[0].split() or [""]
    return set("".join(pieces).split(",")) == {word}


ANNOTATIONS = Format("morfessor", "Morfessor annotations", 1, _annotation, _is_annotation)
MORFESSOR = Format(
    "morfessor",
    "Morfessor segmentations",
    1,
    _segmentation,
    lambda cells: _LINE.fullmatch(cells[0]) is not None,
)
