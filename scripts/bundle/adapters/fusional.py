"""Inflecting languages: a dictionary of forms and lemmas, split by the language's grammar.toml."""

import importlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from bundle.context import Workspace
from bundle.lexeme_segmenter import frequent_words, segmentations
from bundle.lexicon import with_parts
from bundle.paradigms import Lexeme, Paradigms
from bundle.suffix_grammar import parse_rules
from morphpiece.table.rows import Segmentation

_OPENCORPORA_PARTS = {
    "noun": "NOUN",
    "adjective": "ADJF ADJS COMP",
    "verb": "VERB INFN PRTF PRTS GRND",
    "adverb": "ADVB PRED",
}
_PART_BY_TAG = {tag: part for part, tags in _OPENCORPORA_PARTS.items() for tag in tags.split()}
_VERB_FORMS, _HOST_FORMS = 3, 6
_NAME_TAGS = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"}
_UNINFLECTED_TAGS = {"Fixd", "Abbr", "Apro"}


def simplemma(context: Workspace, *, code: str) -> Iterator[Segmentation]:
    context.make_importable("simplemma")
    dictionaries = importlib.import_module("simplemma.strategies.dictionaries")
    paradigms = Paradigms(context.folder / "grammar.toml")
    frequencies = frequent_words(context, paradigms)
    lemmas = {
        word: lemma
        for word, lemma in dictionaries.DefaultDictionaryFactory().get_dictionary(code).items()
        if word.casefold() in frequencies and _is_plain(word) and _is_plain(lemma)
        if word.islower() == lemma.islower() and paradigms.word.fullmatch(lemma)
    }
    lemmas |= _lemmas_of_hosts(frequencies, lemmas, paradigms.settings)
    corrected = _corrected_lemmas(Counter(lemmas.values()), paradigms.settings)
    lemmas = {word: corrected[lemma] for word, lemma in lemmas.items()}
    return segmentations(context, paradigms, frequencies, with_parts(lemmas, paradigms))


def _lemmas_of_hosts(
    words: Iterable[str], lemmas: dict[str, str], settings: dict[str, Any]
) -> dict[str, str]:
    """A verb with clitics, which the dictionary lacks or takes for a lemma, has its host's."""
    rules, forms = parse_rules(settings.get("hosts", "")), Counter(lemmas.values())
    found = {}
    for word in words:
        if forms[lemmas.get(word, word)] < _HOST_FORMS:
            hosts = (rule.sub(host, word) for rule, host in rules if rule.search(word))
            verbs = (lemmas[host] for host in hosts if host in lemmas)
            if verb := next((verb for verb in verbs if forms[verb] >= _HOST_FORMS), None):
                found[word] = verb
    return found


def _corrected_lemmas(forms: Counter[str], settings: dict[str, Any]) -> dict[str, str]:
    """By the grammar's `respelled_lemmas`, and by its `participles` where their verb is known."""
    respellings = parse_rules(settings.get("respelled_lemmas", ""))
    participles = parse_rules(settings.get("participles", ""))
    corrected = {}
    for lemma in forms:
        verbs = (rule.sub(verb, lemma) for rule, verb in participles if rule.search(lemma))
        corrected[lemma] = next((verb for verb in verbs if forms[verb] >= _VERB_FORMS), lemma)
        for rule, replacement in respellings:
            corrected[lemma] = rule.sub(replacement, corrected[lemma])
    return corrected


def pymorphy(context: Workspace) -> Iterator[Segmentation]:
    """Russian, from OpenCorpora's dictionary, with each word's likeliest reading."""
    context.make_importable("pymorphy3", "pymorphy3-dicts-ru", "dawg2-python")
    data = context.package("pymorphy3-dicts-ru") / "pymorphy3_dicts_ru" / "data"
    analyzer = importlib.import_module("pymorphy3").MorphAnalyzer(path=str(data))
    paradigms = Paradigms(context.folder / "grammar.toml")
    frequencies = frequent_words(context, paradigms)

    @cache
    def declines_as_adjective(lemma: str) -> bool:
        forms = (form.word for parse in analyzer.parse(lemma) for form in parse.lexeme)
        return any(form == lemma[:-2] + ending for form in forms for ending in ("ого", "его", "ую"))

    readings = {}
    for word in filter(analyzer.word_is_known, frequencies):
        lexeme = _opencorpora_lexeme(word, analyzer.parse(word)[0])
        if lexeme.part == "noun" and lexeme.lemma.endswith(("ый", "ий", "ой", "ое", "ее", "ая")):
            part = "adjective" if declines_as_adjective(lexeme.lemma.lower()) else "noun"
            lexeme = lexeme._replace(part=part)
        readings[word if lexeme.lemma.islower() else word.title()] = lexeme
    return segmentations(context, paradigms, frequencies, readings)


def _opencorpora_lexeme(word: str, parse: Any) -> Lexeme:
    tags = parse.tag.grammemes
    part = _PART_BY_TAG.get(parse.tag.POS, "other") if not tags & _UNINFLECTED_TAGS else "other"
    lemma = word if part in ("adverb", "other") else parse.normal_form
    return Lexeme(lemma.title() if tags & _NAME_TAGS else lemma, part)


def _is_plain(word: str) -> bool:
    """In lower case or with one capital, unlike an abbreviation."""
    return word[1:] == word[1:].lower()
