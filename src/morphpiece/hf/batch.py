"""The rows of one call, and the columns that transformers returns of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.hf.codec import Codec
from morphpiece.hf.encoding import Encoding, Piece, Source, text_of
from morphpiece.hf.rows import Truncation, rows_of
from morphpiece.hf.templates import Template
from morphpiece.io.forks import cached_property
from morphpiece.io.progress import without_collecting

_FROM_ROWS = ("token_type_ids", "special_tokens_mask", "offsets_mapping", "overflowing_tokens")


@dataclass(frozen=True)
class Padding:
    token_id: int
    length: int | None
    """None for that of the longest row."""
    multiple: int
    side: str

    def apply(self, rows: Sequence[Encoding]) -> None:
        length = self.length or max(map(len, rows), default=0)
        length += -length % self.multiple
        for row in rows:
            piece = Piece([self.token_id] * (length - len(row)), attended=0)
            row.pieces.insert(0 if self.side == "left" else len(row.pieces), piece)


class LazyEncodings(Sequence[Encoding]):
    """A list of `Encoding`s that is made on first use. Most calls want only the ids."""

    def __init__(
        self,
        codec: Codec,
        examples: Sequence[Sequence[Any]],
        templates: Sequence[Template],
        truncation: Truncation | None,
        padding: Padding | None,
        split_special: bool,
        sampling: dict[str, Any],
    ) -> None:
        self._codec, self._examples, self._templates = codec, examples, templates
        self._truncation, self._padding, self._split_special = truncation, padding, split_special
        self._sampling = sampling

    def take_plain_ids(self) -> list[list[int]] | None:
        """The ids, if each row is just those of one whole text. The caller may change them."""
        if self._padding or len(self._templates[0]) > 1 or len(self._ids) > len(self._examples):
            return None
        longest = max(map(len, self._ids), default=0)
        if self._truncation and longest > self._truncation.max_length:
            return None
        if self._sampling["dropout"]:
            return [row.copy() for row in self._ids]
        ids = self._ids
        del self._ids  # encoding again for the few who read the rows costs less than a copy
        return ids

    @cached_property
    def by_example(self) -> list[list[Encoding]]:
        rows = list(self._rows_by_example())
        if self._padding:
            self._padding.apply([row for some in rows for row in some])
        if self._truncation and rows:
            padding = self._padding and replace(self._padding, length=len(rows[0][0]))
            for first, *_ in rows:
                template = self._templates[first.n_sequences - 1]
                first.cut_off = partial(
                    _cut_off, first.sources, template, self._truncation, padding
                )
        return rows

    @cached_property
    def rows(self) -> list[Encoding]:
        return [row for some in self.by_example for row in some]

    def __reduce__(self) -> tuple[Any, ...]:
        """As the rows, so that a batch from a worker does not carry the tokenizer."""
        return list, (self.rows,)

    def __bool__(self) -> bool:
        return bool(self._examples)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: Any) -> Any:
        return self.rows[at]

    @cached_property
    def _ids(self) -> list[list[int]]:
        texts = [text_of(each) for example in self._examples for each in example]
        return self._codec.encode(texts, self._split_special, **self._sampling)

    def _rows_by_example(self) -> Iterator[list[Encoding]]:
        ids = iter(self._ids)
        framing = [at for template in self._templates for piece in template for at in piece.ids]
        framing += [self._padding.token_id] if self._padding else []
        for example in self._examples:
            sources = [
                Source(self._codec, each, next(ids), self._split_special, framing)
                for each in example
            ]
            yield rows_of(sources, self._templates[len(sources) - 1], self._truncation)


def examples_of(text: Any, text_pair: Any, in_words: bool) -> tuple[bool, list[Sequence[Any]]]:
    """Whether this is a batch, and the one or two texts of each of its examples."""

    def is_text(value: Any) -> bool:
        if in_words:
            return not isinstance(value, str) and all(isinstance(word, str) for word in value)
        return isinstance(value, str)

    try:
        if is_text(text):
            has_pair = text_pair is not None and len(text_pair) > 0
            examples: list[Sequence[Any]] = [(text, text_pair) if has_pair else (text,)]
        elif text_pair is None:
            examples = [(each,) if is_text(each) else tuple(each) for each in text]
        else:
            examples = [] if is_text(text_pair) else list(zip(text, text_pair, strict=True))
        fit = (len(each) in (1, 2) and is_text(each[0]) and is_text(each[-1]) for each in examples)
        if all(fit) and (examples or not len(text)):
            return not is_text(text), examples
    except (TypeError, ValueError):
        pass
    kind = "list of words" if in_words else "str"
    raise MorphPieceError(f"give a {kind}, or a batch of them; pairs need as many on each side")


def _cut_off(
    sources: Sequence[Source], template: Template, truncation: Truncation, padding: Padding | None
) -> list[Encoding]:
    rows = rows_of(sources, template, replace(truncation, overflow=True))[1:]
    if padding:
        padding.apply(rows)
    return rows


@without_collecting()
def columns(
    rows: LazyEncodings, input_names: Sequence[str], options: Mapping[str, Any]
) -> dict[str, list[Any]]:
    def is_wanted(name: str) -> bool:
        wanted = options.get(f"return_{name}")
        return name in input_names if wanted is None else wanted

    plain = None if any(map(is_wanted, _FROM_ROWS)) else rows.take_plain_ids()
    data: dict[str, list[Any]] = {"input_ids": plain or [row.ids for row in rows.rows]}
    if is_wanted("token_type_ids"):
        data["token_type_ids"] = [row.type_ids for row in rows.rows]
    if is_wanted("attention_mask") and plain:
        data["attention_mask"] = [[1] * len(ids) for ids in plain]
    elif is_wanted("attention_mask"):
        data["attention_mask"] = [row.attention_mask for row in rows.rows]
    if is_wanted("special_tokens_mask"):
        data["special_tokens_mask"] = [row.special_tokens_mask for row in rows.rows]
    if is_wanted("offsets_mapping"):
        data["offset_mapping"] = [row.offsets for row in rows.rows]
    if is_wanted("length"):
        data["length"] = list(map(len, data["input_ids"]))
    if is_wanted("overflowing_tokens"):
        data["overflow_to_sample_mapping"] = [
            at for at, some in enumerate(rows.by_example) for _ in some
        ]
    return data
