"""Morfessor Baseline, trained reproducibly and quietly."""

import random
from collections.abc import Callable, Mapping, Sequence

import morfessor

from morphpiece.io.progress import track

_MAX_EPOCHS = 8
_CONVERGED = 0.005  # nats gained per word in an epoch; Morfessor's own threshold


def train_morfessor(
    counts: Mapping[str, int],
    *,
    step: str,
    seed: int = 0,
    annotations: Mapping[str, Sequence[str]] | None = None,
) -> Callable[[str], tuple[str, ...]]:
    """A function that splits any word into pieces which spell it."""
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
