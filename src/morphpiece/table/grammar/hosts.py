"""Which words are a host with clitics, and which only begin or end like one.

Hebrew `מספר` could be `מ` and `ספר`, but it is written behind other clitics too, as a word of its
own would be. So each reading of a word is judged by how often the rest of the language foretells
it: the host's other spellings, its lemma's other forms, and the clitics that such hosts take.
Readings and forecasts are refined in turns (expectation maximisation).
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from morphpiece.core.morphemes import bare
from morphpiece.io.progress import track
from morphpiece.table.clitics import Peeling

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]

_ROUNDS = 4
_KINDS = 16
"""Hosts are sorted by the clitics that they take, which parts nouns from verbs and names."""
_SAMPLE = 5
"""A host's spellings tell as much of its kind as so many words of text would."""
_MOST_SHARE = 0.7
# A word is a host in its own right if it is over 1/x times as frequent as other readings foretell.
_UNLISTED, _LISTED_ALONE, _LISTED_WITH_FORMS = 0.003, 0.01, 0.1
_BELIEVED = 0.5
_SHORT, _SHORT_LETTERS = 0.04, 5
"""A short name, such as Arabic `كيم`, is easily spelled like a clitic and a word."""
_UNLISTED_HOST_ODDS = 0.3
_SHORTEST_LISTED, _SHORTEST_UNLISTED = 2, 3
_TELLING_FRONT, _TELLING_HOST, _TELLING_SHARE = 2, 4, 0.05
"""An unlisted word is not so many letters of clitics and of a host in use by chance."""
_KEPT_FOR_OTHERS = 0.25
"""A word stays whole if it is this often a host in others, for a stem has the same ids alone."""


@dataclass(frozen=True)
class Hosts:
    peeled: dict[str, Peeling]
    shares: dict[str, float]
    """How frequent each other word is, with and without clitics."""
    nouns: set[str] = field(default_factory=set)


def find_hosts(
    shares: Mapping[str, float],
    peelings: Callable[[str], list[Peeling]],
    lemmas: Mapping[str, str],
    *,
    whole: Collection[str],
    known: Collection[str],
    believed: Collection[str],
    inflections: frozenset[str],
) -> Hosts:
    """`lemmas` has the listed hosts.

    Some words are sure to be `whole`, and some are `known` to have clitics. The `believed` are
    listed as forms with an inflection that looks like one.
    """

    def is_host(text: str) -> bool:
        if text in lemmas or text in whole:
            return len(text) >= _SHORTEST_LISTED
        return len(text) >= _SHORTEST_UNLISTED and text in shares and text not in sure

    def is_no_chance(word: str, each: Peeling) -> bool:
        front = "".join(map(bare, each.before))
        is_used = each.host in lemmas or shares.get(each.host, 0) >= _TELLING_SHARE * shares[word]
        return is_used and len(front) >= _TELLING_FRONT and len(each.host) >= _TELLING_HOST

    words, readings, sure = list(shares), [], set(known)
    # A host is shorter than its word, so it is settled first.
    words.sort(key=len)
    for number, word in enumerate(track(words, "Finding clitics", len(words))):
        found = [] if word in whole else [each for each in peelings(word) if is_host(each.host)]
        if word not in lemmas and any(is_no_chance(word, each) for each in found):
            sure.add(word)
        if not (found and word in sure):
            readings.append((number, Peeling((), word, ())))
        readings += [(number, each) for each in found]
    if not readings:
        return Hosts({}, {})
    model = _Model({word: shares[word] for word in words}, readings, lemmas, believed)
    for _ in track(range(_ROUNDS), "Weighing clitics", _ROUNDS):
        model.refine()
    peeled, totals = {}, dict.fromkeys(words, 0.0)
    is_form = [not each.before and inflections.issuperset(each.after) for _, each in readings]
    for at in model.best_readings(np.array(is_form)):
        number, reading = readings[at]
        totals[reading.host] = totals.get(reading.host, 0.0) + shares[words[number]]
        if reading.before or reading.after:
            peeled[words[number]] = reading
    return Hosts(peeled, {word: total for word, total in totals.items() if total})


