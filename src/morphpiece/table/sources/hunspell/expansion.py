"""Choosing the words to take from a dictionary, whose rules may make billions."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import islice

from morphpiece.table.sources.hunspell.dictionary import HunspellDictionary
from morphpiece.table.sources.hunspell.parsing import Headword

MOST_FORMS = 300_000
_FORMS_OF_HEADWORD = 100
_FORMS_TO_CHOOSE_FROM = 500


def all_forms(dictionary: HunspellDictionary, headwords: Iterable[Headword]) -> set[str] | None:
    """None if there are over `MOST_FORMS`."""
    forms: set[str] = set()
    for headword in headwords:
        for form in dictionary.candidates(headword):
            forms.add(form)
            if len(forms) > MOST_FORMS:
                return None
    return forms


def likely_forms(dictionary: HunspellDictionary, headwords: Sequence[Headword]) -> set[str]:
    """The shortest forms of the shortest headwords, since frequent words are short."""
    forms: set[str] = set()
    for headword in sorted(headwords, key=lambda each: (each.text[:1].isupper(), len(each.text))):
        candidates = dict.fromkeys(islice(dictionary.candidates(headword), _FORMS_TO_CHOOSE_FROM))
        forms.update(nsmallest(_FORMS_OF_HEADWORD, candidates, key=len))
        if len(forms) > MOST_FORMS - _FORMS_OF_HEADWORD:
            break
    return forms
