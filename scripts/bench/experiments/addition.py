"""The arithmetic experiment: the same GPT-2 on the same sums, with each way to cut numbers."""

import itertools
import random
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from statistics import mean
from typing import NamedTuple

import torch

from bench.experiments.learner import UNSCORED, Learner, rate_share
from bench.experiments.runs import Result, Runs, markdown_table, with_spread
from morphpiece import Tokenizer

MODES = ("single", "r2l", "l2r", "learned")

_END = "<|endoftext|>"
_HOLD_OUT_ONE_IN = 10
_SUMS_FOR_A_TOKENIZER = 20_000


@dataclass(frozen=True)
class Settings:
    longest: int = 6
    vocab_size: int = 2048
    layers: int = 2
    width: int = 64
    heads: int = 4
    batch_size: int = 128
    steps: int = 3500
    learning_rate: float = 1e-2
    tested: int = 1000
    """How many sums are drawn for each length, with a carry and again without."""


class Sum(NamedTuple):
    left: int
    right: int

    @property
    def question(self) -> str:
        return f"{self.left} + {self.right} ="

    @property
    def text(self) -> str:
        return f"{self.question} {self.left + self.right}"

    @property
    def carries(self) -> bool:
        columns = zip(str(self.left)[::-1], str(self.right)[::-1], strict=False)
        return any(int(upper) + int(lower) > 9 for upper, lower in columns)

    @property
    def is_held_out(self) -> bool:
        """In both orders, so that swapping the terms of a seen sum is no help."""
        return zlib.crc32(str(sorted(self)).encode()) % _HOLD_OUT_ONE_IN == 0


def sums(lengths: Sequence[int], seed: int) -> Iterator[Sum]:
    """Without end. One term has one of the lengths, and the other any length up to that."""
    chance = random.Random(seed)
    while True:
        longer = chance.choice(lengths)
        pair = [longer, chance.randint(1, longer)]
        chance.shuffle(pair)
        yield Sum(*(chance.randrange(10 ** (length - 1), 10**length) for length in pair))


def training_sums(longest: int, seed: int) -> Iterator[Sum]:
    return (each for each in sums(range(1, longest + 1), seed) if not each.is_held_out)


def unseen_sums(length: int, carries: bool, count: int) -> list[Sum]:
    """The same for every run. Short sums are few, so fewer than `count` may differ."""
    held_out = (each for each in sums([length], 0) if each.is_held_out and each.carries == carries)
    return sorted(set(itertools.islice(held_out, count)))


def trained_tokenizer(mode: str, settings: Settings) -> Tokenizer:
    examples = itertools.islice(training_sums(settings.longest, 0), _SUMS_FOR_A_TOKENIZER)
    texts = (each.text for each in examples)
    return Tokenizer.train(
        texts, digits=mode, vocab_size=settings.vocab_size, special_tokens=[_END]
    )


def batch(tokenizer: Tokenizer, examples: Sequence[Sum]) -> tuple[torch.Tensor, torch.Tensor]:
    """Inputs and targets, of which only the answer and its end are scored."""
    end = tokenizer.special_tokens[_END]
    rows = [
        (tokenizer.encode(each.text), len(tokenizer.encode(each.question))) for each in examples
    ]
    width = max(len(ids) for ids, _ in rows)
    inputs = [ids + [end] * (width - len(ids)) for ids, _ in rows]
    targets = [
        [UNSCORED] * (asked - 1) + ids[asked:] + [end] + [UNSCORED] * (width - len(ids))
        for ids, asked in rows
    ]
    return torch.tensor(inputs), torch.tensor(targets)


def run(tokenizer: Tokenizer, settings: Settings, seed: int) -> Result:
    started = time.process_time()
    learner = Learner(
        vocab_size=settings.vocab_size,
        layers=settings.layers,
        width=settings.width,
        heads=settings.heads,
        context=3 * settings.longest + 8,
        seed=seed,
        muon=True,
    )
    examples = training_sums(settings.longest, seed)
    for step in range(settings.steps):
        rate = settings.learning_rate * rate_share(step, settings.steps // 30, settings.steps)
        learner.learn(
            *batch(tokenizer, list(itertools.islice(examples, settings.batch_size))), rate
        )
    accuracy = {}
    for length, carries in itertools.product(range(2, settings.longest + 1), (False, True)):
        unseen = unseen_sums(length, carries, settings.tested)
        name = f"{length} digits, {'a' if carries else 'no'} carry"
        accuracy[name] = [100 * mean(learner.is_right(*batch(tokenizer, unseen))), len(unseen)]
    seconds = time.process_time() - started
    return {"accuracy": accuracy, "parameters": learner.size, "cpu_seconds": seconds}


def report(runs: Runs, settings: Settings, seeds: int) -> str:
    started = {}
    for mode in MODES:
        tokenizer = trained_tokenizer(mode, settings)
        key = {"label": mode, "tokenizer": tokenizer.fingerprint, "settings": asdict(settings)}
        started[mode] = [
            runs.start(key | {"seed": seed}, partial(partial, run, tokenizer, settings, seed))
            for seed in range(seeds)
        ]
    results = [[each.result() for each in started[mode]] for mode in MODES]
    first = results[0][0]
    rows = [
        [name, f"{count:,}"]
        + [with_spread([each["accuracy"][name][0] for each in mode], 1) for mode in results]
        for name, (_, count) in first["accuracy"].items()
    ]
    minutes = sum(each["cpu_seconds"] for mode in results for each in mode) / 60
    return (
        f"{first['parameters'] / 1e6:.2f}M parameters, {settings.steps:,} steps of "
        f"{settings.batch_size} sums, and {minutes:.0f} CPU minutes in all. "
        "The figures are exact matches, in %.\n\n"
    ) + markdown_table(["the longer term", "sums", *(f"`{mode}`" for mode in MODES)], rows)
