"""vLLM's own loading and output code, fed with ids in place of a model's. test_vllm.py runs it."""

import os
import pickle
import random
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch
import vllm.plugins
from byte_level import byte_level
from transformers import LlamaConfig
from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams
from vllm.tokenizers import get_tokenizer
from vllm.tokenizers.detokenizer_utils import detokenize_incrementally
from vllm.v1.engine import EngineCoreOutput, EngineCoreRequest, FinishReason, detokenizer
from vllm.v1.engine.output_processor import OutputProcessor, RequestState
from vllm.v1.outputs import LogprobsLists, LogprobsTensors

from morphpiece import MorphPieceError
from morphpiece.hf import MorphPieceTokenizer

pytestmark = pytest.mark.filterwarnings("error:MorphPieceTokenizer")
PROMPT = "Hän sanoi"
SENTENCES = [
    " Kaduilla ja pöydillä oli käsiä, lehtiä ja vettä",
    " että EU:n 27 jäsenmaata (Suomikin) äänestää huomenna.",
    ": ”Taloissamme ei ole kattoja!”\n\n\tLapset  juoksivat rannalle",
    " 中文 🙂 HELSINGIN kaupungissa<|sep|>tytön kengät",
]
KINDS = list(RequestOutputKind)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    LlamaConfig().save_pretrained(folder)
    MorphPieceTokenizer("finnish").save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", autouse=True)
def error_without_plugins(folder):
    """It comes first, since a plugin cannot be unloaded."""
    with mock.patch.dict(os.environ, VLLM_PLUGINS=""), pytest.raises(MorphPieceError) as caught:
        get_tokenizer(folder, trust_remote_code=True)
    vllm.plugins.plugins_loaded = False
    return str(caught.value)


@pytest.fixture(scope="module")
def hf(folder):
    return get_tokenizer(folder)


def split(tok, text, prompt=PROMPT):
    before, ids = tok.encode(prompt), tok.encode(prompt + text)
    assert ids[: len(before)] == before
    return before, ids[len(before) :]


def logprobs_of(ids):
    """Each id, and 200 as its rival."""
    rows = np.array([[at, 200] for at in ids])
    return rows, np.full(rows.shape, -1.0, np.float32), np.ones(len(ids), int)


def serve(tok, prompt, ids, *, step=1, end=FinishReason.LENGTH, kind=KINDS[1], **options):
    """What a client has once the engine has given these ids, `step` at a time."""
    options = {"max_tokens": None, "skip_special_tokens": False, "output_kind": kind} | options
    request = EngineCoreRequest(
        "0", prompt, None, SamplingParams(**options), None, 0, None, None, None, external_req_id="0"
    )
    processor, outputs = OutputProcessor(tok, collect_stats=False), []
    processor.add_request(request, None)
    for at in range(0, len(ids), step):
        new = ids[at : at + step]
        core = EngineCoreOutput("0", new, finish_reason=end if at + step >= len(ids) else None)
        if at == 0 and "prompt_logprobs" in options:
            tensors = map(torch.tensor, logprobs_of(prompt[1:]))
            core.new_prompt_logprobs_tensors = LogprobsTensors(*tensors)
        packed = LogprobsLists(*logprobs_of(new), [0, len(new)])
        outputs += processor.process_outputs([core], packed_logprobs=packed).request_outputs
    outputs = outputs if kind == RequestOutputKind.DELTA else outputs[-1:]
    parts = [output.outputs[0] for output in outputs]
    return SimpleNamespace(
        text="".join(part.text for part in parts),
        ids=[at for part in parts for at in part.token_ids],
        rows=[row for part in parts for row in part.logprobs or ()],
        prompt_rows=outputs[0].prompt_logprobs,
        stop=parts[-1].stop_reason,
    )


