"""Choosing a word's parent, or finding that it is a root.

A grammar's rules propose parents to `RuleParents`, and a source's rows to `RowParents`. Either way
a word is a root if it is far commoner than its parent, or is a common word on a slight stem.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from math import sqrt
from typing import Any, NamedTuple

from morphpiece.core.letters import shared_letters
from morphpiece.table.entry import Entry
from morphpiece.table.grammar.compounds import Compounds, Fronted
from morphpiece.table.grammar.definition import ADVERB, PARENT, Formation
from morphpiece.table.grammar.evidence import (
    NO_CHANGE,
    Ending,
    Evidence,
    Step,
    affix_of,
    change_of,
    morphemes_of,
    parent_of,
    word_class,
)
from morphpiece.table.grammar.lexicon import HOMOGRAPH_EXCESS, Lexemes
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme
from morphpiece.table.resemblance import folded, spells
from morphpiece.table.rows import Derivation, Inflection

# A word more than this many times as frequent as its parent is a root.
_MOST_EXCESS_ATTESTED = 12.0
_MOST_EXCESS_PREFIXED = 8.0
MOST_EXCESS_REGULAR = 3.0
_SHORTEST_PARENT = 3
_COMMON_LEXEME = 5e-5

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

_LINKING_VOWELS = ("o", "\N{CYRILLIC SMALL LETTER O}", "\N{GREEK SMALL LETTER OMICRON}")
_SHORTEST_PREFIX, _SHORTEST_SUFFIX = 3, 4
# A regular ending makes this many forms, and this share of all. Rich paradigms have few such.
_LEAST_FORMS, _LEAST_SHARE = 20, 0.002


def _is_lexicalised(frequency: float, stem: str, word: str) -> bool:
    """A common word is not understood through a short stem, as `parlement` has `parl`."""
    return frequency >= _COMMON_LEXEME and len(stem) <= _SHORT and 2 * len(stem) < len(word)


class Suffixed(NamedTuple):
    parent: Lexeme
    suffixes: tuple[str, ...]


class Link(NamedTuple):
    """A word split once. Its stems may be words that split further."""

    entry: Entry
    row: Step | None = None


Drop = Callable[[Step, str], None]
"""Told of each row that is not followed, and why."""


class RuleParents:
    def __init__(
        self, lexicon: Lexemes, attested: Collection[tuple[str, str]], roots: Collection[str]
    ) -> None:
        """`attested` holds pairs of a parent and its derivative. `roots` are made of no others."""
        self.roots, self.compounds = roots, Compounds(lexicon)
        self.paradigms = paradigms = lexicon.paradigms
        self.families = lexicon.families()
        self.attested = attested
        self.readings = lexicon.readings
        self.suffixes: defaultdict[str, list[Formation]] = defaultdict(list)
        self.prefixes: defaultdict[str, list[Formation]] = defaultdict(list)
        for rule in paradigms.grammar.formations:
            is_prefix = any(morpheme.endswith("#") for morpheme in rule.morphemes)
            (self.prefixes if is_prefix else self.suffixes)[rule.letters].append(rule)
        self.by_lemma: defaultdict[str, list[Lexeme]] = defaultdict(list)
        self.by_stem: defaultdict[str, list[tuple[Lexeme, int]]] = defaultdict(list)
        for lexeme in filter(
            paradigms.inflects, self.families if self.suffixes or self.prefixes else ()
        ):
            self.by_lemma[lexeme.lemma.lower()].append(lexeme)
            base = paradigms.base(lexeme).lower()
            for stem, changes in paradigms.suffixes.stems(base, PARENT).items():
                if len(stem) >= _SHORTEST_PARENT:
                    self.by_stem[stem].append((lexeme, changes))

    def step(self, lexeme: Lexeme) -> Suffixed | Fronted | None:
        """The last step in making `lexeme`: a listed one if possible, from the likeliest parent."""
        if lexeme.lemma in self.roots:
            return None
        steps: list[tuple[Suffixed | Fronted, int]] = [*self._suffixed(lexeme)]
        steps += self._prefixed(lexeme)
        if steps:
            return max(steps, key=lambda each: self._merit(lexeme, *each))[0]
        return self._inflected(lexeme) or self.compounds.step(lexeme, self.families[lexeme])

    def _inflected(self, lexeme: Lexeme) -> Suffixed | None:
        """A lemma that is a form of a smaller one too, as `running` is."""
        parent = self.readings.get(lexeme.lemma, lexeme)
        if self.paradigms.grammar.bound_stems or self._size(parent) >= self._size(lexeme):
            return None
        affixes = self.paradigms.affixes(lexeme.lemma, parent)
        if affixes and affixes.suffixes and not affixes.prefixes:
            return Suffixed(parent, affixes.suffixes)
        return None

    def _suffixed(self, lexeme: Lexeme) -> Iterator[tuple[Suffixed, int]]:
        lemma = lexeme.lemma.lower()
        citation = self.paradigms.citation(lexeme) if self.paradigms.grammar.bound_stems else ""
        for cut in range(_SHORTEST_PARENT, len(lemma) + 1):
            for rule in self.suffixes.get(lemma[cut:], ()):
                for parent, changes in self.by_stem.get(lemma[:cut], ()):
                    letters = "".join(suffix[1:] for suffix in rule.morphemes)
                    if letters.endswith(citation) and self._allows(
                        rule, parent, lexeme, MOST_EXCESS_REGULAR / (1 + changes)
                    ):
                        yield Suffixed(parent, _without(citation, rule.morphemes)), changes

    def _prefixed(self, lexeme: Lexeme) -> Iterator[tuple[Fronted, int]]:
        lemma, base = lexeme.lemma.lower(), self.paradigms.base(lexeme).lower()
        for cut in range(1, len(lemma) - _SHORTEST_PARENT + 1):
            for rule in self.prefixes.get(lemma[:cut], ()):
                parents = [(parent, 0) for parent in self.by_lemma.get(lemma[cut:], ())]
                if self.paradigms.grammar.bound_stems and lexeme.part == "verb":
                    # An imperfective such as переписывать has a base, but no lemma, as its parent.
                    alike = self.by_stem.get(base[cut:], ())
                    parents += [(parent, 1) for parent, changes in alike if not changes]
                for parent, changes in parents:
                    if self._allows(rule, parent, lexeme, _MOST_EXCESS_PREFIXED):
                        yield Fronted(parent, lemma[:cut], rule.morphemes), changes

    def _allows(self, rule: Formation, parent: Lexeme, lexeme: Lexeme, most_excess: float) -> bool:
        # Without forms a word's part is not known, and only a bound stem needs it.
        any_part = rule.part == ADVERB or not self.paradigms.grammar.bound_stems
        if parent.part != rule.parent_part or not (
            lexeme.part == rule.part or (lexeme.part == UNINFLECTED and any_part)
        ):
            return False
        if (parent.lemma, lexeme.lemma) in self.attested:
            most_excess = _MOST_EXCESS_ATTESTED
        elif not rule.regular or any(map(self.paradigms.is_name, (lexeme, parent))):
            return False
        if _is_lexicalised(self.families[lexeme], *map(self.paradigms.base, (parent, lexeme))):
            return False
        is_simpler = self._size(parent) < self._size(lexeme)
        return is_simpler and self.families[lexeme] <= most_excess * self.families[parent]

    def _size(self, lexeme: Lexeme) -> tuple[int, bool]:
        """Each step leads to a smaller lexeme, so that no derivation runs in a circle."""
        return len(self.paradigms.base(lexeme)), lexeme.part != "verb"

    def _merit(self, lexeme: Lexeme, step: Suffixed | Fronted, changes: int) -> tuple[Any, ...]:
        is_attested = (step.parent.lemma, lexeme.lemma) in self.attested
        return is_attested, -changes, self.families[step.parent], repr(step)


def _without(citation: str, suffixes: tuple[str, ...]) -> tuple[str, ...]:
    """The suffixes of a lemma less its citation ending, which may span the last few."""
    kept, left = list(suffixes), len(citation)
    while kept and left >= len(kept[-1]) - 1:
        left -= len(kept.pop()) - 1
    if left:
        kept[-1] = kept[-1][:-left]
    return tuple(kept)


class RowParents:
    def __init__(
        self, evidence: Evidence, function_words: frozenset[str], banned: frozenset[str]
    ) -> None:
        self._evidence, self._function_words, self._banned = evidence, function_words, banned
        self._has_many_derivations = evidence.affixes.total() >= _ENOUGH_ROWS * _REGULAR
        least = max(_LEAST_FORMS, _LEAST_SHARE * evidence.endings.total())
        self._endings: defaultdict[str, list[Ending]] = defaultdict(list)
        for ending, count in evidence.endings.items():
            if count >= least and ending.word_class:
                self._endings[ending.of_form].append(ending)

    def link(self, word: str, rows: Sequence[Step], origin: Step | Entry, drop: Drop) -> Link:
        """By the word's best row, or else by a guess. `origin` is named as a root's source."""
        row = self._choose(rows, drop)
        if row is None:
            is_whole = word.lower() in self._function_words
            guess = None if is_whole else self._inflected(word) or self._neoclassical(word)
            return Link(guess or Entry(word, (word,), origin.source, origin.line))
        if isinstance(row, Derivation) and row.affix[0] == "#":
            # In `technology`, `techno` is the prefix and not the music.
            compound = self._neoclassical(word)
            if compound and compound.morphemes == (f"{row.parent.lower()}#", row.affix):
                return Link(Entry(word, compound.morphemes, row.source, row.line))
        return Link(Entry(word, morphemes_of(row) or (word,), row.source, row.line), row)

    def _choose(self, rows: Sequence[Step], drop: Drop) -> Step | None:
        """The best of one word's rows, which may be an irregular form. None for a root."""
        sound: list[Step] = []
        irregular: list[Step] = []
        for row in _distinct(rows, drop):
            objection = self._objection(row)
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

    def _objection(self, step: Step) -> str | None:
        """Why this step does not split its word, if there is a reason."""
        morphemes = morphemes_of(step)
        if len(morphemes) < 2:
            return IRREGULAR
        if step.word.lower() in self._function_words:
            return "function word"
        if not self._banned.isdisjoint(morphemes):
            return "banned affix"
        if isinstance(step, Inflection):
            return self._inflection_objection(step)
        return self._derivation_objection(step)

    def _inflection_objection(self, step: Inflection) -> str | None:
        evidence, word, lemma = self._evidence, step.word, step.lemma
        if not self._is_regular(step):
            if not spells(word, step.pieces):
                return MISFIT
            if word in evidence.classes and self._has_enough_rows(affix_of(step)):
                return IRREGULAR
        excess = evidence.excess(word, lemma, is_form=True)
        if excess > _most_excess(lemma):
            return ETYMOLOGY
        if word not in evidence.forms and not self._is_base_form(word, word_class(step)):
            return None
        if word[0].isupper():  # a name such as Williams
            return ETYMOLOGY
        if evidence.frequencies.of(word):
            is_own = evidence.frequency(word) > HOMOGRAPH_EXCESS * evidence.frequencies.of(lemma)
        else:
            is_own = evidence.children[word] + (word in evidence.forms) > evidence.children[lemma]
        return ETYMOLOGY if is_own else None

    def _derivation_objection(self, step: Derivation) -> str | None:
        evidence, word, parent = self._evidence, step.word, step.parent
        if len(parent) < 2 or not _fits(step, self._is_regular(step)):
            return MISFIT
        if evidence.affixes[step.affix] < _REGULAR and self._has_many_derivations:
            return "rare affix"
        excess = evidence.excess(word, parent, is_form=False)
        if excess > _most_excess(parent):
            return ETYMOLOGY
        is_productive = evidence.affixes[step.affix] >= _PRODUCTIVE
        if not is_productive and _is_lexicalised(evidence.frequency(word), parent, word):
            return ETYMOLOGY if self._has_many_derivations else None
        outgrows_parent = evidence.children[word] >= max(
            _LARGE_FAMILY, evidence.children[parent] + 1
        )
        if outgrows_parent and len(parent) <= _SHORT and step.affix[0] == "#":
            return ETYMOLOGY if excess > 1 or not evidence.frequencies else None
        return None

    def _is_base_form(self, word: str, part: str) -> bool:
        return bool(part) and part in self._evidence.classes.get(word, "")

    def _is_regular(self, step: Step) -> bool:
        change = change_of(step)
        return change == NO_CHANGE or self._evidence.changes[affix_of(step)][change] >= _REGULAR

    def _has_enough_rows(self, affix: str) -> bool:
        return self._evidence.changes[affix][NO_CHANGE] >= _ENOUGH_ROWS

    def _rank(self, step: Step) -> tuple[bool, float, tuple[str, ...]]:
        """Inflections first, then by the likelihood of spelling, part of speech and parent."""
        evidence, affix = self._evidence, affix_of(step)
        likelihood = evidence.changes[affix][change_of(step)] * sqrt(
            evidence.prominence(parent_of(step))
        )
        if isinstance(step, Derivation):
            likelihood *= evidence.affix_classes[affix, step.parent_pos] / evidence.affixes[affix]
        return isinstance(step, Inflection), likelihood, morphemes_of(step)

    def _neoclassical(self, word: str) -> Entry | None:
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
            if self._banned.isdisjoint((prefix, suffix))
        ]
        return Entry(word, max(attested)[1], "neoclassical rule") if attested else None

    def _inflected(self, word: str) -> Entry | None:
        """`arrested` is listed as an adjective only, but `arrest` is a verb that takes `#ed`."""
        if word in self._evidence.forms or word[0].isupper():
            return None
        steps = [step for step in self._readings(word) if not self._objection(step)]
        if not steps:
            return None
        best = max(steps, key=lambda step: (self._evidence.prominence(step.lemma), step.pieces))
        return Entry(word, best.pieces, "inflection rule")

    def _readings(self, word: str) -> Iterator[Inflection]:
        for cut in range(1, len(word)):
            for _, of_lemma, suffix, part in self._endings.get(word[cut:], ()):
                lemma = word[:cut] + of_lemma
                is_form = self._is_base_form(lemma, part) and not self._is_base_form(word, part)
                if is_form and len(lemma) >= _SHORTEST_PARENT:
                    yield Inflection(lemma, word, part, (lemma, suffix), "", 0)


def _distinct(rows: Sequence[Step], drop: Drop) -> list[Step]:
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
