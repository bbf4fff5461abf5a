"""A comparison as one HTML page, with no script and nothing to fetch. page.html lays it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import jinja2
import regex

from morphpiece.evaluation.comparison import Comparison, Result
from morphpiece.evaluation.scores import formatted, label_of
from morphpiece.evaluation.subjects import Subject

_WIDTH, _HEIGHT, _TOP, _MARGIN, _RIGHT_MARGIN = 900, 380, 10, 50, 190
_LINE_HEIGHT, _LETTER_WIDTH = 13, 6.5
_TICKS = 5
_WORD = regex.compile(r"[\p{L}\p{M}]+")


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: int
    end: int

    @classmethod
    def around(cls, values: Sequence[float], start: int, end: int) -> "_Axis":
        padding = (max(values) - min(values)) / 12 or 1
        return cls(max(0, min(values) - padding), max(values) + padding, start, end)

    @property
    def ticks(self) -> list[float]:
        return [self.low + (self.high - self.low) * step / _TICKS for step in range(_TICKS + 1)]

    def pixel(self, value: float) -> int:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + (self.end - self.start) * share)


class _Point(NamedTuple):
    result: Result
    x: int
    y: int
    label_y: int


class _Plot(NamedTuple):
    key: str
    x: _Axis
    y: _Axis
    points: list[_Point]
    width: int = _WIDTH
    height: int = _HEIGHT


class _ShownToken(NamedTuple):
    id: int
    name: str
    route: str
    facts: list[str]


def page(comparison: Comparison, title: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("morphpiece.evaluation", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"formatted": formatted, "label": label_of}
    keys = dict.fromkeys(key for result in comparison.results for key in result.scores)
    return templates.get_template("page.html").render(
        title=title,
        comparison=comparison,
        keys=[key for key in keys if not key.startswith("n_")],  # counts are alike in every row
        plot=_plot(comparison.results),
        tokens_of=_tokens,
    )


def _plot(results: Sequence[Result]) -> _Plot | None:
    key = next((key for key in results[0].scores if key.startswith("boundary_f1")), None)
    if key is None:
        return None
    # Characters would squeeze all the others into one corner.
    longest = 2 * results[0].scores["fertility"]
    shown = [result for result in results if result.scores["fertility"] <= longest]
    lengths = [result.scores["fertility"] for result in shown]
    across = _Axis.around(lengths, _MARGIN, _WIDTH - _RIGHT_MARGIN)
    up = _Axis.around([result.scores[key] for result in shown], _HEIGHT - _MARGIN, _TOP)
    points: list[_Point] = []
    for result in sorted(shown, key=lambda result: -result.scores[key]):
        x, y = across.pixel(result.scores["fertility"]), up.pixel(result.scores[key])
        above = [
            other.label_y + _LINE_HEIGHT
            for other in points
            if x < _label_end(other.x, other.result) and other.x < _label_end(x, result)
        ]
        points.append(_Point(result, x, y, max([y + 4, *above])))
    return _Plot(key, across, up, points)


def _label_end(x: int, result: Result) -> float:
    return x + _LETTER_WIDTH * len(result.subject.name)


def _tokens(subject: Subject, text: str) -> list[_ShownToken]:
    pairs = zip(subject.encode(text), subject.spans(text), strict=True)
    return [
        _ShownToken(at, subject.token(at).replace(" ", "▁"), *_route(subject, text, start))
        for at, (start, _) in pairs
    ]


def _route(subject: Subject, text: str, start: int) -> tuple[str, list[str]]:
    """Of the word that a token starts in, for our canonical tokenizers."""
    words = (word[0] for word in _WORD.finditer(text) if word.start() <= start < word.end())
    if not subject.ours or not (word := next(words, None)):
        return "", []
    explanation = subject.ours.explain(word)
    route = explanation.analysis.source
    return route, list(filter(None, (f"route {route}", explanation.entry_source, explanation.note)))
