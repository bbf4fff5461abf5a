"""Which words a dictionary has, and how each is made of a headword and affixes."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from morphpiece.errors import MorphPieceError
from morphpiece.table.sources.hunspell.files import (
    AffixFile,
    AffixRule,
    Flags,
    Headword,
    condition_pattern,
)

_STEPS_AT_FIRST = 20_000_000
_STEPS_FOR_WORD = 300
_USUAL_FORBIDDING_FLAG = "65510"

# Other rules join two words, as `l'` and the hyphen of a compound do.
_PREFIX = regex.compile(r"[\p{L}\p{M}\p{Cf}]*")
_SUFFIX = regex.compile(r"[\p{L}\p{M}\p{Cf}]*(?:['’·][\p{L}\p{M}]+)*")

RuleChain = tuple[AffixRule, ...]
"""The affixes on one side of a headword, the inner first."""


@dataclass
class Effort:
    """The work that a dictionary may still cause. Rules can be made to multiply without end."""

    name: str
    left: int = _STEPS_AT_FIRST

    def allow_word(self) -> None:
        self.left += _STEPS_FOR_WORD

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise MorphPieceError(
                f"{self.name}: its affix rules combine in too many ways to try; "
                "remove rules that repeat each other, or give a list of lemmas and forms"
            )


@dataclass
class Alike:
    """Rules that strip and add the same letters."""

    by_flag: dict[str, list[AffixRule]] = field(default_factory=dict)
    continued: set[str] = field(default_factory=set)
    """The flags that any of them passes on."""


class AffixSide:
    """The prefixes or the suffixes: putting them on a word, and taking them off."""

    def __init__(
        self,
        rules: Iterable[AffixRule],
        *,
        most: int,
        strips_all: bool,
        key: Callable[[str], str],
        effort: Effort,
    ) -> None:
        """A word takes up to `most` of them. Words are looked up by their `key`."""
        self.most, self._least_kept, self._effort = most, 0 if strips_all else 1, effort
        rules = list({rule._replace(line=0): rule for rule in rules}.values())
        self._is_prefix = any(rule.is_prefix for rule in rules)
        self._by_flag: defaultdict[str, dict[tuple[str, str], list[AffixRule]]] = defaultdict(dict)
        for rule in rules:
            self._by_flag[rule.flag].setdefault((rule.strip, rule.condition), []).append(rule)
        continued = frozenset().union(*{rule.flags for rule in rules}) & self._by_flag.keys()
        self._alone = _by_letters(rules, key)
        self._outer = _by_letters((rule for rule in rules if rule.flag in continued), key)
        self._inner = _by_letters((r for r in rules if not r.flags.isdisjoint(continued)), key)
        self._lengths = sorted(set(map(len, self._alone)))

    def applied(self, word: str, rule: AffixRule) -> str | None:
        """The word with this affix, if the rule's condition holds."""
        width, pattern = condition_pattern(rule.condition)
        kept = len(word) - len(rule.strip)
        if kept < self._least_kept or width > len(word):
            return None
        if self._is_prefix:
            fits = word.startswith(rule.strip) and pattern.match(word)
            return rule.add + word[len(rule.strip) :] if fits else None
        fits = word.endswith(rule.strip) and pattern.match(word, len(word) - width)
        return word[:kept] + rule.add if fits else None

    def put_on(self, word: str, flags: Flags) -> Iterator[tuple[str, AffixRule]]:
        """The word with each affix that these flags allow."""
        for flag in sorted(flags & self._by_flag.keys()):
            self._effort.spend(len(self._by_flag[flag]))
            for rules in self._by_flag[flag].values():
                if self.applied(word, rules[0]) is not None:
                    for rule in rules:
                        self._effort.spend(1)
                        yield self.applied(word, rule) or "", rule

    def taken_off(self, key: str) -> Iterator[tuple[str, tuple[Alike, ...]]]:
        """What may be left of a word without some affixes, and their rules, the inner first."""
        yield key, ()
        for rest, rules in self._without_one(key, self._alone):
            yield rest, (rules,)
        if self.most > 1 and self._outer:
            for middle, outer in self._without_one(key, self._outer):
                for rest, inner in self._without_one(middle, self._inner):
                    if not inner.continued.isdisjoint(outer.by_flag):
                        yield rest, (inner, outer)

    def put_back(
        self, word: str, affixes: tuple[Alike, ...], flags: Iterable[Set[str]]
    ) -> list[tuple[str, RuleChain]]:
        """Undo `taken_off` in each way that the conditions and any of `flags` allow."""
        if not affixes:
            return [(word, ())]
        by_flag, found = affixes[0].by_flag, []
        for flag in sorted({flag for each in flags for flag in by_flag.keys() & each}):
            self._effort.spend(len(by_flag[flag]))
            for rule in by_flag[flag]:
                if form := self.applied(word, rule):
                    further = self.put_back(form, affixes[1:], [rule.flags])
                    found += [(whole, (rule, *outer)) for whole, outer in further]
        return found

    def _without_one(
        self, key: str, index: dict[str, dict[str, Alike]]
    ) -> Iterator[tuple[str, Alike]]:
        for length in self._lengths:
            if (kept := len(key) - length) < self._least_kept:
                return
            if found := index.get(key[:length] if self._is_prefix else key[kept:]):
                self._effort.spend(len(found))
                for strip, rules in found.items():
                    yield strip + key[length:] if self._is_prefix else key[:kept] + strip, rules


