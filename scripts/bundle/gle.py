"""Irish: simplemma's dictionary, with a mutated word as a prefix and its radical form."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from bundle.common import frequent_pairs
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.lexicon import function_words
from morphpiece.table.rows import Inflection, Row, Segmentation
from morphpiece.table.sources.sources import read_rows

Mutations = list[tuple[re.Pattern[str], str, str]]
"""The letters that give way, those that take their place, and the prefix that stands for that."""


def simplemma(context: Workspace, *, mutations: list[list[str]], sure: str) -> Iterator[Row]:
    """A mutation is a regex for a word's start, and its new letters.

    `sure` matches the starts that only a mutation gives, whatever the dictionary says.
    """
    rules = [(re.compile(f"(?i){start}"), new, f"{new}#") for start, new in mutations]
    rows = read_rows(f"simplemma:{context.language}")
    lemmas = {row.word: row.lemma for row in rows if isinstance(row, Inflection)}
    lemmas = {word: lemma for word, lemma in lemmas.items() if min(len(word), len(lemma)) > 1}
    particles = function_words(context.language) | context.grammar.roots
    used, is_sure = context.frequencies.of, re.compile(f"(?i){sure}").match
    mutated = {
        word: split
        for word, split in _mutated(lemmas, rules, is_sure, context).items()
        if word.lower() not in particles
    }
    # A radical form is in use if one of its mutations is.
    needed = {radical for word, (_, radical) in mutated.items() if used(word)}
    radicals = [(lemma, word) for word, lemma in lemmas.items() if word not in mutated]
    pairs = dict.fromkeys(frequent_pairs(context, radicals, rare_lemmas=True))
    pairs |= dict.fromkeys(pair for pair in radicals if pair[1] in needed)
    yield from (Inflection(lemma, word, "", (), "", 0) for lemma, word in pairs)
    yield from (Inflection(word, word, "", (), "", 0) for word in sorted(particles))
    known = {word for _, word in pairs}
    for word, (prefix, radical) in sorted(mutated.items()):
        if radical in known and (radical in needed or used(radical) or word in lemmas):
            yield Segmentation(word, (prefix, radical), True, "", 0)


def _mutated(
    lemmas: Mapping[str, str],
    rules: Mutations,
    is_sure: Callable[[str], object],
    context: Workspace,
) -> dict[str, tuple[str, str]]:
    """The prefix and the radical of each mutated form that is not another lemma's word."""
    sizes = Counter(lemmas.values())
    found: dict[str, tuple[str, str]] = {}
    # Of two radicals with one mutated form, the commoner gets it.
    for radical in sorted(lemmas, key=lambda word: (-context.frequencies.of(word), word)):
        lemma = lemmas[radical]
        if radical[1:] != radical[1:].lower() or is_sure(radical):
            continue
        for start, letters, prefix in rules:
            if match := start.match(radical):
                word = letters + radical[match.end() :]
                if match[0] and radical.istitle():
                    word = word.capitalize()
                listed = lemmas.get(word, lemma)
                is_own = listed == lemma or (listed == word and sizes[word] == 1)
                if is_sure(word) or (is_own and (start.match(lemma) or not match[0])):
                    found.setdefault(word, (prefix, radical))
    return {word: split for word, split in found.items() if split[1] not in found}
