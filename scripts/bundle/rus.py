"""Russian: OpenCorpora's lemmas and forms, which the recipe's grammar splits."""

import importlib
from collections.abc import Iterator
from functools import cache
from typing import Any

from bundle.common import make_importable
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.rows import Inflection

_OPENCORPORA_PARTS = {
    "N": "NOUN",
    "ADJ": "ADJF ADJS COMP",
    "V": "VERB INFN PRTF PRTS GRND",
    "ADV": "ADVB PRED",
}
_PART_BY_TAG = {tag: part for part, tags in _OPENCORPORA_PARTS.items() for tag in tags.split()}
_NAME_TAGS = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"}
_UNINFLECTED_TAGS = {"Fixd", "Abbr", "Apro"}


def pymorphy(context: Workspace) -> Iterator[Inflection]:
    """Each frequent word's likeliest reading."""
    make_importable(context, "pymorphy3", "pymorphy3-dicts-ru", "dawg2-python")
    data = context.package("pymorphy3-dicts-ru") / "pymorphy3_dicts_ru" / "data"
    analyzer = importlib.import_module("pymorphy3").MorphAnalyzer(path=str(data))

    @cache
    def declines_as_adjective(lemma: str) -> bool:
        forms = (form.word for parse in analyzer.parse(lemma) for form in parse.lexeme)
        return any(form == lemma[:-2] + ending for form in forms for ending in ("ого", "его", "ую"))

    for word in filter(analyzer.word_is_known, context.frequent.shares):
        lemma, part = _opencorpora_lexeme(word, analyzer.parse(word)[0])
        if part == "N" and lemma.endswith(("ый", "ий", "ой", "ое", "ее", "ая")):
            part = "ADJ" if declines_as_adjective(lemma.lower()) else "N"
        yield Inflection(lemma, word if lemma.islower() else word.title(), part, (), "", 0)


def _opencorpora_lexeme(word: str, parse: Any) -> tuple[str, str]:
    tags = parse.tag.grammemes
    part = _PART_BY_TAG.get(parse.tag.POS, "PART") if not tags & _UNINFLECTED_TAGS else "PART"
    lemma = word if part in ("ADV", "PART") else parse.normal_form
    return lemma.title() if tags & _NAME_TAGS else lemma, part
