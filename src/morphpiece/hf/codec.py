"""A tokenizer together with the tokens that were added to it in transformers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from morphpiece.text.alignment import Span
from morphpiece.tokenizer import Tokenizer


class Codec:
    """`added` are `AddedToken`s by id. One that is new to the tokenizer stands between texts."""

    def __init__(self, tokenizer: Tokenizer, added: dict[int, Any]) -> None:
        self.tokenizer = tokenizer
        self.added = added
        self.added_ids = {token.content: at for at, token in added.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what is cached, so that use does not change a `datasets` fingerprint."""
        return Codec, (self.tokenizer, self.added)

    def encode(self, texts: Sequence[str], split_special: bool) -> list[list[int]]:
        joined = "\0".join(texts)
        if not any(start in joined for start in self._starts):
            return self.tokenizer.encode_batch(texts).tolist()
        cut = [list(self._parts(text, split_special)) for text in texts]
        plain = (
            text[start:end]
            for text, parts in zip(texts, cut, strict=True)
            for start, end, at in parts
            if at is None
        )
        encoded = iter(self.tokenizer.encode_batch(plain).tolist())
        return [
            [each for *_, at in parts for each in (next(encoded) if at is None else [at])]
            for parts in cut
        ]

    def spans(self, text: str, split_special: bool) -> list[Span]:
        spans: list[Span] = []
        for start, end, at in self._parts(text, split_special):
            found = [(0, end - start)]
            if at is None:
                found = self.tokenizer.encode_with_offsets(text[start:end])[1]
            spans += [(start + first, start + last) for first, last in found] if start else found
        return spans

    def runs(self, ids: Iterable[int]) -> Iterator[list[int] | int]:
        """The tokenizer's own ids in runs, and each new id alone."""
        run: list[int] = []
        for at in ids:
            if self.is_new(at):
                yield from (run, at)
                run = []
            else:
                run.append(at)
        yield run

    def token(self, at: int) -> str:
        return str(self.added[at].content) if at in self.added else self.tokenizer.id_to_token(at)

    def is_new(self, at: int) -> bool:
        return at in self.added and at >= self.tokenizer.vocab_size

    def new_text(self, at: int, skip_special: bool) -> str:
        return "" if skip_special and self.added[at].special else str(self.added[at].content)

    def decode(self, ids: list[int], skip_special: bool) -> str:
        if max(ids, default=0) < self.tokenizer.vocab_size:
            return self.tokenizer.decode(ids, skip_special=skip_special)
        return "".join(
            self.new_text(run, skip_special)
            if isinstance(run, int)
            else self.tokenizer.decode(run, skip_special=skip_special)
            for run in self.runs(ids)
        )

    def _parts(self, text: str, split_special: bool) -> Iterator[tuple[int, int, int | None]]:
        """The stretches of plain text, and between them the added tokens with their ids."""
        pattern, start = self._patterns[split_special], 0
        may_match = any(each in text for each in self._starts)
        for match in pattern.finditer(text) if pattern and may_match else ():
            yield start, match.start(), None
            yield *match.span(), self.added_ids[match[match.lastindex or 0]]
            start = match.end()
        yield start, len(text), None

    @cached_property
    def _starts(self) -> set[str]:
        """Looking for these is far quicker than trying a pattern at every character."""
        return {content[:2] for content in self.added_ids}

    @cached_property
    def _patterns(self) -> dict[bool, re.Pattern[str] | None]:
        """With the special tokens, and without."""
        tokens = sorted(self.added.values(), key=lambda token: (-len(token.content), token.content))
        chosen = {False: tokens, True: [token for token in tokens if not token.special]}
        return {
            split: re.compile("|".join(map(_pattern, some))) if some else None
            for split, some in chosen.items()
        }


def _pattern(token: Any) -> str:
    text = f"({re.escape(token.content)})"
    if token.single_word:
        text = rf"(?<!\w){text}(?!\w)"
    return r"\s*" * bool(token.lstrip) + text + r"\s*" * bool(token.rstrip)
