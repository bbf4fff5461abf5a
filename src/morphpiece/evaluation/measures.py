"""The measures that the docs report. Each F1 and each share is a percentage."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from morphpiece.analysis import Analysis
from morphpiece.core.alignment import Span
from morphpiece.core.morphemes import Role, bare, role_of

Analyze = Callable[[str], Analysis]

_RENYI_ORDER = 2.5
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LETTER = regex.compile(r"\p{L}")


class Score(NamedTuple):
    correct: int
    guessed: int
    gold: int

    @property
    def precision(self) -> float:
        return percent(self.correct, self.guessed)

    @property
    def recall(self) -> float:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return percent(2 * self.correct, self.guessed + self.gold)


class Routes(NamedTuple):
    """Shares of running words that have no capital."""

    table: float
    fst: float
    fallback: float
    split: float
    """Words with more than one morpheme."""

    @property
    def coverage(self) -> float:
        return self.table + self.fst


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def morpheme_f1(lines: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Score:
    """SIGMORPHON 2022's measure, over the gold and the guessed morphemes of each line."""
    correct = guessed = gold = 0
    for gold_morphemes, guessed_morphemes in lines:
        truth, guess = _pieces(gold_morphemes), _pieces(guessed_morphemes)
        correct += _longest_common_subsequence(truth, guess)
        guessed += len(guess)
        gold += len(truth)
    return Score(correct, guessed, gold)


def boundary_f1(words: Iterable[Sequence[str]], spans_of: Callable[[str], Iterable[Span]]) -> Score:
    """The inner boundaries of a word's tokens, against those of its gold surface pieces."""
    correct = guessed = gold = 0
    for pieces in words:
        word = "".join(pieces)
        inner = set(range(1, len(word)))
        truth = inner.intersection(accumulate(map(len, pieces)))
        guess = inner.intersection(edge for span in spans_of(word) for edge in span)
        correct += len(truth & guess)
        guessed += len(guess)
        gold += len(truth)
    return Score(correct, guessed, gold)


def lower_case_words(lines: Iterable[str]) -> Counter[str]:
    """Those with no capital, and so all the words of a script that has no case."""
    words = (word for line in lines for word in _WORD.findall(line))
    return Counter(word for word in words if word == word.lower() and _LETTER.search(word))


def routes(words: Counter[str], analyze: Analyze) -> Routes:
    shares: Counter[str] = Counter()
    for word, count in words.items():
        analysis = analyze(word)
        shares[analysis.source] += count
        shares["split"] += count * (len(analysis.morphemes) > 1)
    return Routes(*(percent(shares[name], words.total()) for name in Routes._fields))


def stem_sharing(pairs: Iterable[tuple[str, str]], analyze: Analyze) -> float:
    """Of the (form, lemma) pairs that differ, the known forms that have the lemma's stems."""
    shared = [
        (analysis := analyze(form)).source != "fallback"
        and _stems(analysis) == _stems(analyze(lemma))
        for form, lemma in pairs
        if form.casefold() != lemma.casefold()
    ]
    return percent(sum(shared), len(shared))


def renyi_efficiency(counts: Collection[int], vocab_size: int) -> float:
    """The Rényi entropy of the ids, against that of all ids used evenly (Zouhar et al. 2023)."""
    total = sum(counts)
    entropy = math.log(sum((count / total) ** _RENYI_ORDER for count in counts)) / (
        1 - _RENYI_ORDER
    )
    return percent(abs(entropy), math.log(vocab_size))


def _pieces(morphemes: Sequence[str]) -> list[str]:
    return [piece for morpheme in morphemes for piece in bare(morpheme).split()]


def _stems(analysis: Analysis) -> list[str]:
    return [name for name in analysis.morphemes if role_of(name) is Role.STEM]


def _longest_common_subsequence(first: Sequence[str], second: Sequence[str]) -> int:
    lengths = [0] * (len(second) + 1)
    for piece in first:
        previous = lengths[:]
        for at, other in enumerate(second):
            lengths[at + 1] = (
                previous[at] + 1 if piece == other else max(lengths[at], previous[at + 1])
            )
    return lengths[-1]
