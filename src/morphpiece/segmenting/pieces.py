"""The styles of `segment`, and the pieces of a chunk: a run of text with no white space."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from morphpiece.analysis import Analysis
from morphpiece.core.engine import Engine
from morphpiece.core.language import APOSTROPHES
from morphpiece.core.model import Model
from morphpiece.core.morphemes import JOINT, Role, marked, role_of
from morphpiece.core.pretokenize import LETTER, MAX_UNIT_CHARACTERS, SUFFIX_MARK, SYMBOL, Unit
from morphpiece.core.vocabulary import Kind
from morphpiece.errors import MorphPieceError

_CACHED_UNITS = 1 << 14
# Most chunks are a word and its punctuation, and the scanner takes long to say so.
_ONE_WORD = re.compile(f"[{SYMBOL}{SUFFIX_MARK}]*+({LETTER}++)[{SYMBOL}{SUFFIX_MARK}]*+").fullmatch
# Letters, digits, one sign of punctuation however often it is repeated, or symbols.
_ALIKE = regex.compile(
    r"[\p{L}\p{M}][\p{L}\p{M}\u200c\u200d]*+|\p{N}++|([\p{P}\s])\1*+|[^\p{L}\p{N}\p{P}\s]++"
)

Split = tuple[Sequence[str], list[str]]
"""Morphemes, and the characters of each. One may have none."""


@dataclass(frozen=True)
class Style:
    name: str
    before: str = ""
    """Stands before a chunk's first piece, in place of the space."""
    inner: str = ""
    """Stands after each piece but a chunk's last."""

    def check_cuts_morphemes(self, option: str) -> None:
        if not (self.before or self.inner):
            raise MorphPieceError(
                f"{option} cuts inside morphemes, which the style {self.name} cannot show; "
                "choose the style subword-nmt or sentencepiece"
            )

    def joined(self, pieces: list[str]) -> str:
        return self.before + (self.inner + " ").join(pieces)


CANONICAL, SURFACE = Style("canonical"), Style("surface")
SUBWORD_NMT, SENTENCEPIECE = Style("subword-nmt", inner="@@"), Style("sentencepiece", before="▁")
STYLES = {style.name: style for style in (CANONICAL, SURFACE, SUBWORD_NMT, SENTENCEPIECE)}


def style_named(name: str) -> Style:
    if not isinstance(name, str) or name not in STYLES:
        raise MorphPieceError(f"style is {name!r}; choose from {', '.join(STYLES)}")
    return STYLES[name]


class Splitter:
    def __init__(self, model: Model, engine: Engine, guess: Callable[[str], Analysis] | None):
        self._model, self._engine, self._guess = model, engine, guess
        self._split_unit = lru_cache(_CACHED_UNITS)(self._split)

    def canonical(self, chunk: str) -> list[str]:
        return self._marked(chunk, lambda morphemes, _: morphemes)

    def surface(self, chunk: str) -> list[str]:
        return self._marked(chunk, _as_spelled)

    def at_morphemes(self, chunk: str) -> list[str]:
        """Cut where morphemes meet and nowhere else."""
        if not self._guess and (usual := _ONE_WORD(self._model.scanner.classes(chunk))):
            start, end = usual.span(1)
            surfaces = self._surfaces(chunk[start:end])
            if "" in surfaces:
                surfaces = list(filter(None, surfaces))
            surfaces[0] = chunk[:start] + surfaces[0]
            surfaces[-1] += chunk[end:]
            return surfaces
        pieces = []
        held: list[str] = []
        for unit in self._units(chunk):
            split = self._split_unit(unit)
            surfaces = list(filter(None, split[1])) if split else [unit.text]
            for at, surface in enumerate(surfaces):
                if at or _is_suffix(unit):
                    pieces.append("".join(held))
                    held.clear()
                held.append(surface)
        return [*pieces, "".join(held)]

    def at_morphemes_and_signs(self, chunk: str) -> list[str]:
        pieces = self.at_morphemes(chunk)
        if chunk.isalpha():
            return pieces
        return [
            each for piece in pieces for each in ([piece] if piece.isalpha() else _alike(piece))
        ]

    def _marked(
        self, chunk: str, names: Callable[[Sequence[str], list[str]], Sequence[str]]
    ) -> list[str]:
        if self._is_word(chunk):
            return _with_joints(names(*self._split_word(chunk)))
        pieces: list[list[str]] = []
        previous = None
        for unit in self._units(chunk):
            if unit.kind is Kind.CONTINUATION or unit.kind is previous is Kind.DIGITS:
                pieces[-1].append(unit.text)
            elif split := self._split_unit(unit):
                pieces += ([piece] for piece in _with_joints(names(*split)))
            else:
                pieces.append([unit.text])
            previous = unit.kind
        return list(map("".join, pieces))

    def _is_word(self, chunk: str) -> bool:
        """Most chunks are, and the scanner takes several times as long to say so."""
        classes = self._model.scanner.classes(chunk)
        return len(chunk) <= MAX_UNIT_CHARACTERS and not classes.strip(LETTER)

    def _units(self, chunk: str) -> Iterator[Unit]:
        return self._model.scanner.units(chunk, self._model.clitics)

    def _split(self, unit: Unit) -> Split | None:
        if unit.kind is Kind.STEM:
            return self._split_word(unit.text)
        if not _is_suffix(unit):
            return None
        mark, *rest = (self._model.vocabulary.tokens[at] for at in self._model.clitics[unit.text])
        suffixes = [token.text for token in rest if token.kind is Kind.SUFFIX] or [mark.text[1:]]
        surfaces = [unit.text[0] + suffixes[0], *suffixes[1:]]
        return [marked(surface, Role.SUFFIX) for surface in surfaces], surfaces

    def _surfaces(self, word: str) -> list[str]:
        """They join up to the word. Only this and `_split_word` look a word up."""
        return self._engine.surfaces(word) or [word]

    def _split_word(self, word: str) -> Split:
        if reading := self._engine.read(word):
            return reading[0], self._surfaces(word)
        if self._guess is None:
            return (word,), [word]
        analysis = self._guess(word)
        return analysis.morphemes, [word[start:end] for start, end in analysis.spans]


def _alike(piece: str) -> list[str]:
    if len(piece) > 1 and piece[-1] in ",." and piece[:-1].isalpha():  # far the commonest
        return [piece[:-1], piece[-1]]
    return [found[0] for found in _ALIKE.finditer(piece)]


def _is_suffix(unit: Unit) -> bool:
    """The other clitics are elisions."""
    return unit.kind is Kind.CLITIC and unit.text[-1] not in APOSTROPHES


def _as_spelled(morphemes: Sequence[str], surfaces: list[str]) -> list[str]:
    pairs = zip(surfaces, morphemes, strict=True)
    return [marked(surface, role_of(morpheme)) for surface, morpheme in pairs if surface]


def _with_joints(morphemes: Sequence[str]) -> list[str]:
    written = [morphemes[0]]
    for morpheme in morphemes[1:]:
        if role_of(morpheme) is not Role.SUFFIX and role_of(written[-1]) is not Role.PREFIX:
            written.append(JOINT)
        written.append(morpheme)
    return written
