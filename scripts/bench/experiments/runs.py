"""Running an experiment's runs side by side, and keeping their results so that it can resume."""

import json
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from bench.experiments.arms import digest
from morphpiece.io.files import replacing

Result = dict[str, Any]


class Runs:
    def __init__(self, folder: Path, pool: ProcessPoolExecutor) -> None:
        self.folder, self._pool = folder, pool

    def start(
        self, key: dict[str, Any], prepare: Callable[[], Callable[[], Result]]
    ) -> Future[Result]:
        """The kept result of `key`. If there is none, `prepare` gives a job for another process."""
        path = self.folder / f"{digest(json.dumps(key))[:16]}.json"
        if not path.exists():
            return self._pool.submit(_run_and_keep, prepare(), key, path)
        kept: Future[Result] = Future()
        kept.set_result(json.loads(path.read_text())["result"])
        return kept


@contextmanager
def runs_in(folder: Path, jobs: int, threads: int = 1) -> Iterator[Runs]:
    folder.mkdir(parents=True, exist_ok=True)
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, torch.set_num_threads, (threads,))
    try:
        yield Runs(folder, pool)
    finally:
        pool.shutdown(cancel_futures=True)


def with_spread(figures: list[float], decimals: int) -> str:
    """The mean, and half of the distance between the lowest and the highest seed."""
    spread = f" ± {(max(figures) - min(figures)) / 2:.{decimals}f}" if len(figures) > 1 else ""
    return f"{mean(figures):.{decimals}f}{spread}"


def markdown_table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, *rows)]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def _run_and_keep(job: Callable[[], Result], key: dict[str, Any], path: Path) -> Result:
    result = job()
    with replacing(path, ours=True) as temporary:
        temporary.write_text(json.dumps(key | {"result": result}))
    print(f"Finished {key['label']}, seed {key['seed']}", file=sys.stderr)
    return result
