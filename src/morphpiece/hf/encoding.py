"""One row of a batch, with what `BatchEncoding` asks of a fast tokenizer's encodings.

Offsets and words are worked out only when they are asked for.
"""

from bisect import bisect_right
from collections import ChainMap
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, NoReturn, TypeVar

import regex

from morphpiece.core.alignment import Span
from morphpiece.errors import MorphPieceError
from morphpiece.hf.codec import Added, Codec
from morphpiece.io.forks import cached_property

Value = TypeVar("Value")

# As in a byte-level tokenizer, a word takes the space before it, and other white space is a word.
_WORD = regex.compile(r" ?[\p{L}\p{M}\p{N}]+| ?[^\p{L}\p{M}\p{N}\s]+|\s+(?!\S)|\s+")


def text_of(given: str | Sequence[str]) -> str:
    """Words are read with a space between them. An empty one has no token."""
    return given if isinstance(given, str) else " ".join(filter(None, given))


class Source:
    """A text or a list of words, with its ids. `framing` are those that a row may add to them."""

    def __init__(
        self,
        codec: Codec,
        given: str | Sequence[str],
        ids: list[int],
        split_special: bool,
        framing: Sequence[int],
    ) -> None:
        self.codec, self.given, self.split_special = codec, given, split_special
        self.text = text_of(given)
        self.ids, self.framing = ids, framing

    def __getstate__(self) -> dict[str, Any]:
        """The answers in place of the tokenizer, which has megabytes."""
        return {name: getattr(self, name) for name in ("ids", "names", "spans", "word_numbers")}

    @cached_property
    def names(self) -> dict[int, str]:
        framing = vars(self).get("framing", self.codec.added)  # older pickles have none
        return {at: str(self.codec.token(at)) for at in {*self.ids, *framing}}

    @cached_property
    def text_spans(self) -> list[Span]:
        return self.codec.spans(self.text, self.ids, self.split_special)

    @cached_property
    def word_starts(self) -> list[int]:
        """Where each word starts, with the space before it. An added token is one word."""
        if not isinstance(self.given, str):
            return list(
                accumulate((bool(word) + len(word) for word in self.given[:-1]), initial=-1)
            )
        parts = self.codec.parts(self.text, self.split_special)
        starts, start = [], 0
        for first, last in (part.span for part in parts if isinstance(part, Added)):
            starts += [*(word.start() for word in _WORD.finditer(self.text, start, first)), first]
            start = last
        return starts + [word.start() for word in _WORD.finditer(self.text, start)]

    @cached_property
    def word_numbers(self) -> list[int]:
        """Each token's word. A marker goes with the word that it marks."""
        words = []
        for at, (start, end) in zip(self.ids, self.text_spans, strict=True):
            trails = start == end and start > 0 and not self.codec.opens_word(at)
            words.append(bisect_right(self.word_starts, start - trails) - 1)
        if not isinstance(self.given, str):
            return words
        # A token such as `#'s` covers two words, and the numbers leave no gap.
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        return [numbers[word] for word in words]

    @cached_property
    def spans(self) -> list[Span]:
        """In a list of words, each word counts its own characters, as transformers has it."""
        if isinstance(self.given, str):
            return self.text_spans
        spans = []
        for (start, end), word in zip(self.text_spans, self.word_numbers, strict=True):
            first, length = self.word_starts[word] + 1, len(self.given[word])
            spans.append((max(0, start - first), min(end - first, length)))
        return spans


class Piece(NamedTuple):
    """Special or padding ids, or the stretch of a source's ids from `start`."""

    ids: list[int]
    type_id: int = 0
    sequence: int | None = None
    start: int = 0
    attended: int = 1


class Encoding:
    """Each property gives a new list, so that a caller may change it."""

    cut_off: Callable[[], list["Encoding"]] = list
    """Makes the rows that truncation left over."""

    def __init__(self, sources: Sequence[Source], pieces: list[Piece]) -> None:
        self.sources = sources
        self.pieces = pieces

    def __len__(self) -> int:
        return sum(len(piece.ids) for piece in self.pieces)

    def __repr__(self) -> str:
        return f"Encoding(num_tokens={len(self)})"

    @property
    def n_sequences(self) -> int:
        return len(self.sources)

    @property
    def ids(self) -> list[int]:
        if len(self.pieces) == 1:
            return self.pieces[0].ids.copy()
        return [at for piece in self.pieces for at in piece.ids]

    @property
    def tokens(self) -> list[str]:
        names = ChainMap(*(source.names for source in self.sources))
        return [names[at] for at in self.ids]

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

    @property
    def offsets(self) -> list[Span]:
        return self._by_source(lambda source: source.spans, (0, 0))

    @property
    def word_ids(self) -> list[int | None]:
        return self._by_source(lambda source: source.word_numbers, None)

    words = word_ids

    @property
    def overflowing(self) -> list["Encoding"]:
        return self.cut_off()

    def token_to_sequence(self, token: int) -> int | None:
        place = self._place(token)
        return place[0] if place else None

    def token_to_word(self, token: int) -> int | None:
        place = self._place(token)
        return self.sources[place[0]].word_numbers[place[1]] if place else None

    def token_to_chars(self, token: int) -> Span | None:
        place = self._place(token)
        return self.sources[place[0]].spans[place[1]] if place else None

    def word_to_tokens(self, word_index: int, sequence_index: int = 0) -> Span | None:
        words = self.word_ids
        tokens = [at for at in self._tokens_of(sequence_index) if words[at] == word_index]
        return (tokens[0], tokens[-1] + 1) if tokens else None

    def word_to_chars(self, word_index: int, sequence_index: int = 0) -> Span | None:
        tokens, offsets = self.word_to_tokens(word_index, sequence_index), self.offsets
        return tokens and (offsets[tokens[0]][0], offsets[tokens[1] - 1][1])

    def char_to_token(self, char_pos: int, sequence_index: int = 0) -> int | None:
        tokens, offsets = self._tokens_of(sequence_index), self.offsets
        return next((at for at in tokens if offsets[at][0] <= char_pos < offsets[at][1]), None)

    def char_to_word(self, char_pos: int, sequence_index: int = 0) -> int | None:
        token = self.char_to_token(char_pos, sequence_index)
        return None if token is None else self.token_to_word(token)

    @staticmethod
    def merge(*_: Any, **__: Any) -> NoReturn:
        raise MorphPieceError(
            "an encoding cannot be changed; give padding, truncation or a pair to the tokenizer"
        )

    pad = truncate = set_sequence_id = merge

    def _place(self, token: int) -> tuple[int, int] | None:
        """The text that a token is from, and its number there."""
        token += len(self) * (token < 0)
        for ids, _, sequence, start, _ in self.pieces:
            if 0 <= token < len(ids) and sequence is not None:
                return sequence, start + token
            token -= len(ids)
        return None

    def _tokens_of(self, sequence: int) -> list[int]:
        return [at for at, own in enumerate(self.sequence_ids) if own == sequence]

    def _by_piece(self, value: Callable[[Piece], Value]) -> list[Value]:
        values = []
        for piece in self.pieces:
            values += [value(piece)] * len(piece.ids)
        return values

    def _by_source(
        self, values_of: Callable[[Source], Sequence[Value]], other: Value
    ) -> list[Value]:
        values: list[Value] = []
        for ids, _, sequence, start, _ in self.pieces:
            if sequence is None:
                values += [other] * len(ids)
            else:
                values += values_of(self.sources[sequence])[start : start + len(ids)]
        return values
