"""A Hunspell dictionary's words as lemmas and forms.

A suffix rule may add a whole chain of suffixes, and letters of the stem too, so the builder finds
the suffixes. Prefixes are taken from the rules, which know that `menulis` is `men#` and `tulis`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import islice
from sys import intern

from morphpiece.core.morphemes import Role, marked
from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text
from morphpiece.io.files import StrPath
from morphpiece.io.progress import track
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Inflection, Row
from morphpiece.table.sources.format import Noise, checked_word
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.hunspell.dictionary import HunspellDictionary, Spelling, WordForm
from morphpiece.table.sources.hunspell.files import (
    Headword,
    affix_texts,
    extension,
    is_count,
    lines_of,
    read_affixes,
    read_headwords,
    stated_licence,
)
from morphpiece.table.sources.listing import ReadOptions

_SAMPLE_LINES = 2_000
_SLASHED = re.compile(r"([^\s/,;^]+)/([^\s/]+)(?:\t\d+|\s+\w\w:.*)?")
_RULE = re.compile(r"[PS]FX\s+\S+\s+[YN]\s+\d")

MOST_FORMS = 300_000
_FORMS_OF_HEADWORD = 100
_FORMS_TO_CHOOSE_FROM = 500


def hunspell_rows(
    path: StrPath, text: Text, report: BuildReport, options: ReadOptions, frequencies: Frequencies
) -> Iterator[Row] | None:
    """None if `text`, which is in the file `path`, is no part of a dictionary."""
    if extension(text.name) == "aff" and extension(path) != "aff":
        return iter(())  # it is read with the .dic in the same archive
    if any(affix_texts(path, text)):
        return (
            row
            for aff in islice(affix_texts(path, text), 1)
            for row in dictionary_rows(text, aff, report, options, frequencies)
        )
    if not (options.format or options.columns):
        _refuse_half_a_dictionary(text)
    return None


def _refuse_half_a_dictionary(text: Text) -> None:
    """It could pass for a list of words, whose rows may have slashes too."""
    filled = filter(None, map(str.strip, lines_of(text, text.encoding)))
    lines = list(islice(filled, _SAMPLE_LINES))
    if extension(text.name) == "aff" or any(map(_RULE.match, lines)):
        raise MorphPieceError(
            f"{text.name} holds Hunspell's affix rules and no words; give the .dic file beside it"
        )
    slashed = list(filter(None, map(_SLASHED.fullmatch, lines)))
    flagged = [match for match in slashed if _are_flags(match[1], match[2])]
    is_named = extension(text.name) == "dic"
    is_counted = bool(lines) and is_count(lines[0]) and (is_named or bool(slashed))
    if is_counted or 3 * len(flagged) > len(slashed):
        name = text.name.rpartition("/")[2]
        stem = name[: name.lower().rindex(".dic")] if is_named else "NAME"
        remedy = "put" if is_named else "name it NAME.dic and put"
        raise MorphPieceError(
            f"{text.name} is a Hunspell dictionary without its affix rules; {remedy} {stem}.aff "
            "beside it, or pass --format segmentations if its slashes part morphemes"
        )


def _are_flags(word: str, tail: str) -> bool:
    """As in `cat/SM`, `ev/12,7` and `кіт/efg`, and not in `cat/s`, `CAT/S` or `Haus/Tür`."""
    if word.isupper() or not any(map(str.isalpha, word)):
        return False
    is_capitalised = len(tail) > 2 and tail.istitle() and word.istitle()
    has_latin = any(letter < "\u0250" for letter in word if letter.isalpha())
    return (
        (tail != tail.lower() and not is_capitalised)
        or any(map(str.isdecimal, tail))
        or (tail.isascii() and not has_latin)
    )


def dictionary_rows(
    dic: Text, aff: Text, report: BuildReport, options: ReadOptions, frequencies: Frequencies
) -> Iterator[Inflection]:
    dropped_before = report.dropped.total()
    affixes = read_affixes(aff, report, options)
    headwords = list(track(read_headwords(dic, affixes, report, options), f"Reading {dic.name}"))
    dictionary = HunspellDictionary(aff.name, affixes, headwords, frequencies.fold)
    maker = _RowMaker(dictionary, Spelling(affixes), dic.name, aff.name)
    headwords = list(_usable(headwords, maker, report))
    keys = _chosen_keys(headwords, maker, report, frequencies)
    rows = list(maker.rows(keys))
    for headword in headwords:
        if headword.line not in maker.used_lines:
            report.drop_line(dic.name, headword.line, "makes no word in use", [headword.text])
    count = len(rows) + report.dropped.total() - dropped_before
    report.sources.append((dic.name, "a Hunspell dictionary", count))
    if licence := stated_licence(aff, dic):
        report.licences[dic.name] = licence
    yield from rows


@dataclass(frozen=True)
class _RowMaker:
    dictionary: HunspellDictionary
    spelling: Spelling
    dic_name: str
    aff_name: str
    used_lines: set[int] = field(default_factory=set)
    """Those of the headwords that have given a row."""

    def rows(self, keys: set[str]) -> Iterator[Inflection]:
        """The words with these keys, and those that are left of them without their prefixes."""
        queue = sorted(keys)
        for key in track(queue, f"Inflecting {self.dic_name}", len(queue)):
            distinct: dict[tuple[object, ...], Inflection] = {}
            for form in self.dictionary.forms(key):
                try:
                    row = self._row(form)
                except Noise:
                    continue
                self.used_lines.add(form.headword.line)
                distinct.setdefault((row.lemma, row.word, row.pieces), row)
                rest = self.dictionary.without_prefixes(form) if row.pieces else None
                if rest and (rest_key := self.dictionary.key(rest)) not in keys:
                    keys.add(rest_key)
                    queue.append(rest_key)
            yield from distinct.values()

    def _row(self, form: WordForm) -> Inflection:
        written = self.spelling.written
        word = checked_word(self.spelling.word(form.word) or "")
        lemma = intern(checked_word(written(form.headword.lemma)))
        prefixes = [written(rule.letters) for rule in reversed(form.prefixes) if rule.letters]
        if not prefixes:
            return Inflection(lemma, word, "", (), self.dic_name, form.headword.line)
        pieces = [intern(marked(letters, Role.PREFIX)) for letters in prefixes]
        if rest := self.dictionary.without_prefixes(form):
            pieces.append(checked_word(written(rest)))
        else:
            suffixes = [written(rule.letters) for rule in form.suffixes if rule.letters]
            pieces += [lemma, *(intern(marked(letters, Role.SUFFIX)) for letters in suffixes)]
        return Inflection(lemma, word, "", tuple(pieces), self.aff_name, form.prefixes[0].line)


def _usable(
    headwords: Iterable[Headword], maker: _RowMaker, report: BuildReport
) -> Iterator[Headword]:
    for headword in headwords:
        try:
            checked_word(maker.spelling.written(headword.text))
            if objection := maker.dictionary.objection(headword):
                raise Noise(objection)
        except Noise as noise:
            report.drop_line(maker.dic_name, headword.line, str(noise), [headword.text])
        else:
            yield headword


def _chosen_keys(
    headwords: list[Headword], maker: _RowMaker, report: BuildReport, frequencies: Frequencies
) -> set[str]:
    """Every headword, and every form if they are few enough. Or else those that are in use."""
    forms: Iterable[str] | None = _all_forms(maker.dictionary, headwords)
    if forms is None:
        forms = frequencies.shares or _likely_forms(maker.dictionary, headwords)
        if not frequencies:
            report.warn(
                f"{maker.dic_name} makes over {MOST_FORMS:,} forms, so only short ones "
                "were taken; pass --frequencies to take those that are in use"
            )
    return {*map(maker.dictionary.key, forms), *(maker.dictionary.key(h.text) for h in headwords)}


def _all_forms(dictionary: HunspellDictionary, headwords: Iterable[Headword]) -> set[str] | None:
    """None if there are over `MOST_FORMS`."""
    forms: set[str] = set()
    for headword in headwords:
        for form in dictionary.candidates(headword):
            forms.add(form)
            if len(forms) > MOST_FORMS:
                return None
    return forms


def _likely_forms(dictionary: HunspellDictionary, headwords: Sequence[Headword]) -> set[str]:
    """The shortest forms of the shortest headwords, since frequent words are short."""
    forms: set[str] = set()
    for headword in sorted(headwords, key=lambda each: (each.text[:1].isupper(), len(each.text))):
        candidates = dict.fromkeys(islice(dictionary.candidates(headword), _FORMS_TO_CHOOSE_FROM))
        forms.update(nsmallest(_FORMS_OF_HEADWORD, candidates, key=len))
        if len(forms) > MOST_FORMS - _FORMS_OF_HEADWORD:
            break
    return forms
