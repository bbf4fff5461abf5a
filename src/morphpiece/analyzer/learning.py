"""Learning a transducer from a table's entries.

A word is modelled as a chain. Each morpheme picks the edit at its right edge, and the two together
pick what comes next: `P(edit | morpheme) * P(next | morpheme, edit)`. Both factors back off from
the morpheme to its last letters and then to its role, which is how `blog` learns from `log`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

from morphpiece.analyzer.clitics import Draft, with_clitics
from morphpiece.analyzer.guess import ENDING_LETTERS
from morphpiece.core.alignment import NO_EDIT, Edit, align, edits
from morphpiece.core.fst import DEAD, END, MAX_COST, Allomorph, Search, State, Transducer
from morphpiece.core.hangul import has_syllable, is_hangul, sounds
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS, Role, bare, role_of
from morphpiece.io.progress import track, without_collecting
from morphpiece.table.clitics import NO_CLITICS, Clitics

SCALE = 10
_FOR_LETTERS, _FOR_SYLLABLES = (4, 2), (2, 6)
"""The beam, and the nats allowed for a character. One of Hangul says as much as three letters."""
_SMOOTHING = 2.0
"""Witten-Bell: the weight of the backoff, for each different outcome that a context has seen."""
_LEAST_EDIT_PROBABILITIES = (0.001, 0.01)
_MORPHEMES_PER_PROBABILITY = 3e6
"""An unseen edit needs to be likelier in a table of many morphemes, or files would grow large."""
_LEAST_EDIT_BACKOFF = 0.25
"""However often a morpheme was seen unchanged, the next affix may be the one that changes it."""
_LEAST_LEFT_EDIT_SHARE = 0.05
_LEAST_ARC_GAIN = 1.0
"""An arc is stored only if it saves this many nats over backing off, on the table as a whole."""
_MOST_STEM_PAIRS = 10_000
_LEAST_ONE_LETTER_WORDS = 3
_PAIR_WEIGHT = 0.5
_UNSEEN_ROLE_COUNT = 0.01

_DOUBLING = Edit("", "\0")
"""Stands for a repeat of the last letter, so that `batt` says something about `blogg`."""


class Symbol(NamedTuple):
    """What a state predicts: an affix, one stem or any stem, with the edit at its left edge."""

    role: Role | None
    morpheme: str = ""
    left: Edit = NO_EDIT

    @property
    def is_fused(self) -> bool:
        """Whether it starts in the syllable on its left. It follows only those it was seen with."""
        return self.role is Role.SUFFIX and not self.left.add and bool(is_hangul(self.left.cut))


class Context(NamedTuple):
    """A morpheme's last letters, or with `whole` the morpheme itself."""

    role: Role | None
    letters: str = ""
    whole: bool = False


_WORD_END = Symbol(None)
_WORD_START = Context(None)
_ANY_STEM = Symbol(Role.STEM)
_NEVER_AFTER: dict[Role | None, tuple[Role | None, ...]] = {
    None: (None, Role.SUFFIX),
    Role.PREFIX: (None,),
}


