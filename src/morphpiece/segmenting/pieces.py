"""The styles of `segment`, and the pieces of a chunk: a run of text with no white space."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

from morphpiece.analysis import Analysis
from morphpiece.core.engine import Engine
from morphpiece.core.model import Model
from morphpiece.core.morphemes import JOINT, Role, marked, role_of
from morphpiece.core.pretokenize import LETTER, MAX_UNIT_CHARACTERS, SUFFIX_MARK, SYMBOL, Unit
from morphpiece.core.vocabulary import Kind
from morphpiece.errors import MorphPieceError
from morphpiece.spelling.analyses import Analyses, is_suffix

_CACHED_UNITS = 1 << 14
_ONE_WORD = re.compile(f"[{SYMBOL}{SUFFIX_MARK}]*+({LETTER}++)[{SYMBOL}{SUFFIX_MARK}]*+").fullmatch
# Letters, digits, one sign of punctuation however often it is repeated, or symbols.
_ALIKE = regex.compile(
    r"[\p{L}\p{M}][\p{L}\p{M}\p{Cf}]*+|\p{N}++|([\p{P}\s])\1*+|[^\p{L}\p{N}\p{P}\s]++"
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
    def __init__(
        self,
        model: Model,
        engine: Engine,
        analyses: Analyses,
        guess: Callable[[str], Analysis] | None,
    ) -> None:
        self._model, self._engine, self._analyses = model, engine, analyses
        self._guess = lru_cache(_CACHED_UNITS)(guess) if guess else None
        self._split_unit = lru_cache(_CACHED_UNITS)(self._split)

    def canonical(self, chunk: str) -> list[str]:
        return self._marked(chunk, lambda morphemes, _: morphemes)

    def surface(self, chunk: str) -> list[str]:
        return self._marked(chunk, _as_spelled)

    def at_morphemes(self, chunk: str) -> list[str]:
        """Cut where morphemes meet and nowhere else."""
        usual = self._analyses.relinked(chunk)
        if usual == chunk and (found := self._word_in(chunk)):
            start, end = found.span(1)
            surfaces = self._split_word(chunk[start:end])[1]
            if "" in surfaces:
                surfaces = list(filter(None, surfaces))
            surfaces[0] = chunk[:start] + surfaces[0]
            surfaces[-1] += chunk[end:]
            return surfaces
        pieces = []
        held: list[str] = []
        for unit, split in self._units(usual, chunk):
            surfaces = list(filter(None, split[1])) if split else [unit.text]
            for at, surface in enumerate(surfaces):
                if at or (split and unit.kind is Kind.CLITIC):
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
        usual = self._analyses.relinked(chunk)
        if usual == chunk and len(chunk) <= MAX_UNIT_CHARACTERS and (found := self._word_in(chunk)):
            start, end = found.span(1)
            written = _with_joints(names(*self._split_word(chunk[start:end])))
            if start:
                written.insert(0, chunk[:start])
            if end < len(chunk):
                written.append(chunk[end:])
            return written
        pieces: list[list[str]] = []
        previous = None
        for unit, split in self._units(usual, chunk):
            if unit.kind is Kind.CONTINUATION or unit.kind is previous is Kind.DIGITS:
                pieces[-1].append(unit.text)
            elif split:
                pieces += ([piece] for piece in _with_joints(names(*split)))
            elif unit.text:
                pieces.append([unit.text])
            previous = unit.kind
        return list(map("".join, pieces))

    def _word_in(self, chunk: str) -> re.Match[str] | None:
        """Most chunks are a word and its punctuation, and the scanner takes long to say so."""
        return _ONE_WORD(self._model.scanner.classes(chunk))

    def _units(self, usual: str, chunk: str) -> list[tuple[Unit, Split | None]]:
        """Those that the scanner finds in the usual spelling, with the chunk's own characters."""
        units = self._model.scanner.units(usual, self._model.clitics)
        found = [(unit, self._split_unit(unit)) for unit in units]
        if usual == chunk:
            return found
        texts = [text for unit, split in found for text in (split[1] if split else [unit.text])]
        spans = list(pairwise(accumulate(map(len, texts), initial=0)))
        carried = self._analyses.speller.carried(spans, usual, chunk)
        written = (chunk[start:end] for start, end in carried)
        return [
            (unit, (split[0], [next(written) for _ in split[1]]))
            if split
            else (Unit(unit.kind, next(written)), None)
            for unit, split in found
        ]

    def _split(self, unit: Unit) -> Split | None:
        if unit.kind is Kind.STEM:
            return self._split_word(unit.text)
        return self._analyses.suffixes(unit.text) if is_suffix(unit) else None

    def _split_word(self, word: str) -> Split:
        """Chunks are cached, so the cache of analyses is left alone."""
        analysis = self._guess(word) if self._guess else self._analyses.find(word, word)
        if analysis.source == "fallback":
            return (word,), [word]
        return analysis.morphemes, [word[start:end] for start, end in analysis.spans]


def _alike(piece: str) -> list[str]:
    if len(piece) > 1 and piece[-1] in ",." and piece[:-1].isalpha():  # far the commonest
        return [piece[:-1], piece[-1]]
    return [found[0] for found in _ALIKE.finditer(piece)]


def _as_spelled(morphemes: Sequence[str], surfaces: list[str]) -> list[str]:
    pairs = zip(surfaces, morphemes, strict=True)
    return [marked(surface, role_of(morpheme)) for surface, morpheme in pairs if surface]


def _with_joints(morphemes: Sequence[str]) -> list[str]:
    written = list(morphemes[:1])
    for morpheme in morphemes[1:]:
        if role_of(morpheme) is not Role.SUFFIX and role_of(written[-1]) is not Role.PREFIX:
            written.append(JOINT)
        written.append(morpheme)
    return written
