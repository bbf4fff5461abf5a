"""The plugin that makes vLLM's text exact for a canonical tokenizer. It changes no other's.

vLLM has no hook for a detokenizer, so three of its methods are wrapped. Whether that still works is
tried when vLLM loads such a tokenizer.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any

import wrapt

from morphpiece.hf import MorphPieceTokenizer
from morphpiece.hf.codec import WORD_IDS, Codec, SettledText, text_after
from morphpiece.hf.servers import plugin_checks, refusal

_DETOKENIZER = "vllm.v1.engine.detokenizer"
_OUTPUTS = "vllm.v1.engine.output_processor"
_SAMPLING = "vllm.sampling_params"

Row = dict[int, Any]
"""The `Logprob` of each candidate for one position, by id."""


@cache
def register() -> None:
    """vLLM's entry point."""
    _wrap(_DETOKENIZER, "IncrementalDetokenizer.from_new_request", _new_detokenizer)
    _wrap(_OUTPUTS, "RequestState._new_completion_output", _with_exact_logprobs)
    _wrap(_SAMPLING, "SamplingParams.verify", _refuse_structured_outputs)
    plugin_checks["vllm"] = _check


def _wrap(module_name: str, method: str, wrapper: Callable[..., Any]) -> None:
    def install(module: Any) -> None:
        owner, name = method.split(".")
        if hasattr(getattr(module, owner, None), name):  # other models must load regardless
            wrapt.wrap_function_wrapper(module, method, wrapper)

    wrapt.register_post_import_hook(install, module_name)


def _check(tokenizer: MorphPieceTokenizer) -> None:
    try:
        works = _methods_are_as_expected() and _streams_exactly(tokenizer)
    except Exception as error:
        raise refusal(f"morphpiece's plugin does not fit this vLLM ({error!r})") from error
    if not works:
        raise refusal("morphpiece's plugin does not fit this vLLM")
    if getattr(import_module("vllm.envs"), "VLLM_USE_RUST_FRONTEND", False):
        raise refusal("vLLM's Rust frontend runs no plugin")


def _methods_are_as_expected() -> bool:
    def names(method: Any) -> list[str]:
        return list(inspect.signature(method).parameters)

    stock = import_module(_DETOKENIZER).BaseIncrementalDetokenizer
    return hasattr(import_module(_OUTPUTS).RequestState, "_new_completion_output") and all(
        names(getattr(stock, name)) == names(getattr(_Detokenizer, name))
        for name in ("update", "get_next_output_text")
    )


def _streams_exactly(tokenizer: MorphPieceTokenizer) -> bool:
    ids = tokenizer.tokenizer.encode("she carried it home")
    params = import_module(_SAMPLING).SamplingParams(stop=["home"], max_tokens=None)
    request = SimpleNamespace(sampling_params=params, prompt_token_ids=[])
    stream = import_module(_DETOKENIZER).IncrementalDetokenizer.from_new_request(tokenizer, request)
    stream.update(ids, False)
    text = stream.get_next_output_text(False, True) + stream.get_next_output_text(True, True)
    return bool(text == "she carried it ")


def _new_detokenizer(stock: Any, _: Any, args: Any, kwargs: Any) -> Any:
    if not _has_ours(args, kwargs):
        return stock(*args, **kwargs)
    return _detokenizer_class()(*args, **kwargs)


def _refuse_structured_outputs(stock: Any, params: Any, args: Any, kwargs: Any) -> Any:
    """Here it is the request that fails. Later it would be the engine."""
    if _has_ours(args, kwargs) and params.structured_outputs:
        raise refusal("structured outputs need tokens that have a fixed text")
    return stock(*args, **kwargs)


def _has_ours(args: Any, kwargs: Any) -> bool:
    return any(isinstance(each, MorphPieceTokenizer) for each in (*args, *kwargs.values()))


@cache
def _detokenizer_class() -> type:
    stock = import_module(_DETOKENIZER).BaseIncrementalDetokenizer
    return type("MorphPieceDetokenizer", (_Detokenizer, stock), {})