@without_collecting()
def learn_transducer(
    entries: Iterable[tuple[str, tuple[str, ...]]],
    clitics: Clitics = NO_CLITICS,
    *,
    least_silent_share: float = 1e-4,
) -> Transducer:
    """A morpheme may have no surface only if it has none in this share of the words."""
    if clitics:
        entries = dict.fromkeys(starmap(clitics.host_of, entries))
    counts = _Counts(entries)
    states = _States(counts)
    stem_total = sum(n for name, n in counts.uses.items() if role_of(name) is Role.STEM)
    seen_once = sum(n == 1 for name, n in counts.uses.items() if role_of(name) is Role.STEM)
    unknown_stem = (seen_once + 1) / (stem_total + 2)
    least_silent = max(1, least_silent_share * stem_total)

    def spellings(
        name: str, contexts: list[Context], symbol: Symbol, share: float
    ) -> list[Allomorph]:
        letters, left = bare(name), symbol.left
        found = []
        for right, probability in _right_edits(counts, contexts, letters).items():
            added = letters[-1] if right == _DOUBLING else right.add
            surface = left.add + letters[len(left.cut) : len(letters) - len(right.cut)] + added
            seen = counts.edits[contexts[-1]][right] * (left in counts.left_edits.get(name, ()))
            needed = _words_needed(letters, surface, least_silent) if contexts[-1].whole else 0
            if len(left.cut) + len(right.cut) <= len(letters) and seen >= needed:
                target, entry_cost = states.entry(contexts, right)
                cost = _cost(share * probability) + entry_cost
                found.append(Allomorph(name, surface, states.symbols[symbol], cost, target))
        return found

    allomorphs = [
        allomorph
        for name, left, share in _left_edits(counts)
        for allomorph in spellings(name, _contexts(name), _symbol(name, left), share)
    ]
    for symbol in states.stem_symbols:
        allomorphs += spellings(symbol.morpheme, _contexts(symbol.morpheme), symbol, 1.0)
    endings = [
        allomorph
        for context in counts.edits
        if context.role is Role.STEM and not context.whole and counts.morphemes[context] > 1
        for allomorph in spellings(
            context.letters, _ending_contexts(Role.STEM, context.letters), _ANY_STEM, unknown_stem
        )
    ]
    draft = Draft(states.entry([_WORD_START], NO_EDIT)[0], states.rows, allomorphs, endings)
    if clitics:
        draft = with_clitics(draft, clitics, SCALE)
    is_syllabic = 2 * sum(1 for name in counts.uses if has_syllable(name)) > len(counts.uses)
    beam, letter_allowance = _FOR_SYLLABLES if is_syllabic else _FOR_LETTERS
    search = Search(
        start=draft.start,
        beam=beam,
        scale=SCALE,
        allowance=6 * SCALE,
        letter_allowance=letter_allowance * SCALE,
        capital_penalty=6 * SCALE,
    )
    return Transducer.of(search, draft.states, draft.allomorphs, draft.endings)


def _state_key(context: Context, right: Edit) -> tuple[Context, Edit]:
    """After a changed Hangul syllable, what comes next depends on its last sound."""
    is_syllable = right.add and has_syllable(right.add[-1])
    return context, Edit("", sounds(right.add[-1])[-1]) if is_syllable else right


def _words_needed(letters: str, surface: str, least_silent: float) -> float:
    """A very short surface is tried in nearly every word, so it takes more evidence."""
    if not surface:  # in Hangul it has only gone into the syllable on its left
        return 1 if is_hangul(letters) else least_silent
    if len(surface) >= min(len(letters), 3):
        return 0
    return _LEAST_ONE_LETTER_WORDS if len(surface) == 1 < len(letters) - 1 else 1


class _Counts:
    """What follows what in the table.

    A whole morpheme counts each of its words. An ending counts each of its morphemes once for each
    outcome, so that one prolific stem does not speak for all that end like it.
    """

    def __init__(self, entries: Iterable[tuple[str, tuple[str, ...]]]) -> None:
        self.uses: Counter[str] = Counter()
        self.left_edits: defaultdict[str, set[Edit]] = defaultdict(set)
        self.morphemes: Counter[Context] = Counter({Context(Role.STEM): 2})
        self.edits: defaultdict[Context, Counter[Edit]] = defaultdict(Counter)
        self.following: defaultdict[tuple[Context, Edit], Counter[Symbol]] = defaultdict(Counter)
        self.following_stems: defaultdict[tuple[Context, Edit], Counter[Symbol]] = defaultdict(
            Counter
        )
        """The stems that follow a morpheme, as `gage` follows `en#`."""

        steps = Counter(
            step
            for word, morphemes in track(entries, "Aligning the table")
            for step in _steps(word, morphemes)
        )
        pairs = sorted(
            (step for step in steps if step[0] and step[2] and role_of(step[2]) is Role.STEM),
            key=lambda step: (-steps[step], step),
        )
        for step in pairs[:_MOST_STEM_PAIRS]:
            name, right, stem, left = step
            key = _state_key(_contexts(name)[-1], right)
            self.following_stems[key][Symbol(Role.STEM, stem, left)] = steps[step]
        for (name, right, next_name, left), count in sorted(steps.items()):
            symbol = _symbol(next_name, left) if next_name else _WORD_END
            if next_name:
                self.uses[next_name] += count
                self.left_edits[next_name].add(left)
            for context in _contexts(name) if name else [_WORD_START]:
                weight = count if context.whole or not name else 1
                self.edits[context][right] += weight
                if not symbol.is_fused or right != NO_EDIT or has_syllable(context.letters):
                    self.following[_state_key(context, right)][symbol] += weight
        self.morphemes.update(context for name in self.uses for context in _contexts(name))
        self.edits[Context(Role.STEM)][NO_EDIT] += 1
        self.edits_by_cut = lru_cache(1 << 14)(self._edits_by_cut)

    def _edits_by_cut(self, context: Context) -> tuple[int, dict[str, list[Edit]]]:
        """The context's count, and its edits by the letters that they cut."""
        by_cut: dict[str, list[Edit]] = {}
        for edit in self.edits[context]:
            by_cut.setdefault(edit.cut, []).append(edit)
        return self.edits[context].total(), by_cut


