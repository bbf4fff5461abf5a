"""Finding the readings of a word from a list of lemmas and a suffix grammar."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from morphpiece.table.grammar.ranking import Candidate
from morphpiece.table.grammar.suffix_grammar import SuffixGrammar


class Lemma(NamedTuple):
    """`stems` are the ways to write it before a suffix that the grammar's rules don't give."""

    word: str
    word_class: str
    stems: tuple[str, ...] = ()


class LemmaIndex:
    def __init__(self, lemmas: Iterable[Lemma], grammar: SuffixGrammar) -> None:
        self._grammar = grammar
        self._by_stem: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        for word, word_class, stems in lemmas:
            for stem in (*grammar.stems(word, word_class), *stems):
                self._by_stem[stem.lower()].add((word, word_class))

    def readings(self, word: str) -> list[Candidate]:
        """The readings of a lower-case word. Of those that differ only in the cuts, the one with
        the longest stem is kept. A name is left out if a common word is spelled like it.
        """
        found = {}
        for cut in range(1, len(word) + 1):
            stem = word[:cut]
            for lemma, word_class in self._by_stem.get(stem, ()):
                for ending in self._grammar.endings(word[cut:], word_class):
                    is_form = word != lemma.lower()
                    if bool(ending.suffixes) == is_form and self._grammar.allows(
                        lemma, stem, ending
                    ):
                        suffixes = (f"#{suffix}" for suffix in ending.suffixes)
                        found[lemma, word_class, ending.slots] = (lemma, *suffixes)
        lemmas = {lemma for lemma, _, _ in found}
        return sorted(
            Candidate(*key, morphemes)
            for key, morphemes in found.items()
            if key[0].islower() or key[0].lower() not in lemmas
        )
