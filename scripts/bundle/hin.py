"""Hindi: simplemma's dictionary, with each verb under its stem, which is a word too."""

from collections.abc import Iterator

from bundle.common import frequent_pairs
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.rows import Inflection
from morphpiece.table.sources.sources import read_rows

_INFINITIVE, _HABITUAL, _PLURAL = "ना", ("ता", "ते", "ती"), ("ओं", "एँ", "एं")
# Most writers put a dot where the dictionary has a crescent.
_CRESCENT, _DOT = "\N{DEVANAGARI SIGN CANDRABINDU}", "\N{DEVANAGARI SIGN ANUSVARA}"


def simplemma(context: Workspace) -> Iterator[Inflection]:
    rows = read_rows("simplemma:hin")
    lemmas = {row.word: row.lemma for row in rows if isinstance(row, Inflection)}
    lemmas |= {
        word.replace(_CRESCENT, _DOT): lemma
        for word, lemma in lemmas.items()
        if _CRESCENT in word and _CRESCENT not in lemma
    }
    pairs = ((lemma, word) for word, lemma in lemmas.items())
    for lemma, word in frequent_pairs(context, pairs, rare_lemmas=True):
        stem = lemma.removesuffix(_INFINITIVE)
        is_verb = stem != lemma and any(lemmas.get(stem + each) == lemma for each in _HABITUAL)
        if is_verb and word.removeprefix(lemma) not in _PLURAL:
            yield Inflection(stem, word, "V", (), "", 0)
        else:
            yield Inflection(lemma, word, "N", (), "", 0)
