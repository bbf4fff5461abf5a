"""Cutting lines into chunks, and writing each chunk's pieces."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from morphpiece.analysis import Analysis
from morphpiece.core.dropout import Draws, Dropout
from morphpiece.core.engine import Engine
from morphpiece.core.model import Model
from morphpiece.core.normalize import Normalizer
from morphpiece.io.files import StrPath
from morphpiece.segmenting.capping import Cap, PieceCounts
from morphpiece.segmenting.pieces import (
    CANONICAL,
    SENTENCEPIECE,
    SUBWORD_NMT,
    SURFACE,
    Splitter,
    Style,
    style_named,
)
from morphpiece.segmenting.protection import Patterns, Protect, checked_patterns, split_at_spans
from morphpiece.spelling.analyses import Analyses

_CACHED_CHUNKS = 1 << 18
_CACHED_CHARACTERS = 48
_CACHED_WRITERS = 4
# Toolkits split at any of Unicode's white space, so none of it can be a piece.
_GAP = re.compile(r"(\s)")
_GAP_OR_MARK = re.compile(r"([\s▁])")
_INNER_MARK = re.compile(r"(?<=@)(?=@\s)")


class Part(NamedTuple):
    """Of a chunk, which protected spans cut up."""

    text: str
    protected: bool = False


class Segmenter:
    def __init__(
        self,
        model: Model,
        engine: Engine,
        normalizer: Normalizer,
        analyses: Analyses,
        guess: Callable[[str], Analysis],
    ) -> None:
        self._normalizer = normalizer
        self._plain = Splitter(model, engine, analyses, None)
        self._guessing = Splitter(model, engine, analyses, guess)
        self._writers: dict[object, ChunkWriter] = {}

    def prepared(
        self,
        style: str,
        guess: bool,
        protect: Protect,
        vocabulary: Mapping[str, int] | StrPath | None,
        threshold: int | None,
    ) -> Callable[[str, Dropout | None], str]:
        """Checks the options, and gives the function that segments by them."""
        writer = self._writer(style_named(style), guess, Cap.checked(vocabulary, threshold))
        return partial(self._segment, writer, checked_patterns(protect))

    def _segment(
        self, writer: "ChunkWriter", patterns: Patterns, text: str, dropout: Dropout | None
    ) -> str:
        if dropout:
            writer.style.check_cuts_morphemes("dropout")
        if not (patterns or dropout or self._normalizer.steps or "\r" in text):
            return "\n".join(map(writer.plain_line, text.split("\n")))
        lines = []
        for number, line in enumerate(text.split("\n")):
            content = line.removesuffix("\r")
            parts = split_at_spans(content, patterns) if patterns else [content]
            parts[::2] = map(self._normalizer, parts[::2])  # a placeholder is not normalised
            if not content:
                written = ""
            elif dropout:
                draws = dropout.draws(number, [zlib.crc32(content.encode(errors="replace"))])
                written = writer.line(parts, draws, dropout.chance)
            elif len(parts) > 1:
                written = writer.line(parts)
            else:
                written = writer.plain_line(parts[0])
            lines.append(written + line[len(content) :])
        return "\n".join(lines)

    def _writer(self, style: Style, guess: bool, cap: Cap | None) -> "ChunkWriter":
        splitter = self._guessing if guess else self._plain
        if cap and not isinstance(cap.counts, PieceCounts):  # it may change between calls
            return ChunkWriter(splitter, style, cap)
        key = style.name, guess, cap and (id(cap.counts), cap.threshold)
        writer = self._writers.get(key)
        if writer is None:
            if len(self._writers) >= _CACHED_WRITERS:
                self._writers.clear()
            writer = self._writers[key] = ChunkWriter(splitter, style, cap)
        return writer


class ChunkWriter(dict[str, str]):
    """What is written for the text between two spaces. As a dict, it looks up at C's speed."""

    def __init__(self, splitter: Splitter, style: Style, cap: Cap | None) -> None:
        if cap:
            cap.check_fits(style)
        self.style = style
        self._cap = cap
        self._gap = _GAP_OR_MARK if style.before else _GAP
        self._split: Callable[[str], list[str]] = {
            CANONICAL: splitter.canonical,
            SURFACE: splitter.surface,
            SUBWORD_NMT: splitter.at_morphemes,
            SENTENCEPIECE: splitter.at_morphemes_and_signs,
        }[style]

    def __missing__(self, chunk: str) -> str:
        if not chunk:
            written = self.style.before
        elif self._gap.search(chunk):
            written = self.line([chunk])
        elif self._cap or chunk.endswith("@@"):
            written = self._written([Part(piece) for piece in self._split(chunk)])
        else:
            written = self.style.joined(self._split(chunk))
        if len(chunk) <= _CACHED_CHARACTERS:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = written
        return written

    def plain_line(self, text: str) -> str:
        return text and " ".join(map(self.__getitem__, text.split(" ")))

    def line(self, texts: list[str], draws: Draws | None = None, chance: int = 0) -> str:
        """`texts` are plain and protected in turn."""
        written = []
        for parts, gap in self._chunks(texts):
            if draws and draws.happens(chance):
                written.append(self._written(_with_a_cut(self._pieces(parts), draws)))
            elif len(parts) == 1:
                written.append(self[parts[0].text])
            else:
                written.append(self._written(self._pieces(parts)))
            # As in SentencePiece, its mark stands for every kind of space.
            written.append(" " if gap and self.style.before else gap)
        return "".join(written)

    def _chunks(self, texts: list[str]) -> Iterator[tuple[list[Part], str]]:
        """Each with the white space after it."""
        parts = []
        for at, text in enumerate(texts):
            if at % 2:
                parts.append(Part(self._protected(text), protected=True))
                continue
            *ended, rest = self._gap.split(text)
            for chunk, gap in zip(ended[::2], ended[1::2], strict=True):
                yield [*parts, Part(chunk)], gap
                parts = []
            parts.append(Part(rest))
        yield parts, ""

    def _protected(self, span: str) -> str:
        if self.style.inner:
            return _INNER_MARK.sub("@@ ", span)
        return self._gap.sub(self.style.before, span) if self.style.before else span

    def _pieces(self, parts: list[Part]) -> list[Part]:
        pieces = []
        for part in parts:
            if part.protected:
                pieces.append(part)
            elif part.text:
                pieces += map(Part, self._split(part.text))
        return pieces

    def _written(self, pieces: list[Part]) -> str:
        style, cap = self.style, self._cap
        if style.inner and pieces and (last := pieces[-1]).text.endswith(style.inner):
            # The text's own @@ would be taken for a mark, but `@@@ @` is undone to it.
            pieces = [*pieces[:-1], last._replace(text=last.text[:-1]), Part("@")]
        texts = []
        for at, (text, protected) in enumerate(pieces):
            before = "" if at else style.before
            if cap and not protected:
                after = style.inner if at + 1 < len(pieces) else ""
                texts += cap.split(text, before, style.inner, after)
            elif cap and before and not cap.allows(before + text) and cap.allows(text):
                texts += "", text
            else:
                texts.append(text)
        return style.joined(texts)


def _with_a_cut(pieces: list[Part], draws: Draws) -> list[Part]:
    """One piece is cut in two. Every place between two of its characters is as likely."""
    places = [
        (at, end)
        for at, (text, protected) in enumerate(pieces)
        if not protected
        for end in range(1, len(text))
        if not unicodedata.category(text[end]).startswith("M")
    ]
    if not places:
        return pieces
    at, end = places[draws.below(len(places))]
    text = pieces[at].text
    return [*pieces[:at], Part(text[:end]), Part(text[end:]), *pieces[at + 1 :]]
