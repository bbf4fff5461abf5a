"""The figures in docs/speed.md. Each timing is a fresh process, and peers take turns with us."""

import ast
import itertools
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import hf_hub_download

from measures import common
from measures.common import heading, lines_of, row
from morphpiece import MorphPieceError, Tokenizer, languages

ROUNDS = 5

_OURS, _PEERS = "morphpiece", ("gigatoken", "tokenizers", "tiktoken")
_DOCUMENT_BYTES = 4096

Timings = list[dict[str, float]]


def _run(
    library: str, language: str, task: str, path: Path, under: Sequence[str] = ()
) -> dict[str, float]:
    ours = library == _OURS
    python = sys.executable if ours else os.environ["PEERS_PYTHON"]
    model = (
        language if ours else hf_hub_download(common.GPT2, "tokenizer.json", local_files_only=True)
    )
    worker = Path(__file__).with_name("speed_worker.py")
    one_thread = {
        "RAYON_NUM_THREADS": "1",
        "TOKENIZERS_PARALLELISM": "false",
        "OPENBLAS_NUM_THREADS": "1",
    }
    command = [*under, python, "-P", str(worker), library, model, task, str(path)]
    output = subprocess.check_output(
        command, env=os.environ | one_thread | {"PYTHONDONTWRITEBYTECODE": ""}, text=True
    )
    return dict(ast.literal_eval(output))


@contextmanager
def _file_of(texts: list[str]) -> Iterator[Path]:
    with common.scratch() as folder:
        (folder / "texts").write_text("\0".join(texts), "utf-8", newline="")
        yield folder / "texts"


def _rounds(runs: Sequence[tuple[str, str]], language: str, texts: list[str]) -> list[Timings]:
    """For each library and task, its timings."""
    with _file_of(texts) as path:
        rounds = [
            [_run(library, language, task, path) for library, task in runs] for _ in range(ROUNDS)
        ]
    return [list(timings) for timings in zip(*rounds, strict=True)]


def _ratio(ours: Timings, theirs: Timings, measure: str) -> str:
    ratios = (other[measure] / own[measure] for own, other in zip(ours, theirs, strict=True))
    return f"{statistics.median(ratios):.2f}×"


def _median(timings: Timings, measure: str) -> float:
    return statistics.median(timing[measure] for timing in timings)


def _documents(data: Path, language: str) -> list[str]:
    documents, lines, size = [], [], 0
    for line in lines_of(data / f"text/{language}.txt.gz"):
        lines.append(line)
        size += len(line.encode()) + 1
        if size >= _DOCUMENT_BYTES:
            documents.append("\n".join(lines))
            lines, size = [], 0
    return documents


