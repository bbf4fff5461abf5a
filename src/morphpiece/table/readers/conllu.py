"""CoNLL-U treebanks: the form, lemma and features of each token."""

import re

from morphpiece.table.readers.format import (
    BrokenRow,
    Cells,
    Format,
    Noise,
    Origin,
    checked_word,
    marked_row,
)
from morphpiece.table.rows import Inflection, Row
from morphpiece.text.language import orthography

_TOKEN_NUMBER = re.compile(r"\d+([-.]\d+)?")
_FUNCTION_WORDS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})


def _token(cells: Cells, origin: Origin) -> list[Row]:
    number, form, lemma, part_of_speech, _, features = cells[:6]
    if not _TOKEN_NUMBER.fullmatch(number):
        raise BrokenRow(f"the first cell is {number!r}, not a token's number")
    if not number.isdecimal():
        raise Noise("multi-word token or empty node")
    word = checked_word(form)
    if lemma == "_":
        raise Noise("no lemma")
    if "Typo=Yes" in features:
        raise Noise("typo")
    # `|` sets off alternative lemmas, and `#` the stems of a compound.
    stems = [stem for stem in lemma.partition("|")[0].split("#") if stem]
    lemma = checked_word("".join(stems))
    word = _cased_like(lemma, word, origin.language)
    if part_of_speech in _FUNCTION_WORDS:
        lemma = word
    tags = f"{part_of_speech};{features}"
    rows: list[Row] = [Inflection(lemma, word, tags, (), origin.source, origin.line)]
    if len(stems) > 1 and lemma.isalpha() and part_of_speech not in _FUNCTION_WORDS:
        rows.append(marked_row(lemma, stems, origin))
    return rows


def _cased_like(lemma: str, word: str, language: str) -> str:
    """Undo the capitals of a sentence's start or a headline."""
    lower = orthography(language).lower
    if lemma.islower():
        return lower(word)
    return word[0] + lower(word[1:]) if word.isupper() and lemma[1:].islower() else word


CONLLU = Format(
    "conllu", "CoNLL-U", 10, _token, lambda cells: _TOKEN_NUMBER.fullmatch(cells[0]) is not None
)
