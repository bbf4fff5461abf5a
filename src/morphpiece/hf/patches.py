"""Corrections to the parts of transformers that take each token to have a text of its own.

They offer a tokenizer no way in, so their methods are wrapped. With any other tokenizer, a wrapper
only calls the stock method.
"""

import copy
import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial, wraps
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import wrapt

from morphpiece.errors import MorphPieceError
from morphpiece.hf.codec import text_after
from morphpiece.hf.generation import EarlyStopStrings, MorphPieceStreamer, StopStrings
from morphpiece.hf.tokenizer import MorphPieceTokenizer

Method = Callable[..., Any]


def _patch(path: str, *, always: bool = False, options: str = "") -> Callable[[Method], None]:
    """Wrap a method once its module is imported. The wrapper gets the stock method first.

    If transformers has no such method, its class refuses our tokenizer. A method that serves
    `options` of `generate` has those refused instead.
    """
    module_name, class_name, name = f"transformers.{path}".rsplit(".", 2)

    def refuse(stock: Method, instance: Any, args: Any, kwargs: Any) -> Any:
        configs = [kwargs.get("generation_config"), getattr(instance, "generation_config", None)]
        is_asked = not options or any(
            kwargs.get(option) or any(getattr(config, option, None) for config in configs)
            for option in options.split()
        )
        if is_asked and _is_ours([*args, *kwargs.values()]):
            raise MorphPieceError(
                f"this transformers has no {class_name}.{name}, which morphpiece must correct; "
                "upgrade morphpiece, or install an earlier transformers"
            )
        return stock(*args, **kwargs)

    def install(wrapper: Method, module: Any) -> None:
        owner = getattr(module, class_name, None)
        if owner is None or name not in vars(owner):
            # A class that was renamed is still one of the module's own.
            entry = "generate" if options else "__init__"
            for each in [owner] if owner else _classes_of(module):
                if inspect.isfunction(getattr(each, entry, None)):
                    wrapt.wrap_function_wrapper(each, entry, refuse)
            return
        stock = getattr(owner, name)

        @wraps(stock)
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            if always or isinstance(getattr(self, "tokenizer", None), MorphPieceTokenizer):
                return wrapper(stock, self, *args, **kwargs)
            return stock(self, *args, **kwargs)

        setattr(owner, name, method)

    def find(wrapper: Method, package: Any) -> None:
        if find_spec(module_name):
            wrapt.register_post_import_hook(partial(install, wrapper), module_name)
        else:  # the package still exports a class that has moved
            install(wrapper, package)

    package_name = module_name.rpartition(".")[0]
    return lambda wrapper: wrapt.register_post_import_hook(partial(find, wrapper), package_name)


def _is_ours(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_is_ours, value))
    return isinstance(getattr(value, "_settling", value), MorphPieceTokenizer | StopStrings)


def _classes_of(module: Any) -> list[type]:
    classes = (each for each in vars(module).values() if isinstance(each, type))
    return [each for each in classes if each.__module__ == module.__name__]


@_patch("generation.streamers.TextStreamer.put")
def _put(_: Method, streamer: Any, value: Any) -> None:
    if "_settling" not in vars(streamer):
        streamer._settling = MorphPieceStreamer(
            streamer.tokenizer,
            skip_prompt=streamer.skip_prompt,
            skip_special_tokens=streamer.decode_kwargs.get("skip_special_tokens", False),
            on_text=streamer.on_finalized_text,
        )
    streamer._settling.put(value)
    streamer.next_tokens_are_prompt = False


@_patch("generation.streamers.TextStreamer.end")
def _end(stock: Method, streamer: Any) -> None:
    if settling := vars(streamer).pop("_settling", None):
        settling.end()
    stock(streamer)


@_patch("generation.stopping_criteria.StopStringCriteria.__init__", always=True)
def _start_criteria(stock: Method, criteria: Any, tokenizer: Any, stop_strings: Any) -> None:
    if isinstance(tokenizer, MorphPieceTokenizer):
        criteria._settling = EarlyStopStrings(tokenizer, stop_strings)
        criteria.tokenizer, criteria.stop_strings = tokenizer, tuple(criteria._settling._stops)
    else:
        stock(criteria, tokenizer, stop_strings)


@_patch("generation.stopping_criteria.StopStringCriteria.__call__")
def _ask_criteria(_: Method, criteria: Any, input_ids: Any, *__: Any, **___: Any) -> Any:
    return criteria._settling(input_ids)


