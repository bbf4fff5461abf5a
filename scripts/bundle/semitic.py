"""Arabic and Hebrew lemmas for search."""

from collections.abc import Iterator

from morphpiece.recipes.workspace import Workspace
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter
from morphpiece.table.entry import stems_of
from morphpiece.table.grammar.lexicon import function_words
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.sources.packaged import simplemma_lemmas


def lemmas(context: Workspace) -> Iterator[tuple[str, str]]:
    """simplemma's, except for function words and the grammar's `splits`.

    Without its vowels, nearly each of those is spelled like a form of some rare word.
    """
    fold = Rewriter(Folding.of([context.language]))
    splits = read_grammar(context.folder / "grammar.toml").clitic_rules.splits
    settled = {word: word for word in sorted(function_words(context.language))}
    settled |= {word: stems_of(morphemes)[0] for word, morphemes in splits.items()}
    listed = simplemma_lemmas(f"simplemma:{context.language}")
    taken = set(fold(settled))
    yield from ((lemma, form) for form, lemma in settled.items())
    for form, folded, lemma in zip(listed, fold(listed), listed.values(), strict=True):
        if folded not in taken:
            yield lemma, form