def _by_letters(
    rules: Iterable[AffixRule], key: Callable[[str], str]
) -> dict[str, dict[str, Alike]]:
    """By what they add, then by what they strip."""
    index: dict[str, dict[str, Alike]] = {}
    for rule in rules:
        alike = index.setdefault(key(rule.add), {}).setdefault(key(rule.strip), Alike())
        alike.by_flag.setdefault(rule.flag, []).append(rule)
        alike.continued |= rule.flags
    return index


class WordForm(NamedTuple):
    word: str
    headword: Headword
    prefixes: RuleChain
    suffixes: RuleChain


class HunspellDictionary:
    def __init__(
        self,
        name: str,
        affixes: AffixFile,
        headwords: Iterable[Headword],
        fold: Callable[[str], str],
    ) -> None:
        """`fold` takes a word's case away."""
        self._fold, self._effort = fold, Effort(name)
        self._needs_affix, self._circumfix, self._in_compounds = map(
            affixes.mark, ("NEEDAFFIX", "CIRCUMFIX", "ONLYINCOMPOUND")
        )
        self._forbidding = {affixes.mark("FORBIDDENWORD") or _USUAL_FORBIDDING_FLAG}
        if "FORBIDWARN" in affixes.settings and (warning := affixes.mark("WARN")):
            self._forbidding.add(warning)
        rules = [
            rule
            for rule in affixes.rules
            if (_PREFIX if rule.is_prefix else _SUFFIX).fullmatch(rule.add)
            and self._in_compounds not in rule.flags
        ]
        self._prefixes, self._suffixes = (
            AffixSide(
                (rule for rule in rules if rule.is_prefix == is_prefix),
                most=2 if is_prefix == ("COMPLEXPREFIXES" in affixes.settings) else 1,
                strips_all="FULLSTRIP" in affixes.settings,
                key=self.key,
                effort=self._effort,
            )
            for is_prefix in (True, False)
        )
        self._headwords: dict[str, list[Headword]] = {}
        for headword in headwords:
            if self._in_compounds not in headword.flags:
                self._headwords.setdefault(self.key(headword.text), []).append(headword)

    def key(self, text: str) -> str:
        """Without case, and in the small parts that rules work on, such as Hangul's letters."""
        return unicodedata.normalize("NFKD", self._fold(text)).replace("’", "'")

    def objection(self, headword: Headword) -> str | None:
        """Why a headword gives no words, if there is a reason."""
        if self._forbidding & headword.flags:
            return "forbidden word"
        return "only in compounds" if self._in_compounds in headword.flags else None

    def forms(self, key: str) -> list[WordForm]:
        """Every way to make the words that have this key."""
        self._effort.allow_word()
        found = [
            form
            for rest, prefixes in self._prefixes.taken_off(key)
            for stem, suffixes in self._suffixes.taken_off(rest)
            if stem in self._headwords
            for headword in self._headwords[stem]
            for form in self._made(headword, prefixes, suffixes)
        ]
        # A word that is listed itself is allowed or forbidden by its own line.
        listed = {form.word for form in found if not (form.prefixes or form.suffixes)}
        forbidden = {
            form.word
            for form in found
            if self._forbidding & form.headword.flags
            and not (form.word in listed and (form.prefixes or form.suffixes))
        }
        return [
            form
            for form in found
            if form.word not in forbidden and not self._forbidding & form.headword.flags
        ]

    def without_prefixes(self, form: WordForm) -> str | None:
        """What the prefixes were put on, if that is a word too."""
        if not self._allows(form.headword, (), form.suffixes):
            return None
        word = form.headword.text
        for rule in form.suffixes:
            word = self._suffixes.applied(word, rule) or ""
        return word

    def candidates(self, headword: Headword) -> Iterator[str]:
        """Its forms, those with fewer affixes first, among some that `forms` will turn down."""
        self._effort.allow_word()
        none: Flags = frozenset()
        queue = [(headword.text, headword.flags, headword.flags, 0, 0)]
        for word, before, after, prefixes, suffixes in queue:
            if suffixes < self._suffixes.most:
                for form, rule in self._suffixes.put_on(word, after):
                    yield form
                    allowed = none if prefixes else before | rule.flags
                    queue.append((form, allowed, rule.flags, prefixes, suffixes + 1))
            if prefixes < self._prefixes.most:
                for form, rule in self._prefixes.put_on(word, before):
                    yield form
                    allowed = none if suffixes else rule.flags
                    queue.append((form, rule.flags, allowed, prefixes + 1, suffixes))

    def _made(
        self, headword: Headword, prefixes: tuple[Alike, ...], suffixes: tuple[Alike, ...]
    ) -> Iterator[WordForm]:
        self._effort.spend(1)
        possible = [headword.flags, *(alike.continued for alike in prefixes)]
        for suffixed, after in self._suffixes.put_back(headword.text, suffixes, possible):
            flags = [headword.flags, *(rule.flags for rule in after)]
            for word, before in self._prefixes.put_back(suffixed, prefixes, flags):
                if self._allows(headword, before, after):
                    yield WordForm(word, headword, before, after)

    def _allows(self, headword: Headword, prefixes: RuleChain, suffixes: RuleChain) -> bool:
        affixes = prefixes + suffixes
        if not affixes:
            return self._needs_affix not in headword.flags
        admitting = [headword.flags, *(rule.flags for rule in prefixes)]
        return (
            (not suffixes or any(suffixes[0].flag in flags for flags in admitting))
            and not all(self._needs_affix in rule.flags for rule in affixes)
            and (not (prefixes and suffixes) or all(rule.crosses for rule in affixes))
            and any(self._circumfix in rule.flags for rule in prefixes)
            == any(self._circumfix in rule.flags for rule in suffixes)
        )


