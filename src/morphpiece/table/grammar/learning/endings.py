"""Finding where a form's stem stops and its ending starts.

`hablamos` is `hablar` less `ar`, plus `amos`; `stopped` is `stop` with one more `p`, plus `ed`.
Each cut implies an edit of the lemma and an ending. Expectation maximisation finds the cuts that
let the most words share their edits and their endings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from morphpiece.core.letters import plain, shared_letters, shared_start

_ROUNDS = 6
_MAX_STEP_BACK = 3
_MAX_STEM_GROWTH = 2
_DROPPED_LETTER = 0.3
_NEW_LETTER = 0.05
# Applied on top of what is learned, or the edits would take over the first suffix of each chain.
_NEW_LETTER_TAX = 0.4
_NO_ENDING = 0.1
_PRIOR_WEIGHT = 5.0
_UNSEEN_ENDING = 0.01
_CLASH_SHARE, _RIVAL_SHARE = 0.2, 0.05

Tails = tuple[str, str]
"""A lemma and its form, from a little before the place where they part."""


class _Cut(NamedTuple):
    edit: tuple[str, str, str]
    """The lemma's last letter, what the lemma loses, and what it gains."""
    ending: str
    prior: float
    tax: float


class EndingFinder:
    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._edits: dict[tuple[str, str, str], float] = {}
        self._endings: dict[str, float] = {}
        self._hidden: dict[tuple[str, str], int] = {}
        counts = Counter(_tails(lemma, form) for lemma, form in pairs)
        examples = [(_cuts(tails), count) for tails, count in sorted(counts.items())]
        for turn in range(_ROUNDS):
            self._estimate(examples, learn_edits=turn > 1)
        self._best_ending = lru_cache(1 << 18)(self._find)
        ends = ((lemma, form, self.ending(lemma, form)) for lemma, form in pairs)
        self._hidden = _hidden_suffixes([(a, b.removesuffix(end), end) for a, b, end in ends])

    def ending(self, lemma: str, form: str) -> str:
        ending = self._best_ending(_tails(lemma, form))
        hidden = self._hidden.get(_stem_change(lemma, form.removesuffix(ending)), 0)
        return form[max(1, len(form) - len(ending) - hidden) :]

    def _find(self, tails: Tails) -> str:
        return max(_cuts(tails), key=self._score).ending

    def _estimate(self, examples: Iterable[tuple[list[_Cut], int]], learn_edits: bool) -> None:
        edits: dict[tuple[str, str, str], float] = defaultdict(float)
        endings: dict[str, float] = defaultdict(float)
        for cuts, count in examples:
            scores = list(map(self._score, cuts))
            scale = count / sum(scores)
            for cut, score in zip(cuts, scores, strict=True):
                endings[cut.ending] += score * scale
                if learn_edits:
                    edits[cut.edit] += score * scale
        self._edits, self._endings = edits, endings

    def _score(self, cut: _Cut) -> float:
        edit = self._edits.get(cut.edit, 0) + _PRIOR_WEIGHT * cut.prior
        return edit * cut.tax * (self._endings.get(cut.ending, 0) + _UNSEEN_ENDING)


def _tails(lemma: str, form: str) -> Tails:
    lemma = plain(lemma)
    start = max(0, shared_start(lemma, plain(form)) - _MAX_STEP_BACK)
    return lemma[start:], form[start:]


def _cuts(tails: Tails) -> list[_Cut]:
    lemma, form = tails
    letters = plain(form)
    shared = shared_start(lemma, letters)
    cuts = []
    for place in range(1, min(len(form), len(lemma) + _MAX_STEM_GROWTH) + 1):
        lost, gained = lemma[min(place, shared) :], letters[shared:place]
        kept = shared_letters(lost, gained) if gained else 0
        new = len(gained) - kept
        prior = _DROPPED_LETTER ** (len(lost) - kept) * _NEW_LETTER**new
        tax = _NEW_LETTER_TAX**new * (_NO_ENDING if place == len(form) else 1)
        cuts.append(_Cut((lemma[-1], lost, gained), form[place:], prior, tax))
    return cuts


def _hidden_suffixes(cuts: Sequence[tuple[str, str, str]]) -> dict[tuple[str, str], int]:
    """The stem changes that end in a suffix, each with that suffix's length.

    `cuts` holds lemmas, their stems as written, and endings. Finnish `koira` has `koira+ssa` and
    `koiri+ssa`. Two stems before one ending must differ by a morpheme, and `issa` is an ending.
    """
    stems = Counter((lemma, ending) for lemma, _, ending in cuts)
    endings = Counter(ending for lemma, stem, ending in cuts if lemma.startswith(stem))
    uses: Counter[tuple[str, str]] = Counter()
    votes: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for lemma, stem, ending in cuts:
        change = _, gained = _stem_change(lemma, stem)
        uses[change] += 1
        if gained and stems[lemma, ending] > 1:
            count, length = max(
                (endings[gained[-n:] + ending], n) for n in range(1, len(gained) + 1)
            )
            votes[change][length] += count >= max(2, _RIVAL_SHARE * endings[ending])
    return {
        change: max(lengths, key=lambda length: (lengths[length], -length))
        for change, lengths in votes.items()
        if lengths.total() >= _CLASH_SHARE * uses[change]
    }


def _stem_change(lemma: str, stem: str) -> tuple[str, str]:
    """What the lemma loses, and what it gains."""
    kept = shared_start(lemma, stem)
    return lemma[kept:], stem[kept:]