@_patch(
    "generation.utils.GenerationMixin._get_stopping_criteria",
    always=True,
    options="stop_strings stopping_criteria",
)
def _fresh_criteria(
    stock: Method, model: Any, generation_config: Any, *args: Any, **kwargs: Any
) -> Any:
    """Only here is it known that a call of `generate` begins, and where its prompt ends."""
    found = stock(model, generation_config, *args, **kwargs)
    for at, criterion in enumerate(found):
        own = getattr(criterion, "_settling", criterion)
        if isinstance(own, StopStrings):
            new = generation_config.max_new_tokens
            found[at] = own._for_one_call(generation_config.max_length - new if new else None)
    return found


@_patch("generation.utils.GenerationMixin.heal_tokens", always=True, options="token_healing")
def _heal_tokens(stock: Method, model: Any, input_ids: Any, tokenizer: Any = None) -> Any:
    if isinstance(tokenizer, MorphPieceTokenizer):
        raise MorphPieceError(
            "token_healing is not supported, as these tokens have no fixed text; "
            "leave it off, and end the prompt on a whole word with no space after it"
        )
    return stock(model, input_ids, tokenizer)


class _AfterPrompt:
    """A tokenizer that is given whole sequences, and reads only what follows their prompt."""

    def __init__(self, tokenizer: MorphPieceTokenizer, prompt: list[int]) -> None:
        self._own, self._prompt = tokenizer, prompt

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)

    def decode(self, ids: Sequence[int], skip_special_tokens: bool = False, **_: Any) -> str:
        new = ids[len(self._prompt) :]
        return text_after(self._own._codec, self._prompt, new, skip_special_tokens)

    def parse_response(self, response: Any, **options: Any) -> Any:
        if not isinstance(response, str):
            response, options["prefix"] = response[len(self._prompt) :], self._prompt
        return self._own.parse_response(response, **options)


@_patch("pipelines.text_generation.TextGenerationPipeline.postprocess")
def _generated_texts(stock: Method, pipeline: Any, model_outputs: Any, **options: Any) -> Any:
    """Decoded alone, the new ids would lose the space that is implied before them."""
    tokenizer, given = pipeline.tokenizer, model_outputs["input_ids"]
    prompt = [] if given is None else given[0].tolist()
    pipeline = copy.copy(pipeline)
    pipeline.tokenizer = reader = _AfterPrompt(tokenizer, prompt)
    records = stock(pipeline, {**model_outputs, "input_ids": None}, **options)
    if "return_type" in options and options["return_type"].name != "FULL_TEXT":
        return records

    # A first new suffix can respell the prompt's last word: `carry` and `#ed` are `carried`.
    skip = options.get("skip_special_tokens") is not False
    for record, ids in zip(records, model_outputs["generated_sequence"][0].tolist(), strict=True):
        joined = tokenizer.decode(prompt, skip) + reader.decode(ids, skip)
        spelled = tokenizer.decode(ids, skip)
        same = len(os.path.commonprefix([joined, spelled]))  # noqa: RUF071
        holder, key = record, "generated_text"
        if not isinstance(holder[key], str):
            holder, key = holder[key][-1], "content"
        if joined != spelled and str(holder.get(key)).endswith(joined[same:]):
            holder[key] = holder[key].removesuffix(joined[same:]) + spelled[same:]
    return records


@_patch("pipelines.fill_mask.FillMaskPipeline.get_target_ids")
def _target_ids(stock: Method, pipeline: Any, targets: Any, *args: Any, **kwargs: Any) -> Any:
    """The space before a word is implied, so the first token of " cat" would be a second space."""
    targets = [targets] if isinstance(targets, str) else targets
    return stock(pipeline, [each.removeprefix(" ") or each for each in targets], *args, **kwargs)


@_patch("pipelines.token_classification.TokenClassificationPipeline.gather_pre_entities")
def _labelled_tokens(
    stock: Method, pipeline: Any, sentence: str, input_ids: Any, *args: Any, **kwargs: Any
) -> Any:
    """The pipeline starts a word beside each space, which parts `<cap>` from its word."""
    tokens = stock(pipeline, sentence, input_ids, *args, **kwargs)
    codec, ids = pipeline.tokenizer._codec, input_ids.tolist()
    for before, token in pairwise(tokens):
        is_marker = before["end"] == token["start"] == token["end"]
        closes_word = is_marker and not codec.opens_word(ids[token["index"]])
        token["is_subword"] |= closes_word or before["start"] == token["start"]
    return tokens


@_patch("pipelines.token_classification.TokenClassificationPipeline.postprocess")
def _entities(stock: Method, pipeline: Any, all_outputs: Any, *args: Any, **kwargs: Any) -> Any:
    """A group's text is taken from the sentence, since a part of a word may not spell itself.

    A marker or a space alone is no group.
    """
    sentence, entities = all_outputs[0]["sentence"], []
    for entity in stock(pipeline, all_outputs, *args, **kwargs):
        if "entity_group" in entity:
            entity["word"] = sentence[entity["start"] : entity["end"]]
        if entity["word"].strip():
            entities.append(entity)
    return entities