class Spelling:
    """Korean is stored as single letters and not as syllables, and the Dutch `ij` as `ĳ`."""

    def __init__(self, affixes: AffixFile) -> None:
        self._read = _Conversion(affixes.conversions["ICONV"])
        # French suggests a curly apostrophe, but word lists have the plain one.
        self._write = _Conversion({**affixes.conversions["OCONV"], "'": "'"})

    def written(self, stored: str) -> str:
        return unicodedata.normalize("NFC", self._write(stored))

    def word(self, stored: str) -> str | None:
        """None if Hunspell would read what is written as another word."""
        written = self.written(stored)
        read = self._read(written)
        # Bengali's dictionary has letters that NFC takes apart, and a table's words are in NFC.
        is_same = (
            read == stored or len({unicodedata.normalize("NFC", s) for s in (read, stored)}) == 1
        )
        return written if is_same else None


class _Conversion:
    """Replaces from left to right, the longest match first. `_` ties a match to a word's edge."""

    def __init__(self, table: Mapping[str, str]) -> None:
        self._table = table
        self._starts = {old.strip("_")[:1] for old in table}
        self._lengths = sorted({len(old.strip("_")) for old in table} - {0}, reverse=True)

    def __call__(self, text: str) -> str:
        if self._starts.isdisjoint(text):
            return text
        parts, at = [], 0
        while at < len(text):
            old = next(filter(self._table.__contains__, self._ahead(text, at)), text[at])
            parts.append(self._table.get(old, old))
            at += len(old.strip("_")) or 1
        return "".join(parts)

    def _ahead(self, text: str, at: int) -> Iterator[str]:
        for length in self._lengths:
            for end in ("_", "") if at + length >= len(text) else ("",):
                for start in ("",) if at else ("_", ""):
                    yield start + text[at : at + length] + end
