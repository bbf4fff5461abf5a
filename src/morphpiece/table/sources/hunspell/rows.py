"""A dictionary's words as lemmas and forms.

A suffix rule may add a whole chain of suffixes, and letters of the stem too, so the builder finds
the suffixes. Prefixes are taken from the rules, which know that `menulis` is `men#` and `tulis`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from sys import intern

from morphpiece.core.morphemes import Role, marked
from morphpiece.io.documents import Text
from morphpiece.io.progress import track
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Inflection
from morphpiece.table.sources.format import Noise, checked_word
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.hunspell import expansion
from morphpiece.table.sources.hunspell.dictionary import HunspellDictionary, WordForm
from morphpiece.table.sources.hunspell.files import DictionaryReader, stated_licence
from morphpiece.table.sources.hunspell.parsing import Headword
from morphpiece.table.sources.hunspell.spelling import Spelling
from morphpiece.table.sources.listing import ReadOptions


def dictionary_rows(
    dic: Text, aff: Text, report: BuildReport, options: ReadOptions, frequencies: Frequencies
) -> Iterator[Inflection]:
    dropped_before = report.dropped.total()
    reader = DictionaryReader(report, options.skip_bad_rows)
    affixes = reader.affixes(aff, options.encoding)
    headwords = list(track(reader.headwords(dic, affixes), f"Reading {dic.name}"))
    dictionary = HunspellDictionary(aff.name, affixes, headwords, frequencies.fold)
    maker = _RowMaker(dictionary, Spelling(affixes), dic.name, aff.name)
    headwords = list(_usable(headwords, maker, report))
    keys = _chosen_keys(headwords, maker, report, frequencies)
    dropped, count, inflects = report.dropped.total() - dropped_before, 0, False
    for row in maker.rows(keys):
        count += 1
        inflects = inflects or row.word != row.lemma
        yield row
    report.sources.append((dic.name, "a Hunspell dictionary", count + dropped))
    if licence := stated_licence(aff, dic):
        report.licences[dic.name] = licence
    if count and not inflects:
        report.warn(
            f"no rule of {aff.name} makes a form of a word in {dic.name}, so all stay whole; "
            "add a source of lemmas and forms, or use `morphpiece table induce`"
        )


@dataclass(frozen=True)
class _RowMaker:
    dictionary: HunspellDictionary
    spelling: Spelling
    dic_name: str
    aff_name: str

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
    forms: Iterable[str] | None = expansion.all_forms(maker.dictionary, headwords)
    if forms is None:
        forms = frequencies.shares or expansion.likely_forms(maker.dictionary, headwords)
        if not frequencies:
            report.warn(
                f"{maker.dic_name} makes over {expansion.MOST_FORMS:,} forms, so only short ones "
                "were taken; pass --frequencies to take those that are in use"
            )
    return {*map(maker.dictionary.key, forms), *(maker.dictionary.key(h.text) for h in headwords)}