class _Model:
    """Its arrays have a row for each reading, and `_word` and `_host` say whose that is."""

    def __init__(
        self,
        shares_of: Mapping[str, float],
        readings: list[tuple[int, Peeling]],
        lemmas: Mapping[str, str],
        believed: Collection[str],
    ) -> None:
        words, shares = list(shares_of), np.array(list(shares_of.values()))
        hosts = list(dict.fromkeys(reading.host for _, reading in readings))
        self._word = np.array([number for number, _ in readings])
        self._host = _numbered(reading.host for _, reading in readings)
        self._pattern = _numbered((reading.before, reading.after) for _, reading in readings)
        self._is_bare = np.array([not (each.before or each.after) for _, each in readings])
        self._seen = shares[self._word]
        self._judged, self._witness = np.array(_biased_witnesses(words, readings)).T

        self._lexeme = _numbered(lemmas.get(host, (host,)) for host in hosts)
        frame = _numbered(_frame(host, lemmas.get(host, host)) for host in hosts)
        listed = np.array([host in lemmas for host in hosts])[self._host]
        has_forms = (np.bincount(self._lexeme) > 1)[self._lexeme][self._host]
        own = np.where(has_forms, _LISTED_WITH_FORMS, np.where(listed, _LISTED_ALONE, _UNLISTED))
        is_short = np.array([len(host) <= _SHORT_LETTERS for host in hosts])[self._host]
        own[is_short & ~listed] = _SHORT
        own[np.array([host in believed for host in hosts])[self._host]] = _BELIEVED
        self._own = own * self._seen * self._is_bare
        self._odds = np.where(listed | self._is_bare, 1.0, _UNLISTED_HOST_ODDS)
        self._floor = shares.min()
        self._least = self._floor * np.where(listed, 1.0, 0.01)

        # At first a host is as frequent as its bare spelling, and the dictionary is believed.
        alone = np.bincount(self._host, self._seen * self._is_bare)[self._host] + self._least
        self._counts = self._shared_out(
            alone * np.where(listed, 1.0, 0.01) * np.where(self._is_bare, 1.0, 0.03)
        )
        self._kind = self._first_kinds()
        totals = np.bincount(self._host, self._counts)
        weights = np.sqrt(np.bincount(self._lexeme, totals)[self._lexeme])
        frame_shares = np.bincount(frame, totals / weights) / np.bincount(frame, weights)
        self._form_share = np.minimum(frame_shares[frame], _MOST_SHARE)

    def refine(self) -> None:
        totals = np.bincount(self._host, self._counts).astype(float)
        others = self._of_witnesses(self._counts)
        share = self._pattern_shares(totals, others)
        by_forms = self._by_forms(totals)[self._host]
        foretold = share * self._odds * (others / (1 - share) + by_forms + self._least)
        self._counts = self._shared_out(foretold + self._own)

    def _of_witnesses(self, values: Floats) -> Floats:
        """For each reading, the sum over the readings of other words that speak for its host."""
        biased = np.bincount(self._judged, values[self._witness])
        return np.asarray(np.maximum(np.bincount(self._host, values)[self._host] - biased, 0))

    def best_readings(self, is_form: NDArray[np.bool_]) -> list[int]:
        """One for each word. No host among them has clitics itself, unless they may inflect."""
        counts, is_bare = self._counts.copy(), self._is_bare
        counts[is_bare & (self._of_witnesses(counts) > _KEPT_FOR_OTHERS * self._seen)] = np.inf
        is_split = is_bare & ~is_form[self._largest(counts)][self._word]
        counts[np.isin(self._host, self._host[is_split])] = -1
        return [at for at in self._largest(counts).tolist() if counts[at] >= 0]

    def _largest(self, counts: Floats) -> Numbers:
        order = np.lexsort((-counts, self._word))
        return order[np.diff(self._word[order], prepend=-1) > 0]

    def _shared_out(self, weights: Floats) -> Floats:
        return np.asarray(self._seen * weights / np.bincount(self._word, weights)[self._word])

    def _first_kinds(self) -> Numbers:
        """Each of the commonest patterns starts a kind, of the hosts that favour it most."""
        overall = np.bincount(self._pattern, np.sqrt(self._counts))
        commonest = np.argsort(-overall, kind="stable")[:_KINDS]
        favour = [
            np.bincount(self._host, self._counts * (self._pattern == each)) / overall[each]
            for each in commonest
        ]
        return np.asarray(np.argmax(favour, axis=0))

    def _pattern_shares(self, totals: Floats, others: Floats) -> Floats:
        """What share of its host each reading should be, by the kinds that witnesses suggest."""
        # The root keeps the few commonest hosts from speaking for all.
        weights, size = self._counts / np.sqrt(totals[self._host]), self._pattern.max() + 1
        cells = self._kind[self._host] * size + self._pattern
        table = np.bincount(cells, weights, _KINDS * size).astype(float).reshape(_KINDS, size)
        table += 1e-3 * table.sum(axis=0) / _KINDS
        sizes = table.sum(axis=1)
        table /= sizes[:, None]
        trust = _SAMPLE / (others + self._floor)
        fits, shares, sums = [], np.zeros(len(weights)), np.zeros(len(weights))
        for row, kind_size in zip(table, sizes, strict=True):
            surprise = -np.log(row)[self._pattern] * self._counts
            fits.append(np.bincount(self._host, surprise))
            share = np.minimum(row, _MOST_SHARE)[self._pattern]
            misfit = self._of_witnesses(surprise) + others * np.log1p(-share)
            odds = kind_size * np.exp(-trust * misfit)
            shares += odds * share
            sums += odds
        self._kind = np.argmin(fits, axis=0)
        return shares / sums

    def _by_forms(self, totals: Floats) -> Floats:
        """How frequent each host should be, going by the other forms of its lemma."""
        family = np.bincount(self._lexeme, totals)[self._lexeme]
        others: Floats = np.maximum(family - totals, 0)
        return np.asarray(others * self._form_share / (1 - self._form_share))


def _biased_witnesses(
    words: list[str], readings: list[tuple[int, Peeling]]
) -> list[tuple[int, int]]:
    """Each reading with itself, and with those of longer words that fit a rival reading as well.

    `ומספר` is `ו` before either reading of `מספר`, so it tells nothing of them.
    """
    of_word: dict[str, dict[Peeling, int]] = {word: {} for word in words}
    for at, (number, reading) in enumerate(readings):
        of_word[words[number]][reading] = at
    pairs = {(at, at) for at in range(len(readings))}
    for longer in of_word.values():
        for (before, word, after), witness in longer.items() if len(longer) > 1 else ():
            own = of_word.get(word, {}) if before or after else {}
            for inner, at in own.items() if len(own) > 1 else ():
                rival = longer.get(Peeling(before + inner.before, inner.host, inner.after + after))
                if rival not in (None, witness):
                    pairs.update([(at, rival), (own.get(Peeling((), word, ()), witness), witness)])
    return sorted(pairs)


def _frame(form: str, lemma: str) -> tuple[str, str, int]:
    """Enough of how a form differs from its lemma to tell one cell of a paradigm from another."""
    first, last = form[0] * (form[0] != lemma[0]), form[-1] * (form[-1] != lemma[-1])
    return first, last, len(form) - len(lemma)


def _numbered(keys: Iterable[Hashable]) -> Numbers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
