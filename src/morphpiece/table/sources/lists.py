"""Plain lists of `word, segmentation` or `lemma, form`, and our own export."""

import re
from sys import intern

import regex

from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Inflection, Segmentation
from morphpiece.table.sources.format import (
    BrokenRow,
    Cells,
    Format,
    Origin,
    checked_word,
    marked_row,
    unmarked_row,
)

JOINERS = "+|/\\=·"
_DASHES = str.maketrans(dict.fromkeys("‐‑–—−", "-"))
_NULL_MORPHEMES = ("Ø", "∅", "0")
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}\p{Cf}'’#-]")
_AFFIX = re.compile(r"(^| )#[^\s#]|[^\s#]#( |$)")


def pieces_of(word: str, cell: str) -> list[str]:
    """Split at any joiner that is not part of the word. `un- do -ing` gives `un# do #ing`."""
    if cell == word:
        return [word]
    cell = _without_comment(word, cell)
    for joiner in JOINERS:
        if joiner not in word:
            cell = cell.replace(joiner, " ")
    pieces = []
    chunks = (cell if word != word.translate(_DASHES) else cell.translate(_DASHES)).split()
    for chunk in chunks:
        if chunk == "-":
            continue
        if chunk.strip("-") != chunk and len(chunks) > 1:
            pieces.append(f"#{chunk.strip('-')}" if chunk[0] == "-" else f"{chunk.strip('-')}#")
        elif "-" in word and len(chunks) > 1 and chunk in word:
            pieces.append(chunk)
        else:
            pieces.extend(filter(None, chunk.split("-")))
    return [piece for piece in pieces if piece in word or piece.strip("#") not in _NULL_MORPHEMES]


def _without_comment(word: str, cell: str) -> str:
    """A lone `#` is a compound's joint, unless the word is spelled before it."""
    before, mark, after = cell.partition(" # ")
    if not mark or (len(before) < len(word) and spells(word, [before, after.split()[0]])):
        return cell
    return before


def _segmentation(cells: Cells, origin: Origin) -> list[Segmentation]:
    _require(cells[0], "word")
    _require(cells[1], "segmentation")
    word = checked_word(cells[0])
    pieces = pieces_of(word, cells[1])
    letters = "".join(pieces)
    for stray in _PUNCTUATION.findall(letters):
        if stray not in word:
            raise BrokenRow(f"{cells[1]!r} holds {stray!r}, which is no joiner and not in {word!r}")
    return [(marked_row if "#" in letters else unmarked_row)(word, pieces, origin)]


def _joined_word(cells: Cells, origin: Origin) -> list[Segmentation]:
    return _segmentation(["".join(pieces_of("", cells[0])).replace("#", ""), cells[0]], origin)


def _exported(cells: Cells, origin: Origin) -> list[Segmentation]:
    word, cell = cells
    _require(word, "word")
    if len(word.split()) > 1:
        checked_word(word)
    morphemes = _without_comment(word, cell).split()
    if any(joiner in cell and joiner not in word for joiner in "+|"):
        return _segmentation(cells, origin)
    return [marked_row(word, morphemes, origin)]


def _form(cells: Cells, origin: Origin) -> list[Inflection]:
    _require(cells[0], "lemma")
    _require(cells[1], "form")
    word, lemma = checked_word(cells[1]), intern(checked_word(cells[0]))
    return [Inflection(lemma, word, "", (), origin.source, origin.line)]


def _require(cell: str, role: str) -> None:
    if not cell:
        raise BrokenRow(f"the {role} is missing")


SEGMENTATIONS = Format("segmentations", "words and segmentations", 2, _segmentation)
JOINED_WORDS = Format(
    "segmentations",
    "segmented words",
    1,
    _joined_word,
    lambda cells: bool(regex.fullmatch(r"\w[\w'’]*( ?[+|/] ?[\w'’]+)+", cells[0])),
)
EXPORT = Format(
    "export",
    "words and marked morphemes",
    2,
    _exported,
    lambda cells: bool(_AFFIX.search(cells[1])),
)
FORMS = Format("forms", "lemmas and forms", 2, _form)
