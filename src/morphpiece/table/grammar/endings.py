"""Finding a form's ending, and the chain of suffixes in it, where no grammar lists them."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import morfessor

from morphpiece.core.letters import plain, shared_letters, shared_start
from morphpiece.io.progress import track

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

_MAX_ENDINGS = 3_000
_RARE_SHARE = 0.004
_SURE_SHARE = 0.7
_LIKELY_SHARE = 0.4
_MIN_PARTNERS = 3
_SHARE_OF_CHANCE = 0.5
_MAX_LINK = 3
_LINK_SHARE = 0.25

_MAX_EPOCHS = 8
_CONVERGED = 0.005  # nats gained per word in an epoch; Morfessor's own threshold

Tails = tuple[str, str]
"""A lemma and its form, from a little before the place where they part."""


class _Cut(NamedTuple):
    edit: tuple[str, str, str]
    """The lemma's last letter, what the lemma loses, and what it gains."""
    ending: str
    prior: float
    tax: float


class EndingFinder:
    """Finds where a form's stem stops and its ending starts.

    `hablamos` is `hablar` less `ar`, plus `amos`; `stopped` is `stop` with one more `p`, plus `ed`.
    Each cut implies an edit of the lemma and an ending. Expectation maximisation finds the cuts
    that let the most words share their edits and their endings.
    """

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


Takers = Mapping[str, Set[str]]
"""For each ending, the lemmas that take it."""


class _Paradigms:
    """Which of the common endings the same words take."""

    def __init__(self, takers: Takers) -> None:
        ranked = sorted(takers, key=lambda ending: (-len(takers[ending]), ending))[:_MAX_ENDINGS]
        floor = _RARE_SHARE * len(takers[ranked[0]]) if ranked else 0
        self.takers = {ending: takers[ending] for ending in ranked if len(takers[ending]) >= floor}
        self._lemmas = len(set().union(*self.takers.values()))

    def meet(self, first: str, second: str) -> bool:
        """Variants of one suffix exclude each other, so they meet far less than by chance."""
        if first not in self.takers or second not in self.takers:
            return False
        these, those = self.takers[first], self.takers[second]
        return len(these & those) + 0.5 >= _SHARE_OF_CHANCE * len(these) * len(those) / self._lemmas

    def are_neighbours(self, first: str, second: str) -> bool:
        """Whether the words that take either are of one class: they share another ending."""
        these, those = self.takers[first], self.takers[second]
        return any(
            4 * len(these & others) >= len(these) and 4 * len(those & others) >= len(those)
            for ending, others in self.takers.items()
            if ending not in (first, second)
        )

    def detachable(self, *, at_start: bool) -> dict[str, float]:
        """For the letters at one edge of endings, how often the rest is in the same paradigms."""
        seen: Counter[str] = Counter()
        wholes = defaultdict(list)
        for ending, takers in self.takers.items():
            for cut in range(1, len(ending)):
                edge, rest = (ending[:cut], ending[cut:])[:: 1 if at_start else -1]
                seen[edge] += len(takers)
                if self.meet(ending, rest):
                    wholes[edge].append(ending)
        return {
            edge: sum(len(self.takers[ending]) for ending in endings) / seen[edge]
            for edge, endings in wholes.items()
            if self._fill_several_cells(endings, len(edge))
        }

    def _fill_several_cells(self, endings: list[str], edge: int) -> bool:
        cells: list[str] = []
        for ending in endings:
            if all(self.meet(ending, other) for other in cells):
                cells.append(ending)
                if sum(1 if len(cell) > edge + 1 else 0.5 for cell in cells) >= _MIN_PARTNERS - (
                    edge > 2
                ):
                    return True
        return False