def _check_ids(language: str, documents: list[str]) -> None:
    kernel = Tokenizer.from_pretrained(language)
    sample = documents[:: len(documents) // 8]
    expected = list(map(common.on_python_engine(kernel).encode, sample))
    if kernel.engine != "c" or kernel.encode_batch(sample).tolist() != expected:
        raise MorphPieceError(
            f"the kernel is missing, or differs from the Python engine on {language}"
        )


def batches(data: Path) -> None:
    heading("text", "pass", "MB/s", *(f"against {peer}" for peer in _PEERS), "peak MB, and theirs")
    for language in ("eng", "hun", "fin", "tur", "rus"):
        documents = _documents(data, language)
        _check_ids(language, documents)
        size = sum(len(document.encode()) for document in documents) / 1e6
        ours, *peers = _rounds([(name, "batch") for name in (_OURS, *_PEERS)], language, documents)
        peaks = ", ".join(f"{_median(each, 'megabytes'):.0f}" for each in (ours, *peers))
        for measure in ("first", "second"):
            ratios = (_ratio(ours, peer, measure) for peer in peers)
            row(language, measure, round(size / _median(ours, measure)), *ratios, peaks)


def profile(data: Path) -> None:
    if not shutil.which("perf"):
        raise MorphPieceError("the profile needs perf; on Debian, install linux-perf")
    heading("first pass", "% of the time, by function")
    for language in ("eng", "fin"):
        with _file_of(_documents(data, language)) as texts:
            samples = str(texts.with_name("samples"))
            record = ["perf", "record", "-q", "-F", "10000", "-k", "CLOCK_MONOTONIC", "-o", samples]
            timing = _run(_OURS, language, "batch", texts, under=record)
            start = timing["first started"]
            span = f"{start:.6f},{start + timing['first']:.6f}"
            script = ["perf", "script", "-i", samples, "--time", span, "-F", "ip,sym"]
            lines = subprocess.check_output(script, text=True).splitlines()
        largest = Counter(line.split()[-1] for line in lines).most_common(10)
        row(language, ", ".join(f"`{name}` {100 * n / len(lines):.0f}" for name, n in largest))


def calls(data: Path) -> None:
    documents = _documents(data, "eng")
    sentences = lines_of(data / "text/eng.txt.gz")[:30_000]
    heading("English, first pass", "ratio")
    for title, runs, texts in (
        (
            "`encode` of one sentence a call, against tiktoken",
            ("calls", "tiktoken", "calls"),
            sentences,
        ),
        (
            "`decode` of 4 kB documents, against tiktoken",
            ("decode", "tiktoken", "decode"),
            documents[:2000],
        ),
        ("two threads, against one", ("two threads", _OURS, "batch"), documents),
    ):
        ours, theirs = _rounds([(_OURS, runs[0]), runs[1:]], "eng", texts)
        row(title, _ratio(ours, theirs, "first"))


def loading(_: Path) -> None:
    heading("import, load and first `encode`", "ms", "speed against tokenizers")
    timings = {
        name: _rounds([(_OURS, "load"), ("tokenizers", "load")], name, []) for name in languages()
    }
    ranked = sorted(timings, key=lambda name: _ratio(timings[name][0], timings[name][1], "load"))
    for title, name in (("slowest", ranked[0]), ("fastest", ranked[-1])):
        ours, theirs = timings[name]
        row(f"{title}: {name}", round(1000 * _median(ours, "load")), _ratio(ours, theirs, "load"))


def runs(_: Path) -> None:
    chance = random.Random(0)
    texts = {
        "one letter": b"a",
        "`lar`": b"lar",
        "digits": b"1234567890",
        "spaces": b" ",
        "CJK": "".join(chr(chance.randrange(0x4E00, 0x9FA0)) for _ in range(3_400_000)).encode(),
        "random bytes": chance.randbytes(10_000_000),
    }

    def nanoseconds(text: bytes) -> float:
        tokenizer = Tokenizer.from_pretrained("tur")
        started = time.perf_counter()
        tokenizer.encode_batch([text], threads=1)
        return (time.perf_counter() - started) * 1e9 / len(text)

    heading("one run of", "ns a byte, 1 MB", "10 MB", "growth")
    for name, unit in texts.items():
        whole = unit * (10_000_000 // len(unit) + 1)
        small, large = (min(nanoseconds(whole[:size]) for _ in range(2)) for size in (10**6, 10**7))
        row(name, small, large, f"{large / small:.2f}×")


def _distinct_words() -> Iterator[str]:
    return map("".join, itertools.product("abcdefghijklmnopqrstuvwxyz", repeat=6))


def _resident_megabytes() -> int:
    return (
        int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 10**6
    )


def memory(_: Path) -> None:
    """Run first, so that the process holds nothing else."""
    tokenizer, words = Tokenizer.from_pretrained("eng"), _distinct_words()
    first = " ".join(itertools.islice(words, 10_000))
    expected, sizes = tokenizer.encode(first), []
    for _round in range(999):
        tokenizer.encode_batch([" ".join(itertools.islice(words, 10_000))])
        sizes.append(_resident_megabytes())
    heading("most MB in 2 million distinct words", "in 10 million", "ids unchanged")
    row(max(sizes[:200]), max(sizes), tokenizer.encode(first) == expected)


def main(data: Path, parts: Sequence[str]) -> None:
    hf_hub_download(common.GPT2, "tokenizer.json")
    common.run_parts(data, parts, memory, batches, calls, loading, runs, profile)
