"""Dropout, the cap on the vocabulary, and the speed of `segment`."""

import gzip
import io
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import sentencepiece

from bench import common
from bench.common import heading, lines_of, row
from morphpiece import Tokenizer
from morphpiece.evaluation.measures import percent

_ROUNDS, _PIECES, _THRESHOLD = 3, 32_000, 50


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _sampling_speed(data: Path, language: str, model_type: str) -> float:
    texts, model = lines_of(data / f"text/{language}.txt.gz")[:60_000], io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type=model_type,
        vocab_size=_PIECES,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    theirs = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())

    def ratio() -> float:
        ours = Tokenizer.from_pretrained(f"{language}-v2")
        return _seconds(
            lambda: theirs.encode(texts, enable_sampling=True, alpha=0.1, num_threads=1)
        ) / _seconds(lambda: ours.encode_batch(texts, threads=1, dropout=0.1).tolist())

    return statistics.median(ratio() for _ in range(_ROUNDS))


def dropout(data: Path) -> None:
    tokenizer, news = Tokenizer.from_pretrained("finnish"), lines_of(data / "news/fin.txt.gz")
    first, second = (tokenizer.encode_batch(news, dropout=0.1, seed=n).tolist() for n in (1, 2))
    heading("dropout of 0.1", "figure")
    differing = sum(one != other for one, other in zip(first, second, strict=True))
    row("Finnish news sentences that differ between two seeds, %", percent(differing, len(news)))
    for language in ("eng", "fin"):
        for model_type in ("bpe", "unigram"):
            speed = _sampling_speed(data, language, model_type)
            row(f"{language}: speed against SentencePiece's {model_type} sampling", f"{speed:.1f}×")


def cap(data: Path) -> None:
    tokenizer = Tokenizer.from_pretrained("finnish")
    text, news = ("\n".join(lines_of(data / f"{each}/fin.txt.gz")) for each in ("text", "news"))
    heading(f"Finnish news, threshold {_THRESHOLD}", "pieces", "rarer, and not one character")
    for style, mark in (("subword-nmt", "@@"), ("sentencepiece", "")):
        counts = Counter(tokenizer.segment(text, style=style).split())
        capped = tokenizer.segment(news, style=style, vocabulary=counts, threshold=_THRESHOLD)
        rare = (piece.removesuffix(mark) for piece in capped.split() if counts[piece] < _THRESHOLD)
        row(style, f"{len(capped.split()):,}", sum(len(piece) > 1 for piece in rare))


def segment(data: Path) -> None:
    def subword_nmt(*arguments: object) -> None:
        program = Path(sys.executable).with_name("subword-nmt")
        subprocess.run([program, *map(str, arguments)], check=True, capture_output=True)

    text = gzip.decompress((data / "text/eng.txt.gz").read_bytes())
    heading("`segment` on English, MB", "style", "speed against `apply-bpe`", "peak MB")
    with common.scratch() as folder:
        corpus, codes = folder / "corpus.txt", folder / "codes"
        corpus.write_bytes(text)
        subword_nmt("learn-bpe", "-s", _PIECES, "-i", corpus, "-o", codes)
        for style in ("subword-nmt", "sentencepiece"):
            ratios = []
            for _ in range(_ROUNDS):
                theirs = _seconds(lambda: subword_nmt("apply-bpe", "-c", codes, "-i", corpus))
                ours = common.timed_command(
                    "segment", "-m", "english", "--style", style, "-i", corpus
                )
                ratios.append(theirs / ours.seconds)
            row(len(text) / 1e6, style, f"{statistics.median(ratios):.1f}×", round(ours.megabytes))
        corpus.write_bytes(text * 5)
        ours = common.timed_command("segment", "-m", "english", "--style", style, "-i", corpus)
        row(5 * len(text) / 1e6, style, "–", round(ours.megabytes))


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, dropout, cap, segment)
