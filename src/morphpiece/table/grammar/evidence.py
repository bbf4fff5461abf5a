"""What the rows as a whole say about each word and affix. Single rows are judged against it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from math import sqrt
from operator import attrgetter
from typing import NamedTuple

from morphpiece.core.letters import shared_start
from morphpiece.core.morphemes import Role, role_of
from morphpiece.io.progress import track
from morphpiece.table.rows import Derivation, Inflection
from morphpiece.table.sources.frequencies import Frequencies

Step = Derivation | Inflection
"""From a parent to a word."""


class Change(NamedTuple):
    """How a word differs from its morphemes joined plainly: `y` becomes `i` in `happiness`."""

    old: str
    new: str


NO_CHANGE = Change("", "")


class Ending(NamedTuple):
    """How a suffix ends a form, from the last letter that it keeps: `nies` for `ny` and `#s`."""

    of_form: str
    of_lemma: str
    suffix: str
    word_class: str


def morphemes_of(step: Step) -> tuple[str, ...]:
    """The parent with its affixes. An irregular form or a base form has none."""
    if isinstance(step, Inflection):
        return step.pieces
    is_prefix = role_of(step.affix) is Role.PREFIX
    return (step.affix, step.parent) if is_prefix else (step.parent, step.affix)


def parent_of(step: Step) -> str:
    return step.lemma if isinstance(step, Inflection) else step.parent


def affix_of(step: Step) -> str:
    """The affix nearest to the parent's end, which is the one that changes its spelling."""
    if isinstance(step, Derivation):
        return step.affix
    return next((piece for piece in step.pieces if piece[0] == "#"), step.pieces[0])


def change_of(step: Step) -> Change:
    plain, word = "".join(morphemes_of(step)).replace("#", "").lower(), step.word.lower()
    if plain == word:
        return NO_CHANGE
    start = shared_start(plain, word)
    plain, word = plain[start:], word[start:]
    end = shared_start(plain[::-1], word[::-1])
    return Change(plain[: len(plain) - end], word[: len(word) - end])


def ending_of(step: Inflection) -> Ending:
    start = max(0, shared_start(step.lemma, step.word) - 1)
    return Ending(step.word[start:], step.lemma[start:], step.pieces[-1], word_class(step))


def word_class(step: Inflection) -> str:
    """The part of speech, as the letter that MorphyNet's derivations use."""
    name = step.features.partition(";")[0].partition("|")[0]
    return {"ADJ": "J", "ADV": "R"}.get(name, name[:1])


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
