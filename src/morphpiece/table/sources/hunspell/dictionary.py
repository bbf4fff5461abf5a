"""Which words a dictionary has, and how each is made of a headword and affixes."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import regex

from morphpiece.table.sources.hunspell.affixes import AffixSide, Alike, Effort, RuleChain
from morphpiece.table.sources.hunspell.parsing import AffixFile, Flags, Headword

# Other rules join two words, as `l'` and the hyphen of a compound do.
_PREFIX = regex.compile(r"[\p{L}\p{M}\p{Cf}]*")
_SUFFIX = regex.compile(r"[\p{L}\p{M}\p{Cf}]*(?:['’·][\p{L}\p{M}]+)*")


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
        self._needs_affix, self._circumfix, self._forbidden, self._in_compounds = map(
            affixes.mark, ("NEEDAFFIX", "CIRCUMFIX", "FORBIDDENWORD", "ONLYINCOMPOUND")
        )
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
        if self._forbidden in headword.flags:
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
            if self._forbidden in form.headword.flags
            and not (form.word in listed and (form.prefixes or form.suffixes))
        }
        return [
            form
            for form in found
            if form.word not in forbidden and self._forbidden not in form.headword.flags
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
