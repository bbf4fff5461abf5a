"""MorphyNet and UniMorph, both drawn from Wiktionary: a derivation or an inflected form a row."""

import re
from sys import intern

from morphpiece.core.letters import shared_letters
from morphpiece.core.morphemes import MAX_MORPHEMES, Role, marked
from morphpiece.io.sheets import Cells
from morphpiece.table.rows import Derivation, Inflection
from morphpiece.table.sources.format import (
    BrokenRow,
    Format,
    Noise,
    Origin,
    check_attested,
    checked_word,
)

# Wiktionary's links end in a section (`dose#verb`), and its Cyrillic headwords show stress.
_MARKUP = re.compile(r"(?<=.)#.+|(?<=[аеёиоуыэюяіїєъАЕЁИОУЫЭЮЯІЇЄЪ])[\u0300\u0301]")
_FEATURES = re.compile(r"[A-Z][A-Z0-9.+_/]*([;|(].*)?")
_PARTS_OF_SPEECH = re.compile(r"[A-Z.]+:[A-Z.]+")
_AS_IN_MORPHYNET = {"ADJ": "J", "ADV": "R"}
_ROLES = {"prefix": Role.PREFIX, "suffix": Role.SUFFIX}


def _word(cell: str) -> str:
    if cell.isalpha():
        return checked_word(cell)
    word = checked_word(_MARKUP.sub("", cell))
    if word.strip("-") != word:
        raise Noise("an affix, not a word")
    return word


def _related_words(word: str, base: str) -> tuple[str, str]:
    word, base = _word(word), intern(_word(base))
    check_attested(word, base)
    return word, base


def _affix(cell: str) -> str:
    if not cell.strip("-"):
        raise Noise("empty affix")
    return _word(cell.strip("-"))


def _morphynet_derivation(cells: Cells, origin: Origin) -> list[Derivation]:
    parent, word, parent_pos, word_pos, affix, kind = cells
    if kind.lower() not in _ROLES:
        raise BrokenRow(f"the last cell is {kind!r}, not prefix or suffix")
    word, parent = _related_words(word, parent)
    affix = intern(marked(_affix(affix), _ROLES[kind.lower()]))
    return [Derivation(parent, word, affix, parent_pos, word_pos, origin.source, origin.line)]


def _inflection(cells: Cells, origin: Origin) -> list[Inflection]:
    word, lemma = _related_words(cells[1], cells[0])
    pieces = _marked_pieces(lemma, cells[3]) if "|" in cells[3] else ()
    return [Inflection(lemma, word, intern(cells[2]), pieces, origin.source, origin.line)]


def _marked_pieces(lemma: str, cell: str) -> tuple[str, ...]:
    """The piece most like the lemma is the stem."""
    pieces = [_affix(piece) for piece in cell.split("|") if piece.strip("-")]
    if len(pieces) > MAX_MORPHEMES:
        raise Noise(f"over {MAX_MORPHEMES} pieces")
    if len(pieces) < 2:
        return ()
    stem = 0
    if pieces[0] != lemma:
        likeness = [shared_letters(lemma.lower(), piece.lower()) for piece in pieces]
        stem = likeness.index(max(likeness))
    return (
        *(intern(f"{piece}#") for piece in pieces[:stem]),
        intern(pieces[stem]),
        *(intern(f"#{piece}") for piece in pieces[stem + 1 :]),
    )


def _is_inflection(cells: Cells) -> bool:
    return is_features(cells[2]) and (cells[3] in ("-", cells[1]) or "|" in cells[3])


def is_features(cell: str) -> bool:
    return _FEATURES.fullmatch(cell) is not None


def _paradigm(cells: Cells, origin: Origin) -> list[Inflection]:
    word, lemma = _related_words(cells[1], cells[0])
    return [Inflection(lemma, word, intern(cells[2]), (), origin.source, origin.line)]


def _unimorph_derivation(cells: Cells, origin: Origin) -> list[Derivation]:
    word, parent = _related_words(cells[1], cells[0])
    letters = _affix(cells[3])
    if cells[3].startswith("-") == cells[3].endswith("-"):
        raise Noise("neither prefix nor suffix")
    affix = intern(marked(letters, Role.SUFFIX if cells[3].startswith("-") else Role.PREFIX))
    parent_pos, word_pos = (_AS_IN_MORPHYNET.get(tag, tag) for tag in cells[2].partition(":")[::2])
    return [Derivation(parent, word, affix, parent_pos, word_pos, origin.source, origin.line)]


def _is_unimorph_derivation(cells: Cells) -> bool:
    return _PARTS_OF_SPEECH.fullmatch(cells[2]) is not None and "-" in cells[3]


MORPHYNET_DERIVATIONS = Format(
    "morphynet",
    "MorphyNet derivations",
    6,
    _morphynet_derivation,
    lambda cells: cells[5].lower() in _ROLES,
)
MORPHYNET_INFLECTIONS = Format("morphynet", "MorphyNet inflections", 4, _inflection, _is_inflection)
PARADIGMS = Format("unimorph", "UniMorph paradigms", 3, _paradigm)
UNIMORPH_DERIVATIONS = Format(
    "unimorph", "UniMorph derivations", 4, _unimorph_derivation, _is_unimorph_derivation
)
