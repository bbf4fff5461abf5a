"""What a grammar.toml says, key by key. docs/grammars.md describes each.

A value's type says how it is written, and `reading.py` has one reader for each type.
"""

import math
import re
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import regex
from msgspec import field

from morphpiece.errors import MorphPieceError
from morphpiece.io.settings import Settings
from morphpiece.table.clitics import Clitics, Peeling, Seam

PARENT = "parent"
"""The class whose changes hold before a derivational suffix."""
ADVERB, PARTICLE = "adverb", "particle"
"""Parts of speech that need no class."""

_MOST_SECONDS, _MOST_REPEATS = 0.5, 10_000


def _may_backtrack(pattern: str) -> bool:
    """Only a repeated group, or many choices in a row, can take long over a word."""
    repeats, options = (sum(map(pattern.count, signs)) for signs in ("*+{", "?|"))
    return repeats > 3 or options > 16 or re.search(r"\)[*+{]", pattern) is not None


class Regex:
    """A grammar's regex. One that could backtrack without end runs under a limit of time."""

    def __init__(self, pattern: str) -> None:
        with warnings.catch_warnings(action="error"):  # such as for [[:alpha:]], which is misread
            compiled = re.compile(pattern)
        if math.prod(map(int, re.findall(r"\{0*([1-9]\d*)", pattern))) > _MOST_REPEATS:
            raise re.error("it repeats more than any word does")
        self.pattern = pattern
        self.search: Callable[..., Any] = compiled.search
        self.sub: Callable[..., str] = compiled.sub
        if _may_backtrack(pattern):
            timed = regex.compile(pattern)  # slower than re, which has no limit
            self.search, self.sub = (partial(self._timed, f) for f in (timed.search, timed.sub))

    def _timed(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return method(*arguments, timeout=_MOST_SECONDS)
        except TimeoutError:
            raise MorphPieceError(
                f"the grammar's regex {self.pattern[:60]} takes too long over a word; "
                "rewrite it without a repeat inside a repeat"
            ) from None


class Rewrite(NamedTuple):
    """Written `regex>replacement`."""

    pattern: Regex
    replacement: str

    def __call__(self, text: str) -> str:
        return self.pattern.sub(self.replacement, text, 1)


class OrderPlace(NamedTuple):
    """A place in an order of suffixes, and the slot or the group that stands there."""

    name: str
    optional: bool


class Formation(NamedTuple):
    """`morphemes`, which are written as `letters`, make a lexeme of one in `parent_part`."""

    parent_part: str
    part: str
    letters: str
    morphemes: tuple[str, ...]
    regular: bool
    """If not, a source must list the pair."""


class Letters(str):
    """An affix, or a word's end."""


class Alphabet(str):
    """What stands between a regex's square brackets."""


class Names(tuple[str, ...]):
    """Of slots or classes."""


class Words(frozenset[str]):
    """Of the language."""


class Affixes(tuple[str, ...]):
    """Without their marks."""


class Suffixes(tuple[str, ...]):
    """As morphemes, with their marks."""


class Citations(tuple[str, ...]):
    """How a lemma may end, the longest first."""


class Chains(dict[str, tuple[str, ...]]):
    """Each chain of affixes by its letters, and the empty one."""


class Derivers(tuple[tuple[str, tuple[str, ...]], ...]):
    """The letters and the morphemes of each derivational affix."""


class Pairs(dict[str, str]):
    """Written `first=second`."""


class Orders(tuple[tuple[OrderPlace, ...], ...]):
    """A text for each order."""


class Rules(tuple[Rewrite, ...]):
    """Written `regex>letters`."""


class Stages(tuple[Rules, ...]):
    """A text for each stage, which applies one of its rules or none."""


class Regexes(tuple[Regex, ...]):
    """A text for each."""


class Slots(tuple[tuple[str, ...], ...]):
    """A text for each slot."""


class Seams(tuple[Seam, ...]):
    """Written `end+start=end+start`."""


class Splits(dict[str, tuple[str, ...]]):
    """Words with their morphemes, written `prefix#+stem+suffix`, perhaps after `word=`."""


class Marked(frozenset[str]):
    """Prefixes and suffixes, with their marks."""


class CliticRules(Settings, frozen=True):
    before: Slots = Slots()
    after: Slots = Slots()
    changes: Seams = Seams()
    forbidden: Regexes = Regexes()
    inflections: Marked = Marked()
    nominal: Marked = Marked()
    splits: Splits = Splits()

    def __post_init__(self) -> None:
        if (self.changes or self.splits) and not (self.before or self.after):
            raise ValueError('there are no clitics; list their slots, as in after = ["que ve"]')
        if stray := (self.inflections | self.nominal) - self.clitics().morphemes:
            raise ValueError(f"{min(stray)} is in no slot; add it to `before` or `after`")

    def clitics(self) -> Clitics:
        before = tuple(tuple(f"{letters}#" for letters in slot) for slot in self.before)
        after = tuple(tuple(f"#{letters}" for letters in slot) for slot in self.after)
        return Clitics(before, after, tuple(self.changes))

    def is_inflected(self, word: str, lemma: str) -> bool:
        """Whether the word has one of the `inflections`, which its lemma lacks."""
        return any(
            word.startswith(name[:-1]) > lemma.startswith(name[:-1])
            if name.endswith("#")
            else word.endswith(name[1:]) > lemma.endswith(name[1:])
            for name in self.inflections
        )

    def allow(self, peeling: Peeling) -> bool:
        written = " ".join((*peeling.before, peeling.host, *peeling.after))
        return not any(pattern.search(written) for pattern in self.forbidden)


class WordClass(Settings, frozen=True):
    orders: Orders = Orders()
    changes: Stages = Stages()
    citations: Citations = Citations([""])
    capital: bool = False
    of: str = ""
    """The part of speech, if this class is a further paradigm of another."""
    prefixes: Chains = Chains({"": ()})
    implied: Suffixes = Suffixes()


class Linker(Settings, frozen=True):
    """A lemma of `part` that ends in `after` loses `drop` and gains `add` before a head.

    Or else it stands there in its form with one of the suffixes in `form`.
    """

    part: str
    add: Letters = Letters()
    drop: Letters = Letters()
    after: Affixes = Affixes([""])
    form: Suffixes = Suffixes()

    def __post_init__(self) -> None:
        if self.form and (self.add or self.drop):
            raise ValueError("a form takes no add or drop; make two links")


class Compounding(Settings, frozen=True):
    heads: Names = Names()
    bare: Names = Names()
    links: tuple[Linker, ...] = ()
    not_parts: Words = Words()

    def __post_init__(self) -> None:
        if not self.heads and (self.bare or self.links):
            raise ValueError("heads is missing; name the classes that end a compound")


class Keys(Settings, frozen=True):
    """Those at the top of the file."""

    slots: dict[str, Affixes] = field(default_factory=dict)
    groups: dict[str, Names] = field(default_factory=dict)
    classes: dict[str, WordClass] = field(default_factory=dict)
    irregular: dict[str, Affixes] = field(default_factory=dict)
    forbidden: Regexes = Regexes()
    letters: Alphabet = Alphabet()
    bound_stems: bool = False
    several_stems: bool = False
    doubtful_lemmas: bool = False
    stems: Pairs = Pairs()
    inflected_names: bool = True
    second_spelling: Pairs = Pairs()
    respelled: Pairs = Pairs()
    roots: Words = Words()
    participles: Rules = Rules()
    hosts: Rules = Rules()
    respelled_lemmas: Rules = Rules()
    regular: dict[str, Derivers] = field(default_factory=dict)
    attested: dict[str, Derivers] = field(default_factory=dict)
    compounds: Compounding = Compounding()
    clitic_rules: CliticRules = field(default=CliticRules(), name="clitics")


class Grammar(Keys, frozen=True, dict=True):
    text: str = ""
    """As its file has it."""

    @cached_property
    def word(self) -> re.Pattern[str]:
        """Matches a word in the language's alphabet."""
        return re.compile(f"(?i)[{self.letters}]+" if self.letters else r"\D+")

    @cached_property
    def clitics(self) -> Clitics:
        return self.clitic_rules.clitics()

    @cached_property
    def parts(self) -> dict[str, WordClass]:
        """The classes that are parts of speech."""
        return {name: each for name, each in self.classes.items() if name != PARENT and not each.of}

    @property
    def formations(self) -> list[Formation]:
        return [
            Formation(key.partition(">")[0], key.partition(">")[2], *affix, is_regular)
            for section, is_regular in ((self.regular, True), (self.attested, False))
            for key, affixes in section.items()
            for affix in affixes
        ]

    @property
    def vets_derivations(self) -> bool:
        """Whether a source's derivations count only where the grammar has their affix."""
        return self.bound_stems or any(self.attested.values())

    def slots_of(self, name: str) -> tuple[str, ...]:
        """Those that a name in an order stands for."""
        return self.groups.get(name, (name,))
