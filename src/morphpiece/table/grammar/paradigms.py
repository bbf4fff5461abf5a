"""Inflection: the affixes that make a form of a lexeme.

A lemma may carry an ending of its own, as `hablar` does. The grammar's changes apply to the
*base*, which is the lemma without that citation ending.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from morphpiece.core.language import orthography
from morphpiece.core.letters import plain
from morphpiece.table.grammar.definition import PARENT, Grammar, WordClass
from morphpiece.table.grammar.suffix_grammar import Parse, SuffixGrammar

UNINFLECTED = ""
_SYLLABLE = re.compile("[aeiouyæøıаеиоуъыэюяієαεηιουωաեէըիոօაეიოუ]|[^aeiou][rl][^aeiou]")


class Lexeme(NamedTuple):
    lemma: str
    part: str
    """The part of speech. One that the grammar has no class for does not inflect."""


class Affixes(NamedTuple):
    """What makes a form of a lexeme, and how many changes of the base that takes."""

    changes: int
    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]


class Paradigms:
    def __init__(self, grammar: Grammar, language: str) -> None:
        self.grammar = grammar
        self.suffixes = SuffixGrammar(grammar)
        self.lower = orthography(language).lower
        self.capitalized = orthography(language).capitalized
        classes = {name: each for name, each in grammar.classes.items() if name != PARENT}
        self.parts = {name: each for name, each in classes.items() if each.part == name}
        self.capital_parts = {name for name, each in self.parts.items() if each.capital}
        self._paradigms = {
            part: {name: each for name, each in classes.items() if each.part == part}
            for part in self.parts
        }
        self._longest_prefix = max(len(p) for each in classes.values() for p in each.prefixes)
        self.citation = cache(self._citation)
        self.affixes = cache(self._regular_affixes)
        self._written_affixes = cache(self._marked)

    def inflects(self, lexeme: Lexeme) -> bool:
        return lexeme.part in self.parts

    def is_name(self, lexeme: Lexeme) -> bool:
        return lexeme.lemma[0].isupper() and lexeme.part not in self.capital_parts

    def lexemes(self, lemma: str) -> list[Lexeme]:
        """What a lemma could be, by its capital and its ending."""
        return [
            Lexeme(lemma, part)
            for part, word_class in self.parts.items()
            if lemma.endswith(word_class.citations)
            and (not self.capital_parts or word_class.capital != lemma.islower())
        ]

    def base(self, lexeme: Lexeme) -> str:
        return lexeme.lemma.removesuffix(self.citation(lexeme))

    def stem(self, lexeme: Lexeme) -> str:
        """The morpheme that stands for a lexeme in its forms."""
        if not self.grammar.bound_stems:
            return lexeme.lemma
        return self.grammar.stems.get(lexeme.lemma) or self.base(lexeme)

    def _regular_affixes(self, word: str, lexeme: Lexeme, base: str = "") -> Affixes | None:
        """The simplest way in which the grammar makes `word` of `lexeme`."""
        base = self.lower(base or self.base(lexeme))
        return _simplest(
            self._affixes(lexeme, paradigm, prefixes, parse)
            for name, paradigm, prefixes, rest in self._unprefixed(word, lexeme)
            for parse in self.suffixes.parses(base, rest, name)
            if parse.changes or not paradigm.implied
        )

    def irregular_affixes(self, word: str, lexeme: Lexeme) -> Affixes | None:
        """The affixes around a stem that no rule gives, but that is much like the base."""
        base = self.lower(self.base(lexeme))
        found = [
            self._affixes(lexeme, paradigm, prefixes, parse)
            for name, paradigm, prefixes, rest in self._unprefixed(word, lexeme)
            if not paradigm.implied and plain(rest[:1]) == plain(base[:1])
            if (parse := self.suffixes.parse(base, rest, name))
            if len(parse.stem) <= len(base) + 1
        ]
        return min(found, key=lambda each: (-len(each.prefixes), each), default=None)

    def _unprefixed(
        self, word: str, lexeme: Lexeme
    ) -> Iterator[tuple[str, WordClass, tuple[str, ...], str]]:
        word = self.lower(word)
        for name, paradigm in self._paradigms.get(lexeme.part, {}).items():
            for cut in range(min(len(word), self._longest_prefix + 1)):
                if (prefixes := paradigm.prefixes.get(word[:cut])) is not None:
                    yield name, paradigm, prefixes, word[cut:]

    def _affixes(
        self, lexeme: Lexeme, paradigm: WordClass, prefixes: tuple[str, ...], parse: Parse
    ) -> Affixes:
        return self._written_affixes(
            self.citation(lexeme), parse.changes, prefixes, paradigm.implied, parse.ending.suffixes
        )

    def _marked(
        self,
        citation: str,
        changes: int,
        prefixes: tuple[str, ...],
        implied: tuple[str, ...],
        written: tuple[str, ...],
    ) -> Affixes:
        """A form that holds its whole lemma does not repeat the citation ending."""
        suffixes = [self.grammar.respelled.get(suffix, suffix) for suffix in written]
        holds_lemma = not (self.grammar.bound_stems or changes or prefixes)
        if holds_lemma and citation in (*written[:1], *suffixes[:1]):
            del suffixes[0]
        return Affixes(
            changes,
            tuple(f"{prefix}#" for prefix in prefixes),
            (*implied, *(f"#{suffix}" for suffix in suffixes)),
        )

    def _citation(self, lexeme: Lexeme) -> str:
        """The longest citation ending that leaves a syllable, or else the shortest."""
        lemma = self.lower(lexeme.lemma)
        citations = self.parts[lexeme.part].citations if self.inflects(lexeme) else ()
        fitting = [ending for ending in citations if lemma.endswith(ending) and lemma != ending]
        leave_syllable = (e for e in fitting if _SYLLABLE.search(plain(lemma.removesuffix(e))))
        return next(leave_syllable, fitting[-1] if fitting else "")


def _simplest(found: Iterable[Affixes]) -> Affixes | None:
    """Fewest changes, then fewest suffixes, then the shortest. A change alone comes last."""

    def cost(each: Affixes) -> tuple[bool, int, int, int, Affixes]:
        is_unmarked = bool(each.changes) and not (each.prefixes or each.suffixes)
        return is_unmarked, each.changes, len(each.suffixes), len("".join(each.suffixes)), each

    return min(found, key=cost, default=None)
