"""Drawing how the language models learn."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.experiments.learner import COOLING_SHARE
from bench.experiments.runs import Result

_TITLES = ("bits per byte", "gap at equal steps, %", "gap at equal text, %")


def draw_curves(experiments: Mapping[str, Mapping[str, list[Result]]], path: Path) -> None:
    """A column for each experiment. A line is the seeds' mean, and a band their range."""
    figure = Figure(figsize=(max(7, 3.3 * len(experiments)), 8), layout="constrained")
    columns = figure.subplots(len(_TITLES), len(experiments), squeeze=False).T
    labels = list(dict.fromkeys(label for results in experiments.values() for label in results))
    colours = {label: f"C{place - 1}" if place else "black" for place, label in enumerate(labels)}
    for (title, results), (plain, by_steps, by_text) in zip(
        experiments.items(), columns, strict=True
    ):
        first = next(iter(results.values()))
        for label, seeds in results.items():
            steps, read, scores = (
                _points(seeds, key) for key in ("step", "bytes", "bits_per_byte")
            )
            _line(plain, steps, scores, label, colours[label])
            _line(
                by_steps,
                steps,
                _gap(scores, _points(first, "bits_per_byte")),
                label,
                colours[label],
            )
            _line(by_text, *_gap_at_equal_text(read, scores, first), label, colours[label])
        plain.set(title=title, xlabel="steps")
        by_steps.set(xlabel="steps")
        by_text.set(xlabel="MB read")
    for axes, title in zip(columns[0], _TITLES, strict=True):
        axes.set(ylabel=title)
    figure.legend(*columns[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=90)


def _points(seeds: list[Result], key: str) -> np.ndarray:
    return np.array([[point[key] for point in run["curve"]] for run in seeds])


def _gap(scores: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    return np.asarray(100 * (scores / baseline - 1))


def _gap_at_equal_text(
    read: np.ndarray, scores: np.ndarray, first: list[Result]
) -> tuple[np.ndarray, np.ndarray]:
    """Up to where the rate starts to fall, which it does after different amounts of text."""
    warm = max(1, round((1 - COOLING_SHARE) * read.shape[1]))
    read, scores = read[:, :warm], scores[:, :warm]
    curves = zip(read, _points(first, "bytes"), _points(first, "bits_per_byte"), strict=True)
    baseline = [np.interp(at, x[:warm], y[:warm], np.nan, np.nan) for at, x, y in curves]
    return read / 1e6, _gap(scores, np.array(baseline))


def _line(axes: Axes, x: np.ndarray, y: np.ndarray, label: str, colour: str) -> None:
    axes.plot(x.mean(0), y.mean(0), label=label, color=colour, linewidth=1.2)
    axes.fill_between(x.mean(0), y.min(0), y.max(0), color=colour, alpha=0.15, linewidth=0)
    axes.grid(True, alpha=0.25)