class _Detokenizer:
    """Goes before vLLM's base class, which keeps the text and gives it out."""

    token_ids: list[int]
    output_text: str
    stop: list[str]
    min_tokens: int
    include_stop_str_in_output: bool

    def __init__(self, tokenizer: MorphPieceTokenizer, request: Any) -> None:
        super().__init__(request)  # type: ignore[call-arg]
        self._params, self.codec = request.sampling_params, tokenizer._codec
        prompt = request.prompt_token_ids  # a list or an array, or None beside embeddings
        self._prompt = [] if prompt is None else list(map(int, prompt[-WORD_IDS:]))
        self._skip_special = self._params.skip_special_tokens
        self._stream = SettledText(self.codec, self._prompt, self._skip_special)
        self._find_stop = import_module(_DETOKENIZER).check_stop_strings
        self._unstoppable = 0  # the length of the text of the first `min_tokens` ids
        self.labels: _Labels | None = None
        self.has_labelled_prompt = False

    def decode_next(self, next_token_id: int) -> str:
        return self._stream.push([next_token_id])

    def update(self, new_token_ids: list[int], stop_terminated: bool) -> str | None:
        for count, token_id in enumerate(new_token_ids, 1):
            self.token_ids.append(token_id)
            ends = stop_terminated and count == len(new_token_ids)
            shown = self.include_stop_str_in_output or not ends
            text = self.decode_next(token_id) if shown else ""
            if ends or len(self.token_ids) == getattr(self._params, "max_tokens", None):
                text += self._stream.finish()
            if self.stop and len(self.token_ids) == self.min_tokens:
                so_far = text_after(self.codec, self._prompt, self.token_ids, self._skip_special)
                self._unstoppable = len(so_far)
            if stop := self._add(text):
                return stop
        return None

    def get_next_output_text(self, finished: bool, delta: bool) -> str:
        if finished:  # `update` is not told of an abort, or that the context is full
            self._add(self._stream.finish())
        return super().get_next_output_text(finished, delta)  # type: ignore[misc, no-any-return]

    def _add(self, text: str) -> str | None:
        """Append settled text, and cut it at a stop string, which is returned."""
        self.output_text += text
        new = min(len(text), len(self.output_text) - self._unstoppable)
        if new <= 0 or len(self.token_ids) <= self.min_tokens:
            return None
        found = self._find_stop(self.output_text, new, self.stop, self.include_stop_str_in_output)
        if found is None:
            return None
        stop, end = found
        self._stream.finish()  # the word that has begun is past the stop string
        if end != -1:
            self.output_text = self.output_text[:end]
        return str(stop)


class _Labels:
    """Gives each token in the logprobs its own stretch of the text, with the space before it."""

    def __init__(self, codec: Codec, prompt: Sequence[int]) -> None:
        self._codec, self._before = codec, list(prompt[-WORD_IDS:])
        self._stream = SettledText(codec, self._before, False)
        self.ids: list[int] = []
        self.rows: list[Row | None] = []
        self.settled = 0
        """How many of the rows no later token can respell."""

    def extend(self, ids: Sequence[int], rows: Sequence[Row | None]) -> None:
        for token_id, row in zip(ids, rows, strict=False):
            if self._stream.push([token_id]):
                self.settle()
            earlier = self._before + self.ids[self.settled :]
            start = len(self._text(earlier))
            for other, logprob in (row or {}).items():
                logprob.decoded_token = self._text([*earlier, other])[start:]
            self.ids.append(token_id)
            self.rows.append(row)
            self._respell()
            if token_id in self._codec.added:  # parsers expect such an id with its text
                self.settle()

    def take(self, count: int) -> tuple[list[int], list[Row | None]]:
        taken = self.ids[:count], self.rows[:count]
        del self.ids[:count], self.rows[:count]
        self.settled -= count
        return taken

    def settle(self) -> None:
        self._before = (self._before + self.ids[self.settled :])[-WORD_IDS:]
        self.settled = len(self.ids)

    def _respell(self) -> None:
        """`carry` becomes `carri` once `#ed` follows."""
        ids, rows = self.ids[self.settled :], self.rows[self.settled :]
        texts = [self._text(self._before + ids[:count]) for count in range(len(ids) + 1)]
        spans = pairwise(accumulate(map(len, texts), max))
        for token_id, row, (start, end) in zip(ids, rows, spans, strict=True):
            if row:
                row[token_id].decoded_token = texts[-1][start:end]

    def _text(self, ids: list[int]) -> str:
        """As in vLLM, a character belongs to the token that has its last byte."""
        return self._codec.decode(ids, False).rstrip("\ufffd")


def _with_exact_logprobs(stock: Any, state: Any, args: Any, kwargs: Any) -> Any:
    """In a stream, a word's ids and logprobs wait for its end, as its text does."""
    output, own = stock(*args, **kwargs), state.detokenizer
    if not isinstance(own, _Detokenizer):
        return output
    source, prompt = state.logprobs_processor, state.prompt_token_ids or []
    if len(source.prompt_logprobs or ()) > 1 and not own.has_labelled_prompt:
        labels = _Labels(own.codec, [])
        labels.extend(prompt, source.prompt_logprobs)
        source.prompt_logprobs = _like(source.prompt_logprobs, labels.rows)
        own.has_labelled_prompt = True
    if output.logprobs is None or not getattr(source, "detokenize_sample_logprobs", True):
        return output

    labels = own.labels = own.labels or _Labels(own.codec, prompt)
    is_delta = state.output_kind.name == "DELTA"
    seen = 0 if is_delta else len(labels.ids)
    labels.extend(output.token_ids[seen:], output.logprobs[seen:])
    if output.finish_reason:
        labels.settle()
    rows = labels.rows
    if is_delta:
        output.token_ids, rows = labels.take(labels.settled)
    output.logprobs = _like(output.logprobs, rows)
    return output


def _like(logprobs: Any, rows: list[Row | None]) -> Any:
    """The rows as a list or as `FlatLogprobs`, whichever vLLM chose."""
    same_kind = type(logprobs)()
    same_kind.extend(rows)
    return same_kind
