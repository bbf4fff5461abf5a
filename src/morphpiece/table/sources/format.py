"""What every format's reader is made of."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from morphpiece.core.morphemes import MAX_MORPHEMES, MAX_WORD_CHARACTERS, checked_morphemes
from morphpiece.errors import MorphPieceError
from morphpiece.io.sheets import Cells, Record
from morphpiece.table.rows import Row, Segmentation

_DOUBT = frozenset("*∗†‡✝?!%°^~⁺¹²³⁴⁵⁶⁷⁸⁹()[]{}<>⟨⟩")


class Noise(Exception):
    """A well-formed row of no use, as public data has many. The argument is a short reason."""


class BrokenRow(Exception):
    """A row that its format does not allow. The argument says what is wrong."""


class Origin(NamedTuple):
    source: str
    line: int
    language: str


@dataclass(frozen=True)
class Format:
    name: str
    """What `--format` calls it. One name may stand for several formats."""
    title: str
    width: int
    parse: Callable[[Cells, Origin], Sequence[Row]]
    recognises: Callable[[Cells], bool] = lambda cells: False
    """Whether a row has this format's marks."""
    completed: Callable[[Iterator[Record]], Iterator[Record]] = lambda records: records
    """Gives each row what it needs of the rows around it."""


def checked_word(cell: str) -> str:
    if not cell.isalpha():
        if not cell:
            raise Noise("empty cell")
        if len(cell.split()) > 1:
            raise Noise("several words")
        if "#" in cell or not any(map(str.isalpha, cell)):
            raise Noise("not a word")
    if len(cell) > MAX_WORD_CHARACTERS:
        raise Noise(f"over {MAX_WORD_CHARACTERS} characters")
    return cell


def check_attested(word: str, base: str) -> None:
    """Dictionaries mark what is doubtful or old, as in `*lurked`, `†spake` and `lurk(ed)`."""
    if not (word + base).isalpha() and _DOUBT.intersection(word) != _DOUBT.intersection(base):
        raise Noise("marked as doubtful or old")


def marked_row(word: str, morphemes: Sequence[str], origin: Origin) -> Segmentation:
    try:
        morphemes = checked_morphemes(word, morphemes)
    except MorphPieceError as error:
        raise BrokenRow(str(error)) from None
    return Segmentation(word, morphemes, True, origin.source, origin.line)


def unmarked_row(word: str, pieces: Sequence[str], origin: Origin) -> Segmentation:
    if not 0 < len(pieces) <= MAX_MORPHEMES:
        raise BrokenRow(f"{word!r} has {len(pieces)} pieces, not 1 to {MAX_MORPHEMES}")
    if any("#" in piece for piece in pieces):
        raise Noise("not a word")
    return Segmentation(word, tuple(pieces), len(pieces) == 1, origin.source, origin.line)
