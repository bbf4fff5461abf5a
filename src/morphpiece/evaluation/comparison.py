"""Our tokenizer beside others, on the same text."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.evaluation.baselines import BASELINES
from morphpiece.evaluation.gold import Gold
from morphpiece.evaluation.scores import Files, Scores, score_files
from morphpiece.evaluation.subjects import Subject, our_subject
from morphpiece.io import container
from morphpiece.io.progress import track
from morphpiece.portable import distil
from morphpiece.portable.teachers import splits_words
from morphpiece.tokenizer import Tokenizer
from morphpiece.training.assemble import retrained_models

KEEP_WHOLE = (0, 1_000, 4_000, 16_000)
PORTABLE = "portable"
TRAINED = (PORTABLE, *BASELINES)
"""What can be trained on the corpus, to stand beside ours."""

_HOLD_OUT_ONE_IN = 10
_SAMPLES, _SAMPLE_LENGTH = 3, 90
_NUMBERS = "12345 + 678 = 13023 (3.5%, 1999-12-31)"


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
        raise MorphPieceError("the corpus has too few different texts to hold some out; give more")
    return training, held_out