def without_links(takers: Takers) -> dict[str, str]:
    """Endings whose first letters belong to the stem, each with what is left: `ting` is `ing`.

    No word takes both the long and the short one, unlike Finnish `issa` and `ssa`.
    """
    paradigms = _Paradigms(takers)
    forms = Counter(lemma for lemmas in takers.values() for lemma in lemmas)
    linked = Counter(
        (lemma, ending[:cut])
        for ending, lemmas in takers.items()
        for cut in range(1, min(len(ending), _MAX_LINK) + 1)
        for lemma in lemmas
    )
    shorter: dict[str, str] = {}
    for ending, lemmas in paradigms.takers.items():
        for cut in range(1, min(len(ending), _MAX_LINK + 1)):
            link, rest = ending[:cut], ending[cut:]
            if paradigms.meet(ending, rest):
                break
            if len(paradigms.takers.get(rest, ())) <= 1.5 * len(lemmas):
                continue
            # A stem's letters show in much of its paradigm; a linking vowel need not.
            share = sum(linked[lemma, link] for lemma in lemmas) / sum(
                map(forms.__getitem__, lemmas)
            )
            if share >= _LINK_SHARE or (cut == 1 and paradigms.are_neighbours(ending, rest)):
                shorter[ending] = shorter.get(rest, rest)
                break
    return shorter


class ChainSplitter:
    """Splits an ending into a chain of suffixes: `issamme` is `i`, `ssa`, `mme`.

    `mme` is a suffix because the words that take `ssamme` and `llamme` also take `ssa` and `lla`.
    Where that holds for only some endings, Morfessor has to agree with the cut.
    """

    def __init__(self, takers: Takers) -> None:
        self._paradigms = _Paradigms(takers)
        self._firsts = self._paradigms.detachable(at_start=True)
        self._lasts = self._paradigms.detachable(at_start=False)
        self._chains: dict[str, tuple[str, ...]] = {}
        self._morfessor = None
        if self._firsts or self._lasts:
            endings = dict.fromkeys(self._paradigms.takers, 1)
            self._morfessor = train_morfessor(endings, step="Splitting endings")

    def split(self, ending: str) -> tuple[str, ...]:
        if ending not in self._chains:
            cut = self._best_cut(ending)
            chain = (*self.split(ending[:cut]), *self.split(ending[cut:])) if cut else (ending,)
            self._chains[ending] = chain
        return self._chains[ending]

    def _best_cut(self, ending: str) -> int:
        if self._morfessor is None:
            return 0
        proposed = set(accumulate(map(len, self._morfessor(ending))))
        best = (0.0, 0)
        for cut in range(1, len(ending)):
            left, right = ending[:cut], ending[cut:]
            first, last = self._firsts.get(left, 0.0), self._lasts.get(right, 0.0)
            share = max(
                first if first and self._stands_alone(right, ending) else 0,
                last if last and self._stands_alone(left, ending) else 0,
            )
            # A cut needs more evidence if it leaves one letter, or if Morfessor makes none there.
            doubts = (len(right) == 1) + (cut not in proposed)
            if doubts < 2 and share >= (_LIKELY_SHARE, _SURE_SHARE)[doubts]:
                best = max(best, (first + last + 0.5 * (cut in proposed), cut))
        return best[1]

    def _stands_alone(self, part: str, ending: str) -> bool:
        """An ending too rare to be judged by its paradigms is split by analogy."""
        paradigms = self._paradigms
        if ending in paradigms.takers and part in paradigms.takers:
            return paradigms.meet(part, ending)
        return part in paradigms.takers or (len(part) > 3 and len(self.split(part)) > 1)


def train_morfessor(
    counts: Mapping[str, int],
    *,
    step: str,
    seed: int = 0,
    annotations: Mapping[str, Sequence[str]] | None = None,
) -> Callable[[str], tuple[str, ...]]:
    """A function that splits any word into pieces which spell it. Training is reproducible."""
    model = morfessor.BaselineModel()
    model.load_data((count, word) for word, count in sorted(counts.items()))
    if annotations:
        model.set_annotations({word: [list(annotations[word])] for word in sorted(annotations)})
    # Morfessor shuffles with the global generator, and prints dots unless told not to.
    state, dots = random.getstate(), morfessor.utils.show_progress_bar
    random.seed(seed)
    morfessor.utils.show_progress_bar = False
    try:
        cost = float("inf")
        for _ in track(range(_MAX_EPOCHS), step):
            previous, (_, cost) = cost, model.train_batch(max_epochs=1)
            if abs(previous - cost) < _CONVERGED * sum(counts.values()):
                break
    finally:
        random.setstate(state)
        morfessor.utils.show_progress_bar = dots

    def split(word: str) -> tuple[str, ...]:
        return tuple(model.segment(word) if word in counts else model.viterbi_segment(word)[0])

    return split
