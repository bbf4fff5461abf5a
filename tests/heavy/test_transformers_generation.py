"""Streaming, stopping and evaluating what a model writes."""

import asyncio
import queue
import sys
from threading import Thread
from types import ModuleType

import pytest
import torch
from byte_level import byte_level, reciting
from transformers import (
    AsyncTextIteratorStreamer,
    StopStringCriteria,
    TextIteratorStreamer,
    TextStreamer,
)

from morphpiece import MorphPieceError
from morphpiece.hf import MorphPieceStreamer, MorphPieceTokenizer, StopStrings, patches

PROMPT, REST = "the cat", " tried Unhappiness,\n\nnaïve 中文 dogs carried on"


@pytest.fixture(scope="module")
def hf(eng):
    return MorphPieceTokenizer(eng)


@pytest.fixture(scope="module")
def model(hf):
    return reciting(hf, PROMPT + REST)


@pytest.fixture(scope="module")
def reciters(eng, hf):
    both = (hf, byte_level(eng.special_tokens))
    return [(reciting(tok, "the cat sat\ndog met dog walk"), tok) for tok in both]


def generate(model, tok, prompt=PROMPT, **options):
    options = {"max_new_tokens": 50} | options
    return tok.decode(model.generate(**tok(prompt, return_tensors="pt"), **options)[0])


@pytest.mark.parametrize("kind", [MorphPieceStreamer, TextIteratorStreamer])
@pytest.mark.parametrize("skip", [True, False])
def test_a_loop_gets_settled_text_and_nothing_is_printed(hf, model, kind, skip, capsys):
    streamer = kind(hf, skip_prompt=skip, skip_special_tokens=skip, timeout=60)
    for _ in range(2):
        thread = Thread(target=generate, args=(model, hf), kwargs={"streamer": streamer})
        thread.start()
        thread.join(0.1)
        assert "".join(streamer) == (REST if skip else PROMPT + REST + hf.eos_token)
        thread.join()
    assert capsys.readouterr().out == ""


def test_a_loop_gives_up_after_its_timeout(hf):
    with pytest.raises(queue.Empty):
        list(MorphPieceStreamer(hf, timeout=0.01))
    with pytest.raises(MorphPieceError, match="leave that out to loop"):
        iter(MorphPieceStreamer(hf, on_text=print))


@pytest.mark.parametrize("kind", [MorphPieceStreamer, TextStreamer])
@pytest.mark.parametrize("options", [{}, {"prompt_lookup_num_tokens": 3}])
def test_a_streamer_prints_settled_text(hf, model, kind, options, capsys):
    generate(model, hf, streamer=kind(hf, skip_special_tokens=True), **options)
    assert capsys.readouterr().out == f"{PROMPT}{REST}\n"


def test_the_asynchronous_streamer(hf, model):
    async def read():
        streamer = AsyncTextIteratorStreamer(hf, skip_prompt=True, skip_special_tokens=True)
        await asyncio.to_thread(generate, model, hf, streamer=streamer)
        return [piece async for piece in streamer]

    assert "".join(asyncio.run(read())) == REST


def test_the_stock_streamer_is_unchanged_for_other_tokenizers(eng, capsys):
    theirs = byte_level(eng.special_tokens)
    generate(reciting(theirs, "the cat sat"), theirs, streamer=TextStreamer(theirs, True))
    assert capsys.readouterr().out == " sat<|endoftext|>\n"


@pytest.mark.parametrize(
    "options", [{}, {"num_beams": 2}, {"max_new_tokens": None, "max_length": 30}]
)
@pytest.mark.parametrize("stop", ["\n", "dog", " dog", "t sat", "at\ndo", "the", ["no", "sat"]])
def test_stop_strings_stop_where_they_do_for_a_byte_level_tokenizer(reciters, stop, options):
    ours, theirs = (
        generate(model, tok, stop_strings=stop, tokenizer=tok, **options) for model, tok in reciters
    )
    assert ours == theirs


@pytest.mark.parametrize(
    ("stop", "end"),
    [("try", "on<|endoftext|>"), ("happy", "on<|endoftext|>"), ("tried", "tried"), ("中", "中")],
)
def test_stop_strings_match_words_as_they_are_spelled(hf, model, stop, end):
    assert generate(model, hf, stop_strings=stop, tokenizer=hf).endswith(end)


def test_the_stock_criterion_can_be_called(hf):
    rows = hf(["the cat\n", "\nthe cat"], return_tensors="pt").input_ids
    assert StopStringCriteria(hf, "\n")(rows, None).tolist() == [True, False]


