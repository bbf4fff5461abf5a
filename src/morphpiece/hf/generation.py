"""Streaming and stopping for `generate`. The stock ones decode a word before it is settled."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from transformers.generation.streamers import BaseStreamer

from morphpiece.errors import MorphPieceError
from morphpiece.hf.codec import Codec
from morphpiece.hf.tokenizer import MorphPieceTokenizer

_WORD_IDS = 320  # more than any word has


class _Stream:
    """`decode_stream`, with the added tokens too."""

    def __init__(self, codec: Codec, prompt: Sequence[int], skip_special: bool) -> None:
        self._codec, self._skip_special = codec, skip_special
        *_, last = codec.runs(prompt)
        assert isinstance(last, list)
        self._stream = codec.tokenizer.decode_stream(last, skip_special=skip_special)

    def push(self, ids: Iterable[int]) -> str:
        text = ""
        for at in ids:
            if self._codec.is_new(at):
                text += self.finish() + self._codec.new_text(at, self._skip_special)
                self._stream = self._codec.tokenizer.decode_stream(skip_special=self._skip_special)
            else:
                text += self._stream.push(at)
        return text

    def finish(self) -> str:
        return self._stream.finish()


class MorphPieceStreamer(BaseStreamer):
    """Gives each settled piece of text to `on_text`, or prints it."""

    def __init__(
        self,
        tokenizer: MorphPieceTokenizer,
        *,
        skip_prompt: bool = False,
        skip_special_tokens: bool = False,
        on_text: Callable[[str], object] | None = None,
    ) -> None:
        self._tokenizer, self._on_text = tokenizer, on_text
        self._skip_prompt, self._skip_special = skip_prompt, skip_special_tokens
        self._stream: _Stream | None = None

    def put(self, value: Any) -> None:
        if value.ndim > 1 and len(value) > 1:
            raise MorphPieceError("a streamer follows one sequence; generate with a batch of one")
        ids = value.flatten().tolist()
        if self._stream is None:
            shown = len(ids) if self._skip_prompt else 0
            prompt, ids = ids[:shown], ids[shown:]
            self._stream = _Stream(self._tokenizer._codec, prompt, self._skip_special)
        self._show(self._stream.push(ids))

    def end(self) -> None:
        self._show(self._stream.finish() if self._stream else "")
        self._stream = None
        if self._on_text is None:
            print(flush=True)

    def _show(self, text: str) -> None:
        if text and self._on_text:
            self._on_text(text)
        elif text:
            print(text, end="", flush=True)


class StopStrings:
    """A stopping criterion: a row is done once its new text holds one of `stop_strings`.

    A word counts when it is settled, which is one token after its end.
    """

    def __init__(self, tokenizer: MorphPieceTokenizer, stop_strings: str | Iterable[str]) -> None:
        self._tokenizer = tokenizer
        self._stops = [stop_strings] if isinstance(stop_strings, str) else list(stop_strings)
        if not self._stops or not all(self._stops):
            raise MorphPieceError("stop_strings is empty, or holds an empty string; give some text")
        self._prompt_length = 0
        self._seen: set[tuple[int, ...]] = set()

    def __call__(self, input_ids: Any, scores: Any = None, **_: Any) -> Any:
        rows = [tuple(row) for row in input_ids.tolist()]
        # Beam search reorders rows, so each is decoded anew. Unknown rows mean a new call.
        length = len(next(iter(self._seen), ()))
        if not self._seen or any(len(r) <= length or r[:length] not in self._seen for r in rows):
            self._prompt_length = len(rows[0]) - 1
        self._seen = set(rows)
        return input_ids.new_tensor([self._is_done(row) for row in rows]).bool()

    def _is_done(self, row: Sequence[int]) -> bool:
        # The text of ids further back has been searched already.
        reach = _WORD_IDS + 8 * max(map(len, self._stops))
        start = max(self._prompt_length, len(row) - reach)
        stream = _Stream(self._tokenizer._codec, row[max(0, start - _WORD_IDS) : start], False)
        text = stream.push(row[start:])
        return any(stop in text for stop in self._stops)
