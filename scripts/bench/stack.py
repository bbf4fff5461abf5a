"""The speed of the transformers class and of `preprocess`."""

import itertools
import json
import os
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench import common
from bench.common import heading, lines_of, row
from morphpiece import Tokenizer


def _call_seconds(tokenizer: Any, sentences: list[str], offsets: bool) -> float:
    tokenizer(["a few unrelated words"], return_offsets_mapping=offsets)
    started = time.perf_counter()
    tokenizer(sentences, return_offsets_mapping=offsets)
    return time.perf_counter() - started


def transformers(data: Path) -> None:
    from transformers import AutoTokenizer

    from morphpiece.hf import MorphPieceTokenizer

    sentences = lines_of(data / "text/eng.txt.gz")[:5_000]
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    heading("5,000 sentences, one core, first pass", "speed against GPT-2's `AutoTokenizer`")
    for title, offsets in (("ids and masks", False), ("with offsets", True)):
        ratios = [
            _call_seconds(AutoTokenizer.from_pretrained(common.GPT2), sentences, offsets)
            / _call_seconds(
                MorphPieceTokenizer(Tokenizer.from_pretrained("english")), sentences, offsets
            )
            for _ in range(5)
        ]
        row(title, f"{statistics.median(ratios):.1f}×")
    os.sched_setaffinity(0, cores)


def _write_corpus(data: Path, path: Path, megabytes: int) -> None:
    """Documents of 30 sentences, from all the texts, over and over."""
    lines = [line for text in sorted(data.glob("text/*.txt.gz")) for line in lines_of(text)]
    documents = ("\n".join(lines[start : start + 30]) for start in range(0, len(lines), 30))
    records = [
        json.dumps({"text": text}, ensure_ascii=False).encode() + b"\n" for text in documents
    ]
    with path.open("wb") as file:
        for record in itertools.cycle(records):
            if file.write(record) and file.tell() >= megabytes * 10**6:
                return


def preprocess(data: Path) -> None:
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.tokens import DocumentTokenizer
    from huggingface_hub import hf_hub_download

    heading("JSON Lines", "`preprocess`, s", "peak MB", "speed against datatrove with GPT-2")
    for megabytes in (50, 100, 1000):
        with common.scratch() as folder:
            _write_corpus(data, folder / "corpus.jsonl", megabytes)
            usage = common.timed_command(
                "preprocess", folder / "corpus.jsonl", "-m", "english", "-o", folder / "out"
            )
            ratio = "–"
            if megabytes == 50:
                gpt2 = hf_hub_download(common.GPT2, "tokenizer.json")
                step = DocumentTokenizer(
                    str(folder / "theirs"), gpt2, eos_token="<|endoftext|>", shuffle_documents=False
                )
                started = time.perf_counter()
                step.run(JsonlReader(str(folder), glob_pattern="*.jsonl").run())
                ratio = f"{(time.perf_counter() - started) / usage.seconds:.1f}×"
            row(f"{megabytes:,} MB", usage.seconds, round(usage.megabytes), ratio)


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, transformers, preprocess)
