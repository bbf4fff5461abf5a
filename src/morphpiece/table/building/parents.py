"""Choosing a word's parent among its rows, or finding that it is a root."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from math import sqrt

from morphpiece.core.letters import shared_letters
from morphpiece.table.building.evidence import Evidence
from morphpiece.table.building.steps import (
    NO_CHANGE,
    Step,
    affix_of,
    change_of,
    morphemes_of,
    parent_of,
    word_class,
)
from morphpiece.table.grammar.word_formation import COMMON_LEXEME
from morphpiece.table.resemblance import folded, spells
from morphpiece.table.rows import Derivation, Inflection

MISFIT = "does not fit its word"
IRREGULAR = "irregular form"
ETYMOLOGY = "a word of its own"

# An affix or a change that fewer words have is an accident, given enough rows to tell.
_REGULAR = 3
_ENOUGH_ROWS = 1000
# Words this short turn up at the start of others by chance: hap in happy, numb in number.
_SHORT = 4
_LARGE_FAMILY = 5
# A common word with a short parent is its own, as `kormány` is, unless the affix makes this many.
_PRODUCTIVE = 200
# A lemma that is spelled like a form of another (casa, casar) wins if it is this much commoner.
_HOMOGRAPH_EXCESS = 4


def function_words(language: str) -> frozenset[str]:
    lists = files("morphpiece.table.building").joinpath("function_words.toml").read_text("utf-8")
    return frozenset(tomllib.loads(lists).get(language, "").split())


@dataclass(frozen=True)
class ParentChooser:
    evidence: Evidence
    function_words: frozenset[str]
    banned: frozenset[str]

    def choose(self, rows: Sequence[Step], drop: Callable[[Step, str], None]) -> Step | None:
        """The best of one word's rows, which may be an irregular form. None for a root."""
        sound: list[Step] = []
        irregular: list[Step] = []
        for row in _distinct(rows, drop):
            objection = self.objection(row)
            if objection == IRREGULAR:
                irregular.append(row)
            elif objection:
                drop(row, objection)
            else:
                sound.append(row)
        # `better` is a form of `good`, so it is not derived from `bet`.
        lemmas = {parent_of(row) for row in irregular}
        fitting = [
            row
            for row in sound
            if not lemmas or isinstance(row, Inflection) or row.parent in lemmas
        ]
        best = fitting[0] if len(fitting) == 1 else max(fitting, key=self._rank, default=None)
        chosen = best or next(iter(irregular), None)
        for row in (*sound, *irregular):
            if row is not chosen:
                same = best and morphemes_of(row) == morphemes_of(best)
                drop(row, "duplicate" if same else "another parent fits better")
        if isinstance(chosen, Inflection) and best is None:
            return chosen._replace(pieces=())
        return chosen

    def objection(self, step: Step) -> str | None:
        """Why this step does not split its word, if there is a reason."""
        morphemes = morphemes_of(step)
        if len(morphemes) < 2:
            return IRREGULAR
        if step.word.lower() in self.function_words:
            return "function word"
        if not self.banned.isdisjoint(morphemes):
            return "banned affix"
        if isinstance(step, Inflection):
            return self._inflection_objection(step)
        return self._derivation_objection(step)

    def _inflection_objection(self, step: Inflection) -> str | None:
        evidence, word, lemma = self.evidence, step.word, step.lemma
        if not self._is_regular(step):
            if not spells(word, step.pieces):
                return MISFIT
            if word in evidence.classes and self._has_enough_rows(affix_of(step)):
                return IRREGULAR
        excess = evidence.excess(word, lemma, is_form=True)
        if excess > _most_excess(lemma):
            return ETYMOLOGY
        if word not in evidence.forms and not self.is_base_form(word, word_class(step)):
            return None
        if word[0].isupper():  # a name such as Williams
            return ETYMOLOGY
        if evidence.frequencies.of(word):
            is_own = evidence.frequency(word) > _HOMOGRAPH_EXCESS * evidence.frequencies.of(lemma)
        else:
            is_own = evidence.children[word] + (word in evidence.forms) > evidence.children[lemma]
        return ETYMOLOGY if is_own else None

    def _derivation_objection(self, step: Derivation) -> str | None:
        evidence, word, parent = self.evidence, step.word, step.parent
        if len(parent) < 2 or not _fits(step, self._is_regular(step)):
            return MISFIT
        if evidence.affixes[step.affix] < _REGULAR and self._has_many_derivations:
            return "rare affix"
        excess = evidence.excess(word, parent, is_form=False)
        if excess > _most_excess(parent):
            return ETYMOLOGY
        is_thin = len(parent) <= _SHORT and 2 * len(parent) < len(word)
        is_productive = evidence.affixes[step.affix] >= _PRODUCTIVE
        if is_thin and not is_productive and evidence.frequency(word) >= COMMON_LEXEME:
            return ETYMOLOGY if self._has_many_derivations else None
        outgrows_parent = evidence.children[word] >= max(
            _LARGE_FAMILY, evidence.children[parent] + 1
        )
        if outgrows_parent and len(parent) <= _SHORT and step.affix[0] == "#":
            return ETYMOLOGY if excess > 1 or not evidence.frequencies else None
        return None

    def is_base_form(self, word: str, part: str) -> bool:
        return bool(part) and part in self.evidence.classes.get(word, "")

    def _is_regular(self, step: Step) -> bool:
        change = change_of(step)
        return change == NO_CHANGE or self.evidence.changes[affix_of(step)][change] >= _REGULAR

    def _has_enough_rows(self, affix: str) -> bool:
        return self.evidence.changes[affix][NO_CHANGE] >= _ENOUGH_ROWS

    @cached_property
    def _has_many_derivations(self) -> bool:
        return self.evidence.affixes.total() >= _ENOUGH_ROWS * _REGULAR

    def _rank(self, step: Step) -> tuple[bool, float, tuple[str, ...]]:
        """Inflections first, then by the likelihood of spelling, part of speech and parent."""
        evidence, affix = self.evidence, affix_of(step)
        likelihood = evidence.changes[affix][change_of(step)] * sqrt(
            evidence.prominence(parent_of(step))
        )
        if isinstance(step, Derivation):
            likelihood *= evidence.affix_classes[affix, step.parent_pos] / evidence.affixes[affix]
        return isinstance(step, Inflection), likelihood, morphemes_of(step)


def _distinct(rows: Sequence[Step], drop: Callable[[Step, str], None]) -> list[Step]:
    """The rows that offer a parent, each once. A base form's first row stands as it is."""
    first: dict[tuple[object, ...], Step] = {}
    for row in rows:
        is_base_form = isinstance(row, Inflection) and row.lemma == row.word
        key = () if is_base_form else row[:-2]  # all but the file and line
        if first.setdefault(key, row) is not row:
            drop(row, "duplicate")
    return [row for key, row in first.items() if key]


def _fits(step: Derivation, is_regular: bool) -> bool:
    """A regular change may take half of the parent (an infinitive's ending), any other a third."""
    parent, word, affix = folded(step.parent), folded(step.word), folded(step.affix)
    if word in (parent + affix, affix + parent):
        return True
    kept = shared_letters(parent, word)
    if is_regular:
        return 2 * kept >= len(parent) and kept > 1
    joined = parent + affix if step.affix[0] == "#" else affix + parent
    return 3 * kept >= 2 * len(parent) and len(word) - shared_letters(joined, word) <= 2


def _most_excess(parent: str) -> int:
    """A word this many times as frequent as its parent is not understood through it."""
    return 20 if len(parent) <= _SHORT else 40 if len(parent) <= _SHORT + 2 else 200
