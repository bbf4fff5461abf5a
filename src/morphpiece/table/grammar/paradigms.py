"""Inflection: the affixes that make a form of a lexeme.

A lemma may carry an ending of its own, as `hablar` does. The grammar's changes apply to the
*base*, which is the lemma without that citation ending.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from morphpiece.core.language import orthography
from morphpiece.core.letters import plain, shared_letters
from morphpiece.table.grammar.definition import PARENT, Grammar, OrderPlace, Rewrite, WordClass

# Below this likeness to every stem of a lemma, a form is suppletive or the source is wrong.
_LEAST_LIKENESS = 0.7
# Stages multiply a lemma's stems, so rules that match anything would never end.
_MOST_STEMS = 2_000
_MOST_CHAINS = 64
_CACHED = 1 << 17
_LAST_LETTER = re.compile(r"[\w\[\]^]*(\w)\$")

UNINFLECTED = ""
_SYLLABLE = re.compile("[aeiouyæøıаеиоуъыэюяієαεηιουωաեէըիոօაეიოუ]|[^aeiou][rl][^aeiou]")


class SuffixChain(NamedTuple):
    """A chain of suffixes, and the slot that each fills."""

    suffixes: tuple[str, ...]
    slots: tuple[str, ...]


class Parse(NamedTuple):
    """A form is `stem` as written, `changes` rules away from its lemma, and then `ending`."""

    stem: str
    changes: int
    ending: SuffixChain

    @property
    def suffixes(self) -> tuple[str, ...]:
        return tuple(f"#{suffix}" for suffix in self.ending.suffixes)


class SuffixGrammar:
    """A grammar's rules at work: the stems of a lemma, and the chains of suffixes behind them."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._slots = {slot: frozenset(suffixes) for slot, suffixes in grammar.slots.items()}
        self._irregular = {lemma.lower(): stems for lemma, stems in grammar.irregular.items()}
        self._longest = max((len(s) for slot in grammar.slots.values() for s in slot), default=0)
        self._unruly = 1 + max(len(each.changes) for each in grammar.classes.values())
        # Lemmas and endings recur in many forms.
        self.stems = lru_cache(_CACHED)(self._stems)
        self.endings = lru_cache(_CACHED)(self._endings)
        self._rules = lru_cache(_CACHED)(self._rules_for)
        self._filled = lru_cache(_CACHED)(self._fill)

    def parse(
        self, lemma: str, form: str, word_class: str, *, filled: Collection[str] = ()
    ) -> Parse | None:
        """The best parse: nearest to `filled`, then fewest changes, then fewest suffixes.

        `filled` names the slots that the source's tags say the form has. If no rule gives the
        stem, the one most like a stem of the lemma is taken.
        """
        return min(
            [*self.parses(lemma, form, word_class)] or self._nearest(lemma, form, word_class),
            key=lambda parse: (
                -sum(slot in filled for slot in parse.ending.slots),
                sum(slot not in filled for slot in parse.ending.slots) if filled else 0,
                parse.changes,
                len(parse.ending.suffixes),
                -len(parse.stem),
                parse,
            ),
            default=None,
        )

    def parses(self, lemma: str, form: str, word_class: str) -> Iterator[Parse]:
        """Every way in which the rules alone make `form` of `lemma`."""
        for stem, changes in self.stems(lemma, word_class).items():
            if form.startswith(stem):
                for ending in self.endings(form[len(stem) :], word_class):
                    if self.allows(lemma, stem, ending):
                        yield Parse(stem, changes, ending)

    def allows(self, lemma: str, stem: str, ending: SuffixChain) -> bool:
        if not self._grammar.forbidden:
            return True
        written = "+".join((f"{lemma}:{stem}", *ending.suffixes))
        return not any(pattern.search(written) for pattern in self._grammar.forbidden)

    def _nearest(self, lemma: str, form: str, word_class: str) -> list[Parse]:
        stems = [
            plain(stem) for stem, changes in self.stems(lemma, word_class).items() if changes < 2
        ]
        scored = [
            (_likeness(form[:cut], stems), cut, endings)
            for cut in range(1, min(len(form), len(lemma) + 3) + 1)
            if (endings := self.endings(form[cut:], word_class))
        ]
        best = max([_LEAST_LIKENESS, *(likeness for likeness, _, _ in scored)])
        return [
            Parse(form[:cut], self._unruly, ending)
            for likeness, cut, endings in scored
            if likeness == best
            for ending in endings
            if self.allows(lemma, form[:cut], ending)
        ]

    def _stems(self, lemma: str, word_class: str) -> Mapping[str, int]:
        """Each way to write `lemma` before a suffix, and the number of changes it takes."""
        stems = {lemma: 0} | dict.fromkeys(self._irregular.get(lemma, ()), 0)
        rules = self._grammar.classes.get(word_class)
        for stage in range(len(rules.changes) if rules else 0):
            for stem, changes in list(stems.items())[:_MOST_STEMS]:
                for rule in self._rules(word_class, stage, stem[-1:]):
                    if rule.pattern.search(stem) and (changed := rule(stem)):
                        stems[changed] = min(changes + 1, stems.get(changed, changes + 1))
        return stems

    def _rules_for(self, word_class: str, stage: int, last_letter: str) -> list[Rewrite]:
        """Most rules name the letter that a stem must end in, which spares trying them."""
        return [
            rule
            for rule in self._grammar.classes[word_class].changes[stage]
            if not (last := _LAST_LETTER.fullmatch(rule.pattern.pattern)) or last[1] == last_letter
        ]

    def _endings(self, letters: str, word_class: str) -> tuple[SuffixChain, ...]:
        """Each chain of suffixes that spells `letters`."""
        orders = self._grammar.classes[word_class].orders
        return tuple(sorted({end for order in orders for end in self._filled(letters, order)}))

    def _fill(self, letters: str, order: tuple[OrderPlace, ...]) -> tuple[SuffixChain, ...]:
        """The shortest chains, for optional slots that share their suffixes give very many."""
        if not letters:
            return (SuffixChain((), ()),) if all(place.optional for place in order) else ()
        chains = []
        for at, (name, optional) in enumerate(order, 1):
            for cut in range(1, min(len(letters), self._longest) + 1):
                for slot in self._grammar.slots_of(name):
                    if letters[:cut] in self._slots[slot]:
                        chains += [
                            SuffixChain((letters[:cut], *rest.suffixes), (slot, *rest.slots))
                            for rest in self._filled(letters[cut:], order[at:])
                        ]
            if not optional:
                break
        return tuple(sorted(set(chains), key=lambda each: (len(each.slots), each))[:_MOST_CHAINS])


def _likeness(written: str, stems: Iterable[str]) -> float:
    """The greatest share of letters that it has in common with one of `stems`."""
    letters = plain(written)
    return max(2 * shared_letters(letters, s) / (len(letters) + len(s)) for s in stems)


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
        self.parts = grammar.parts
        self.capital_parts = {name for name, each in self.parts.items() if each.capital}
        self._paradigms = {
            part: {name: each for name, each in classes.items() if (each.of or name) == part}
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

    def written_stems(self, lexeme: Lexeme) -> set[str]:
        """Each way to write the base in a form."""
        base, names = self.lower(self.base(lexeme)), self._paradigms.get(lexeme.part, ())
        return {stem for name in names for stem in self.suffixes.stems(base, name)}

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
