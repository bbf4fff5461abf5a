"""How likely each place in a word is to lie between two morphemes, by the letters around it.

The transducer knows morphemes, and so finds `scar` in any word that has its letters. A logistic
regression on letters knows where the table's words are cut, and tempers the guesses.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from morphpiece.core.alignment import align
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.io.progress import track

# Each window is so many letters before the place, and so many after it.
_REACH = 7
_WINDOWS = [(before, after) for before in range(_REACH + 1) for after in range(_REACH + 1 - before)]
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MOST_WORDS = 150_000
_MOST_WEIGHTS, _WEIGHTS_PER_PLACE = 1 << 20, 2
_EPOCHS, _BATCH, _RATE = 3, 2048, 0.15
_SCALE, _ZERO = 32, 128
"""A weight is stored in one byte."""


def learn_seams(table: Mapping[str, tuple[str, ...]]) -> bytes:
    """The weights, from a table's words and their morphemes."""
    words = [word for word in table if len(word) <= MAX_WORD_CHARACTERS]
    words = words[:: 1 + len(words) // _MOST_WORDS]
    cuts = ({end for _, end in align(word, table[word])} for word in track(words, "Finding seams"))
    answers = [
        at in own for word, own in zip(words, cuts, strict=True) for at in range(1, len(word))
    ]
    is_cut = np.array(answers, dtype=float)
    size = min(_MOST_WEIGHTS, 1 + _WEIGHTS_PER_PLACE * len(is_cut))
    features = _features(words, size)
    weights, squares = np.zeros(size), np.ones(size) / 10
    batches = 1 + len(is_cut) // _BATCH
    for _ in range(_EPOCHS):
        for start in range(batches):
            # AdaGrad. Rows that are far apart make a batch, since the words are sorted.
            batch = features[start::batches]
            errors = 1 / (1 + np.exp(-weights[batch].sum(axis=1))) - is_cut[start::batches]
            used, index = np.unique(batch, return_inverse=True)
            gradient = np.bincount(index.ravel(), errors.repeat(len(_WINDOWS)))
            squares[used] += gradient**2
            weights[used] -= _RATE * gradient / np.sqrt(squares[used])
    return bytes(np.clip(np.rint(weights * _SCALE) + _ZERO, 0, 255).astype(np.uint8))


def seam_odds(weights: bytes, word: str) -> list[float]:
    """The log odds of a cut behind each letter but the last."""
    found = np.frombuffer(weights, np.uint8)[_features([word], len(weights))]
    return [(int(total) - _ZERO * len(_WINDOWS)) / _SCALE for total in found.sum(axis=1)]


def _features(words: Sequence[str], size: int) -> NDArray[np.int32]:
    """For each place inside the words, a hash of each window."""
    gap = "\0" * _REACH
    text = (gap + gap.join(words) + gap).encode("utf-32-le", "surrogatepass")
    letters = np.frombuffer(text, "<u4").astype(np.uint64)
    starts = np.cumsum([_REACH, *(len(word) + _REACH for word in words)])
    places = np.array(
        [
            at
            for start, word in zip(starts.tolist(), words, strict=False)
            for at in range(start + 1, start + len(word))
        ],
        dtype=int,
    )
    features = np.empty((len(places), len(_WINDOWS)), np.int32)
    for column, (before, after) in enumerate(_WINDOWS):
        if not after:
            hashed = np.full(len(places), before + 1, np.uint64)
        for offset in [after - 1] if after else range(-before, 0):
            hashed = (hashed + letters[places + offset] + np.uint64(1)) * _MULTIPLIER
        features[:, column] = (hashed >> np.uint64(32)) % np.uint64(size)
    return features
