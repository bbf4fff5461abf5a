"""What the rows as a whole say about each word and affix. Single rows are judged against it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from math import sqrt
from operator import attrgetter

from morphpiece.io.progress import track
from morphpiece.table.building.steps import (
    Change,
    Ending,
    Step,
    affix_of,
    change_of,
    ending_of,
    parent_of,
    word_class,
)
from morphpiece.table.rows import Derivation
from morphpiece.table.sources.frequencies import Frequencies


class Evidence:
    def __init__(self, steps: list[Step], frequencies: Frequencies) -> None:
        """`steps` are sorted by word."""
        self.frequencies = frequencies
        self.classes: dict[str, str] = {}
        """The parts of speech under which a word is listed as a lemma."""
        self.forms: Counter[str] = Counter()
        """How many inflected forms a lemma has."""
        self.children: Counter[str] = Counter()
        """How many words are derived from a word."""
        self.affixes: Counter[str] = Counter()
        """How many words an affix derives."""
        self.affix_classes: Counter[tuple[str, str]] = Counter()
        """How many words an affix derives from parents of each part of speech."""
        self.endings: Counter[Ending] = Counter()
        """How many forms with a single suffix have each ending."""
        self.changes: defaultdict[str, Counter[Change]] = defaultdict(Counter)
        """How often an affix comes with each change."""
        self._form_frequency: defaultdict[str, float] = defaultdict(float)
        for word, rows in groupby(track(steps, "Weighing rows", len(steps)), attrgetter("word")):
            self._add(word, rows)

    def frequency(self, lemma: str) -> float:
        """The frequency of all its forms."""
        return self.frequencies.of(lemma) + self._form_frequency.get(lemma, 0.0)

    def excess(self, word: str, parent: str, *, is_form: bool) -> float:
        """How many times as frequent a word is as its parent and the parent's other forms."""
        own = self.frequencies.of(word)
        return own / max(self.frequency(parent) - own * is_form, self.frequencies.floor)

    def prominence(self, word: str) -> float:
        """At least 1, and larger the more the word is used, in text or else in the rows."""
        if self.frequencies:
            # Mostly by the lemma itself, since an obsolete one shares its forms with a common one.
            used = sqrt(
                self.frequency(word) * max(self.frequencies.of(word), self.frequencies.floor)
            )
            return 1 + used / self.frequencies.floor
        return (1 + self.children[word] + bool(self.forms[word])) ** 2

    def _add(self, word: str, rows: Iterable[Step]) -> None:
        """Repeated rows count once."""
        lemmas, parents, changes, classes, endings = set(), set(), set(), set(), set()
        for row in rows:
            parent = parent_of(row)
            if isinstance(row, Derivation):
                parents.add(parent)
                classes.add((row.affix, row.parent_pos))
                changes.add((row.affix, change_of(row)))
                continue
            part = word_class(row)
            if part not in (known := self.classes.get(parent, "")):
                self.classes[parent] = known + part
            if parent != word:
                lemmas.add(parent)
            if len(row.pieces) > 1:
                affix = affix_of(row)
                changes.add((affix, change_of(row)))
                if row.pieces == (parent, affix):
                    endings.add(ending_of(row))
        frequency = self.frequencies.of(word)
        for lemma in lemmas:
            self.forms[lemma] += 1
            if frequency:
                self._form_frequency[lemma] += frequency
        for parent in parents:
            self.children[parent] += 1
        for affix, part in classes:
            self.affixes[affix] += 1
            self.affix_classes[affix, part] += 1
        for affix, change in changes:
            self.changes[affix][change] += 1
        for ending in endings:
            self.endings[ending] += 1
