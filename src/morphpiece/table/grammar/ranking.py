"""Choosing among the readings of each word, with no text to give them a context.

A reading is likely if its lemma is common in the other words and its chain of affixes is common
with other lemmas. Both are learned from the word list by expectation maximisation.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import prod, sqrt
from typing import NamedTuple

from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.paradigms import SuffixGrammar

ROUNDS = 4
# How much a word's own frequency speaks for reading it as a lemma.
_OWN_SHARE = 0.1
# What a lemma weighs that no other word has: about as much as one rare word.
_UNSEEN = 1e-4
# A word stays whole if the forms that need it as their stem have this share of its frequency.
_STEM_SHARE = 0.1


class Candidate(NamedTuple):
    """`labels` name the affixes, or the features that they mark."""

    lemma: str
    word_class: str
    labels: tuple[str, ...]
    morphemes: tuple[str, ...]


Readings = Mapping[str, Sequence[Candidate]]


@dataclass(frozen=True)
class Choice:
    best: dict[str, Candidate]
    lemma_frequencies: dict[str, float]
    """Each lemma's share of running text, over all its forms."""
    lexeme_frequencies: dict[tuple[str, str], float]
    """The same for a lemma in one word class."""


def choose(readings: Readings, frequencies: Mapping[str, float]) -> Choice:
    """The best reading of each word. No lemma in them is itself read as a form of another."""
    scores = _learn(readings, frequencies)
    best = {word: _likeliest(scores[word]) for word in readings if readings[word]}
    whole, rejected = _settle_homographs(best, readings, frequencies)
    for word in list(best):
        if word in whole:
            best[word] = Candidate(word, whole[word], (), (word,))
        elif best[word].lemma in rejected:
            others = {r: score for r, score in scores[word].items() if r.lemma not in rejected}
            if others:
                best[word] = _likeliest(others)
            else:
                del best[word]
    totals: defaultdict[str, float] = defaultdict(float)
    by_class: defaultdict[tuple[str, str], float] = defaultdict(float)
    for word, reading in sorted(best.items()):
        totals[reading.lemma] += frequencies[word]
        by_class[reading[:2]] += frequencies[word]
    return Choice(best, dict(totals), dict(by_class))


def _learn(
    readings: Readings, frequencies: Mapping[str, float]
) -> dict[str, dict[Candidate, float]]:
    # The square root lets a lemma's many forms count for more than its one frequent homograph.
    weights = {word: sqrt(frequencies[word]) for word in sorted(readings)}
    shares = {
        word: _normalised({r: 0.3 ** len(r.labels) for r in _candidates(readings[word])})
        for word in weights
    }
    for _ in range(ROUNDS):
        lemmas: defaultdict[tuple[str, str], float] = defaultdict(float)
        chains: defaultdict[tuple[str, ...], float] = defaultdict(float)
        for word, weight in weights.items():
            for reading, share in shares[word].items():
                lemmas[reading[:2]] += weight * share
                chains[reading.word_class, *reading.labels] += weight * share
        likelihood = _chain_model(chains)
        for word, weight in weights.items():
            if len(shares[word]) > 1:
                shares[word] = _rescored(shares[word], weight, lemmas, likelihood)
    return shares


def _candidates(readings: Sequence[Candidate]) -> list[Candidate]:
    """Uninflected words have no other forms to speak for them, so their reading always wins."""
    particles = [r for r in readings if r.word_class == PARTICLE and not r.labels]
    return sorted(particles or readings)


def _rescored(
    shares: Mapping[Candidate, float],
    weight: float,
    lemmas: Mapping[tuple[str, str], float],
    likelihood: Callable[[tuple[str, ...]], float],
) -> dict[Candidate, float]:
    """One word's readings, weighed by the evidence of all other words."""
    own: defaultdict[tuple[str, str], float] = defaultdict(float)
    for reading, share in shares.items():
        own[reading[:2]] += weight * share
    scores = {}
    for reading in shares:
        evidence = max(lemmas[reading[:2]] - own[reading[:2]], 0.0) + _UNSEEN
        scores[reading] = evidence * likelihood((reading.word_class, *reading.labels))
        if not reading.labels:
            scores[reading] += _OWN_SHARE * weight
    return _normalised(scores)


