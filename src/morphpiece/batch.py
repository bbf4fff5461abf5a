"""Encoding many texts into one array, on several threads."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from morphpiece.core.dropout import Dropout
from morphpiece.core.engine import Engine
from morphpiece.errors import MorphPieceError


@dataclass(frozen=True, eq=False)
class Batch:
    """The ids of several texts, end to end. `batch[i]` is a view of one's, and a slice a batch."""

    ids: NDArray[np.uint32]
    starts: NDArray[np.int64]
    """Where each text's ids start, and last the number of ids."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, text: int) -> NDArray[np.uint32]: ...
    @overload
    def __getitem__(self, text: slice) -> "Batch": ...
    def __getitem__(self, text: int | slice) -> "NDArray[np.uint32] | Batch":
        at = range(len(self))[text]
        if isinstance(at, int):
            return self.ids[self.starts[at] : self.starts[at + 1]]
        if at and at.step == 1:
            starts = self.starts[at.start : at.stop + 1]
            return Batch(self.ids[starts[0] : starts[-1]], starts - starts[0])
        rows = [self[row] for row in at]
        return Batch(np.concatenate([self.ids[:0], *rows]), np.cumsum([0, *map(len, rows)]))

    def __iter__(self) -> Iterator[NDArray[np.uint32]]:
        return (self.ids[start:end] for start, end in pairwise(self.starts.tolist()))

    def tolist(self) -> list[list[int]]:
        ids = self.ids.tolist()
        return [ids[start:end] for start, end in pairwise(self.starts.tolist())]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def encode_parts(engine: Engine, parts: Sequence[str | bytes | int], threads: int | None) -> Batch:
    if threads is not None and threads < 1:
        raise MorphPieceError(f"threads is {threads}; give 1 or more, or None for every core")
    return _batch_of(*engine.encode_batch(parts, threads or usable_cores()))


def sampled(engine: Engine, batch: Batch, dropout: Dropout | None) -> Batch:
    return _batch_of(*engine.sample(batch.ids, batch.starts[1:], dropout)) if dropout else batch


def _batch_of(ids: Any, ends: Any) -> Batch:
    starts = np.concatenate([np.zeros(1, np.int64), np.frombuffer(ends, np.int64)])
    return Batch(np.frombuffer(ids, np.uint32), starts)
