"""Splits that no row gives: neoclassical compounds, and regular forms whose row is missing."""

from collections import defaultdict
from collections.abc import Iterator

from morphpiece.table.building.parents import ParentChooser
from morphpiece.table.building.steps import Ending
from morphpiece.table.entry import Entry
from morphpiece.table.rows import Inflection

_LINKING_VOWELS = ("o", "\N{CYRILLIC SMALL LETTER O}", "\N{GREEK SMALL LETTER OMICRON}")
_SHORTEST_PREFIX, _SHORTEST_SUFFIX, _SHORTEST_LEMMA = 3, 4, 3
# A regular ending makes this many forms, and this share of all. Rich paradigms have few such.
_LEAST_FORMS, _LEAST_SHARE = 20, 0.002


class RuleGuesser:
    def __init__(self, chooser: ParentChooser) -> None:
        self._chooser = chooser
        self._evidence = evidence = chooser.evidence
        least = max(_LEAST_FORMS, _LEAST_SHARE * evidence.endings.total())
        self._endings: defaultdict[str, list[Ending]] = defaultdict(list)
        for ending, count in evidence.endings.items():
            if count >= least and ending.word_class:
                self._endings[ending.of_form].append(ending)

    def guess(self, word: str) -> Entry | None:
        return self._inflected(word) or self.neoclassical(word)

    def neoclassical(self, word: str) -> Entry | None:
        """An attested prefix that ends in `o` and an attested suffix: `photo#` `#graph`."""
        affixes = self._evidence.affixes
        lower = word.lower()
        splits = [
            (f"{lower[:cut]}#", f"#{lower[cut:]}")
            for cut in range(_SHORTEST_PREFIX, len(lower) - _SHORTEST_SUFFIX + 1)
            if lower[cut - 1] in _LINKING_VOWELS
        ]
        attested = [
            (min(affixes[prefix], affixes[suffix]), (prefix, suffix))
            for prefix, suffix in splits
            if prefix in affixes and suffix in affixes
            if self._chooser.banned.isdisjoint((prefix, suffix))
        ]
        return Entry(word, max(attested)[1], "neoclassical rule") if attested else None

    def _inflected(self, word: str) -> Entry | None:
        """`arrested` is listed as an adjective only, but `arrest` is a verb that takes `#ed`."""
        if word in self._evidence.forms or word[0].isupper():
            return None
        steps = [step for step in self._readings(word) if not self._chooser.objection(step)]
        if not steps:
            return None
        best = max(steps, key=lambda step: (self._evidence.prominence(step.lemma), step.pieces))
        return Entry(word, best.pieces, "inflection rule")

    def _readings(self, word: str) -> Iterator[Inflection]:
        is_base_form = self._chooser.is_base_form
        for cut in range(1, len(word)):
            for _, of_lemma, suffix, part in self._endings.get(word[cut:], ()):
                lemma = word[:cut] + of_lemma
                is_form = is_base_form(lemma, part) and not is_base_form(word, part)
                if is_form and len(lemma) >= _SHORTEST_LEMMA:
                    yield Inflection(lemma, word, part, (lemma, suffix), "", 0)
