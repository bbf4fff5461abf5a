"""Icelandic: every reading of each frequent word in BÍN, the Database of Icelandic Morphology."""

from collections.abc import Iterator
from importlib import import_module

from bundle.common import make_importable
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.rows import Inflection

_PARTS = {"kk": "N", "kvk": "N", "hk": "N", "lo": "ADJ", "so": "V", "ao": "ADV"}


def inflections(context: Workspace) -> Iterator[Inflection]:
    make_importable(context, "islenska", "islenska-data", "cffi", "typing-extensions")
    database = import_module("islenska").Bin(only_bin=True)
    for folded in context.frequent.shares:
        for word in (folded, folded.title()):
            entries = database.lookup(word)[1]
            readings = {
                (each.ord, _PARTS.get(each.ofl, "PART")) for each in entries if each.bmynd == word
            }
            inflected = {lemma for lemma, part in readings if part != "PART"}
            for lemma, part in sorted(readings):
                if lemma.isalpha() and not (part == "PART" and lemma in inflected):
                    yield Inflection(lemma, word, part, (), "", 0)
