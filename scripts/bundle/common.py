"""What the adapters share, chiefly the way from each word's chosen reading to a source's rows."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping

from morphpiece.core.language import orthography
from morphpiece.core.letters import caseless
from morphpiece.core.morphemes import Role, role_of
from morphpiece.recipes.forms import frequent_forms
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.ranking import Candidate, Choice, Readings
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Inflection, Row, Segmentation

# Any word may start with a shorter one by chance.
_SHORTEST_PARENT = 3


def make_importable(context: Workspace, *names: str) -> None:
    """Put pinned packages on the import path. Name their dependencies too."""
    for folder in map(context.package, names):
        code = str(next(folder.glob("*-*/src"), folder))  # a source archive has it further down
        if code not in sys.path:
            sys.path.insert(0, code)


def derivations(
    choice: Choice, readings: Readings, is_productive: Callable[[Candidate], bool], *, excess: float
) -> dict[str, tuple[str, ...]]:
    """The lemmas that are a shorter lemma and productive affixes.

    One that is over `excess` times as frequent as its parent is not understood through it.
    """
    totals = choice.lemma_frequencies
    by_class = choice.lexeme_frequencies
    found = {}
    for lemma, frequency in totals.items():
        parents = [
            reading
            for reading in readings.get(lemma, ())
            if len(reading.morphemes) > 1
            and _SHORTEST_PARENT <= len(reading.lemma) < len(lemma)
            and frequency <= excess * by_class.get(reading[:2], 0.0)
            and is_productive(reading)
        ]
        if parents and choice.best.get(lemma, parents[0]).word_class != PARTICLE:
            found[lemma] = max(parents, key=lambda r: (len(r.lemma), totals[r.lemma], r)).morphemes
    return found


def fold(context: Workspace, word: str) -> str:
    """As the frequencies are folded, for the adapters that make them."""
    return caseless(orthography(context.language).lower(word))


def frequent_pairs(
    context: Workspace, pairs: Iterable[tuple[str, str]], *, rare_lemmas: bool = False
) -> list[tuple[str, str]]:
    """The lemmas and forms that a source with `frequent = true` would keep, each once."""
    given = (Inflection(lemma, word, "", (), "", 0) for lemma, word in pairs)
    is_word = context.grammar.word.fullmatch
    kept = frequent_forms(given, context.frequent, is_word, BuildReport(), rare_lemmas=rare_lemmas)
    return list(dict.fromkeys((row.lemma, row.word) for row in kept if isinstance(row, Inflection)))


def most_frequent(frequencies: Mapping[str, float], count: int) -> list[str]:
    """The commonest words that are all letters."""
    words = (word for word in frequencies if word.isalpha())
    return sorted(words, key=lambda word: (-frequencies[word], word))[:count]


def rows(
    entries: Mapping[str, tuple[str, ...]], *, capitalized: Callable[[str], str]
) -> Iterator[Row]:
    """Table rows, in which the forms of a name get its capital.

    A root is given as a bare lemma, so that another source may still derive it.
    """
    split = {
        capitalized(word) if morphemes[0][0].isupper() else word: morphemes
        for word, morphemes in entries.items()
        if len(morphemes) > 1
    }
    for word in sorted(split):
        yield Segmentation(word, split[word], True, "", 0)
    stems = {m for morphemes in entries.values() for m in morphemes if role_of(m) is Role.STEM}
    for stem in sorted(stems - split.keys()):
        yield Inflection(stem, stem, "", (), "", 0)
