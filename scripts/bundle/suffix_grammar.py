r"""Split a form of a known lemma into that lemma and suffixes, by a declarative grammar.

A grammar is a TOML file:

    forbidden = ['[aou]\+ssä']       # regexes that rule out a parse written `katu:kadu+ssä`

    [slots]                          # the suffixes that can fill each slot, as written
    plural = "i j"
    case = "n a ssa"
    possessive = "ni mme"

    [groups]                         # a name for any one of several slots
    ending = "case possessive"

    [classes.noun]
    orders = ["plural? case? possessive?"]   # the slots in order; `?` marks an optional one
    changes = [                      # how a lemma becomes its stems: stages of `regex>replacement`
        'nen$>s nen$>se a$>o',       # each stage applies one of its rules, or none
        '([kpt])\1(.)$>\1\2',
    ]

    [irregular]                      # stems that no rule gives
    mies = "miehe mieh"
"""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

from morphpiece.errors import MorphPieceError

# Below this likeness to every stem of a lemma, a form is suppletive or the source is wrong.
MIN_LIKENESS = 0.7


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


@dataclass(frozen=True)
class WordClass:
    orders: tuple[tuple[str, ...], ...]
    changes: tuple[tuple[tuple[re.Pattern[str], str], ...], ...]


class SuffixGrammar:
    def __init__(self, path: Path) -> None:
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        self.slots = {name: frozenset(text.split()) for name, text in data["slots"].items()}
        self._choices = {name: [name] for name in self.slots} | {
            name: text.split() for name, text in data.get("groups", {}).items()
        }
        self._forbidden = re.compile("|".join(data.get("forbidden", ())) or "(?!)")
        self.irregular = {lemma: text.split() for lemma, text in data.get("irregular", {}).items()}
        self.classes = {
            name: WordClass(
                orders=tuple(tuple(order.split()) for order in table["orders"]),
                changes=tuple(parse_rules(stage) for stage in table.get("changes", ())),
            )
            for name, table in data["classes"].items()
        }
        for name, word_class in self.classes.items():
            used = {slot.rstrip("?") for order in word_class.orders for slot in order}
            used = {slot for choice in used for slot in self._choices.get(choice, [choice])}
            if unknown := sorted(used - self.slots.keys()):
                raise MorphPieceError(f"{path}: {name} uses {unknown[0]!r}; add it to [slots]")
        self._longest = max(len(suffix) for slot in self.slots.values() for suffix in slot)
        # Lemmas and endings recur in many forms.
        self.stems = cache(self._stems)
        self.endings = cache(self._endings)

    def split(self, lemma: str, form: str, word_class: str | None = None) -> tuple[str, ...] | None:
        """`form` as `lemma` and suffixes, or None. Without a word class, all are tried."""
        parse = self.parse(lemma, form, word_class)
        return None if parse is None else (lemma, *parse.suffixes)

    def parse(
        self,
        lemma: str,
        form: str,
        word_class: str | None = None,
        *,
        filled: Collection[str] = (),
    ) -> Parse | None:
        """The best parse: nearest to `filled`, then fewest changes, then fewest suffixes.

        `filled` names the slots that the source's tags say the form has. If no rule gives the
        stem, the one most like a stem of the lemma is taken.
        """
        classes = list(self.classes) if word_class is None else [word_class]
        parses = [parse for name in classes for parse in self.parses(lemma, form, name)]
        return min(
            parses or self._nearest_parses(lemma, form, classes),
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
        return not self._forbidden.search("+".join((f"{lemma}:{stem}", *ending.suffixes)))

    def _nearest_parses(self, lemma: str, form: str, classes: Iterable[str]) -> list[Parse]:
        scored = [
            (max(SequenceMatcher(None, form[:cut], stem).ratio() for stem in stems), cut, endings)
            for name in classes
            for stems in [self.stems(lemma, name)]
            for cut in range(1, len(form) + 1)
            if (endings := self.endings(form[cut:], name))
        ]
        best = max([MIN_LIKENESS, *(likeness for likeness, _, _ in scored)])
        unruly = 1 + max(len(word_class.changes) for word_class in self.classes.values())
        return [
            Parse(form[:cut], unruly, ending)
            for likeness, cut, endings in scored
            if likeness == best
            for ending in endings
            if self.allows(lemma, form[:cut], ending)
        ]

    def _stems(self, lemma: str, word_class: str) -> Mapping[str, int]:
        """Each way to write `lemma` before a suffix, and the number of changes it takes."""
        stems = {lemma: 0} | dict.fromkeys(self.irregular.get(lemma, ()), 0)
        for stage in self.classes[word_class].changes:
            for stem, changes in list(stems.items()):
                for pattern, replacement in stage:
                    if pattern.search(stem) and (changed := pattern.sub(replacement, stem, 1)):
                        stems[changed] = min(changes + 1, stems.get(changed, changes + 1))
        return stems

    def _endings(self, letters: str, word_class: str) -> tuple[SuffixChain, ...]:
        """Each chain of suffixes that spells `letters`."""
        orders = self.classes[word_class].orders
        return tuple(sorted({end for order in orders for end in self._fill(letters, order)}))

    def _fill(self, letters: str, order: tuple[str, ...]) -> Iterator[SuffixChain]:
        if not order:
            if not letters:
                yield SuffixChain((), ())
            return
        if order[0].endswith("?"):
            yield from self._fill(letters, order[1:])
        for slot in self._choices[order[0].rstrip("?")]:
            for cut in range(1, min(len(letters), self._longest) + 1):
                if letters[:cut] in self.slots[slot]:
                    for rest in self._fill(letters[cut:], order[1:]):
                        yield SuffixChain((letters[:cut], *rest.suffixes), (slot, *rest.slots))


def parse_rules(stage: str) -> tuple[tuple[re.Pattern[str], str], ...]:
    pairs = (rule.rsplit(">", 1) for rule in stage.split())
    return tuple((re.compile(pattern), replacement) for pattern, replacement in pairs)
