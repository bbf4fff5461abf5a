"""Lining a word up with its morphemes: `batting` is `batt` for `bat` and `ing` for `#ing`."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from morphpiece.core.hangul import has_syllable, is_hangul, sounds
from morphpiece.core.letters import plain, shared_letters, shared_start
from morphpiece.core.morphemes import bare

Span = tuple[int, int]


class Edit(NamedTuple):
    """At one edge of a morpheme, `cut` is written as `add`."""

    cut: str = ""
    add: str = ""


NO_EDIT = Edit()


def align(word: str, morphemes: Sequence[str]) -> tuple[Span, ...]:
    """A span for each morpheme. The spans tile the word; one may be empty."""
    word, letters = plain(word), [plain(bare(morpheme)) for morpheme in morphemes]
    if not has_syllable(word):
        return tuple(pairwise(_edges(word, letters)))
    # Hangul is lined up by its sounds, and a syllable goes to the morpheme in which it starts.
    parts = list(map(sounds, word))
    starts = list(accumulate(map(len, parts), initial=0))
    edges = _edges("".join(parts), ["".join(map(sounds, each)) for each in letters])
    return tuple(pairwise(bisect_left(starts, edge) for edge in edges))


def edits(letters: str, surface: str) -> tuple[Edit, Edit]:
    """The left and the right edit that write a morpheme's letters as `surface`."""
    if not surface and is_hangul(letters):  # it has gone into the syllable on its left
        return Edit(cut=letters), NO_EDIT
    return _edits(letters, surface)


def _edges(word: str, letters: list[str]) -> Iterator[int]:
    # A spelling change is charged to the morpheme on its left, so endings are taken as they are.
    endings = []
    while len(letters) > 1 and word.endswith(letters[-1]) and len(word) > len(letters[-1]):
        endings.append(len(letters.pop()))
        word = word[: len(word) - endings[-1]]
    return accumulate([*_cheapest_split(word, tuple(letters))[1], *reversed(endings)], initial=0)


@lru_cache(maxsize=1 << 16)
def _edits(letters: str, surface: str) -> tuple[Edit, Edit]:
    if letters[:1].lower() == surface[:1].lower():
        left = NO_EDIT if letters[:1] == surface[:1] else Edit(letters[0], surface[0])
        kept = 1 + shared_start(letters[1:], surface[1:])
        return left, Edit(letters[kept:], surface[kept:])
    start, surface_start, kept = SequenceMatcher(None, letters, surface).find_longest_match()
    return (
        Edit(letters[:start], surface[:surface_start]),
        Edit(letters[start + kept :], surface[surface_start + kept :]),
    )


@lru_cache(maxsize=1 << 16)
def _cheapest_split(text: str, letters: tuple[str, ...]) -> tuple[int, tuple[int, ...]]:
    """The cost and the lengths of the best way to share `text` among the morphemes."""
    first, rest = letters[0], letters[1:]
    if not rest:
        return _edit_cost(first, text), (len(text),)
    options = sorted((_edit_cost(first, text[:end]), end) for end in range(len(text) + 1))
    best: tuple[int, tuple[int, ...]] | None = None
    for cost, end in options:
        if best is not None and cost >= best[0]:
            break
        rest_cost, lengths = _cheapest_split(text[end:], rest)
        if best is None or cost + rest_cost < best[0]:
            best = cost + rest_cost, (end, *lengths)
    assert best is not None
    return best


def _edit_cost(letters: str, surface: str) -> int:
    """Adding a letter costs more than dropping one, and the left edge more than the right."""
    left, right = _edits(letters, surface)
    # A change inside a morpheme cuts and adds the letters after it, which are no change.
    unchanged = shared_letters(right.cut, right.add) if right.cut and right.add else 0
    cost = 4 * (len(right.cut) - unchanged) + 5 * (len(right.add) - unchanged)
    if left != NO_EDIT:
        cost += 2 + 5 * len(left.cut) + 6 * len(left.add)
    return cost
