"""One run of the language-model experiment: training on ids, and scoring in bits per byte."""

import copy
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from bench.experiments.learner import UNSCORED, Learner, cooling_start, rate_share
from bench.experiments.runs import Result

_POINTS_ON_A_CURVE = 10


@dataclass(frozen=True)
class Settings:
    """What every run of one experiment shares."""

    vocab_size: int = 8192
    layers: int = 3
    width: int = 128
    context: int = 64
    batch_size: int = 16
    steps: int = 1700
    learning_rate: float = 3e-3
    bfloat16: bool = False

    @property
    def tokens_in_a_step(self) -> int:
        return self.batch_size * self.context

    def learner(self, seed: int, spellings: Sequence[str] = ()) -> Learner:
        return Learner(
            vocab_size=self.vocab_size,
            layers=self.layers,
            width=self.width,
            heads=max(1, self.width // 64),
            context=self.context,
            seed=seed,
            bfloat16=self.bfloat16,
            spellings=spellings,
        )


@dataclass(frozen=True)
class Encoded:
    """Documents in one row of ids, with an end-of-text token before the first and after each."""

    ids: np.ndarray
    token_ends: np.ndarray
    byte_ends: np.ndarray

    def bytes_in(self, tokens: int) -> float:
        return float(np.interp(tokens, self.token_ends, self.byte_ends))

    def tokens_in(self, size: float) -> float:
        return float(np.interp(size, self.byte_ends, self.token_ends))


@dataclass(frozen=True)
class TextRun:
    settings: Settings
    seed: int
    training: Encoded
    steps_for_equal_text: int
    held_out: Encoded
    sample: Encoded
    """The part of the held-out text on which the curve is scored."""
    spellings: Sequence[str] = ()

    def __call__(self) -> Result:
        """Train to the longer of the two budgets, and cool a copy on the way for the shorter."""
        started = time.process_time()
        steps = self.settings.steps
        shorter, longer = sorted((steps, self.steps_for_equal_text))
        learner = self.settings.learner(self.seed, self.spellings)
        curve = self._train(learner, range(cooling_start(shorter)), longer)
        scores = {}
        for budget in sorted({shorter, longer}):
            branch = copy.deepcopy(learner)
            points = self._train(branch, range(cooling_start(shorter), budget), budget)
            scores[budget] = bits_per_byte(branch, self.held_out, self.settings)
            if budget == steps:
                curve += points
        return {
            "equal_steps": scores[steps],
            "equal_text": scores[self.steps_for_equal_text],
            "steps_for_equal_text": self.steps_for_equal_text,
            "bytes_seen": self.training.bytes_in(steps * self.settings.tokens_in_a_step),
            "bytes_per_token": float(self.held_out.byte_ends[-1] / self.held_out.token_ends[-1]),
            "curve": curve,
            "parameters": learner.size,
            "cpu_seconds": time.process_time() - started,
        }

    def _train(self, learner: Learner, steps: range, budget: int) -> list[Result]:
        """Take the steps as part of a run of `budget` steps. Gives their points of the curve."""
        settings, size = self.settings, self.settings.tokens_in_a_step
        count = _POINTS_ON_A_CURVE
        marks = {math.ceil(settings.steps * (point + 1) / count) for point in range(count)}
        points = []
        for step in steps:
            batch = torch.from_numpy(self.training.ids[step * size : (step + 1) * size + 1]).long()
            inputs, targets = (part.view(-1, settings.context) for part in (batch[:-1], batch[1:]))
            share = rate_share(step, settings.steps // 10, budget)
            learner.learn(inputs, targets, settings.learning_rate * share)
            if step + 1 in marks:
                score = bits_per_byte(learner, self.sample, settings)
                read = self.training.bytes_in((step + 1) * size)
                points.append({"step": step + 1, "bytes": read, "bits_per_byte": score})
        return points


def bits_per_byte(learner: Learner, text: Encoded, settings: Settings) -> float:
    windows = list(scoring_windows(torch.from_numpy(text.ids).long(), settings.context))
    nats = 0.0
    for start in range(0, len(windows), settings.batch_size):
        inputs, targets = zip(*windows[start : start + settings.batch_size], strict=True)
        nats += learner.nats(torch.stack(inputs), torch.stack(targets))
    return nats / math.log(2) / int(text.byte_ends[-1])


def scoring_windows(ids: torch.Tensor, context: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Inputs and targets that overlap by half, so that each id is scored once, with context."""
    count = len(ids) - 1
    length = min(context, count)
    scored = 0
    while scored < count:
        end = min(count, max(length, scored + (length + 1) // 2))
        targets = ids[end - length + 1 : end + 1].clone()
        targets[: length - (end - scored)] = UNSCORED
        yield ids[end - length : end], targets
        scored = end
