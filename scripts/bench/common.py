"""What several measurements need."""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import regex

from morphpiece import MorphPieceError, Tokenizer

GPT2, XLM_R = "openai-community/gpt2", "FacebookAI/xlm-roberta-base"
WORD = regex.compile(r"[\p{L}\p{M}]+")


class Expense(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.0f} CPU s, {self.megabytes:,.0f} MB"


def lines_of(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")


def all_texts(data: Path) -> list[Path]:
    return sorted([*data.glob("text/*.txt.gz"), *data.glob("news/*.txt.gz")])


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def row(*cells: object) -> None:
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def run_parts(data: Path, wanted: Sequence[str], *parts: Callable[[Path], None]) -> None:
    if unknown := set(wanted) - {part.__name__ for part in parts}:
        names = ", ".join(part.__name__ for part in parts)
        raise MorphPieceError(f"there is no part {min(unknown)}; choose from {names}")
    for part in parts:
        if not wanted or part.__name__ in wanted:
            part(data)


def token_count(encode: Callable[[str], Sequence[int]], lines: Iterable[str]) -> int:
    return sum(len(encode(line)) for line in lines)


def round_trip_failures(tokenizer: Tokenizer, lines: Iterable[str]) -> int:
    return sum(tokenizer.decode(tokenizer.encode(line)) != line for line in lines)


def on_python_engine(tokenizer: Tokenizer) -> Tokenizer:
    with scratch() as folder, mock.patch.dict(os.environ, MORPHPIECE_ENGINE="python"):
        tokenizer.save(folder / "saved")
        return Tokenizer.load(folder / "saved")


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def timed_command(*arguments: object) -> Expense:
    """Run `morphpiece` in a process of its own."""
    # A child's peak memory starts at its parent's, so a small process stands between them.
    launcher = (
        "import resource, subprocess, sys;"
        "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000); sys.exit(status)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, "-m", "morphpiece"]
    started = time.perf_counter()
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise MorphPieceError(done.stderr.strip().rpartition("\n")[2])
    return Expense(time.perf_counter() - started, *map(float, done.stdout.split()))
