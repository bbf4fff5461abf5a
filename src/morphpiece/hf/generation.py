"""Streaming and stopping for `generate`. A word's spelling is settled only by the next token."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from queue import SimpleQueue
from threading import Event, get_ident
from typing import Any, Self

from transformers.generation.streamers import BaseStreamer

from morphpiece.errors import MorphPieceError
from morphpiece.hf.codec import WORD_IDS, SettledText
from morphpiece.hf.tokenizer import MorphPieceTokenizer
from morphpiece.io.forks import cached_property

_SECONDS_FOR_LOOP_TO_START = 0.5


class MorphPieceStreamer(BaseStreamer):
    """Gives each settled piece of text to `on_text`, or to a loop over it, or else prints it.

    A loop raises `queue.Empty` after `timeout` seconds with no text.
    """

    def __init__(
        self,
        tokenizer: MorphPieceTokenizer,
        *,
        skip_prompt: bool = False,
        skip_special_tokens: bool = False,
        on_text: Callable[[str], object] | None = None,
        timeout: float | None = None,
    ) -> None:
        self._tokenizer, self._on_text, self._timeout = tokenizer, on_text, timeout
        self._skip_prompt, self._skip_special = skip_prompt, skip_special_tokens
        self._reset()

    def _reset(self) -> None:
        self._stream: SettledText | None = None
        self._pieces: SimpleQueue[str | None] = SimpleQueue()
        self._looped, self._home_thread = Event(), get_ident()

    def __getstate__(self) -> dict[str, Any]:
        """Its settings alone: a queue cannot be copied."""
        return {**vars(self), "_pieces": None, "_looped": None, "_stream": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_timeout": None} | state)  # the first release stored none
        self._reset()

    def __iter__(self) -> Iterator[str]:
        """The pieces of one call of `generate`, which may be running on another thread."""
        if self._on_text:
            raise MorphPieceError("this streamer gives its text to on_text; leave that out to loop")
        self._looped.set()
        return self

    def __next__(self) -> str:
        if (piece := self._pieces.get(timeout=self._timeout)) is None:
            raise StopIteration
        return piece

    def put(self, value: Any) -> None:
        if value.ndim > 1 and len(value) > 1:
            raise MorphPieceError("a streamer follows one sequence; generate with a batch of one")
        ids = value.flatten().tolist()
        if self._stream is None:
            if self._prints and get_ident() != self._home_thread:
                # A program starts the thread first and its loop next, and wants nothing printed.
                self._looped.wait(_SECONDS_FOR_LOOP_TO_START)
            shown = len(ids) if self._skip_prompt else 0
            prompt, ids = ids[:shown], ids[shown:]
            self._stream = SettledText(self._tokenizer._codec, prompt, self._skip_special)
        self._show(self._stream.push(ids))

    def end(self) -> None:
        self._show(self._stream.finish() if self._stream else "")
        self._stream = None
        if self._prints:
            print(flush=True)
        if self._on_text is None:
            self._pieces.put(None)

    @property
    def _prints(self) -> bool:
        return self._on_text is None and not self._looped.is_set()

    def _show(self, text: str) -> None:
        if text and self._prints:
            print(text, end="", flush=True)
        if text:
            (self._on_text or self._pieces.put)(text)


class StopStrings:
    """A stopping criterion: a row is done once its new text holds one of `stop_strings`.

    A word counts when it is settled, which is one token after its end.
    """

    _follows_one_call = False

    def __init__(self, tokenizer: MorphPieceTokenizer, stop_strings: str | Iterable[str]) -> None:
        self._tokenizer = tokenizer
        self._stops = [stop_strings] if isinstance(stop_strings, str) else list(stop_strings)
        if not self._stops or not all(self._stops):
            raise MorphPieceError("stop_strings is empty, or holds an empty string; give some text")
        self._prompt_length: int | None = None
        self._seen: set[tuple[int, ...]] = set()

    def __call__(self, input_ids: Any, scores: Any = None, **_: Any) -> Any:
        rows = [tuple(row) for row in input_ids.tolist()]
        # In a loop other than `generate`'s, rows that have not grown by one id mean a new prompt.
        goes_on = self._follows_one_call or all(row[:-1] in self._seen for row in rows)
        if self._prompt_length is None or not goes_on:
            self._prompt_length = len(rows[0]) - 1
        # Beam search reorders rows, so each is decoded anew. Ids further back were searched.
        reach = WORD_IDS + 8 * max(map(len, self._stops))
        start = max(self._prompt_length, len(rows[0]) - reach)
        done = [self._is_done(row[max(0, start - WORD_IDS) : start], row[start:]) for row in rows]
        self._seen = set() if all(done) else set(rows)
        return input_ids.new_tensor(done).bool()

    def _for_one_call(self, prompt_length: int | None) -> Self:
        fresh = copy.copy(self)
        fresh._follows_one_call, fresh._prompt_length = True, prompt_length
        return fresh

    def _is_done(self, before: Sequence[int], ids: Sequence[int]) -> bool:
        text = SettledText(self._tokenizer._codec, before, False).push(ids)
        return any(stop in text for stop in self._stops)


class EarlyStopStrings(StopStrings):
    """For `stop_strings=`. It waits for the next token only if a suffix could undo the match.

    As in transformers, a stop string may begin in the prompt.
    """

    def _is_done(self, before: Sequence[int], ids: Sequence[int]) -> bool:
        codec = self._tokenizer._codec
        old = len(codec.decode(list(before), False))

        def holds_stop(text: str) -> bool:
            return any(stop in text[max(0, old - len(stop) + 1) :] for stop in self._stops)

        return holds_stop(codec.decode([*before, *ids], False)) and all(
            holds_stop(codec.decode([*before, *ids, at], False)) for at in self._suffix_ids
        )

    @cached_property
    def _suffix_ids(self) -> list[int]:
        names = self._tokenizer.tokenizer.vocab().items()
        return [at for name, at in names if name.startswith("#") and not name.startswith("##")]
