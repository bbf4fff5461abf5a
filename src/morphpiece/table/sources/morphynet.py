"""MorphyNet: one derivation or one inflected form a row."""

from sys import intern

from morphpiece.core.letters import shared_letters
from morphpiece.core.morphemes import MAX_MORPHEMES, Role, marked
from morphpiece.table.rows import Derivation, Inflection
from morphpiece.table.sources.format import (
    BrokenRow,
    Cells,
    Format,
    Noise,
    Origin,
    wiktionary_affix,
    wiktionary_word,
)
from morphpiece.table.sources.unimorph import is_features

_ROLES = {"prefix": Role.PREFIX, "suffix": Role.SUFFIX}


def _derivation(cells: Cells, origin: Origin) -> list[Derivation]:
    parent, word, parent_pos, word_pos, affix, kind = cells
    if kind.lower() not in _ROLES:
        raise BrokenRow(f"the last cell is {kind!r}, not prefix or suffix")
    word, parent = wiktionary_word(word), wiktionary_word(parent)
    affix = intern(marked(wiktionary_affix(affix), _ROLES[kind.lower()]))
    return [Derivation(parent, word, affix, parent_pos, word_pos, origin.source, origin.line)]


def _inflection(cells: Cells, origin: Origin) -> list[Inflection]:
    word, lemma = wiktionary_word(cells[1]), intern(wiktionary_word(cells[0]))
    pieces = _marked_pieces(lemma, cells[3]) if "|" in cells[3] else ()
    return [Inflection(lemma, word, intern(cells[2]), pieces, origin.source, origin.line)]


def _marked_pieces(lemma: str, cell: str) -> tuple[str, ...]:
    """The piece most like the lemma is the stem."""
    pieces = [wiktionary_affix(piece) for piece in cell.split("|") if piece.strip("-")]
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


DERIVATIONS = Format(
    "morphynet", "MorphyNet derivations", 6, _derivation, lambda cells: cells[5].lower() in _ROLES
)
INFLECTIONS = Format("morphynet", "MorphyNet inflections", 4, _inflection, _is_inflection)
