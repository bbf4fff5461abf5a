"""A comparison as one HTML page, with no script and nothing to fetch."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from importlib.resources import files

import regex

from morphpiece.evaluation.comparison import Comparison, Result
from morphpiece.evaluation.scores import formatted, label_of
from morphpiece.evaluation.subjects import Subject

_WIDTH, _HEIGHT, _MARGIN, _RIGHT_MARGIN = 900, 380, 50, 190
_LINE_HEIGHT, _LETTER_WIDTH = 13, 6.5
_TICKS = 5
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(comparison: Comparison, title: str) -> str:
    style = files("morphpiece.evaluation").joinpath("page.css").read_text("utf-8")
    subjects = [result.subject for result in comparison.results if not result.keep_whole]
    trained = f" Those trained here saw {comparison.training_texts:,} others."
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n<h1>{escape(title)}</h1>",
            f"<p>Every tokenizer is scored on the same {comparison.scored_texts:,} texts."
            f"{trained if comparison.training_texts else ''}</p>",
            *_table(comparison.results),
            "<h2>Length against morphology</h2>",
            *_plot(comparison.results),
            "<h2>Samples</h2>\n<p>Point at a token for its id, route and source. Our routes: "
            '<span class="token table">table</span> <span class="token fst">FST</span> '
            '<span class="token fallback">fallback</span></p>',
            *(line for text in comparison.samples for line in _sample(text, subjects)),
            "</html>\n",
        ]
    )


def _table(results: Sequence[Result]) -> Iterator[str]:
    keys = list(results[0].scores)
    yield '<div class="wide"><table class="scores"><tr><th>tokenizer'
    yield "".join(f"<th>{escape(label_of(key))}" for key in keys)
    for subject, scores, _ in results:
        yield f'<tr class="{"ours" if subject.ours else "other"}"><th>{escape(subject.name)}'
        yield "".join(f"<td>{formatted(scores[key]) if key in scores else '–'}" for key in keys)
    yield "</table></div>"


def _plot(results: Sequence[Result]) -> Iterator[str]:
    key = next((key for key in results[0].scores if key.startswith("boundary_f1")), None)
    if key is None:
        yield "<p>For this plot, give <code>--gold</code> a file of surface segmentations.</p>"
        return
    # Characters would squeeze all the others into one corner.
    longest = 2 * results[0].scores["fertility"]
    shown = [result for result in results if result.scores["fertility"] <= longest]
    right, bottom = _WIDTH - _RIGHT_MARGIN, _HEIGHT - _MARGIN
    x_of, x_ticks = _scale([result.scores["fertility"] for result in shown], _MARGIN, right)
    y_of, y_ticks = _scale([result.scores[key] for result in shown], bottom, 10)
    yield f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Fertility and F1">'
    for tick in x_ticks:
        yield f'<path class="grid" d="M{x_of(tick)} 10V{bottom}"/>'
        yield f'<text x="{x_of(tick)}" y="{bottom + 16}" text-anchor="middle">{tick:.2f}</text>'
    for tick in y_ticks:
        yield f'<path class="grid" d="M{_MARGIN} {y_of(tick)}H{right}"/>'
        yield f'<text x="{_MARGIN - 6}" y="{y_of(tick) + 4}" text-anchor="end">{tick:.0f}</text>'
    yield f'<text x="{_MARGIN}" y="{_HEIGHT - 10}">tokens per word (fewer is shorter)</text>'
    yield f'<text transform="translate(14 {bottom}) rotate(-90)">{escape(label_of(key))}</text>'

    points = [(x_of(result.scores["fertility"]), y_of(result.scores[key])) for result in shown]
    dial = sorted(
        (result.keep_whole, point)
        for result, point in zip(shown, points, strict=True)
        if result.keep_whole is not None
    )
    yield f'<polyline points="{" ".join(f"{x},{y}" for _, (x, y) in dial)}"/>'
    labels: list[tuple[int, float, int]] = []
    for (x, y), result in sorted(zip(points, shown, strict=True), key=lambda pair: pair[0][1]):
        name, top = result.subject.name, y + 4
        end = x + _LETTER_WIDTH * len(name)
        for other_start, other_end, other_top in labels:
            if x < other_end and other_start < end:
                top = max(top, other_top + _LINE_HEIGHT)
        labels.append((x, end, top))
        kind = "ours" if result.subject.ours else "other"
        yield f'<circle class="{kind}" cx="{x}" cy="{y}" r="5"/>'
        yield f'<text x="{x + 9}" y="{top}">{escape(name)}</text>'
    yield "</svg>"


def _scale(
    values: Sequence[float], start: int, end: int
) -> tuple[Callable[[float], int], list[float]]:
    padding = (max(values) - min(values)) / 12 or 1
    low, high = max(0, min(values) - padding), max(values) + padding
    ticks = [low + (high - low) * step / _TICKS for step in range(_TICKS + 1)]
    return lambda value: round(start + (end - start) * (value - low) / (high - low)), ticks


def _sample(text: str, subjects: Sequence[Subject]) -> Iterator[str]:
    yield f'<h3>{escape(text)}</h3>\n<table class="sample">'
    for subject in subjects:
        ids = subject.encode(text)
        yield f"<tr><th>{escape(subject.name)}<td>{len(ids)}<td>"
        for place, (at, (start, _)) in enumerate(zip(ids, subject.spans(text), strict=True)):
            route, about = _route(subject, text, start)
            yield (
                f'<span class="token {route or ("even", "odd")[place % 2]}" tabindex="0" '
                f'data-about="id {at}{escape(about)}">'
                f"{escape(subject.token(at).replace(' ', '▁'))}</span>"
            )
    yield "</table>"


def _route(subject: Subject, text: str, start: int) -> tuple[str, str]:
    """Of the word that a token starts in, for our tokenizers."""
    words = (word[0] for word in _WORD.finditer(text) if word.start() <= start < word.end())
    if not subject.ours or not (word := next(words, None)):
        return "", ""
    explanation = subject.ours.explain(word)
    route = explanation.analysis.source
    facts = (f"route {route}", explanation.entry_source, explanation.note)
    return route, "".join(f" · {fact}" for fact in facts if fact)
