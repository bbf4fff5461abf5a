"""Chat templates: messages stay text, and the mask over an assistant's replies is whole."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from transformers import BatchEncoding

from morphpiece.errors import MorphPieceError
from morphpiece.hf.codec import ChatText, Codec
from morphpiece.hf.encoding import Encoding

# Rare ideographs, since `repr` and `upper` leave them as they are.
_FIRST_MARK = 0x20000


def apply_template(stock: Callable[..., Any], tokenizer: Any, options: dict[str, Any]) -> Any:
    """`stock` is transformers' `apply_chat_template`, and `options` are all its arguments."""
    quoting = None
    if options.get("sanitize_control_tokens") is not False:
        template = tokenizer.get_chat_template(options.get("chat_template"), options.get("tools"))
        settings = ("chat_template", "tokenizer_kwargs", *tokenizer.SPECIAL_TOKENS_ATTRIBUTES)
        given = {name: _plain(value) for name, value in options.items() if name not in settings}
        if names := _control_tokens(tokenizer, template):
            quoting = Quoting(names, f"{given}{template}")
            marked = quoting.marked(given)
            options, quoting = (options | marked, quoting) if quoting.is_used else (options, None)
    own = {"quoting": quoting, "for_assistant_mask": options.get("return_assistant_tokens_mask")}
    own |= options.get("tokenizer_kwargs") or {}
    chat = stock(**options | {"sanitize_control_tokens": False, "tokenizer_kwargs": own})
    if quoting and not options.get("tokenize", True):
        return quoting.restored(chat)
    if isinstance(chat, BatchEncoding) and "assistant_masks" in chat:
        return _with_whole_replies(tokenizer._codec, chat)
    return chat


def _control_tokens(tokenizer: Any, template: str) -> list[str]:
    """As transformers counts them: the special tokens, and the added ones that a template uses."""
    listed = getattr(tokenizer, "chat_control_tokens", None)
    used = template if listed is None else listed
    return [
        token.content
        for token in tokenizer.added_tokens_decoder.values()
        if token.special or (token.content in used and not token.content.isspace())
    ]


def _plain(value: Any) -> Any:
    """A message in any of its forms, as dicts and lists."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = dataclasses.asdict(value)
    for method in ("model_dump", "tolist"):  # pydantic, NumPy
        value = getattr(value, method)() if hasattr(type(value), method) else value
    value = getattr(value, "messages", value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


class Quoting:
    """Follows the control tokens in messages through a template.

    Each goes in with a mark for its first character, so that no position in the chat moves.
    """

    def __init__(self, names: Iterable[str], taken: str) -> None:
        names = sorted(names)
        # A template may join one string to the next, so the start of a name counts at the end.
        starts = {name[:end] for name in names for end in range(1, len(name))}
        whole, cut = ("|".join(map(re.escape, sorted(some))) or "(?!)" for some in (names, starts))
        self._pattern = re.compile(rf"(?={whole}|(?:{cut})\s*\Z).", re.DOTALL)
        self._free = (mark for mark in map(chr, count(_FIRST_MARK)) if mark not in taken)
        self._marks: dict[str, str] = {}

    @property
    def is_used(self) -> bool:
        return bool(self._marks)

    def marked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.marked(key): self.marked(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self.marked, value))
        return self._pattern.sub(self._mark, value) if isinstance(value, str) else value

    def restored(self, chat: Any) -> Any:
        if not isinstance(chat, str):
            return list(map(self.restored, chat))
        if any(json.dumps(mark)[1:-1] in chat for mark in self._marks.values()):
            raise MorphPieceError(
                "a message holds a special token's name, and the chat template escapes it; "
                "take ensure_ascii out of the template"
            )
        text = ChatText(chat.translate({ord(mark): own for own, mark in self._marks.items()}))
        marks = re.finditer("|".join(self._marks.values()), chat)
        text.quoted = frozenset(mark.start() for mark in marks)
        return text

    def _mark(self, match: re.Match[str]) -> str:
        if match[0] not in self._marks:
            self._marks[match[0]] = next(self._free)
        return self._marks[match[0]]


class EncodingForMask(BatchEncoding):
    """transformers finds a reply's tokens by their characters, and an implied space has none."""

    def char_to_token(self, row: int, character: int) -> int:  # type: ignore[override]
        found = super().char_to_token(row, character)
        return super().char_to_token(row, character + 1) if found is None else found


def _with_whole_replies(codec: Codec, encoded: BatchEncoding) -> BatchEncoding:
    """Add the tokens that have no characters of their own, such as `<cap>`, to the masks."""
    rows: Any = encoded.encodings
    masks = encoded["assistant_masks"]
    is_one_row = not any(hasattr(mask, "__len__") for mask in masks[:1])
    for row, mask in zip(rows, [masks] if is_one_row else masks, strict=True):
        for token, owner in _owners(codec, row):
            mask[token] = mask[owner]
    return BatchEncoding(encoded.data, rows, n_sequences=encoded.n_sequences)


def _owners(codec: Codec, row: Encoding) -> Sequence[tuple[int, int]]:
    """Each such token, and the neighbour that it goes with. A neighbour's own pair is earlier."""
    ids, spans = row.ids, row.offsets
    text = [at for at, sequence in enumerate(row.sequence_ids) if sequence is not None]
    empty = {at for at in text if spans[at][0] == spans[at][1]}
    opening = {at for at in empty if codec.opens_word(ids[at])}
    closing = (at for at in text[1:] if at in empty or spans[at] == spans[at - 1])
    return [
        *((at, at + 1) for at in reversed(text[:-1]) if at in opening),
        *((at, at - 1) for at in closing if at not in opening),
    ]
