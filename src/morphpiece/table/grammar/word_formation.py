"""How a lexeme is made of others: by a suffix, a prefix or compounding."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from morphpiece.table.grammar.compounds import CompoundSplitter, Part, likeliest
from morphpiece.table.grammar.definition import ADVERB, PARENT, Formation, Linker
from morphpiece.table.grammar.lexemes import Lexemes
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme

# A word more than this many times as frequent as its parent is a root.
MOST_EXCESS_ATTESTED = 12.0
MOST_EXCESS_PREFIXED = 8.0
MOST_EXCESS_REGULAR = 3.0
SHORTEST_PARENT = 3
SHORT_STEM = 4
COMMON_LEXEME = 5e-5
SHORTEST_UNLISTED_COMPOUND = 8
# What a linking element or a lost ending costs, against the plain joining of two words.
LINK_DISCOUNT = 0.3


class Suffixed(NamedTuple):
    parent: Lexeme
    suffixes: tuple[str, ...]


class Fronted(NamedTuple):
    """`parent` inflects behind `letters`, which are a prefix or a modifier and its link."""

    parent: Lexeme
    letters: str
    morphemes: tuple[str, ...]
    modifier: Lexeme | None = None


class Derivations:
    def __init__(self, lexicon: Lexemes, attested: Collection[tuple[str, str]]) -> None:
        """`attested` holds pairs of a parent and its derivative."""
        self.paradigms = paradigms = lexicon.paradigms
        self.families = lexicon.families()
        self.attested = attested
        self.readings = lexicon.readings
        self.suffixes: defaultdict[str, list[Formation]] = defaultdict(list)
        self.prefixes: defaultdict[str, list[Formation]] = defaultdict(list)
        for rule in paradigms.grammar.formations:
            is_prefix = any(morpheme.endswith("#") for morpheme in rule.morphemes)
            (self.prefixes if is_prefix else self.suffixes)[rule.letters].append(rule)
        self.by_lemma: defaultdict[str, list[Lexeme]] = defaultdict(list)
        self.by_stem: defaultdict[str, list[tuple[Lexeme, int]]] = defaultdict(list)
        for lexeme in filter(
            paradigms.inflects, self.families if self.suffixes or self.prefixes else ()
        ):
            self.by_lemma[lexeme.lemma.lower()].append(lexeme)
            base = paradigms.base(lexeme).lower()
            for stem, changes in paradigms.suffixes.stems(base, PARENT).items():
                if len(stem) >= SHORTEST_PARENT:
                    self.by_stem[stem].append((lexeme, changes))

    def step(self, lexeme: Lexeme) -> Suffixed | Fronted | None:
        """The last step in making `lexeme`: a listed one if possible, from the likeliest parent."""
        steps: list[tuple[Suffixed | Fronted, int]] = [*self._suffixed(lexeme)]
        steps += self._prefixed(lexeme)
        best = max(steps, key=lambda each: self._merit(lexeme, *each), default=None)
        return best and best[0]

    def inflected(self, lexeme: Lexeme) -> Suffixed | None:
        """A lemma that is a form of a smaller one too, as `running` is."""
        parent = self.readings.get(lexeme.lemma, lexeme)
        if self.paradigms.grammar.bound_stems or self._size(parent) >= self._size(lexeme):
            return None
        affixes = self.paradigms.affixes(lexeme.lemma, parent)
        if affixes and affixes.suffixes and not affixes.prefixes:
            return Suffixed(parent, affixes.suffixes)
        return None

    def _suffixed(self, lexeme: Lexeme) -> Iterator[tuple[Suffixed, int]]:
        lemma = lexeme.lemma.lower()
        citation = self.paradigms.citation(lexeme) if self.paradigms.grammar.bound_stems else ""
        for cut in range(SHORTEST_PARENT, len(lemma) + 1):
            for rule in self.suffixes.get(lemma[cut:], ()):
                for parent, changes in self.by_stem.get(lemma[:cut], ()):
                    letters = "".join(suffix[1:] for suffix in rule.morphemes)
                    if letters.endswith(citation) and self._allows(
                        rule, parent, lexeme, MOST_EXCESS_REGULAR / (1 + changes)
                    ):
                        yield Suffixed(parent, _without(citation, rule.morphemes)), changes

    def _prefixed(self, lexeme: Lexeme) -> Iterator[tuple[Fronted, int]]:
        lemma, base = lexeme.lemma.lower(), self.paradigms.base(lexeme).lower()
        for cut in range(1, len(lemma) - SHORTEST_PARENT + 1):
            for rule in self.prefixes.get(lemma[:cut], ()):
                parents = [(parent, 0) for parent in self.by_lemma.get(lemma[cut:], ())]
                if self.paradigms.grammar.bound_stems and lexeme.part == "verb":
                    # An imperfective such as переписывать has a base, but no lemma, as its parent.
                    alike = self.by_stem.get(base[cut:], ())
                    parents += [(parent, 1) for parent, changes in alike if not changes]
                for parent, changes in parents:
                    if self._allows(rule, parent, lexeme, MOST_EXCESS_PREFIXED):
                        yield Fronted(parent, lemma[:cut], rule.morphemes), changes

    def _allows(self, rule: Formation, parent: Lexeme, lexeme: Lexeme, most_excess: float) -> bool:
        # Without forms a word's part is not known, and only a bound stem needs it.
        any_part = rule.part == ADVERB or not self.paradigms.grammar.bound_stems
        if parent.part != rule.parent_part or not (
            lexeme.part == rule.part or (lexeme.part == UNINFLECTED and any_part)
        ):
            return False
        if (parent.lemma, lexeme.lemma) in self.attested:
            most_excess = MOST_EXCESS_ATTESTED
        elif not rule.regular or any(map(self.paradigms.is_name, (lexeme, parent))):
            return False
        if self._is_lexicalised(parent, lexeme):
            return False
        is_simpler = self._size(parent) < self._size(lexeme)
        return is_simpler and self.families[lexeme] <= most_excess * self.families[parent]

    def _is_lexicalised(self, parent: Lexeme, lexeme: Lexeme) -> bool:
        """A common word is not understood through a short stem, as `parlement` has `parl`."""
        stem, base = (len(self.paradigms.base(each)) for each in (parent, lexeme))
        return self.families[lexeme] >= COMMON_LEXEME and stem <= SHORT_STEM and 2 * stem < base

    def _size(self, lexeme: Lexeme) -> tuple[int, bool]:
        """Each step leads to a smaller lexeme, so that no derivation runs in a circle."""
        return len(self.paradigms.base(lexeme)), lexeme.part != "verb"

    def _merit(self, lexeme: Lexeme, step: Suffixed | Fronted, changes: int) -> tuple[Any, ...]:
        is_attested = (step.parent.lemma, lexeme.lemma) in self.attested
        return is_attested, -changes, self.families[step.parent], repr(step)


def _without(citation: str, suffixes: tuple[str, ...]) -> tuple[str, ...]:
    """The suffixes of a lemma less its citation ending, which may span the last few."""
    kept, left = list(suffixes), len(citation)
    while kept and left >= len(kept[-1]) - 1:
        left -= len(kept.pop()) - 1
    if left:
        kept[-1] = kept[-1][:-left]
    return tuple(kept)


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
            if lexeme.part == link.part and lemma.endswith(link.after) and lemma.endswith(link.drop)
        )
        added = (f"#{link.add}",) if link.add else ()
        for spelling, (lemma, frequency) in fitting.items():
            linked = spelling.removesuffix(link.drop) + link.add
            yield linked, Part(lemma + added, frequency * LINK_DISCOUNT)

    def _forms(self, link: Linker) -> Iterator[tuple[str, Part]]:
        endings = tuple(suffix[1:] for suffix in link.form)
        for word, lexeme in self.lexicon.readings.items():
            is_fitting = lexeme.part == link.part and lexeme.lemma.endswith(link.after)
            if is_fitting and word.endswith(endings) and self.lexemes.get(lexeme.lemma) == lexeme:
                affixes = self.lexicon.paradigms.affixes(word, lexeme)
                if affixes and len(affixes.suffixes) == 1 and affixes.suffixes[0] in link.form:
                    morphemes = (lexeme.lemma, *affixes.suffixes)
                    yield word.lower(), Part(morphemes, self.lexicon.frequencies[word])
