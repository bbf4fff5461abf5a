"""What a grammar says. docs/grammars.md describes each key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

PARENT = "parent"
"""The class whose changes hold before a derivational suffix."""
ADVERB, PARTICLE = "adverb", "particle"
"""Parts of speech that need no class."""


class Rewrite(NamedTuple):
    """Written `regex>replacement`."""

    pattern: re.Pattern[str]
    replacement: str

    def __call__(self, text: str) -> str:
        return self.pattern.sub(self.replacement, text, 1)


class OrderPlace(NamedTuple):
    """A place in an order of suffixes, and the slots that may stand there."""

    slots: tuple[str, ...]
    optional: bool


@dataclass(frozen=True)
class WordClass:
    part: str
    """The part of speech: the class's own name, unless it is a further paradigm of another."""
    orders: tuple[tuple[OrderPlace, ...], ...]
    changes: tuple[tuple[Rewrite, ...], ...]
    """Stages, each of which applies one of its rules or none."""
    citations: tuple[str, ...]
    """How a lemma may end, the longest first."""
    capital: bool
    prefixes: Mapping[str, tuple[str, ...]]
    """Each chain of inflectional prefixes, by its letters."""
    implied: tuple[str, ...]


class Formation(NamedTuple):
    """`morphemes`, which are written as `letters`, make a lexeme of one in `parent_part`."""

    parent_part: str
    part: str
    letters: str
    morphemes: tuple[str, ...]
    regular: bool
    """If not, a source must list the pair."""


class Linker(NamedTuple):
    """A lemma of `part` that ends in `after` loses `drop` and gains `add` before a head.

    Or else it stands there in its form with one of the suffixes in `form`.
    """

    part: str
    add: str = ""
    drop: str = ""
    after: tuple[str, ...] = ("",)
    form: tuple[str, ...] = ()


@dataclass(frozen=True)
class Compounding:
    heads: tuple[str, ...]
    bare: tuple[str, ...]
    links: tuple[Linker, ...]
    not_parts: frozenset[str]


@dataclass(frozen=True)
class Grammar:
    text: str
    """As its file has it."""
    slots: Mapping[str, frozenset[str]]
    classes: Mapping[str, WordClass]
    irregular: Mapping[str, tuple[str, ...]]
    forbidden: tuple[re.Pattern[str], ...]
    word: re.Pattern[str]
    """Matches a word in the language's alphabet."""
    bound_stems: bool
    stems: Mapping[str, str]
    """The bound stem of each lemma whose base would be a poor name for it."""
    inflected_names: bool
    second_spelling: Mapping[str, str]
    """Letters, and how another alphabet or custom writes them."""
    respelled: Mapping[str, str]
    roots: frozenset[str]
    participles: tuple[Rewrite, ...]
    hosts: tuple[Rewrite, ...]
    respelled_lemmas: tuple[Rewrite, ...]
    formations: tuple[Formation, ...]
    compounds: Compounding

    @property
    def vets_derivations(self) -> bool:
        """Whether a source's derivations count only where the grammar has their affix."""
        return self.bound_stems or not all(rule.regular for rule in self.formations)
