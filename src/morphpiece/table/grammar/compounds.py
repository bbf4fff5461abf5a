"""Splitting a compound into a modifier and a head, by the frequencies of its parts.

The best split has the most frequent parts (Koehn and Knight 2003). Each call makes one cut:
a part that is a compound itself is cut when its own turn comes.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import NamedTuple

from morphpiece.table.grammar.definition import Linker
from morphpiece.table.grammar.lexicon import Lexemes
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme

# A short string turns up inside words by chance, so it must be a common word to count as a part.
LEAST_FREQUENCY_BY_LENGTH = {3: 8e-6, 4: 1.5e-6, 5: 3e-7}
SHORTEST_PART = 3
# A word this many times as frequent as its rarer part is not understood through that part.
MOST_EXCESS = 4.0
SHORTEST_UNLISTED_COMPOUND = 8
# What a linking element or a lost ending costs, against the plain joining of two words.
LINK_DISCOUNT = 0.3


class Fronted(NamedTuple):
    """`parent` inflects behind `letters`, which are a prefix or a modifier and its link."""

    parent: Lexeme
    letters: str
    morphemes: tuple[str, ...]
    modifier: Lexeme | None = None


class Part(NamedTuple):
    """What a stretch of a compound stands for: a lemma, then any linking element."""

    morphemes: tuple[str, ...]
    frequency: float


@dataclass(frozen=True)
class CompoundSplitter:
    """Both mappings are keyed by lower-case spelling. See `likeliest`."""

    modifiers: Mapping[str, Part]
    heads: Mapping[str, Part]

    def split(self, word: str, frequency: float = 0.0) -> tuple[Part, Part] | None:
        """The modifier and head of a lower-case word, or None if it is no compound."""
        return max(self._splits(word, frequency), key=_score, default=None)

    def _splits(self, word: str, frequency: float) -> Iterator[tuple[Part, Part]]:
        for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART + 1):
            head = self.heads.get(word[cut:])
            modifier = head and self.modifiers.get(word[:cut])
            if head and modifier and frequency <= MOST_EXCESS * _rarer(modifier, head):
                yield modifier, head


def likeliest(parts: Iterable[tuple[str, Part]]) -> dict[str, Part]:
    """The most frequent part for each spelling, less those that could be there by chance."""
    best: dict[str, Part] = {}
    for spelling, part in parts:
        least = LEAST_FREQUENCY_BY_LENGTH.get(len(spelling), 0.0)
        if len(spelling) < SHORTEST_PART or part.frequency <= least:
            continue
        rival = best.get(spelling)
        if rival is None or (part.frequency, part.morphemes) > (rival.frequency, rival.morphemes):
            best[spelling] = part
    return best


def _rarer(modifier: Part, head: Part) -> float:
    return min(modifier.frequency, head.frequency)


def _score(split: tuple[Part, Part]) -> float:
    modifier, head = split
    return sqrt(modifier.frequency * head.frequency)


class Compounds:
    def __init__(self, lexicon: Lexemes) -> None:
        self.lexicon = lexicon
        self.rules = lexicon.paradigms.grammar.compounds
        self.families = families = lexicon.families() if self.rules.heads else {}
        self.lexemes = {
            lexeme.lemma: lexeme
            for lexeme in sorted(families, key=lambda each: (families[each], each))
            if lexicon.paradigms.inflects(lexeme)
            and not lexicon.paradigms.is_name(lexeme)
            and lexeme.lemma.lower() not in self.rules.not_parts
        }
        self.modifiers = likeliest(self._modifiers())
        lemmas = {lemma: lemma for lemma in self.lexemes}
        self.splitters = {part: self._splitter([part], lemmas) for part in self.rules.heads}
        self.splitters[UNINFLECTED] = self._splitter(self.rules.heads, lemmas)

    def step(self, lexeme: Lexeme, frequency: float) -> Fronted | None:
        lemma = lexeme.lemma.lower()
        # Without forms, a short word or a name is too likely to split by chance.
        is_doubtful = len(lemma) < SHORTEST_UNLISTED_COMPOUND or lemma != lexeme.lemma
        splitter = self.splitters.get(lexeme.part)
        if not splitter or (lexeme.part == UNINFLECTED and is_doubtful):
            return None
        if self.lexicon.paradigms.is_name(lexeme):
            return None
        if not (split := splitter.split(lemma, frequency)):
            return None
        (modifier, *link), (head,) = (part.morphemes for part in split)
        letters = lemma[: -len(head)]
        return Fronted(self.lexemes[head], letters, tuple(link), self.lexemes[modifier])

    def reading(self, word: str, frequency: float) -> tuple[str, Lexeme] | None:
        """The spelling and lexeme of an unlisted folded word that ends in a form of a head."""
        if len(word) < SHORTEST_UNLISTED_COMPOUND:
            return None
        if not (split := self._form_splitter.split(word, frequency)):
            return None
        (form,) = split[1].morphemes
        head = self.lexicon.readings[form]
        letters = word[: -len(form)] if form.islower() else word[: -len(form)].title()
        return letters + form.lower(), Lexeme(letters + head.lemma.lower(), head.part)

    @cached_property
    def _form_splitter(self) -> CompoundSplitter:
        forms = {word: lexeme.lemma for word, lexeme in self.lexicon.readings.items()}
        return self._splitter(self.rules.heads, forms)

    def _splitter(self, parts: Collection[str], lemmas: Mapping[str, str]) -> CompoundSplitter:
        """Its heads are the words in `lemmas` whose lemma is of one of `parts`."""
        heads = likeliest(
            (word.lower(), Part((word,), self.families[lexeme]))
            for word, lemma in lemmas.items()
            if (lexeme := self.lexemes.get(lemma)) and lexeme.part in parts
            if word.lower() not in self.rules.not_parts
        )
        return CompoundSplitter(self.modifiers, heads)

    def _modifiers(self) -> Iterator[tuple[str, Part]]:
        for lemma, lexeme in self.lexemes.items():
            if lexeme.part in self.rules.bare:
                yield lemma.lower(), Part((lemma,), self.families[lexeme])
        for link in self.rules.links:
            yield from self._forms(link) if link.form else self._linked(link)

    def _linked(self, link: Linker) -> Iterator[tuple[str, Part]]:
        fitting = likeliest(
            (lemma.lower(), Part((lemma,), self.families[lexeme]))
            for lemma, lexeme in self.lexemes.items()
            if lexeme.part == link.part
            and lemma.endswith(link.after or "")
            and lemma.endswith(link.drop)
        )
        added = (f"#{link.add}",) if link.add else ()
        for spelling, (lemma, frequency) in fitting.items():
            linked = spelling.removesuffix(link.drop) + link.add
            yield linked, Part(lemma + added, frequency * LINK_DISCOUNT)

    def _forms(self, link: Linker) -> Iterator[tuple[str, Part]]:
        endings = tuple(suffix[1:] for suffix in link.form)
        for word, lexeme in self.lexicon.readings.items():
            is_fitting = lexeme.part == link.part and lexeme.lemma.endswith(link.after or "")
            if is_fitting and word.endswith(endings) and self.lexemes.get(lexeme.lemma) == lexeme:
                affixes = self.lexicon.paradigms.affixes(word, lexeme)
                if affixes and len(affixes.suffixes) == 1 and affixes.suffixes[0] in link.form:
                    morphemes = (lexeme.lemma, *affixes.suffixes)
                    yield word.lower(), Part(morphemes, self.lexicon.frequencies[word])
