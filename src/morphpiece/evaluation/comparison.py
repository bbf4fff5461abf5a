"""Our tokenizer beside others, on the same text, and the page that shows them."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import jinja2
import regex

from morphpiece.core.routing import Reading
from morphpiece.errors import MorphPieceError
from morphpiece.evaluation.baselines import BASELINES
from morphpiece.evaluation.gold import Gold
from morphpiece.evaluation.scores import Files, Scores, formatted, label_of, score_files
from morphpiece.evaluation.subjects import Subject, our_subject
from morphpiece.io import container
from morphpiece.io.progress import track
from morphpiece.portable import distil
from morphpiece.portable.teachers import splits_words
from morphpiece.tokenizer import Tokenizer
from morphpiece.training.assemble import retrained_models

PORTABLE = "portable"
TRAINED = (PORTABLE, *BASELINES)
"""What can be trained on the corpus, to stand beside ours."""
QUICK = tuple(name for name in BASELINES if name != "morfessor")
"""The others take many seconds on any corpus."""

_HOLD_OUT_ONE_IN = 10
_SAMPLES, _SAMPLE_LENGTH = 3, 90
_NUMBERS = "12345 + 678 = 13023 (3.5%, 1999-12-31)"
_WIDTH, _HEIGHT, _TOP, _MARGIN, _RIGHT_MARGIN = 900, 380, 10, 50, 190
_LINE_HEIGHT, _LETTER_WIDTH = 13, 6.5
_TICKS = 5
_WORD = regex.compile(r"[\p{L}\p{M}]+")


class Result(NamedTuple):
    subject: Subject
    scores: Scores
    by_file: dict[str, Scores]
    keep_whole: int | None = None
    """Set where this is our tokenizer, trained again on the corpus."""


@dataclass(frozen=True)
class Comparison:
    results: list[Result]
    samples: list[str]
    training_texts: int
    scored_texts: int


def compare(
    ours: Subject,
    others: Sequence[Subject],
    texts: Iterable[str] | Files,
    golds: Sequence[Gold],
    *,
    baselines: Sequence[str],
    keep_whole: Sequence[int],
    samples: Sequence[str] = (),
) -> Comparison:
    """Whatever is trained here sees nine tenths of the texts. All are scored on the rest."""
    files = texts if isinstance(texts, Mapping) else {"": texts}
    training, scored = _split(files, trains=bool(baselines or (keep_whole and ours.ours)))
    held_out = [text for each in scored.values() for text in each]
    trained = [
        BASELINES[name](training, ours.vocab_size)
        for name in track(baselines, "Training baselines")
        if name != PORTABLE
    ]
    subjects: list[tuple[Subject, int | None]] = [(ours, None)]
    if PORTABLE in baselines and ours.ours and splits_words(ours.ours):
        portable = distil(
            training, teacher=ours.ours, vocab_size=ours.vocab_size, special_tokens=()
        )
        subjects.append((our_subject("portable, distilled from it", portable), None))
    if ours.ours and keep_whole:
        models = retrained_models(ours.ours._model, training, keep_whole)
        for number, model in zip(keep_whole, models, strict=True):
            tokenizer = Tokenizer(container.pack("tokenizer", model.to_contents()))
            subjects.append((our_subject(f"retrained, keep_whole={number}", tokenizer), number))
    subjects += [(subject, None) for subject in (*others, *trained)]
    by_fit = sorted(dict.fromkeys(held_out), key=lambda text: abs(len(text) - _SAMPLE_LENGTH))
    chosen = [text[: 4 * _SAMPLE_LENGTH] for text in by_fit[:_SAMPLES]]
    return Comparison(
        [Result(each, *score_files(each, scored, golds), kept) for each, kept in subjects],
        [*(samples or chosen), _NUMBERS],
        len(training),
        len(held_out),
    )


def _split(files: Files, *, trains: bool) -> tuple[list[str], dict[str, list[str]]]:
    """By hash, so that every source is on both sides and a repeated text on only one."""
    training: list[str] = []
    held_out: dict[str, list[str]] = {name: [] for name in files}
    for name, texts in files.items():
        for text in filter(str.strip, texts):
            data = text.encode(errors="replace")  # the other libraries refuse lone surrogates
            is_held = not trains or zlib.crc32(data) % _HOLD_OUT_ONE_IN == 0
            (held_out[name] if is_held else training).append(data.decode())
    has_held_out = any(held_out.values())
    if not (training or has_held_out):
        raise MorphPieceError("the corpus is empty; give a file of running text")
    if trains and not (training and has_held_out):
        raise MorphPieceError(
            "the corpus has too few different texts to hold some out; give more, "
            "or train nothing with --baselines none"
        )
    return training, held_out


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
    """One HTML page, with no script and nothing to fetch. page.html lays it out."""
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
    word_at = {at: word[0] for word in _WORD.finditer(text) for at in range(*word.span())}
    return [
        _ShownToken(at, subject.readable(at), *_route(subject.ours, word_at.get(start, "")))
        for at, (start, _) in zip(subject.encode(text), subject.spans(text), strict=True)
    ]


def _route(tokenizer: Tokenizer | None, word: str) -> tuple[str, list[str]]:
    """Not from `explain`, whose search for other readings takes seconds to start."""
    if not (tokenizer and word):
        return "", []
    analysis = tokenizer._analyses.exact(word)
    facts = [f"route {analysis.source}"]
    fields = tokenizer._engine.read(tokenizer._normalizer(word))
    if fields and (reading := Reading(*fields)).from_table:
        lookup = tokenizer._model.morphology.lookup
        facts.append(lookup.source_of(lookup.rows[reading.form]) or "")
    return analysis.source, list(filter(None, [*facts, " ".join(analysis.morphemes)]))
