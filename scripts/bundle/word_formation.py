"""How a lexeme is made of others: by a suffix, a prefix or compounding.

The rules stand in the grammar file of paradigms.py:

    [classes.parent]              # how a parent's base may change before a suffix
    changes = ['c$>qu']

    [regular]                     # applied to any two lexemes that fit
    "verb>noun" = "ung ación=ción amente=a+mente re#"     # as written=as suffixes; `-` is none

    [attested]                    # applied only to pairs that MorphyNet lists
    "noun>noun" = "er"

    [compounds]
    bare = "noun adjective"       # the parts of speech that modify as they stand
    links = [{ part = "noun", drop = "e", add = "s", after = "te" }]
    plural_links = "#er"          # a form with one of these endings modifies too
    heads = "noun adjective"
    not_parts = "schaft ion"
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from bundle.compounds import CompoundSplitter, Linker, Part, likeliest, modifiers_of
from bundle.lexicon import Lexemes
from bundle.paradigms import UNINFLECTED, Lexeme

# A word more than this many times as frequent as its parent is a root.
MOST_EXCESS_ATTESTED = 12.0
MOST_EXCESS_PREFIXED = 8.0
MOST_EXCESS_REGULAR = 3.0
SHORTEST_PARENT = 3
SHORTEST_UNLISTED_COMPOUND = 8


class Suffixed(NamedTuple):
    parent: Lexeme
    suffixes: tuple[str, ...]


class Fronted(NamedTuple):
    """`parent` inflects behind `letters`, which are a prefix or a modifier and its link."""

    parent: Lexeme
    letters: str
    morphemes: tuple[str, ...]
    modifier: Lexeme | None = None


class _Rule(NamedTuple):
    parent_part: str
    part: str
    morphemes: tuple[str, ...]
    regular: bool


class Derivations:
    def __init__(self, lexicon: Lexemes, attested: Collection[tuple[str, str]]) -> None:
        """`attested` holds pairs of a parent and its derivative."""
        self.paradigms = paradigms = lexicon.paradigms
        self.families = lexicon.families()
        self.attested = attested
        self.suffixes: defaultdict[str, list[_Rule]] = defaultdict(list)
        self.prefixes: defaultdict[str, list[_Rule]] = defaultdict(list)
        for kind in ("regular", "attested"):
            for parts, text in paradigms.settings[kind].items():
                for affix in text.split():
                    self._add_rule(parts, affix, regular=kind == "regular")
        self.by_lemma: defaultdict[str, list[Lexeme]] = defaultdict(list)
        self.by_stem: defaultdict[str, list[tuple[Lexeme, int]]] = defaultdict(list)
        for lexeme in filter(paradigms.inflects, self.families):
            self.by_lemma[lexeme.lemma.lower()].append(lexeme)
            base = paradigms.base(lexeme).lower()
            for stem, changes in paradigms.grammar.stems(base, "parent").items():
                if len(stem) >= SHORTEST_PARENT:
                    self.by_stem[stem].append((lexeme, changes))

    def step(self, lexeme: Lexeme) -> Suffixed | Fronted | None:
        """The last step in making `lexeme`: a listed one if possible, from the likeliest parent."""
        steps: list[tuple[Suffixed | Fronted, int]] = [*self._suffixed(lexeme)]
        steps += self._prefixed(lexeme)
        best = max(steps, key=lambda each: self._merit(lexeme, *each), default=None)
        return best and best[0]

    def _add_rule(self, parts: str, affix: str, *, regular: bool) -> None:
        parent_part, part = parts.split(">")
        if affix.endswith("#"):
            self.prefixes[affix[:-1]].append(_Rule(parent_part, part, (affix,), regular))
        else:
            written, _, chain = affix.strip("-").partition("=")
            suffixes = tuple(f"#{suffix}" for suffix in (chain or written).split("+"))
            self.suffixes[written].append(_Rule(parent_part, part, suffixes, regular))

    def _suffixed(self, lexeme: Lexeme) -> Iterator[tuple[Suffixed, int]]:
        lemma = lexeme.lemma.lower()
        citation = self.paradigms.citation(lexeme) if self.paradigms.bound_stems else ""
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
                if self.paradigms.bound_stems and lexeme.part == "verb":
                    # An imperfective such as переписывать has a base, but no lemma, as its parent.
                    alike = self.by_stem.get(base[cut:], ())
                    parents += [(parent, 1) for parent, changes in alike if not changes]
                for parent, changes in parents:
                    if self._allows(rule, parent, lexeme, MOST_EXCESS_PREFIXED):
                        yield Fronted(parent, lemma[:cut], rule.morphemes), changes

    def _allows(self, rule: _Rule, parent: Lexeme, lexeme: Lexeme, most_excess: float) -> bool:
        # Without forms a word's part is not known, and only a bound stem needs it.
        any_part = rule.part == "adverb" or not self.paradigms.bound_stems
        if parent.part != rule.parent_part or not (
            lexeme.part == rule.part or (lexeme.part == UNINFLECTED and any_part)
        ):
            return False
        if (parent.lemma, lexeme.lemma) in self.attested:
            most_excess = MOST_EXCESS_ATTESTED
        elif not rule.regular or self._is_name(lexeme) or self._is_name(parent):
            return False
        is_simpler = self._size(parent) < self._size(lexeme)
        return is_simpler and self.families[lexeme] <= most_excess * self.families[parent]

    def _is_name(self, lexeme: Lexeme) -> bool:
        return lexeme.lemma[0].isupper() and lexeme.part not in self.paradigms.capital_parts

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
        self.rules = lexicon.paradigms.settings.get("compounds", {})
        self.families = families = lexicon.families()
        self.lexemes = {
            lexeme.lemma: lexeme
            for lexeme in sorted(families, key=lambda each: (families[each], each))
            if lexicon.paradigms.inflects(lexeme) and lexeme.lemma.lower() not in self._blocked()
        }
        modifiers = likeliest(self._modifiers())
        self.splitters = {
            part: CompoundSplitter(modifiers, self._heads(part, {x: x for x in self.lexemes}))
            for part in self.rules.get("heads", "").split()
        }
        forms = {word: lexeme.lemma for word, lexeme in lexicon.readings.items()}
        heads = (self._heads(part, forms).items() for part in self.splitters)
        self.form_splitter = CompoundSplitter(modifiers, likeliest(x for h in heads for x in h))

    def step(self, lexeme: Lexeme, frequency: float) -> Fronted | None:
        lemma = lexeme.lemma.lower()
        splitter = self.splitters.get(lexeme.part)
        if not splitter or not (split := splitter.split(lemma, frequency)):
            return None
        (modifier, *link), (head,) = (part.morphemes for part in split)
        letters = lemma[: -len(head)]
        return Fronted(self.lexemes[head], letters, tuple(link), self.lexemes[modifier])

    def reading(self, word: str, frequency: float) -> tuple[str, Lexeme] | None:
        """The spelling and lexeme of an unlisted folded word that ends in a form of a head."""
        if len(word) < SHORTEST_UNLISTED_COMPOUND:
            return None
        if not (split := self.form_splitter.split(word, frequency)):
            return None
        (form,) = split[1].morphemes
        head = self.lexicon.readings[form]
        letters = word[: -len(form)] if form.islower() else word[: -len(form)].title()
        return letters + form.lower(), Lexeme(letters + head.lemma.lower(), head.part)

    def _blocked(self) -> list[str]:
        blocked: list[str] = self.rules.get("not_parts", "").split()
        return blocked

    def _heads(self, part: str, lemmas: dict[str, str]) -> dict[str, Part]:
        blocked = set(self._blocked())
        return likeliest(
            (word.lower(), Part((word,), self.families[lexeme]))
            for word, lemma in lemmas.items()
            if (lexeme := self.lexemes.get(lemma)) and lexeme.part == part
            if word.lower() not in blocked
        )

    def _modifiers(self) -> Iterator[tuple[str, Part]]:
        links = defaultdict(list)
        for link in self.rules.get("links", ()):
            after = tuple(link.get("after", "").split()) or ("",)
            links[link["part"]].append(Linker(link.get("add", ""), link.get("drop", ""), after))
        bare = self.rules.get("bare", "").split()
        for part in sorted({*links, *bare}):
            frequencies = {
                lemma: self.families[lexeme]
                for lemma, lexeme in self.lexemes.items()
                if lexeme.part == part
            }
            for spelling, modifier in modifiers_of(frequencies, links[part]).items():
                if part in bare or spelling != modifier.morphemes[0].lower():
                    yield spelling, modifier
        plurals = [(suffix,) for suffix in self.rules.get("plural_links", "").split()]
        for word, lexeme in self.lexicon.readings.items() if plurals else ():
            if lexeme.part == "noun" and self.lexemes.get(lexeme.lemma) == lexeme:
                affixes = self.lexicon.paradigms.affixes(word, lexeme)
                if affixes and affixes.suffixes in plurals:
                    morphemes = (lexeme.lemma, *affixes.suffixes)
                    yield word.lower(), Part(morphemes, self.lexicon.frequencies[word])
