"""Lists of words with their pieces or their lemmas: plain ones, our export, and other tools'."""

import re
from contextlib import suppress
from sys import intern

import regex

from morphpiece.core.morphemes import bare
from morphpiece.io.sheets import Cells
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Inflection, Segmentation
from morphpiece.table.sources.format import (
    BrokenRow,
    Format,
    Noise,
    Origin,
    check_attested,
    checked_word,
    marked_row,
    unmarked_row,
)

JOINERS = "+|/\\=·"
_DASHES = str.maketrans(dict.fromkeys("‐‑–—−", "-"))
_NULL_MORPHEMES = ("Ø", "∅", "0")
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}\p{Cf}'’#-]")
_AFFIX = re.compile(r"(^| )#[^\s#]|[^\s#]#( |$)")
_COUNTED = re.compile(r"\d+\s+(\S+( \+ \S+)*)")
_CATEGORIES = {"PRE": "{}#", "STM": "{}", "SUF": "#{}"}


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
    check_attested(word, letters)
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
    check_attested(word, lemma)
    return [Inflection(lemma, word, "", (), origin.source, origin.line)]


def _sigmorphon(cells: Cells, origin: Origin) -> list[Segmentation]:
    """A word or a sentence, and its pieces joined by ` @@`."""
    words = cells[0].split()
    if len(words) < 2:
        return [unmarked_row(checked_word(cells[0]), cells[1].replace("@@", " ").split(), origin)]
    splits = cells[1].replace(" @@", "@@").split()
    rows = []
    if len(splits) == len(words):
        for word, split in zip(words, splits, strict=True):
            with suppress(Noise):  # a sentence's punctuation and numbers
                if pieces := split.replace("@@", " ").split():
                    rows.append(unmarked_row(checked_word(word), pieces, origin))
    if not rows:
        raise Noise("several words")
    return rows


def _morphemepiece(cells: Cells, origin: Origin) -> list[Segmentation]:
    """`un##` is a prefix, `##ing` a suffix, and `##` a joint."""
    word = checked_word(cells[0])
    morphemes = [piece.replace("##", "#") for piece in cells[1].split() if piece != "##"]
    if not morphemes or morphemes[0].startswith("#"):
        raise Noise("no stem")
    if morphemes[-1].endswith("#"):
        morphemes[-1] = bare(morphemes[-1])
    # A linking element is marked on both sides there, and is a suffix here.
    morphemes = [piece.rstrip("#") if piece.startswith("#") else piece for piece in morphemes]
    return [marked_row(word, morphemes, origin)]


def _morfessor(cells: Cells, origin: Origin) -> list[Segmentation]:
    match = _COUNTED.fullmatch(cells[0])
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
SIGMORPHON = Format(
    "sigmorphon", "SIGMORPHON segmentations", 2, _sigmorphon, lambda cells: "@@" in cells[1]
)
MORPHEMEPIECE = Format(
    "morphemepiece", "MorphemePiece lookup", 2, _morphemepiece, lambda cells: "##" in cells[1]
)
ANNOTATIONS = Format("morfessor", "Morfessor annotations", 1, _annotation, _is_annotation)
MORFESSOR = Format(
    "morfessor",
    "Morfessor segmentations",
    1,
    _morfessor,
    lambda cells: _COUNTED.fullmatch(cells[0]) is not None,
)