def _chain_model(chains: Mapping[tuple[str, ...], float]) -> Callable[[tuple[str, ...]], float]:
    """A bigram model of the labels that follow a word class."""
    pairs: defaultdict[tuple[str, str], float] = defaultdict(float)
    totals: defaultdict[str, float] = defaultdict(float)
    for chain, weight in chains.items():
        for pair in pairwise((*chain, "")):
            pairs[pair] += weight
            totals[pair[0]] += weight

    @cache
    def likelihood(chain: tuple[str, ...]) -> float:
        steps = pairwise((*chain, ""))
        return prod((pairs[step] + 1e-9) / (totals[step[0]] + _UNSEEN) for step in steps)

    return likelihood


def _normalised(scores: dict[Candidate, float]) -> dict[Candidate, float]:
    total = sum(scores.values())
    return {reading: score / total for reading, score in scores.items()}


def _likeliest(shares: Mapping[Candidate, float]) -> Candidate:
    """Readings that differ only in their labels pool their shares."""
    pooled: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for reading, share in shares.items():
        pooled[reading.morphemes] += share
    return max(shares, key=lambda reading: (pooled[reading.morphemes], shares[reading]))


def _settle_homographs(
    best: Mapping[str, Candidate], readings: Readings, frequencies: Mapping[str, float]
) -> tuple[dict[str, str], set[str]]:
    """A stem cannot be a split word too, as Finnish `tuli` (fire; came) would be.

    Gives the words that stay whole, with their classes, and the lemmas that give way.
    """
    needs: defaultdict[str, float] = defaultdict(float)
    classes = {}
    for word, reading in sorted(best.items()):
        rival = best.get(reading.lemma, reading).lemma
        if rival != reading.lemma:
            classes[reading.lemma] = reading.word_class
            if rival not in _lemmas(readings[word]):
                needs[reading.lemma] += frequencies[word]
    whole = {
        lemma: word_class
        for lemma, word_class in classes.items()
        if needs[lemma] >= _STEM_SHARE * frequencies[lemma]
    }
    split = {word for word, reading in best.items() if reading.lemma != word}
    return whole, split - whole.keys()


def _lemmas(readings: Iterable[Candidate]) -> set[str]:
    return {reading.lemma for reading in readings}


class Lemma(NamedTuple):
    """`stems` are the ways to write it before a suffix that the grammar's rules don't give."""

    word: str
    word_class: str
    stems: tuple[str, ...] = ()


class LemmaIndex:
    """Finds the readings of a word from a list of lemmas and a suffix grammar."""

    def __init__(self, lemmas: Iterable[Lemma], grammar: SuffixGrammar) -> None:
        self._grammar = grammar
        self._by_stem: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        for word, word_class, stems in lemmas:
            for stem in (*grammar.stems(word, word_class), *stems):
                self._by_stem[stem.lower()].add((word, word_class))

    def readings(self, word: str) -> list[Candidate]:
        """The readings of a lower-case word. Of those that differ only in the cuts, the one with
        the longest stem is kept. A name is left out if a common word is spelled like it.
        """
        found = {}
        for cut in range(1, len(word) + 1):
            stem = word[:cut]
            for lemma, word_class in self._by_stem.get(stem, ()):
                for ending in self._grammar.endings(word[cut:], word_class):
                    is_form = word != lemma.lower()
                    if bool(ending.suffixes) == is_form and self._grammar.allows(
                        lemma, stem, ending
                    ):
                        suffixes = (f"#{suffix}" for suffix in ending.suffixes)
                        found[lemma, word_class, ending.slots] = (lemma, *suffixes)
        lemmas = {lemma for lemma, _, _ in found}
        return sorted(
            Candidate(*key, morphemes)
            for key, morphemes in found.items()
            if key[0] == key[0].lower() or key[0].lower() not in lemmas
        )
