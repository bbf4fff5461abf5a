"""Which characters of the text each token stands for."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

from morphpiece.engines.choice import Engine
from morphpiece.engines.decoder import WORD_KINDS, Word
from morphpiece.text.alignment import Span, align
from morphpiece.text.morphemes import bare
from morphpiece.text.normalize import Normalizer
from morphpiece.text.pretokenize import MAX_UNIT_CHARACTERS, WHITE_SPACE
from morphpiece.vocabulary import SPACE, Kind, Vocabulary

# A lone space between two chunks, which most often has no token, and then a chunk.
_CHUNK = re.compile(f"( (?=[^{WHITE_SPACE}]))?([^{WHITE_SPACE}]+|[{WHITE_SPACE}]+)")
_CACHED_CHUNKS = 1 << 15


class Offsets:
    """Works from the ids, so it serves both engines.

    No token crosses the edge of white space, so each chunk between such edges is done alone.
    """

    def __init__(self, vocabulary: Vocabulary, engine: Engine, normalizer: Normalizer) -> None:
        self._tokens = vocabulary.tokens
        self._space = vocabulary.ids[SPACE]
        self._engine = engine
        self._normalizer = normalizer
        self._cached_spans = lru_cache(_CACHED_CHUNKS)(self._chunk_spans)

    def spans(self, text: str, ids: list[int], start: int) -> list[Span]:
        """`ids` are those of `text`, whose first character has the offset `start`."""
        if (normal := self._normalizer(text)) == text:
            return self._spans(text, ids, start)
        origins = [*self._normalizer.origins(text), (len(text), len(text))]
        spans = []
        for first, last in self._spans(normal, ids, 0):
            begin = origins[first][0]
            spans.append((start + begin, start + (origins[last - 1][1] if last > first else begin)))
        return spans

    def _spans(self, text: str, ids: list[int], start: int) -> list[Span]:
        spans: list[Span] = []
        for space, chunk in _CHUNK.findall(text):
            if space:
                if ids[len(spans)] == self._space:
                    spans.append((start, start + 1))
                start += 1
            short = len(chunk) <= MAX_UNIT_CHARACTERS
            for first, last in (self._cached_spans if short else self._chunk_spans)(chunk):
                spans.append((start + first, start + last))
            start += len(chunk)
        return spans

    def _chunk_spans(self, chunk: str) -> list[Span]:
        encoded = self._engine.encode(chunk)
        tokens = [self._tokens[token_id] for token_id in encoded]
        texts = [token.text for token in tokens if token.kind < Kind.BYTE]
        if len(texts) == len(tokens) and "".join(texts) == chunk:  # as most are
            return list(pairwise(accumulate(map(len, texts), initial=0)))
        spans: list[Span] = []
        at = 0
        for ids, word in self._groups(encoded):
            token = self._tokens[ids[0]]
            if word.morphemes:
                spans += self._word_spans(ids, word, at)
            elif token.kind is Kind.BYTE:
                continues_character = token.data[0] & 0xC0 == 0x80
                spans.append(spans[-1] if continues_character else (at, at + 1))
            else:
                spans.append((at, at + (len(token.text) if token.kind < Kind.BYTE else 0)))
            at = spans[-1][1]
        return spans

    def _groups(self, ids: list[int]) -> Iterator[tuple[list[int], Word]]:
        """The ids of each word together, and every other id alone."""
        group: list[int] = []
        word = Word()
        for token_id in ids:
            token = self._tokens[token_id]
            if group and not word.takes(token):
                yield group, word
                group, word = [], Word()
            group.append(token_id)
            if word.morphemes or token.kind in WORD_KINDS:
                word.add(token)
        yield group, word

    def _word_spans(self, ids: list[int], word: Word, at: int) -> Iterator[Span]:
        tokens = [self._tokens[token_id] for token_id in ids]
        split = len(word.morphemes) > 1
        form = self._engine.decode(ids, False).decode() if split else bare(word.morphemes[0])
        ends = iter([at + end for _, end in align(form, word.morphemes)])
        end = next(ends)
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            start = at
            if following is not None and following.kind is Kind.CONTINUATION:
                at = min(at + len(token.text), end)
            elif token.kind in WORD_KINDS:
                at, end = end, next(ends, end)
            yield start, at


def sampled_spans(
    vocabulary: Vocabulary, plain: Iterable[tuple[int, Span]], sampled: Iterable[int]
) -> Iterator[Span]:
    """The spans of ids that dropout gave. The pieces of a token share its span among them."""
    pieces = iter(sampled)
    for token_id, (start, end) in plain:
        if (piece := next(pieces)) != token_id:
            left = len(vocabulary.tokens[token_id].text)
            while left := left - (length := len(vocabulary.tokens[piece].text)):
                yield start, min(start + length, end)
                start, piece = min(start + length, end), next(pieces)
        yield start, end
