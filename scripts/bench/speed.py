"""The figures in docs/evidence.md. Each timing is a fresh process, and peers take turns with us."""

import ast
import itertools
import lzma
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

from bench import common
from bench.common import heading, lines_of, row
from bench.long_text import sampled_documents
from bench.speed_worker import peak_megabytes
from morphpiece import MorphPieceError, Tokenizer, languages
from morphpiece.bundled import english_name

ROUNDS = 9

_OURS, _FAST_PEERS = "morphpiece", ("gigatoken", "tokenizers")
_DOCUMENT_BYTES = 4096

Timings = list[dict[str, float]]


def _run(
    library: str, language: str, task: str, path: Path, under: Sequence[str] = ()
) -> dict[str, float]:
    ours = library == _OURS
    python = sys.executable if ours else os.environ["PEERS_PYTHON"]
    model = (
        english_name(language)
        if ours
        else hf_hub_download(common.GPT2, "tokenizer.json", local_files_only=True)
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
    """The median, and in brackets the worst round."""
    ratios = [other[measure] / own[measure] for own, other in zip(ours, theirs, strict=True)]
    return f"{statistics.median(ratios):.2f}× ({min(ratios):.2f})"


def _median(timings: Timings, measure: str) -> float:
    return statistics.median(timing[measure] for timing in timings)


def documents_of(data: Path, language: str) -> list[str]:
    return _in_documents(lines_of(data / f"text/{language}.txt.gz"))


def _in_documents(text: list[str]) -> list[str]:
    documents, lines, size = [], [], 0
    for line in text:
        lines.append(line)
        size += len(line.encode()) + 1
        if size >= _DOCUMENT_BYTES:
            documents.append("\n".join(lines))
            lines, size = [], 0
    return documents


def _check_ids(language: str, documents: list[str]) -> None:
    kernel = Tokenizer.from_pretrained(english_name(language))
    sample = documents[:: len(documents) // 8]
    expected = list(map(common.on_python_engine(kernel).encode, sample))
    if kernel.engine != "c" or kernel.encode_batch(sample).tolist() != expected:
        raise MorphPieceError(
            f"the kernel is missing, or differs from the Python engine on {language}"
        )


def _passes(title: str, language: str, documents: list[str], task: str) -> None:
    _check_ids(language, documents)
    size = sum(len(document.encode()) for document in documents) / 1e6
    runs = [(name, task) for name in (_OURS, *_FAST_PEERS)]
    ours, *others = _rounds(runs, language, documents)
    row(
        f"{size:.0f} MB of {title}",
        round(size / _median(ours, "first")),
        *(_ratio(ours, other, "first") for other in others),
        _ratio(ours, others[0], "second"),
        " / ".join(f"{_median(each, 'megabytes'):.0f}" for each in (ours, others[0])),
    )


def _passes_heading() -> None:
    against = [f"against {peer}" for peer in _FAST_PEERS]
    peaks = f"peak MB, ours / {_FAST_PEERS[0]}'s"
    heading("text", "first pass, MB/s", *against, f"second pass, {against[0]}", peaks)


def batches(data: Path) -> None:
    _passes_heading()
    for language in ("eng", "hun", "fin", "tur", "rus"):
        _passes(english_name(language), language, documents_of(data, language), "batch")
    novels = lzma.decompress((data / "long/hun.txt.xz").read_bytes()).decode().split("\n")
    _passes("Hungarian novels, in calls of 2 MB", "hun", _in_documents(novels), "stream")


def _new_words(documents: list[str], megabytes: float) -> int:
    """Different chunks between white space, in the first so many MB."""
    return len(set(" ".join(documents[: round(megabytes * 1e6 / _DOCUMENT_BYTES)]).split()))


def long(data: Path) -> None:
    drawn = {"eng": sampled_documents("eng", 60), "fin": sampled_documents("fin", 100)}
    _passes_heading()
    for title, language, documents, task in (
        ("drawn eng", "eng", drawn["eng"], "batch"),
        ("drawn eng, in calls of 2 MB", "eng", drawn["eng"], "stream"),
        ("drawn fin", "fin", drawn["fin"][: len(drawn["fin"]) // 2], "batch"),
        ("drawn fin", "fin", drawn["fin"], "batch"),
        ("drawn fin, in calls of 2 MB", "fin", drawn["fin"], "stream"),
    ):
        _passes(title, language, documents, task)
    heading("different words in the first", "real text", "drawn text")
    for language, size in (("eng", 2), ("eng", 20), ("fin", 0.5), ("fin", 1.5)):
        counts = (
            _new_words(each, size) for each in (documents_of(data, language), drawn[language])
        )
        row(f"{size} MB of {language}", *(f"{count:,}" for count in counts))


def profile(data: Path) -> None:
    if not shutil.which("perf"):
        raise MorphPieceError("the profile needs perf; on Debian, install linux-perf")
    heading("first pass", "% of the time, by function")
    for language in ("eng", "fin"):
        with _file_of(documents_of(data, language)) as texts:
            samples = str(texts.with_name("samples"))
            record = ["perf", "record", "-q", "-F", "10000", "-k", "CLOCK_MONOTONIC", "-o", samples]
            timing = _run(_OURS, language, "batch", texts, under=record)
            start = timing["first started"]
            span = f"{start:.6f},{start + timing['first']:.6f}"
            script = ["perf", "script", "-i", samples, "--time", span, "-F", "ip,sym"]
            lines = subprocess.check_output(script, text=True).splitlines()
        largest = Counter(line.split()[-1].split(".")[0] for line in lines).most_common(10)
        row(language, ", ".join(f"`{name}` {100 * n / len(lines):.0f}" for name, n in largest))


def calls(data: Path) -> None:
    documents = documents_of(data, "eng")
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
    both = [(_OURS, "load"), ("tokenizers", "load")]
    timings = {name: _rounds(both, name, []) for name in languages(newest=True)}
    ranked = sorted(timings, key=lambda name: -_median(timings[name][0], "load"))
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
        tokenizer = Tokenizer.from_pretrained("turkish")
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


def memory(_: Path) -> None:
    """Run first, so that the process holds nothing else."""
    tokenizer, words = Tokenizer.from_pretrained("english"), _distinct_words()
    first = " ".join(itertools.islice(words, 10_000))
    expected, sizes = tokenizer.encode(first), []
    for _round in range(999):
        tokenizer.encode_batch([" ".join(itertools.islice(words, 10_000))])
        sizes.append(round(peak_megabytes()))
    heading("peak MB after 100,000 different words", "after 10 million", "ids unchanged")
    row(sizes[9], sizes[-1], tokenizer.encode(first) == expected)


def main(data: Path, parts: Sequence[str]) -> None:
    hf_hub_download(common.GPT2, "tokenizer.json")
    common.run_parts(data, parts, memory, batches, long, calls, loading, runs, profile)
