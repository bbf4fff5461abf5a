"""Hindi: simplemma's dictionary, with each verb under its stem, which is a word too."""

from collections.abc import Iterator

from bundle.adapters.dictionaries import in_use, simplemma_lemmas
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.rows import Inflection

_INFINITIVE, _HABITUAL = "ना", ("ता", "ते", "ती")


def simplemma(context: Workspace) -> Iterator[Inflection]:
    lemmas = simplemma_lemmas(context, "hi")
    pairs = ((lemma, word) for word, lemma in lemmas.items())
    for lemma, word in in_use(context, pairs, rare_lemmas=True):
        stem = lemma.removesuffix(_INFINITIVE)
        if stem != lemma and any(lemmas.get(stem + ending) == lemma for ending in _HABITUAL):
            yield Inflection(stem, word, "V", (), "", 0)
        else:
            yield Inflection(lemma, word, "N", (), "", 0)