def labels(ids, rows):
    return [row[at].decoded_token for at, row in zip(ids, rows, strict=True)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("step", [1, 3, 99])
def test_text_is_exact_however_a_request_ends(hf, kind, step):
    for text in SENTENCES:
        prompt, ids = split(hf, text)
        for end in (FinishReason.LENGTH, FinishReason.ABORT):
            assert serve(hf, prompt, ids, kind=kind, step=step, end=end).text == text
        ids, options = [*ids, hf.eos_token_id], {"kind": kind, "step": step}
        served = serve(hf, prompt, ids, end=FinishReason.STOP, **options)
        assert (served.text, served.ids) == (text, ids)
        options |= {"end": FinishReason.STOP, "include_stop_str_in_output": True}
        assert serve(hf, prompt, ids, **options).text == text + hf.eos_token
        served = serve(hf, prompt, ids, skip_special_tokens=True, stream_interval=4, **options)
        assert served.text == text.replace("<|sep|>", "")


@pytest.mark.parametrize("skip", [True, False])
def test_any_ids_give_what_decode_gives(hf, skip):
    draw = random.Random(0)
    for _ in range(100):
        ids = [draw.randrange(draw.choice([600, len(hf) + 900])) for _ in range(20)]
        served = serve(hf, [0], ids, skip_special_tokens=skip, logprobs=1)
        assert served.text == hf.decode([0, *ids], skip).removeprefix(hf.eos_token)
        if not skip:
            assert "".join(labels(ids, served.rows)) == served.text.rstrip("\ufffd")


def test_a_long_prompt_as_an_array(hf):
    prompt, ids = split(hf, "ssa asuu", "kissa ja " * 400 + "talo")
    request = SimpleNamespace(sampling_params=SamplingParams(), prompt_token_ids=np.array(prompt))
    stream = detokenizer.IncrementalDetokenizer.from_new_request(hf, request)
    stream.update(ids, False)
    assert stream.get_next_output_text(True, False) == "ssa asuu"


@pytest.mark.parametrize("include", [True, False])
@pytest.mark.parametrize(("kind", "step"), [(KINDS[0], 1), (KINDS[1], 1), (KINDS[1], 4)])
def test_a_stop_string_cuts_the_text_where_it_first_stands(hf, include, kind, step):
    options = {"kind": kind, "step": step, "include_stop_str_in_output": include}
    for text in SENTENCES:
        prompt, ids = split(hf, text)
        for stop in {text[at : at + 4] for at in range(len(text))}:
            expected = text[: text.index(stop) + len(stop) * include]
            ended = serve(hf, prompt, [*ids, 0], end=FinishReason.STOP, stop=stop, **options)
            full = serve(hf, prompt, ids, max_tokens=len(ids), stop=stop, **options)
            assert (ended.text, ended.stop) == (full.text, full.stop) == (expected, stop)
            assert serve(hf, prompt, ids, stop=stop, **options).text == expected


def test_a_stem_that_is_respelled_stops_nothing(hf):
    prompt, ids = split(hf, " kadulla")
    assert "katu" in hf.convert_ids_to_tokens(ids)
    assert serve(hf, prompt, ids, stop="katu").text == " kadulla"


@pytest.mark.parametrize("least", range(7))
@pytest.mark.parametrize("stop", ["cat", "t\n", "\n", "dog cat"])
def test_min_tokens_counts_as_for_a_byte_level_tokenizer(eng, least, stop):
    ours, theirs = (
        serve(tok, *split(tok, " cat\ndog cat\nrain", "the"), stop=stop, min_tokens=least).text
        for tok in (MorphPieceTokenizer(eng), byte_level(eng.special_tokens))
    )
    assert ours == theirs


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("flat", [True, False])
@pytest.mark.parametrize("step", [1, 3])
def test_the_tokens_in_logprobs_spell_the_text(hf, kind, flat, step):
    options = {"kind": kind, "step": step, "flat_logprobs": flat}
    for text in SENTENCES:
        prompt, ids = split(hf, text, "<|cls|>Kaduilla hän sanoi")
        served = serve(hf, prompt, ids, logprobs=1, prompt_logprobs=1, **options)
        assert served.ids == ids and "".join(labels(ids, served.rows)) == served.text == text
        assert "".join(labels(prompt[1:], list(served.prompt_rows)[1:])) == "Kaduilla hän sanoi"
    prompt, ids = split(hf, " kadun")
    rows = serve(hf, prompt, ids, logprobs=1, **options).rows
    assert labels(ids, rows) == [" kadu", "n"]
    assert PROMPT + rows[0][200].decoded_token == hf.decode([*prompt, 200]).rstrip("\ufffd")


def test_the_tokenizer_goes_to_another_process(hf):
    assert serve(pickle.loads(pickle.dumps(hf)), *split(hf, SENTENCES[0])).text == SENTENCES[0]


def test_loading_fails_with_plugins_switched_off(error_without_plugins):
    assert "distil" in error_without_plugins


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (detokenizer.IncrementalDetokenizer, "from_new_request", None),
        (
            detokenizer.IncrementalDetokenizer,
            "from_new_request",
            detokenizer.SlowIncrementalDetokenizer,
        ),
        (detokenizer.BaseIncrementalDetokenizer, "update", lambda self, ids, stop, more: None),
        (detokenizer, "check_stop_strings", None),
        (RequestState, "_new_completion_output", None),
        (vllm.envs, "VLLM_USE_RUST_FRONTEND", True),
    ],
)
def test_loading_fails_in_a_vllm_that_has_changed(hf, folder, monkeypatch, owner, name, value):
    monkeypatch.setattr(owner, name, value) if value else monkeypatch.delattr(owner, name)
    with pytest.raises(MorphPieceError, match="distil"):
        get_tokenizer(folder)


def test_what_needs_a_fixed_text_for_each_token_is_refused(hf):
    with pytest.raises(MorphPieceError, match="distil"):
        detokenize_incrementally(hf, hf.encode("kadun"), None, 0, 0)
    params = SamplingParams(structured_outputs=StructuredOutputsParams(regex="a+"))
    with pytest.raises(MorphPieceError, match="structured outputs.*distil"):
        params.verify(None, None, None, hf)
