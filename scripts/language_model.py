"""Does morphology help a language model? Train one small GPT-2 with three tokenizers.

Each run takes the same number of steps, and is scored in bits per byte on held-out text, which
neither the model nor its tokenizer has seen. A finished run is kept in the output folder, so the
same command resumes. It needs PyTorch and the extras `compare` and `hf`.
"""

import hashlib
import json
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import click
import torch
from tokenizers import ByteLevelBPETokenizer

from language_model_training import Settings, bits, new_model, reading_order, train
from morphpiece import MorphPieceError, MorphTable, Tokenizer, read_corpus
from morphpiece.cli.options import load_table
from morphpiece.storage.files import replacing

ARMS = ("bpe", "morphpiece", "keep-whole")
END_OF_TEXT = "<|endoftext|>"
HOLD_OUT_ONE_IN = 40


@dataclass(frozen=True)
class Corpus:
    training: list[str]
    held_out: list[str]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Corpus":
        """Split by hash: every source is on both sides, and a repeated text is on only one."""
        corpus = cls([], [])
        for text in texts:
            held_out = int(_digest(text), 16) % HOLD_OUT_ONE_IN == 0
            (corpus.held_out if held_out else corpus.training).append(text)
        if not (corpus.training and corpus.held_out):
            raise MorphPieceError(f"{len(texts)} texts are too few to hold some out; give more")
        return corpus


@dataclass(frozen=True)
class Arm:
    """One of the tokenizers under test."""

    fingerprint: str
    encode: Callable[[str], list[int]]
    """A document's ids, and the end-of-text token."""


@dataclass(frozen=True)
class Outcome:
    bits_per_byte: float
    bytes_seen: int
    bytes_per_token: float
    parameters: int
    cpu_seconds: float


def byte_level_bpe(texts: list[str], vocab_size: int) -> Arm:
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(texts, vocab_size=vocab_size - 1, show_progress=False)
    return Arm(
        _digest(tokenizer.to_str()), lambda text: [*tokenizer.encode(text).ids, vocab_size - 1]
    )


def morphpiece(texts: list[str], table: MorphTable, vocab_size: int, keep_whole: int) -> Arm:
    tokenizer = Tokenizer.train(
        texts,
        table=table,
        vocab_size=vocab_size,
        keep_whole=keep_whole,
        special_tokens=[END_OF_TEXT],
    )
    end_of_text = tokenizer.special_tokens[END_OF_TEXT]
    return Arm(tokenizer.fingerprint, lambda text: [*tokenizer.encode(text), end_of_text])


def run(corpus: Corpus, arm: Arm, settings: Settings, seed: int) -> Outcome:
    started = time.process_time()
    held_out = [arm.encode(text) for text in corpus.held_out]
    texts, training = zip(*reading_order(corpus.training, arm.encode, settings, seed), strict=True)
    model = new_model(settings, seed, "cuda" if torch.cuda.is_available() else "cpu")
    train(model, training, settings)
    held_out_bytes = _size(corpus.held_out)
    return Outcome(
        bits_per_byte=bits(model, held_out, settings) / held_out_bytes,
        bytes_seen=_size(texts),
        bytes_per_token=held_out_bytes / sum(map(len, held_out)),
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        cpu_seconds=time.process_time() - started,
    )


def kept_run(folder: Path, corpus: Corpus, arm: Arm, settings: Settings, seed: int) -> Outcome:
    """The run's result from the folder, where it is put first if it is not there."""
    key = {
        "tokenizer": arm.fingerprint,
        "corpus": _digest(json.dumps([corpus.training, corpus.held_out])),
        "settings": asdict(settings),
        "seed": seed,
    }
    path = folder / f"{_digest(json.dumps(key))[:16]}.json"
    if not path.exists():
        result = run(corpus, arm, settings, seed)
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(key | {"result": asdict(result)}, indent=2))
    return Outcome(**json.loads(path.read_text())["result"])


def report(corpus: Corpus, settings: Settings, results: dict[str, list[Outcome]]) -> str:
    runs = [result for seeds in results.values() for result in seeds]
    lines = [
        f"{runs[0].parameters / 1e6:.1f}M parameters, {settings.vocab_size} ids, "
        f"{settings.steps} steps of {settings.batch_size * settings.context} tokens, "
        f"{mean(result.cpu_seconds for result in runs) / 60:.1f} CPU minutes a run; "
        f"{_size(corpus.training) / 1e6:.2f} MB to train on, "
        f"{_size(corpus.held_out) / 1e6:.2f} MB held out",
        "",
        "| tokenizer | bits per byte | each seed | spread | MB seen | bytes per token |",
        "|---|---|---|---|---|---|",
    ]
    for name, seeds in results.items():
        scores = [result.bits_per_byte for result in seeds]
        spread = f"{max(scores) - min(scores):.4f}" if len(scores) > 1 else "-"
        lines.append(
            f"| {name} | {mean(scores):.4f} | {', '.join(f'{score:.4f}' for score in scores)} "
            f"| {spread} | {mean(result.bytes_seen for result in seeds) / 1e6:.1f} "
            f"| {seeds[0].bytes_per_token:.2f} |"
        )
    return "\n".join(lines)


def _size(texts: Sequence[str]) -> int:
    """Bytes, with one for the end of each text, which the model must predict too."""
    return sum(len(text.encode(errors="surrogatepass")) + 1 for text in texts)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


_COUNT = click.IntRange(min=1)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("paths", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--table", required=True, help="A bundled language or a table file.")
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--arm", "arms", type=click.Choice(ARMS), multiple=True, default=ARMS)
@click.option("--seeds", type=_COUNT, default=2, help="How many runs each tokenizer gets.")
@click.option("--keep-whole", type=_COUNT, default=2000, help="For the arm keep-whole.")
@click.option("--threads", type=_COUNT, default=1)
@click.option("--field", default="text", help="The text's field in JSON lines or Parquet.")
@click.option("--vocab-size", type=_COUNT, default=Settings.vocab_size)
@click.option("--layers", type=_COUNT, default=Settings.layers)
@click.option("--width", type=_COUNT, default=Settings.width)
@click.option("--context", type=_COUNT, default=Settings.context)
@click.option("--batch-size", type=_COUNT, default=Settings.batch_size)
@click.option("--steps", type=_COUNT, default=Settings.steps)
@click.option("--learning-rate", default=Settings.learning_rate)
def main(
    paths: tuple[str, ...],
    table: str,
    output: Path,
    arms: tuple[str, ...],
    seeds: int,
    keep_whole: int,
    threads: int,
    field: str,
    **options: Any,
) -> None:
    settings = Settings(**options)
    torch.set_num_threads(threads)
    results = {}
    try:
        corpus = Corpus.of([text for text in read_corpus(paths, field=field) if text.strip()])
        morph_table = load_table(table) if set(arms) != {"bpe"} else None
        output.mkdir(parents=True, exist_ok=True)
        for name in arms:
            if name == "bpe" or morph_table is None:
                label, arm = "byte-level BPE", byte_level_bpe(corpus.training, settings.vocab_size)
            else:
                whole = keep_whole if name == "keep-whole" else 0
                label = f"morphpiece, keep_whole={whole}"
                arm = morphpiece(corpus.training, morph_table, settings.vocab_size, whole)
            print(f"{label}: {arm.fingerprint[:16]}", file=sys.stderr)
            results[label] = [
                kept_run(output, corpus, arm, settings, seed) for seed in range(seeds)
            ]
    except (MorphPieceError, OSError) as error:
        raise click.ClickException(str(error)) from error
    print(report(corpus, settings, results))


if __name__ == "__main__":
    main()
