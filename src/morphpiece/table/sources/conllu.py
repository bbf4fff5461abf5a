"""CoNLL-U treebanks: the form, lemma and features of each token."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import regex

from morphpiece.core.language import orthography
from morphpiece.core.morphemes import MAX_MORPHEMES, Role, marked
from morphpiece.io.sheets import Cells, Record
from morphpiece.table.rows import Inflection, Row, Segmentation
from morphpiece.table.sources.format import (
    BrokenRow,
    Format,
    Noise,
    Origin,
    checked_word,
    marked_row,
)

_TOKEN_NUMBER = re.compile(r"\d+([-.]\d+)?")
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_HOMONYM_NUMBER = re.compile(r"(?<=[^\W\d_])[-_]?\d+$")
_HANGUL = regex.compile(r"\p{Hangul}")
_FUNCTION_WORDS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
_FORM, _LEMMA, _PART_OF_SPEECH, _OWN_TAG = 1, 2, 3, 4


def lemma_stems(form: str, lemma: str) -> list[str]:
    """The parts of a lemma, without the marks that treebanks put in it and its form lacks.

    `|` sets off another lemma, `#`, `_` and `+` the stems of a compound, `=` a derivation's
    suffix, and a number a homonym.
    """
    lemma = lemma.partition("|")[0]
    if not any(map(str.isdigit, form)):
        lemma = _HOMONYM_NUMBER.sub("", lemma)
    for mark, meaning in (("=", ""), ("_", "#"), ("+", "#")):
        if mark not in form:
            lemma = lemma.replace(mark, meaning)
    return [stem for stem in lemma.split("#") if stem]


def lemma_morphemes(cells: Cells) -> list[str]:
    """Korean treebanks give a word's morphemes as its lemma, each with a tag. Else empty."""
    pieces, tags = cells[_LEMMA].split("+"), cells[_OWN_TAG].split("+")
    if len(pieces) == 1 or "+" in cells[_FORM] or not all(pieces):
        return []
    if len(tags) != len(pieces):
        return _with_roles(pieces, [0]) if _HANGUL.search(cells[_LEMMA]) else []
    stems = next((at for at, tag in enumerate(tags) if tag[:1] != tags[0][:1]), len(tags))
    return _with_roles(pieces, range(stems))


def _with_parts(records: Iterator[Record]) -> Iterator[Record]:
    """A multiword token takes the forms and the parts of speech of the words below it."""
    for record in records:
        span = _RANGE.fullmatch(record.cells[0])
        size = int(span[2]) - int(span[1]) + 1 if span else 0
        parts = list(islice(records, size if 0 < size <= MAX_MORPHEMES else 0))
        if parts and all(len(each.cells) == CONLLU.width for each in (record, *parts)):
            cells = list(record.cells)
            cells[_LEMMA] = " ".join(_part_form(part.cells) for part in parts)
            cells[_PART_OF_SPEECH] = " ".join(part.cells[_PART_OF_SPEECH] for part in parts)
            record = record._replace(cells=cells)
        yield from (record, *parts)


def _part_form(cells: Cells) -> str:
    """Hebrew's have `_` where they are bound."""
    form = cells[_FORM].strip("_") or cells[_LEMMA] or "_"
    lemma = cells[_LEMMA]
    if not lemma.islower():
        return form
    # The lemma knows the language's own lower case of `I`.
    return (lemma[0] if form[0] in "Iİ" and lemma[0] in "iı" else form[0].lower()) + form[
        1:
    ].lower()


def _token(cells: Cells, origin: Origin) -> Sequence[Row]:
    number, form, lemma, part_of_speech, _, features = cells[:6]
    if not _TOKEN_NUMBER.fullmatch(number):
        raise BrokenRow(f"the first cell is {number!r}, not a token's number")
    if "." in number:
        raise Noise("empty node")
    word = checked_word(form.strip("_") or form)
    if lemma == "_":
        raise Noise("no lemma")
    if "Typo=Yes" in features:
        raise Noise("typo")
    if "-" in number:
        return [_multiword(word, lemma.split(), part_of_speech.split(), origin)]
    if morphemes := lemma_morphemes(cells):
        return [marked_row(word, morphemes, origin)]
    stems = lemma_stems(word, lemma)
    lemma = checked_word("".join(stems))
    word = _cased_like(lemma, word, origin.language)
    if part_of_speech in _FUNCTION_WORDS:
        lemma = word
    tags = f"{part_of_speech};{features}"
    rows: list[Row] = [Inflection(lemma, word, tags, (), origin.source, origin.line)]
    if len(stems) > 1 and lemma.isalpha() and part_of_speech not in _FUNCTION_WORDS:
        rows.append(marked_row(lemma, stems, origin))
    return rows


def _multiword(
    word: str, parts: Sequence[str], tags: Sequence[str], origin: Origin
) -> Segmentation:
    """The content words are its stems. Where there is none, as in `del`, the first word is."""
    if len(parts) != len(tags):
        raise Noise("several words")
    stems = [at for at, tag in enumerate(tags) if tag not in _FUNCTION_WORDS] or [0]
    morphemes = _with_roles(list(map(checked_word, parts)), stems)
    return marked_row(_cased_like(parts[0], word, origin.language), morphemes, origin)


def _with_roles(pieces: Sequence[str], stems: Sequence[int]) -> list[str]:
    return [
        piece if at in stems else marked(piece, Role.PREFIX if at < stems[0] else Role.SUFFIX)
        for at, piece in enumerate(pieces)
    ]


def _cased_like(lemma: str, word: str, language: str) -> str:
    """Undo the capitals of a sentence's start or a headline."""
    lower = orthography(language).lower
    if lemma.islower():
        return lower(word)
    return word[0] + lower(word[1:]) if word.isupper() and lemma[1:].islower() else word


CONLLU = Format(
    "conllu",
    "CoNLL-U",
    10,
    _token,
    lambda cells: _TOKEN_NUMBER.fullmatch(cells[0]) is not None,
    _with_parts,
)
