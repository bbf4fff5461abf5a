"""What frequencies and texts show of how the words are used."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.sources.frequencies import Frequencies

# Enough to fill a table once names, foreign words and misspellings have dropped out.
MOST_WORDS = 260_000
NAME_SHARE = 0.5
"""A word that has a capital this often is a name wherever it has one."""
LISTED_NAME_SHARE = 0.05
"""The same for a word that a dictionary lists as a name too."""

_LEAST_WRITTEN = 3


@dataclass(frozen=True)
class Usage:
    frequencies: Frequencies
    written: Counter[str] = field(default_factory=Counter)
    """How often each spelling stands inside a sentence."""
    function_words: frozenset[str] = frozenset()

    def is_name(self, unlisted: str) -> bool:
        """For a folded word that no dictionary has. Texts give listed ones capitals in titles."""
        capitalised, small = self.written[unlisted.title()], self.written[unlisted]
        if capitalised + small >= _LEAST_WRITTEN and not (capitalised and small):
            return capitalised > 0
        return self.frequencies.capital_share(unlisted) >= NAME_SHARE


def frequent_words(frequencies: Frequencies, grammar: Grammar) -> dict[str, float]:
    """The folded words to analyse, the most frequent first."""
    ranked = sorted(frequencies.shares.items(), key=lambda item: (-item[1], item[0]))
    # A word in the second spelling is given the split that it has in the first.
    barred = {"#", *"".join(grammar.second_spelling.values())} - {*"".join(grammar.second_spelling)}
    words = (
        (word, share)
        for word, share in ranked
        if grammar.word.fullmatch(word)
        and len(word) <= MAX_WORD_CHARACTERS
        and barred.isdisjoint(word)
    )
    return dict(islice(words, MOST_WORDS))
