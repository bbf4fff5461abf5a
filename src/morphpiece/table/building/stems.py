"""Telling stems from affixes where a source gives only pieces.

A hidden Markov model over the three roles is fitted to the data as a whole. Affixes are few,
short and frequent, and keep to their side of the word; stems are many and long.
"""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import pairwise
from sys import intern

from morphpiece.core.morphemes import Role, bare, marked, role_of
from morphpiece.io.progress import track
from morphpiece.table.rows import Segmentation

Pieces = tuple[str, ...]
Roles = tuple[Role, ...]

_ROUNDS = 2
_RARE = 3
_MAX_TRAINING_WORDS = 100_000
_MAX_COUNTED_LENGTH = 10
_LETTER_PROBABILITY = 1 / 12
# Per letter past the second. Without it the affixes swallow the parts of compounds.
_NEW_AFFIX_DISCOUNT = 0.6
_EDGE = None
_MAY_FOLLOW: dict[Role | None, tuple[Role | None, ...]] = {
    _EDGE: (Role.STEM, Role.PREFIX),
    Role.PREFIX: (Role.STEM, Role.PREFIX),
    Role.STEM: (Role.STEM, Role.PREFIX, Role.SUFFIX, _EDGE),
    Role.SUFFIX: (Role.STEM, Role.PREFIX, Role.SUFFIX, _EDGE),
}


def mark_stems(rows: Sequence[Segmentation]) -> Iterator[Segmentation]:
    """The same rows, all marked. Those that came marked serve as examples."""
    unmarked = {row.pieces for row in rows if not row.marked}
    if not unmarked:
        yield from rows
        return
    examples = [
        (tuple(map(bare, pieces)), tuple(map(role_of, pieces)))
        for pieces in _sample({row.pieces for row in rows if row.marked})
    ]
    roles = _first_guesses(_sample(unmarked), examples)
    for _ in track(range(_ROUNDS), "Finding stems"):
        model = _RoleModel([*examples, *roles.items()])
        roles = {pieces: model.best_roles(pieces, own) for pieces, own in roles.items()}
    for row in rows:
        if not row.marked:
            found = roles.get(row.pieces) or model.best_roles(row.pieces)
            morphemes = tuple(map(intern, map(marked, row.pieces, found)))
            row = row._replace(pieces=morphemes, marked=True)
        yield row


def _sample(splits: Iterable[Pieces]) -> list[Pieces]:
    return nsmallest(
        _MAX_TRAINING_WORDS, splits, key=lambda split: (zlib.crc32(" ".join(split).encode()), split)
    )


def _first_guesses(
    splits: Sequence[Pieces], examples: Sequence[tuple[Pieces, Roles]]
) -> dict[Pieces, Roles]:
    """A word's stem is its longest and rarest piece, and best one that starts words."""
    everything = [*splits, *(pieces for pieces, _ in examples)]
    counts = Counter(piece for split in everything for piece in split)
    starts = Counter(split[0] for split in everything)
    stems = Counter(
        piece
        for pieces, roles in examples
        for piece, role in zip(pieces, roles, strict=True)
        if role is Role.STEM
    )

    def stem_score(piece: str) -> float:
        count = counts[piece]
        starting = starts[piece] / count if count > 1 else (4 + starts[piece]) / 6
        return min(len(piece), 6) - 0.7 * math.log2(count) + 3 * starting + (piece in stems)

    chief = {split: max(split, key=stem_score) for split in splits}
    stems.update(chief.values())

    def could_be_stem(piece: str) -> bool:
        if counts[piece] <= _RARE:
            return len(piece) > 4 or (len(piece) > 2 and piece in stems)
        return len(piece) > 2 and 3 * stems[piece] >= counts[piece]

    def roles(split: Pieces) -> Roles:
        found: list[Role] = []
        for piece in split:
            affix = Role.SUFFIX if Role.STEM in found else Role.PREFIX
            found.append(Role.STEM if piece == chief[split] or could_be_stem(piece) else affix)
        return tuple(found)

    return {split: roles(split) for split in splits}


class _RoleModel:
    def __init__(self, words: Sequence[tuple[Pieces, Roles]]) -> None:
        self._counts = Counter(pair for word in words for pair in zip(*word, strict=True))
        steps = Counter(step for _, roles in words for step in pairwise((_EDGE, *roles, _EDGE)))
        self._steps = {
            before: {
                after: (steps[before, after] + 0.2) / sum(steps[before, r] + 0.2 for r in allowed)
                for after in allowed
            }
            for before, allowed in _MAY_FOLLOW.items()
        }
        self._tokens = dict.fromkeys(Role, 1)
        self._lengths = {role: Counter(_typical_lengths(role)) for role in Role}
        for (piece, role), count in self._counts.items():
            self._tokens[role] += count
            self._lengths[role][min(len(piece), _MAX_COUNTED_LENGTH)] += 1
        self._types = {role: self._lengths[role].total() for role in Role}

    def best_roles(self, pieces: Pieces, own: Roles = ()) -> Roles:
        """Viterbi. A word's `own` roles are left out of the counts, or they would never change."""
        paths: dict[Role | None, tuple[float, Roles]] = {_EDGE: (1.0, ())}
        for index, piece in enumerate(pieces):
            fits = {role: self._fit(piece, role, bool(own) and own[index] is role) for role in Role}
            best = max(fits.values())
            longer: dict[Role | None, tuple[float, Roles]] = {}
            for before, (score, roles) in paths.items():
                for role, step in self._steps[before].items():
                    if role is not None:
                        new = score * step * fits[role] / best
                        if role not in longer or new > longer[role][0]:
                            longer[role] = new, (*roles, role)
            paths = longer
        return max(
            (score * self._steps[last][_EDGE], roles)
            for last, (score, roles) in paths.items()
            if last is not Role.PREFIX
        )[1]

    def _fit(self, piece: str, role: Role, counted: bool) -> float:
        """P(piece | role) by Witten-Bell: a role with many types expects new ones."""
        length = min(len(piece), _MAX_COUNTED_LENGTH)
        new = self._lengths[role][length] * _LETTER_PROBABILITY**length
        if role is not Role.STEM:
            new *= _NEW_AFFIX_DISCOUNT ** max(0, length - 2)
        seen = self._counts.get((piece, role), 0) - counted
        return (seen + new) / (self._tokens[role] + self._types[role])


def _typical_lengths(role: Role) -> dict[int, float]:
    """What a list too short to count in falls back on."""
    peak = 5 if role is Role.STEM else 2
    return {length: 0.5 ** abs(length - peak) for length in range(1, _MAX_COUNTED_LENGTH + 1)}