def _steps(word: str, morphemes: tuple[str, ...]) -> Iterator[tuple[str, Edit, str, Edit]]:
    """Each boundary: a morpheme and its right edit, then the next and its left edit."""
    if max(len(word), *map(len, morphemes)) > MAX_WORD_CHARACTERS:
        return
    previous, right = "", NO_EDIT
    for morpheme, (start, end) in zip(morphemes, align(word, morphemes), strict=True):
        letters = bare(morpheme)
        left, next_right = edits(letters, word[start:end])
        yield previous, right, morpheme, left
        previous = morpheme
        right = _DOUBLING if next_right == Edit("", letters[-1]) else next_right
    yield previous, right, "", NO_EDIT


def _symbol(name: str, left: Edit) -> Symbol:
    role = role_of(name)
    return Symbol(role, "" if role is Role.STEM else name, left)


def _contexts(name: str) -> list[Context]:
    """From the most general context to the most specific."""
    role, letters = role_of(name), bare(name)
    return [*_ending_contexts(role, letters), Context(role, letters, whole=True)]


def _ending_contexts(role: Role, letters: str) -> list[Context]:
    lengths = range(min(ENDING_LETTERS, len(letters)) + 1)
    contexts = [Context(role, letters[len(letters) - length :]) for length in lengths]
    if has_syllable(letters[-1:]):  # its last sound chooses between 을 and 를
        contexts.insert(1, Context(role, sounds(letters[-1])[-1]))
    return contexts


def _left_edits(counts: _Counts) -> Iterator[tuple[str, Edit, float]]:
    """Each morpheme with each left edit that it may take, and its share of that symbol."""
    seen_on: defaultdict[Edit, list[str]] = defaultdict(list)
    by_first_letter: defaultdict[str, list[str]] = defaultdict(list)
    for name, unordered in counts.left_edits.items():
        lefts = sorted(unordered, reverse=True)  # states are numbered as they are first reached
        if role_of(name) is Role.STEM:
            by_first_letter[name[0]].append(name)
            by_first_letter[""].append(name)
            for left in lefts:
                seen_on[left].append(name)
        else:
            yield from ((name, left, 1.0) for left in lefts)
    seen_on[NO_EDIT] = by_first_letter[""]
    for left, stems in seen_on.items():
        fitting = [stem for stem in by_first_letter[left.cut[:1]] if stem.startswith(left.cut)]
        if len(stems) > 1 and len(stems) >= _LEAST_LEFT_EDIT_SHARE * len(fitting):
            stems = fitting
        total = sum(counts.uses[stem] for stem in stems)
        yield from ((stem, left, counts.uses[stem] / total) for stem in stems)


def _right_edits(counts: _Counts, contexts: list[Context], letters: str) -> dict[Edit, float]:
    """The edits that a morpheme was seen with or is likely to take, and their probabilities."""
    low, high = _LEAST_EDIT_PROBABILITIES
    least = min(high, max(low, len(counts.uses) / _MORPHEMES_PER_PROBABILITY))
    probabilities: dict[Edit, float] = {}
    remaining = 1.0
    for context in reversed(contexts):
        if remaining < least / 2:
            break
        seen = counts.edits[context]
        seen_total, by_cut = counts.edits_by_cut(context)
        unseen = max(_SMOOTHING * len(seen), _LEAST_EDIT_BACKOFF * seen_total * context.whole)
        total = seen_total + (unseen if context.letters else 0)
        for start in range(len(letters) + 1):
            for edit in by_cut.get(letters[start:], ()):
                if letters or edit != _DOUBLING:
                    probabilities[edit] = (
                        probabilities.get(edit, 0) + remaining * seen[edit] / total
                    )
        remaining *= 1 - seen_total / total
    attested = counts.edits[contexts[-1]] if contexts[-1].whole else Counter()
    probabilities.setdefault(NO_EDIT, least / 2)
    return {
        edit: probability
        for edit, probability in probabilities.items()
        if edit in attested
        or edit == NO_EDIT
        or (probability >= least and (edit.cut != letters or not letters))
    }