@pytest.mark.parametrize("kind", [StopStrings, StopStringCriteria])
def test_a_criterion_is_as_new_for_each_prompt(hf, kind):
    lines = ["the cat sat\n", "dog met\n", "rain\n"]
    model, stop = reciting(hf, "".join(lines)), kind(hf, "\n")
    prompts = {"the": 1, lines[0]: 2, lines[0] + "dog": 2, "the cat": 1, "".join(lines[:2]): 3}
    for prompt, count in prompts.items():
        assert generate(model, hf, prompt, stopping_criteria=[stop]) == "".join(lines[:count])


def test_a_criterion_in_a_loop_of_ones_own(hf):
    ids, stop = hf.encode("the cat sat\ndog met rain\n"), StopStrings(hf, "\n")
    for prompt_length, end in ((2, 4), (4, 8), (6, 8)):
        lengths = range(prompt_length + 1, 9)
        assert next(n for n in lengths if stop(torch.tensor([ids[:n]]))) == end


def test_each_row_of_a_batch_stops_by_itself(hf):
    model = reciting(hf, "the cat sat\ndog met rain\nhome")
    batch = hf(["the", "the cat sat\ndog"], padding=True, padding_side="left", return_tensors="pt")
    output = model.generate(**batch, max_new_tokens=20, stop_strings="\n", tokenizer=hf)
    assert hf.decode(output, True) == ["the cat sat\n", "the cat sat\ndog met rain\n"]


def test_token_healing_is_refused(hf, model):
    with pytest.raises(MorphPieceError, match=r"token_healing is not supported.*; leave it off"):
        generate(model, hf, token_healing=True, tokenizer=hf)


def test_an_assistant_with_another_tokenizer(eng, hf):
    text, theirs = "the cat sat on the coat", byte_level(eng.special_tokens)
    helped = {"assistant_model": reciting(theirs, text), "assistant_tokenizer": theirs}
    assert generate(reciting(hf, text), hf, tokenizer=hf, **helped) == text + hf.eos_token


def test_ids_from_a_padded_embedding_are_skipped(hf):
    ids, pieces = [*hf.encode("happy"), len(hf) + 3, *hf.encode("happiness")[1:]], []
    streamer = MorphPieceStreamer(hf, on_text=pieces.append)
    streamer.put(torch.tensor(ids))
    streamer.end()
    assert hf.decode(ids) == "".join(pieces) == "happiness"
    with pytest.raises(MorphPieceError, match=str(len(hf) + 3)):
        hf.tokenizer.decode(ids)


def test_lm_eval_scores_and_generates(hf, model):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    def ask(kind, *requests):
        return getattr(lm, kind)([Instance(kind, {}, each, 0) for each in requests])

    lm = HFLM(model, tokenizer=hf, batch_size=2)
    right, wrong = ask("loglikelihood", (PROMPT, " tried Unhappiness"), (PROMPT, " tries"))
    assert right[1] and not wrong[1] and right[0] > wrong[0]
    assert ask("loglikelihood_rolling", (PROMPT,))[0] < 0
    until = {"until": ["\n\n"], "max_gen_toks": 30}
    assert ask("generate_until", (PROMPT, until))[0].strip() == "tried Unhappiness,"


def later_transformers(monkeypatch, request, source):
    """A package that exports these classes, and the module where they no longer are."""
    module = ModuleType(f"transformers.later_{id(request.node)}")
    module.__path__ = []
    exec(source, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return module, module.__name__.removeprefix("transformers.") + ".moved"


@pytest.mark.parametrize("name", ["TextStreamer", "RenamedStreamer"])
def test_a_class_whose_method_was_renamed_refuses_our_tokenizer(hf, monkeypatch, request, name):
    source = f"""
from transformers.generation import BaseStreamer
class {name}(BaseStreamer):
    def __init__(self, tokenizer): self.tokenizer = tokenizer
    def feed(self, value): pass
"""
    module, path = later_transformers(monkeypatch, request, source)
    patches._patch(f"{path}.TextStreamer.put")(print)
    streamer = getattr(module, name)
    assert streamer("another").tokenizer == "another"
    for start in (lambda: streamer(hf), lambda: streamer(tokenizer=hf)):
        with pytest.raises(MorphPieceError, match=r"has no TextStreamer\.put.*; upgrade"):
            start()


def test_generate_refuses_only_the_options_of_a_renamed_method(hf, monkeypatch, request):
    source = "class Mixin:\n    def generate(self, **options): return 'text'"
    module, path = later_transformers(monkeypatch, request, source)
    patches._patch(f"{path}.Mixin.stop", options="stop_strings stopping_criteria")(print)
    write = module.Mixin().generate
    assert write(tokenizer=hf) == write(tokenizer="another", stop_strings="a") == "text"
    for options in (
        {"tokenizer": hf, "stop_strings": "a"},
        {"stopping_criteria": [StopStringCriteria(hf, "a")]},
    ):
        with pytest.raises(MorphPieceError, match=r"has no Mixin\.stop"):
            write(**options)
