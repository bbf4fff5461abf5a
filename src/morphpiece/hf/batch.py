"""The rows of one call, and the columns that transformers returns of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from morphpiece.hf.codec import Codec
from morphpiece.hf.encoding import Encoding, Piece, Source
from morphpiece.hf.rows import Template, Truncation, rows_of
from morphpiece.progress import without_collecting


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


class LazyEncodings:
    """A list of `Encoding`s that is made on first use. Most calls want only the ids."""

    def __init__(
        self,
        codec: Codec,
        examples: Sequence[Sequence[Any]],
        templates: Sequence[Template],
        truncation: Truncation | None,
        padding: Padding | None,
        split_special: bool,
    ) -> None:
        self._codec, self._examples, self._templates = codec, examples, templates
        self._truncation, self._padding, self._split_special = truncation, padding, split_special
        texts = [
            each if isinstance(each, str) else " ".join(each) for some in examples for each in some
        ]
        self._ids = codec.encode(texts, split_special)

    @property
    def plain_ids(self) -> list[list[int]] | None:
        """The ids, if each row is just those of one whole text."""
        if self._padding or len(self._templates[0]) > 1 or len(self._ids) > len(self._examples):
            return None
        longest = max(map(len, self._ids), default=0)
        return None if self._truncation and longest > self._truncation.max_length else self._ids

    @cached_property
    def by_example(self) -> list[list[Encoding]]:
        rows = list(self._rows_by_example())
        if self._padding:
            self._padding.apply([row for some in rows for row in some])
        return rows

    @cached_property
    def rows(self) -> list[Encoding]:
        return [row for some in self.by_example for row in some]

    def __bool__(self) -> bool:
        return bool(self._examples)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: Any) -> Any:
        return self.rows[at]

    def _rows_by_example(self) -> Iterator[list[Encoding]]:
        ids = iter(self._ids)
        for example in self._examples:
            sources = [
                Source(self._codec, each, next(ids), self._split_special) for each in example
            ]
            yield rows_of(sources, self._templates[len(sources) - 1], self._truncation)


@without_collecting()
def columns(
    rows: LazyEncodings, input_names: Sequence[str], options: Mapping[str, Any]
) -> dict[str, list[Any]]:
    def is_wanted(name: str) -> bool:
        wanted = options.get(f"return_{name}")
        return name in input_names if wanted is None else wanted

    plain = rows.plain_ids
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
