"""Splits that no row gives: neoclassical compounds, and regular forms whose row is missing."""

from collections import defaultdict
from collections.abc import Iterator

from morphpiece.table.entry import Entry
from morphpiece.table.parents import ParentChooser
from morphpiece.table.rows import Inflection
from morphpiece.table.steps import NO_CHANGE, Change

_LINKING_VOWELS = ("o", "\N{CYRILLIC SMALL LETTER O}", "\N{GREEK SMALL LETTER OMICRON}")
_SHORTEST_PREFIX, _SHORTEST_SUFFIX, _SHORTEST_LEMMA = 3, 4, 3
# A regular ending makes this many forms, and this share of all. Rich paradigms have few such.
_LEAST_FORMS, _LEAST_SHARE = 20, 0.002


class Guesser:
    def __init__(self, chooser: ParentChooser) -> None:
        self._chooser = chooser
        self._lexicon = lexicon = chooser.lexicon
        least = max(_LEAST_FORMS, _LEAST_SHARE * lexicon.endings.total())
        self._endings: defaultdict[str, list[tuple[str, str, Change]]] = defaultdict(list)
        for (suffix, part, change), count in lexicon.endings.items():
            if count >= least and part:
                self._endings[suffix[-1]].append((suffix, part, change))

    def guess(self, word: str) -> Entry | None:
        return self._inflected(word) or self.neoclassical(word)

    def neoclassical(self, word: str) -> Entry | None:
        """An attested prefix that ends in `o` and an attested suffix: `photo#` `#graph`."""
        affixes = self._lexicon.affixes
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
        if word in self._lexicon.forms or word[0].isupper():
            return None
        steps = [step for step in self._readings(word) if not self._chooser.objection(step)]
        if not steps:
            return None
        best = max(steps, key=lambda step: (self._lexicon.prominence(step.lemma), step.pieces))
        return Entry(word, best.pieces, "inflection rule")

    def _readings(self, word: str) -> Iterator[Inflection]:
        is_base_form = self._chooser.is_base_form
        for suffix, part, change in self._endings.get(word[-1], ()):
            for lemma in _lemmas(word, suffix[1:], change):
                if is_base_form(lemma, part) and not is_base_form(word, part):
                    yield Inflection(lemma, word, part, (lemma, suffix), "", 0)


def _lemmas(word: str, suffix: str, change: Change) -> Iterator[str]:
    """The lemmas that would give `word` with this suffix and this change near the boundary."""
    if change == NO_CHANGE:
        plain = [word]
    else:
        end = len(word) - len(change.new)
        plain = [
            word[:at] + change.old + word[at + len(change.new) :]
            for at in range(max(0, end - len(suffix)), end - len(suffix) + 2)
            if word.startswith(change.new, at)
            # A bare insertion is regular only as a doubled letter or as part of the suffix.
            and (change.old or word[at - 1] == change.new or len(suffix) == 1)
        ]
    for spelling in plain:
        if spelling.endswith(suffix) and len(spelling) - len(suffix) >= _SHORTEST_LEMMA:
            yield spelling.removesuffix(suffix)
