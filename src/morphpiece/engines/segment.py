"""Running text as morphemes, with no limit from a vocabulary."""

from collections.abc import Callable
from functools import lru_cache

from morphpiece.analysis import Analysis
from morphpiece.errors import MorphPieceError
from morphpiece.model import Model
from morphpiece.text.language import APOSTROPHES
from morphpiece.text.morphemes import JOINT, Role, marked, role_of
from morphpiece.text.pretokenize import Unit
from morphpiece.vocabulary import Kind

STYLES = ("canonical", "surface", "subword-nmt")
SUBWORD_MARK = "@@ "

_CACHED_UNITS = 1 << 16


class Segmenter:
    def __init__(self, model: Model, analyze: Callable[[str, bool], Analysis]) -> None:
        self._model = model
        self._analyze = analyze
        self._written = lru_cache(_CACHED_UNITS)(self._write)

    def segment(self, text: str, style: str, guess: bool) -> str:
        if style not in STYLES:
            raise MorphPieceError(f"style is {style!r}; choose from {', '.join(STYLES)}")
        parts = []
        previous = Kind.SPACES
        for unit in self._model.scanner.units(text, self._model.clitics):
            runs_on = unit.kind is Kind.CONTINUATION or unit.kind is previous is Kind.DIGITS
            if style != "subword-nmt" and not runs_on and Kind.SPACES not in (previous, unit.kind):
                parts.append(" ")
            parts.append(self._written(unit, style, guess))
            previous = unit.kind
        return "".join(parts)

    def _write(self, unit: Unit, style: str, guess: bool) -> str:
        if unit.kind is Kind.STEM:
            analysis = self._analyze(unit.text, guess)
            morphemes = analysis.morphemes
            surfaces = [unit.text[start:end] for start, end in analysis.spans]
        elif unit.kind is Kind.CLITIC and not unit.text.endswith(tuple(APOSTROPHES)):
            mark, *rest = (
                self._model.vocabulary.tokens[at] for at in self._model.clitics[unit.text]
            )
            suffixes = [token.text for token in rest if token.kind is Kind.SUFFIX] or [
                mark.text[1:]
            ]
            surfaces = [unit.text[0] + suffixes[0], *suffixes[1:]]
            morphemes = tuple(marked(surface, Role.SUFFIX) for surface in surfaces)
            if style == "subword-nmt":
                surfaces.insert(0, "")
                return SUBWORD_MARK.join(surfaces)
        else:
            return unit.text

        if style == "subword-nmt":
            return SUBWORD_MARK.join(filter(None, surfaces))
        if style == "surface":
            pairs = zip(surfaces, morphemes, strict=True)
            morphemes = tuple(marked(text, role_of(name)) for text, name in pairs if text)
        return _with_joints(morphemes)


def _with_joints(morphemes: tuple[str, ...]) -> str:
    written = [morphemes[0]]
    for morpheme in morphemes[1:]:
        if role_of(morpheme) is not Role.SUFFIX and role_of(written[-1]) is not Role.PREFIX:
            written.append(JOINT)
        written.append(morpheme)
    return " ".join(written)
