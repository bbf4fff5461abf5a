"""Opt-in normalisation, the one stage that loses information."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from morphpiece.core.alignment import Span
from morphpiece.errors import MorphPieceError
from morphpiece.io.forks import NO_FORK

STEPS = ("nfc", "nfkc", "lower", "whitespace")

_WHITE_SPACE = re.compile(r"\s+")
_LONG_RUN = 256
_RUN_OF_MARKS = rf"[\p{{M}}\uff9e\uff9f]{{{_LONG_RUN},}}"  # NFKC makes marks of those two letters
_RUN = re.compile(r"\s+|\S+")


def normalization_steps(wanted: str | Iterable[str] | None) -> tuple[str, ...]:
    """The steps that a user named, in the order in which they are applied."""
    names = wanted.replace(",", " ").split() if isinstance(wanted, str) else list(wanted or ())
    for name in names:
        if str(name).lower() not in STEPS:
            raise MorphPieceError(f"unknown normalisation {name!r}; choose from {', '.join(STEPS)}")
    return tuple(step for step in STEPS if step in map(str.lower, names))


def normal_form(form: Literal["NFC", "NFKC", "NFD"], text: str) -> str:
    """`unicodedata.normalize`, which alone takes quadratic time to sort a long run of marks."""
    if len(text) >= _LONG_RUN and not text.isascii():
        with NO_FORK:
            import regex

        apart: Literal["NFD", "NFKD"] = "NFKD" if form == "NFKC" else "NFD"
        text = regex.sub(_RUN_OF_MARKS, lambda run: _sorted_marks(apart, run[0]), text)
    return unicodedata.normalize(form, text)


def _sorted_marks(form: Literal["NFD", "NFKD"], run: str) -> str:
    marks = "".join(unicodedata.normalize(form, mark) for mark in run)
    groups = groupby(marks, lambda mark: not unicodedata.combining(mark))
    return "".join(mark for _, group in groups for mark in sorted(group, key=unicodedata.combining))


@dataclass(frozen=True)
class Normalizer:
    steps: tuple[str, ...]
    language: str

    def __call__(self, text: str) -> str:
        if "nfkc" in self.steps or "nfc" in self.steps:
            text = normal_form("NFKC" if "nfkc" in self.steps else "NFC", text)
        if "lower" in self.steps:
            with NO_FORK:
                from morphpiece.core.language import orthography

                lower = orthography(self.language).lower
            text = lower(text)
        if "whitespace" in self.steps:
            text = _WHITE_SPACE.sub(" ", text)
        return text

    def origins(self, text: str) -> list[Span]:
        """For each character of the normalised text, the span of `text` that it came from."""
        origins: list[Span] = []
        after_space = False
        for run in _RUN.finditer(text):
            normal = self(run[0])
            found = self._origins_in_run(run[0], normal, run.start())
            # NFKC can make a space of a symbol, which then collapses into the space before it.
            skip = "whitespace" in self.steps and after_space and normal.startswith(" ")
            origins += found[skip:]
            after_space = normal.endswith(" ")
        return origins

    def _origins_in_run(self, run: str, normal: str, offset: int) -> list[Span]:
        if run == normal:
            return [(at, at + 1) for at in range(offset, offset + len(run))]
        starts = [at for at, c in enumerate(run) if at == 0 or not unicodedata.combining(c)]
        origins = [
            (offset + start, offset + end)
            for start, end in zip(starts, [*starts[1:], len(run)], strict=True)
            for _ in self(run[start:end])
        ]
        # Letters that merge with each other, as Hangul's do, share the span of the whole run.
        return (
            origins if len(origins) == len(normal) else [(offset, offset + len(run))] * len(normal)
        )
