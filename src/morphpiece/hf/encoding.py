"""One row of a batch, with what `BatchEncoding` asks of a fast tokenizer's encodings.

Offsets and words are worked out only when they are asked for.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import regex

from morphpiece.hf.codec import Codec
from morphpiece.text.alignment import Span

Value = TypeVar("Value")

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+|[^\p{L}\p{M}\p{N}\s]+")


class Source:
    """A text, or a list of words that are read with a space between them."""

    def __init__(
        self, codec: Codec, given: str | Sequence[str], ids: list[int], split_special: bool
    ) -> None:
        self.codec, self.given, self.split_special = codec, given, split_special
        self.text = given if isinstance(given, str) else " ".join(given)
        self.ids = ids

    @cached_property
    def text_spans(self) -> list[Span]:
        return self.codec.spans(self.text, self.split_special)

    @cached_property
    def word_spans(self) -> list[Span]:
        if isinstance(self.given, str):
            return [word.span() for word in _WORD.finditer(self.text)]
        spans = [(0, -1)]
        for word in self.given:
            spans.append((spans[-1][1] + 1, spans[-1][1] + 1 + len(word)))
        return spans[1:]

    @cached_property
    def words(self) -> list[int | None]:
        """A marker goes with its word. White space is in none."""
        starts = [start for start, _ in self.word_spans]
        words: list[int | None] = []
        for start, end in self.text_spans:
            word = bisect_right(starts, start) - 1
            is_inside = word >= 0 and start < self.word_spans[word][1] + (start == end)
            words.append(word if is_inside else None)
        return words

    @property
    def spans(self) -> list[Span]:
        """In a list of words, each word counts its own characters, as transformers has it."""
        if isinstance(self.given, str):
            return self.text_spans
        return [
            (0, 0) if word is None else (start - (at := self.word_spans[word][0]), end - at)
            for (start, end), word in zip(self.text_spans, self.words, strict=True)
        ]


class Piece(NamedTuple):
    """Special or padding ids, or the stretch of a source's ids from `start`."""

    ids: list[int]
    type_id: int = 0
    sequence: int | None = None
    start: int = 0
    attended: int = 1


class Encoding:
    def __init__(self, sources: Sequence[Source], pieces: list[Piece]) -> None:
        self.sources = sources
        self.pieces = pieces

    def __len__(self) -> int:
        return sum(len(piece.ids) for piece in self.pieces)

    @property
    def n_sequences(self) -> int:
        return len(self.sources)

    @property
    def ids(self) -> list[int]:
        if len(self.pieces) == 1:
            return self.pieces[0].ids
        return [at for piece in self.pieces for at in piece.ids]

    @property
    def tokens(self) -> list[str]:
        return list(map(self.sources[0].codec.token, self.ids))

    @property
    def type_ids(self) -> list[int]:
        return self._by_piece(lambda piece: piece.type_id)

    @property
    def attention_mask(self) -> list[int]:
        return self._by_piece(lambda piece: piece.attended)

    @property
    def special_tokens_mask(self) -> list[int]:
        return self._by_piece(lambda piece: int(piece.sequence is None))

    @property
    def sequence_ids(self) -> list[int | None]:
        return self._by_piece(lambda piece: piece.sequence)

    @cached_property
    def offsets(self) -> list[Span]:
        return self._by_source(lambda source: source.spans, (0, 0))

    @cached_property
    def word_ids(self) -> list[int | None]:
        return self._by_source(lambda source: source.words, None)

    def token_to_sequence(self, token: int) -> int | None:
        return self.sequence_ids[token]

    def token_to_word(self, token: int) -> int | None:
        return self.word_ids[token]

    def token_to_chars(self, token: int) -> Span | None:
        return None if self.sequence_ids[token] is None else self.offsets[token]

    def word_to_tokens(self, word: int, sequence: int = 0) -> Span | None:
        tokens = [at for at in self._tokens_of(sequence) if self.word_ids[at] == word]
        return (tokens[0], tokens[-1] + 1) if tokens else None

    def word_to_chars(self, word: int, sequence: int = 0) -> Span | None:
        tokens = self.word_to_tokens(word, sequence)
        return tokens and (self.offsets[tokens[0]][0], self.offsets[tokens[1] - 1][1])

    def char_to_token(self, character: int, sequence: int = 0) -> int | None:
        tokens = self._tokens_of(sequence)
        return next((at for at in tokens if character in range(*self.offsets[at])), None)

    def char_to_word(self, character: int, sequence: int = 0) -> int | None:
        token = self.char_to_token(character, sequence)
        return None if token is None else self.word_ids[token]

    def _tokens_of(self, sequence: int) -> list[int]:
        return [at for at, own in enumerate(self.sequence_ids) if own == sequence]

    def _by_piece(self, value: Callable[[Piece], Value]) -> list[Value]:
        values = []
        for piece in self.pieces:
            values += [value(piece)] * len(piece.ids)
        return values

    def _by_source(self, values_of: Callable[[Source], list[Value]], other: Value) -> list[Value]:
        values = []
        for ids, _, sequence, start, _ in self.pieces:
            if sequence is None:
                values += [other] * len(ids)
            else:
                values += values_of(self.sources[sequence])[start : start + len(ids)]
        return values
