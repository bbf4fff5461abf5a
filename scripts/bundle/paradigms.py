"""Inflection in languages whose lemmas carry an ending of their own, such as `hablar`.

The grammar file is a suffix grammar (see suffix_grammar.py) whose changes apply to the *base*,
the lemma without its citation ending. It has these keys too:

    letters = "a-zñ"              # the alphabet, as a regex class
    bound_stems = true            # the stem is the base (`книг #а`), not the lemma (`hablar #amos`)
    respelled = "ándo=ando"       # suffixes that are another's spelling variant
    roots = "mercado"             # lemmas that only look derived
    participles = 'ado$>ar'       # rules that find the verb of a lemma that is its participle
    hosts = 'ándome$>ando'        # rules that take the clitics off a verb's form
    respelled_lemmas = 'ß$>ss'    # rules for lemmas that the dictionary spells in an old way

    [classes.verb]
    citations = "ar er -"         # how a lemma may end; `-` is no ending
    capital = true                # only lemmas with a capital; other classes then take none

    [classes.participle]
    of = "verb"                   # a further paradigm of that part of speech
    prefixes = "ge"               # inflectional prefixes; `nej+ne` is two
    implied = "#te"               # the suffix that a changed stem stands for
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bundle.suffix_grammar import Parse, SuffixGrammar

UNINFLECTED = ""
_VOWEL = re.compile("[aeiouyàáâãäåèéêëěíìîïóòôõöúùûüůýąęаеёиоуыэюя]|[^aeiou][rl][^aeiou]")


class Lexeme(NamedTuple):
    lemma: str
    part: str
    """The part of speech. One that the grammar has no class for does not inflect."""


class Affixes(NamedTuple):
    """What makes a form of a lexeme, and how many changes of the base that takes."""

    changes: int
    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]


@dataclass(frozen=True)
class _Paradigm:
    name: str
    prefixes: tuple[tuple[str, ...], ...]
    implied: str


class Paradigms:
    def __init__(self, path: Path) -> None:
        self.grammar = SuffixGrammar(path)
        self.settings = tomllib.loads(path.read_text("utf-8"))
        self.word = re.compile(f"[{self.settings['letters']}]+", re.IGNORECASE)
        self.bound_stems: bool = self.settings.get("bound_stems", False)
        self._respelled = dict(pair.split("=") for pair in self._listed(self.settings, "respelled"))
        classes = self.settings["classes"]
        self._citations = {
            part: sorted((ending.strip("-") for ending in endings), key=len, reverse=True)
            for part, table in classes.items()
            if (endings := self._listed(table, "citations"))
        }
        self.capital_parts = {part for part, table in classes.items() if table.get("capital")}
        self._paradigms: dict[str, list[_Paradigm]] = {}
        for name, table in classes.items():
            prefixes = [tuple(chain.split("+")) for chain in self._listed(table, "prefixes")]
            paradigm = _Paradigm(name, ((), *prefixes), table.get("implied", ""))
            self._paradigms.setdefault(table.get("of", name), []).append(paradigm)
        self.citation = cache(self._citation)

    def inflects(self, lexeme: Lexeme) -> bool:
        return lexeme.part in self._citations

    def lexemes(self, lemma: str) -> list[Lexeme]:
        """What a lemma could be, by its capital and its ending."""
        return [
            Lexeme(lemma, part)
            for part, citations in self._citations.items()
            if lemma.endswith(tuple(citations))
            and (not self.capital_parts or (part in self.capital_parts) != lemma.islower())
        ]

    def base(self, lexeme: Lexeme) -> str:
        return lexeme.lemma.removesuffix(self.citation(lexeme))

    def affixes(self, word: str, lexeme: Lexeme, base: str | None = None) -> Affixes | None:
        """The simplest way in which the grammar makes `word` of `lexeme`."""
        base = (base or self.base(lexeme)).lower()
        found = [
            self._affixes(lexeme, paradigm, prefixes, parse)
            for paradigm, prefixes, rest in self._unprefixed(word, lexeme)
            for parse in self.grammar.parses(base, rest, paradigm.name)
            if parse.changes or not paradigm.implied
        ]
        return min(found, key=_complexity, default=None)

    def irregular_affixes(self, word: str, lexeme: Lexeme) -> Affixes | None:
        """The affixes around a stem that no rule gives, but that is much like the base."""
        base = self.base(lexeme).lower()
        found = [
            self._affixes(lexeme, paradigm, prefixes, parse)
            for paradigm, prefixes, rest in self._unprefixed(word, lexeme)
            if not paradigm.implied and rest[:1] == base[:1]
            if (parse := self.grammar.parse(base, rest, paradigm.name))
            if len(parse.stem) <= len(base) + 1
        ]
        return min(found, key=lambda each: (-len(each.prefixes), each), default=None)

    def _unprefixed(
        self, word: str, lexeme: Lexeme
    ) -> Iterator[tuple[_Paradigm, tuple[str, ...], str]]:
        word = word.lower()
        for paradigm in self._paradigms.get(lexeme.part, ()):
            for prefixes in paradigm.prefixes:
                if word.startswith(written := "".join(prefixes)):
                    yield paradigm, prefixes, word[len(written) :]

    def _affixes(
        self, lexeme: Lexeme, paradigm: _Paradigm, prefixes: tuple[str, ...], parse: Parse
    ) -> Affixes:
        written = parse.ending.suffixes
        suffixes = [self._respelled.get(suffix, suffix) for suffix in written]
        holds_lemma = not (self.bound_stems or parse.changes or prefixes)
        if holds_lemma and self.citation(lexeme) in (*written[:1], *suffixes[:1]):
            del suffixes[0]
        return Affixes(
            parse.changes,
            tuple(f"{prefix}#" for prefix in prefixes),
            (*paradigm.implied.split(), *(f"#{suffix}" for suffix in suffixes)),
        )

    def _citation(self, lexeme: Lexeme) -> str:
        """The longest citation ending that leaves a syllable, or else the shortest."""
        lemma = lexeme.lemma.lower()
        fitting = [
            ending
            for ending in self._citations.get(lexeme.part, ())
            if lemma.endswith(ending) and lemma != ending
        ]
        leave_syllable = (end for end in fitting if _VOWEL.search(lemma.removesuffix(end)))
        return next(leave_syllable, fitting[-1] if fitting else "")

    @staticmethod
    def _listed(table: dict[str, str], key: str) -> list[str]:
        return table.get(key, "").split()


def _complexity(affixes: Affixes) -> tuple[int, int, int, Affixes]:
    return affixes.changes, len(affixes.suffixes), sum(map(len, affixes.suffixes)), affixes
