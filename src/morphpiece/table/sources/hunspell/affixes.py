"""The prefixes or the suffixes of a dictionary: putting them on a word, and taking them off."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field

from morphpiece.errors import MorphPieceError
from morphpiece.table.sources.hunspell.parsing import AffixRule, Flags, condition_pattern

RuleChain = tuple[AffixRule, ...]
"""The affixes on one side of a headword, the inner first."""

_STEPS_AT_FIRST = 20_000_000
_STEPS_FOR_WORD = 300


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