class _States:
    """A state for each context and edit that predicts better than the one it backs off to."""

    def __init__(self, counts: _Counts) -> None:
        self._counts = counts
        seen = {symbol for following in counts.following.values() for symbol in following}
        ordered = sorted((seen | {_ANY_STEM}) - {_WORD_END})
        self.symbols = {_WORD_END: END} | {symbol: at for at, symbol in enumerate(ordered, 1)}
        self.rows = [State({})]
        self._entries: dict[tuple[Context, Edit], tuple[int, int]] = {}
        self._role_states = {role: self._add_role_state(role) for role in (None, *Role)}
        self.stem_symbols = sorted(set().union(*counts.following_stems.values()))
        self.symbols |= {
            symbol: at for at, symbol in enumerate(self.stem_symbols, len(self.symbols))
        }

    def entry(self, contexts: list[Context], right: Edit) -> tuple[int, int]:
        """The state after a morpheme, and the cost of backing off past those that were pruned."""
        key = _state_key(contexts[-1], right)
        if key not in self._entries:
            role_state = self._role_states[contexts[0].role], 0
            general = self.entry(contexts[:-1], right) if len(contexts) > 1 else role_state
            is_seen = key in self._counts.following
            self._entries[key] = self._add_state(key, *general) if is_seen else general
        return self._entries[key]

    def _add_role_state(self, role: Role | None) -> int:
        """The last resort after a role: how often each role follows, times the symbol's share."""
        next_roles: Counter[Role | None] = Counter()
        uses: Counter[Symbol] = Counter(dict.fromkeys(self.symbols, 1))
        for (context, _), following in self._counts.following.items():
            if not context.letters:
                uses.update(following)
                for symbol, count in following.items():
                    next_roles[symbol.role] += count * (context.role is role)
        role_uses: Counter[Role | None] = Counter()
        for symbol, count in uses.items():
            role_uses[symbol.role] += count
        impossible = _NEVER_AFTER.get(role, ())
        probabilities = {
            number: (next_roles[symbol.role] + _UNSEEN_ROLE_COUNT)
            / (next_roles.total() + 1)
            * uses[symbol]
            / role_uses[symbol.role]
            for symbol, number in self.symbols.items()
            if symbol.role not in impossible and not symbol.is_fused
        }
        self.rows.append(State({symbol: _cost(p) for symbol, p in probabilities.items()}))
        return len(self.rows) - 1

    def _add_state(
        self, key: tuple[Context, Edit], backoff: int, entry_cost: int
    ) -> tuple[int, int]:
        seen = self._counts.following[key]
        total = seen.total() + _SMOOTHING * len(seen)
        backoff_cost = entry_cost + _cost(1 - seen.total() / total)
        stems = self._counts.following_stems.get(key, Counter())
        arcs = {
            self.symbols[stem]: _cost(_PAIR_WEIGHT * count / total) for stem, count in stems.items()
        }
        for symbol, count in seen.items():
            backed_off = backoff_cost + self._arc_cost(backoff, self.symbols[symbol])
            cost = _cost(count / total + math.exp(-backed_off / SCALE))
            if count * (backed_off - cost) >= _LEAST_ARC_GAIN * SCALE:
                arcs[self.symbols[symbol]] = cost
        if not arcs:
            return backoff, backoff_cost
        self.rows.append(State(arcs, backoff, backoff_cost))
        return len(self.rows) - 1, 0

    def _arc_cost(self, state: int, symbol: int) -> int:
        if state == DEAD:
            return MAX_COST
        arcs, backoff, backoff_cost = self.rows[state]
        return arcs[symbol] if symbol in arcs else backoff_cost + self._arc_cost(backoff, symbol)


def _cost(probability: float) -> int:
    return max(0, round(-SCALE * math.log(probability)))
