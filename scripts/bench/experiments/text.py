"""The language-model experiment: the same GPT-2 on the same text, with each tokenizer."""

import itertools
import json
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from statistics import mean

import numpy as np

from bench.experiments.arms import Arm, digest
from bench.experiments.runs import Result, Runs, markdown_table, with_spread
from bench.experiments.text_run import Encoded, Settings, TextRun
from morphpiece import MorphPieceError

_HOLD_OUT_ONE_IN = 40
_SAMPLE_BYTES = 30_000


@dataclass(frozen=True)
class Corpus:
    training: list[str]
    held_out: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Corpus":
        """Split by hash: every source is on both sides, and a repeated text is on only one."""
        corpus = cls([], [])
        for text in filter(str.strip, texts):
            held_out = int(digest(text), 16) % _HOLD_OUT_ONE_IN == 0
            (corpus.held_out if held_out else corpus.training).append(text)
        if not (corpus.training and corpus.held_out):
            count = len(corpus.training) + len(corpus.held_out)
            raise MorphPieceError(f"{count} texts are too few to hold some out; give more")
        return corpus

    @cached_property
    def fingerprint(self) -> str:
        return digest(json.dumps([self.training, self.held_out]))

    def reading_order(self, seed: int) -> Iterator[str]:
        """Shuffled passes without end, alike for any tokenizer."""
        shuffler = random.Random(seed)
        while True:
            yield from shuffler.sample(self.training, len(self.training))


class Experiment:
    """Starts a run for each arm and seed. *Equal text* is what the first arm reads."""

    def __init__(
        self, runs: Runs, corpus: Corpus, arms: Iterable[Arm], settings: Settings, seeds: int
    ) -> None:
        self.corpus, self.settings = corpus, settings
        self._started: dict[str, list[Future[Result]]] = {}
        first = None
        for arm in arms:
            first = first or arm
            if any(arm.decode(arm.encode(text)) != text for text in corpus.held_out):
                raise MorphPieceError(f"{arm.label} loses some of this text, so its bits would lie")
            key = {
                "label": arm.label,
                "tokenizer": arm.fingerprint,
                "first_tokenizer": first.fingerprint,
                "corpus": corpus.fingerprint,
                "settings": asdict(settings),
            }
            self._started[arm.label] = [
                runs.start(key | {"seed": seed}, partial(self.text_run, arm, first, seed))
                for seed in range(seeds)
            ]

    def text_run(self, arm: Arm, first: Arm, seed: int) -> TextRun:
        step, held_out = self.settings.tokens_in_a_step, self.corpus.held_out
        tokens = self.settings.steps * step
        size = encoded(first, self.corpus.reading_order(seed), tokens).bytes_in(tokens)
        for_text = encoded(arm, self.corpus.reading_order(seed), size=size).tokens_in(size)
        steps = max(1, round(for_text / step))
        training = encoded(arm, self.corpus.reading_order(seed), max(tokens, steps * step))
        sample = encoded(arm, sorted(held_out, key=digest), size=_SAMPLE_BYTES)
        scored = encoded(arm, held_out)
        return TextRun(self.settings, seed, training, steps, scored, sample, arm.spellings)

    def results(self) -> dict[str, list[Result]]:
        return {label: [run.result() for run in runs] for label, runs in self._started.items()}

    def report(self) -> str:
        results, settings = self.results(), self.settings
        runs = list(itertools.chain(*results.values()))
        first = next(iter(results.values()))
        rows = [
            [
                label,
                *_scores(seeds, first, "equal_steps"),
                *_scores(seeds, first, "equal_text"),
                f"{mean(run['steps_for_equal_text'] for run in seeds):,.0f}",
                f"{seeds[0]['bytes_per_token']:.2f}",
            ]
            for label, seeds in results.items()
        ]
        heading = ["tokenizer", "bits per byte, equal steps", "gap", "bits per byte, equal text"]
        return (
            f"{runs[0]['parameters'] / 1e6:.1f}M parameters and {settings.vocab_size:,} ids. "
            f"Equal steps are {settings.steps:,} of {settings.tokens_in_a_step:,} tokens, and "
            f"equal text is {mean(run['bytes_seen'] for run in first) / 1e6:.1f} MB, out of "
            f"{sum(map(_size, self.corpus.training)) / 1e6:.1f}. "
            f"{sum(map(_size, self.corpus.held_out)) / 1e6:.2f} MB are held out. "
            f"A run took {mean(run['cpu_seconds'] for run in runs) / 60:.1f} CPU minutes.\n\n"
        ) + markdown_table([*heading, "gap", "steps for that text", "bytes per token"], rows)


def summary(experiments: Mapping[str, Experiment]) -> str:
    """Bits per byte at equal steps, and in brackets the gaps at equal steps and at equal text."""
    columns = [experiment.results() for experiment in experiments.values()]

    def cell(results: dict[str, list[Result]], label: str) -> str:
        if label not in results:
            return "–"
        first = next(iter(results.values()))
        score, gap = _scores(results[label], first, "equal_steps")
        return (
            f"{score} ({gap}, {_scores(results[label], first, 'equal_text')[1]})" if gap else score
        )

    labels = dict.fromkeys(itertools.chain(*columns))
    rows = [[label, *(cell(results, label) for results in columns)] for label in labels]
    return markdown_table(["tokenizer", *experiments], rows)


def encoded(
    arm: Arm, texts: Iterable[str], tokens: float = np.inf, size: float = np.inf
) -> Encoded:
    """As many of the texts as it takes to reach so many tokens or bytes."""
    ids, token_ends, byte_ends = [arm.end_of_text], [0], [0]
    for text in texts:
        ids += [*arm.encode(text), arm.end_of_text]
        token_ends.append(len(ids) - 1)
        byte_ends.append(byte_ends[-1] + _size(text))
        if token_ends[-1] >= tokens or byte_ends[-1] >= size:
            break
    return Encoded(np.array(ids, np.int32), np.array(token_ends), np.array(byte_ends))


def _size(text: str) -> int:
    """Bytes, with one for the end of the text, which the model must predict too."""
    return len(text.encode(errors="surrogatepass")) + 1


def _scores(seeds: Sequence[Result], first: Sequence[Result], budget: str) -> tuple[str, str]:
    scores = [run[budget] for run in seeds]
    gap = mean(scores) / mean(run[budget] for run in first) - 1
    return with_spread(scores, 3), "" if seeds is first else f"{gap:+.1%}".replace("-", "−")
