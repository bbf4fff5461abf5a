"""UniMorph: paradigms, which have no morpheme boundaries, and derivations."""

import re
from sys import intern

from morphpiece.core.morphemes import Role, marked
from morphpiece.table.rows import Derivation, Inflection
from morphpiece.table.sources.format import (
    Cells,
    Format,
    Noise,
    Origin,
    wiktionary_affix,
    wiktionary_word,
)

_FEATURES = re.compile(r"[A-Z][A-Z0-9.+_/]*([;|(].*)?")
_PARTS_OF_SPEECH = re.compile(r"[A-Z.]+:[A-Z.]+")
_AS_IN_MORPHYNET = {"ADJ": "J", "ADV": "R"}


def is_features(cell: str) -> bool:
    return _FEATURES.fullmatch(cell) is not None


def _inflection(cells: Cells, origin: Origin) -> list[Inflection]:
    word, lemma = wiktionary_word(cells[1]), intern(wiktionary_word(cells[0]))
    return [Inflection(lemma, word, intern(cells[2]), (), origin.source, origin.line)]


def _derivation(cells: Cells, origin: Origin) -> list[Derivation]:
    word, parent = wiktionary_word(cells[1]), wiktionary_word(cells[0])
    letters = wiktionary_affix(cells[3])
    if cells[3].startswith("-") == cells[3].endswith("-"):
        raise Noise("neither prefix nor suffix")
    affix = intern(marked(letters, Role.SUFFIX if cells[3].startswith("-") else Role.PREFIX))
    parent_pos, word_pos = (_AS_IN_MORPHYNET.get(tag, tag) for tag in cells[2].partition(":")[::2])
    return [Derivation(parent, word, affix, parent_pos, word_pos, origin.source, origin.line)]


def _is_derivation(cells: Cells) -> bool:
    return _PARTS_OF_SPEECH.fullmatch(cells[2]) is not None and "-" in cells[3]


PARADIGMS = Format("unimorph", "UniMorph paradigms", 3, _inflection)
DERIVATIONS = Format("unimorph", "UniMorph derivations", 4, _derivation, _is_derivation)
