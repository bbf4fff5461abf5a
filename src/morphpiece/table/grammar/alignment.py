"""Morphemes from a lemma and its form alone, which is all that most sources give."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from heapq import nsmallest
from operator import eq
from sys import intern
from typing import NamedTuple

from morphpiece.core.letters import plain, shared_letters, shared_start
from morphpiece.core.morphemes import MAX_MORPHEMES
from morphpiece.table.grammar.endings import ChainSplitter, EndingFinder, without_links
from morphpiece.table.rows import Inflection

_MAX_TRAINING_FORMS = 120_000
_MAX_FORMS_OF_LEMMA = 2_000
_MAX_PREFIX = 8
_MIN_STEM = 3
_PREFIX_SHARE = 0.005
_ENDING_SHARE = 0.002


class Alignment(NamedTuple):
    """A form is a particle, prefixes, `lemma` written as `stem`, and suffixes."""

    particle: str
    prefixes: tuple[str, ...]
    lemma: str
    stem: str
    suffixes: tuple[str, ...]


@dataclass(frozen=True)
class FormSegmenter:
    """Aligns a form with its lemma, and splits what is left over into affixes."""

    prefixes: tuple[str, ...]
    infixes: tuple[str, ...]
    """Prefixes that go behind a separable particle, as `ge` does in `aufgemacht`."""
    regular_endings: Set[str]
    endings: EndingFinder
    shorter_endings: Mapping[str, str]
    prefix_chains: ChainSplitter
    suffix_chains: ChainSplitter

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]]) -> "FormSegmenter":
        """From lemmas and forms, such as `whole_paradigms` gives."""
        lemmas = len({lemma for lemma, _ in pairs})
        before: defaultdict[str, set[str]] = defaultdict(set)
        inside: defaultdict[str, set[str]] = defaultdict(set)
        for lemma, form in pairs:
            if found := _inserted(lemma, form):
                (inside if found[0] else before)[found[1]].add(lemma)
        prefixes = _common(before, _PREFIX_SHARE * lemmas)
        infixes = _common(inside, max(2, _PREFIX_SHARE * lemmas))
        pairs = [_without_prefix(lemma, form, prefixes, infixes)[2:] for lemma, form in pairs]
        endings = EndingFinder([pair for pair in pairs if plain(pair[0][0]) == plain(pair[1][0])])
        takers = defaultdict(set)
        for lemma, form in pairs:
            ending = endings.ending(lemma, form)
            if ending and _is_stem(lemma, form.removesuffix(ending)):
                takers[ending].add(lemma)
        shorter = without_links(takers)
        for ending, rest in shorter.items():
            takers[rest] |= takers.pop(ending)
        return cls(
            prefixes,
            infixes,
            frozenset(_common(takers, max(2, _ENDING_SHARE * lemmas))),
            endings,
            shorter,
            ChainSplitter({prefix: before[prefix] for prefix in prefixes}),
            ChainSplitter(takers),
        )

    def align(self, lemma: str, form: str) -> Alignment | None:
        """None if the form has no affix to split off."""
        if plain(lemma) == plain(form) and lemma[1:] == form[1:]:
            return None
        particle, prefix, base, rest = _without_prefix(lemma, form, self.prefixes, self.infixes)
        ending = "" if rest == base else self.endings.ending(base, rest)
        written = rest[: len(rest) - len(ending)]
        ending = self.shorter_endings.get(ending, ending)
        if not (prefix or ending) or not self._is_regular(base, written, ending):
            return None
        prefixes = self.prefix_chains.split(prefix) if prefix else ()
        suffixes = self.suffix_chains.split(ending) if ending else ()
        return Alignment(particle, prefixes, base, rest[: len(rest) - len(ending)], suffixes)

    def segment(self, lemma: str, form: str) -> tuple[str, ...]:
        """The lemma with the form's affixes, or the form alone."""
        if not (found := self.align(lemma, form)):
            return (form,)
        morphemes = (
            *[intern(f"{letters}#") for letters in (found.particle, *found.prefixes) if letters],
            found.lemma,
            *[intern(f"#{letters}") for letters in found.suffixes],
        )
        return morphemes if len(morphemes) <= MAX_MORPHEMES else (form,)

    def _is_regular(self, lemma: str, written: str, ending: str) -> bool:
        """A changed stem is believed only before an ending that other words take too."""
        if written == lemma:
            return True
        if ending and ending not in self.regular_endings:
            return lemma.startswith(written) and len(written) >= max(_MIN_STEM, len(lemma) - 3)
        return _is_stem(lemma, written)


def whole_paradigms(rows: Iterable[Inflection]) -> list[tuple[str, str]]:
    """A sample that does not depend on the order of the rows."""
    forms = defaultdict(list)
    for row in rows:
        if row.word != row.lemma:
            forms[row.lemma].append(row.word)
    pairs: list[tuple[str, str]] = []
    for lemma in sorted(forms, key=_shuffled):
        if len(pairs) >= _MAX_TRAINING_FORMS:
            break
        chosen = nsmallest(_MAX_FORMS_OF_LEMMA, set(forms[lemma]), key=_shuffled)
        pairs.extend((lemma, form) for form in chosen if form.lower() != lemma.lower())
    return pairs


def _shuffled(word: str) -> tuple[int, str]:
    return zlib.crc32(word.encode()), word


def _common(lemmas: Mapping[str, Set[str]], floor: float) -> tuple[str, ...]:
    return tuple(sorted(affix for affix, takers in lemmas.items() if len(takers) >= floor))


def _inserted(lemma: str, form: str) -> tuple[int, str] | None:
    """The place and the letters of what the form has in front of the lemma's stem."""
    lemma, letters = plain(lemma), plain(form)
    shared = shared_start(lemma, letters)
    for place in (0, shared) if shared > 1 else (0,):
        stem = lemma[place:]
        needed = max(_MIN_STEM + bool(place), len(stem) - 3, shared - place + 1)
        found = letters.find(stem[:needed], place + 1, place + _MAX_PREFIX + needed)
        if len(stem) >= needed and found > place + bool(place):
            return place, form[place:found]
    return None


def _without_prefix(
    lemma: str, form: str, prefixes: tuple[str, ...], infixes: tuple[str, ...]
) -> tuple[str, str, str, str]:
    """A particle, a prefix, and what is left of the lemma and of the form."""
    best = ("", "", lemma, form)
    if not (infixes or form.startswith(prefixes)) or form.startswith(lemma):
        return best
    matches = _matches(lemma, form)
    places = [(0, prefix) for prefix in prefixes]
    last = min(shared_start(lemma, form), len(lemma) - _MIN_STEM - 1)
    places += [(place, infix) for place in range(2, last + 1) for infix in infixes]
    for place, prefix in places:
        if form.startswith(prefix, place) and (rest := form[place + len(prefix) :]):
            found = _matches(lemma[place:], rest)
            if found > 1 and place + found > matches and _matches(lemma[place], rest):
                matches, best = place + found, (lemma[:place], prefix, lemma[place:], rest)
    return best


def _matches(lemma: str, form: str) -> int:
    return sum(map(eq, plain(lemma), plain(form)))


def _is_stem(lemma: str, written: str) -> bool:
    """Whether these letters are a shape of the lemma, as `happi` is and `wen` is not of `go`."""
    lemma, written = plain(lemma), plain(written)
    shared = len(written) if lemma.startswith(written) else shared_letters(lemma, written)
    return (
        lemma[0] == written[0]
        and shared >= max(min(2, len(lemma)), (len(lemma) - 2) / 2)
        and 5 * shared >= 3 * len(written)
    )
