"""Whole jobs and single calls, each against a peer."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import tokenizers
from huggingface_hub import hf_hub_download

from bench import common
from bench.common import heading, lines_of, row
from bench.long_text import sampled_documents
from bench.speed import ROUNDS, documents_of
from morphpiece import Tokenizer

_TRAINING = """
import gzip, sys
lines = gzip.open(sys.argv[1], "rt", encoding="utf-8").read().splitlines()
if sys.argv[2] == "morphpiece":
    from morphpiece import MorphTable, Tokenizer
    Tokenizer.train(lines, table=MorphTable.from_pretrained("english"))
else:
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel()
    bpe.train_from_iterator(lines, trainers.BpeTrainer(vocab_size=32_000, show_progress=False))
"""


def _calling(call: Callable[[Any], object], arguments: Iterable[object]) -> float:
    started = time.perf_counter()
    for argument in arguments:
        call(argument)
    return time.perf_counter() - started


def _running(*command: object, **environment: str) -> float:
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    run = partial(subprocess.run, env=variables, check=True, capture_output=True)
    return _calling(run, [list(map(str, command))])


def _compare(title: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    ratios = [other / own for own, other in rounds]
    seconds = statistics.median(own for own, _ in rounds)
    row(title, f"{seconds:.2f}", f"{statistics.median(ratios):.2f}×", f"{min(ratios):.2f}×")


def offsets(data: Path) -> None:
    sentences = lines_of(data / "text/eng.txt.gz")[:30_000]
    gpt2 = hf_hub_download(common.GPT2, "tokenizer.json")

    def theirs() -> float:
        encode = tokenizers.Tokenizer.from_file(gpt2).encode
        return _calling(lambda text: ((found := encode(text)).ids, found.offsets), sentences)

    _compare(
        f"`encode_with_offsets` of 30,000 sentences, against tokenizers {tokenizers.__version__}",
        lambda: _calling(Tokenizer.from_pretrained("english").encode_with_offsets, sentences),
        theirs,
    )


def arrays(data: Path) -> None:
    batch = Tokenizer.from_pretrained("english").encode_batch(documents_of(data, "eng"))
    rows, lists = list(batch), batch.tolist()
    _compare(
        "`decode` of 20 MB as NumPy arrays, against lists",
        lambda: _calling(Tokenizer.from_pretrained("english").decode, rows),
        lambda: _calling(Tokenizer.from_pretrained("english").decode, lists),
    )


def training(data: Path) -> None:
    train = partial(
        _running, sys.executable, "-c", _TRAINING, data / "text/eng.txt.gz", RAYON_NUM_THREADS="1"
    )
    _compare(
        "`train` on 20 MB with a bundled table, against tokenizers' BPE trainer",
        partial(train, "morphpiece"),
        partial(train, "tokenizers"),
    )


def preprocessing(data: Path) -> None:
    gpt2 = hf_hub_download(common.GPT2, "tokenizer.json")
    script = os.environ["PEERS_PYTHON"], "-P", Path(__file__).with_name("plain_job.py"), gpt2

    def ours(corpus: Path, language: str) -> float:
        with common.scratch() as folder:
            command = "-m", "morphpiece", "preprocess", corpus, "-m", language, "-o", folder
            return _running(sys.executable, *command)

    for title, language, documents in (
        ("20 MB of English", "english", documents_of(data, "eng")),
        ("200 MB of drawn English", "english", sampled_documents("eng", 200)),
        ("100 MB of drawn Finnish", "finnish", sampled_documents("fin", 100)),
    ):
        with common.scratch() as folder:
            lines = (json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in documents)
            (corpus := folder / "corpus.jsonl").write_text("".join(lines), "utf-8")
            _compare(
                f"`preprocess` of {title} on two cores, against a script around gigatoken",
                partial(ours, corpus, language),
                partial(_running, *script, corpus, folder / "ids"),
            )


def main(data: Path, parts: Sequence[str]) -> None:
    heading("job", "seconds", "ratio", "worst round")
    common.run_parts(data, parts, offsets, arrays, training, preprocessing)
