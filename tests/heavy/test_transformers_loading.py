"""What the class and AutoTokenizer load: names, folders, and all that the releases stored."""

import gzip
import json
import pickle

import pytest
import torch
from transformers import AutoConfig, AutoTokenizer

from conftest import DATA, FIXTURES, train
from morphpiece import MorphPieceError, Tokenizer
from morphpiece.hf import MorphPieceTokenizer
from morphpiece.preprocess import preprocess

V1 = FIXTURES / "transformers-v1"
LOADERS = [MorphPieceTokenizer, MorphPieceTokenizer.from_pretrained]


@pytest.fixture(scope="module", params=["transformers-v1", "transformers-v2"])
def release(request):
    return FIXTURES / request.param


@pytest.fixture(scope="module")
def stored(release):
    return json.loads((release / "ids.json").read_text())


@pytest.fixture(scope="module")
def pickles(release):
    return pickle.loads(gzip.decompress((release / "pickles.gz").read_bytes()))


def test_a_tokenizer_of_a_release_gives_the_same_ids(release, stored, pickles, tmp_path):
    loaded = AutoTokenizer.from_pretrained(release / "folder")
    for at, hf in enumerate((loaded, pickles["tokenizer"])):
        hf.save_pretrained(tmp_path / str(at))
        for each in (hf, AutoTokenizer.from_pretrained(tmp_path / str(at))):
            assert each(stored["texts"]).input_ids == stored["ids"]
            assert each.decode(stored["ids"][1], skip_special_tokens=True) == stored["texts"][1]
            chat = each.apply_chat_template([{"role": "user", "content": "cats"}])
            assert chat.tokens() == ["<user>", "cat", "#s"]


def test_other_pickles_of_a_release_work(stored, pickles, capsys):
    hf = pickles["tokenizer"]
    assert [row.ids for row in pickles["unread"].encodings] == stored["ids"]
    assert pickles["unread"].word_ids(1) == [None, 0, 0, None]
    assert [row.ids for row in pickles["read"].encodings] == stored["pair_ids"]
    assert [row.offsets for row in pickles["read"].encodings] == pickles["read"].offset_mapping
    again = pickle.loads(pickle.dumps(pickles["read"]))
    assert again.tokens(1) == hf.convert_ids_to_tokens(stored["pair_ids"][1])
    ids = torch.tensor([hf.encode("cats\n", add_special_tokens=False)])
    assert pickles["stop"](ids).item()
    pickles["streamer"].put(ids)
    pickles["streamer"].end()
    assert capsys.readouterr().out == "cats\n\n"
    assert "".join(pickles["streamer"]) == "cats\n"


@pytest.mark.parametrize("load", LOADERS)
def test_a_bundled_name_or_a_file(load, small, small_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Finnish").mkdir()
    for name, build in {"fin-v1": "fin-v1", "Finnish": "fin-v2"}.items():
        assert load(name).tokenizer.name == Tokenizer.from_pretrained(build).name
    assert load(small_file, add_eos_token=True).encode("cats") == [*small.encode("cats"), 0]


def test_what_cannot_be_loaded_names_a_remedy(portable):
    for given, remedy in [
        ("finish", "finnish"),
        ("missing.morphpiece", "missing.morphpiece"),
        (V1 / "folder", "load it with from_pretrained"),
        (portable, "with AutoTokenizer"),
        (None, "give a Tokenizer"),
    ]:
        with pytest.raises(MorphPieceError, match=remedy):
            MorphPieceTokenizer(given)


@pytest.mark.parametrize("load", LOADERS)
@pytest.mark.parametrize("file", ["", "tokenizer.json"])
def test_a_portable_tokenizer_is_sent_to_auto_tokenizer(load, portable_folder, file):
    with pytest.raises(MorphPieceError, match=r"is a portable tokenizer.*AutoTokenizer$"):
        load(portable_folder / file)


def test_auto_tokenizer_loads_a_folder_of_shards(small, tmp_path):
    from megatron.core.tokenizers.text.libraries import HuggingFaceTokenizer

    folder = tmp_path / "shards"
    preprocess(DATA / "english.txt", small, folder, end_of_text="<|sep|>")
    hf = AutoTokenizer.from_pretrained(folder)
    assert hf.encode("Unkind cats") == small.encode("Unkind cats") and hf.eos_token == "<|sep|>"
    tok = HuggingFaceTokenizer(str(folder), use_fast=True, trust_remote_code=True)
    assert tok.ids_to_text(tok.text_to_ids("Unkind cats")) == "Unkind cats"
    assert (tok.eod, len(tok.inv_vocab)) == (hf.eos_token_id, small.vocab_size)


@pytest.mark.parametrize("model_type", "gpt2 llama mistral qwen2 qwen3 phi3 gemma bert t5".split())
@pytest.mark.parametrize("trust", [True, False])
def test_a_model_beside_the_tokenizer_does_not_change_it(small, tmp_path, model_type, trust):
    AutoConfig.for_model(model_type).save_pretrained(tmp_path)
    MorphPieceTokenizer(small).save_pretrained(tmp_path)
    hf = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=trust)
    assert hf.encode("Unkind cats") == small.encode("Unkind cats")


@pytest.mark.parametrize("name", ["<cap>", "<glue>", "<0xE4>", "#s", "▁"])
@pytest.mark.parametrize("at_load", [True, False])
def test_a_special_token_never_shares_a_markers_id(small, tmp_path, name, at_load):
    option = {"extra_special_tokens": [name]}
    first = MorphPieceTokenizer(small, **option if at_load else {})
    assert first.add_special_tokens(option) == (not at_load)
    first.save_pretrained(tmp_path)
    text = 'Cats  "sat" 中'
    for hf in (first, AutoTokenizer.from_pretrained(tmp_path), pickle.loads(pickle.dumps(first))):
        assert hf.encode(name + text) == [small.vocab_size, *small.encode(text)]
        assert hf.decode(hf.encode(name + text), skip_special_tokens=True) == text
        assert hf.convert_tokens_to_ids(hf.tokenize(name + text)) == hf.encode(name + text)
        assert sorted(hf.vocab.values()) == list(range(len(hf)))


@pytest.mark.parametrize("names", [("<|im_start|>", "<|im_end|>"), ("<|im_end|>", "<|im_start|>")])
def test_roles_go_by_name_and_never_by_order(names):
    tokenizer = train(vocab_size=400, special_tokens=[*names, "<|pad|>"])
    assert MorphPieceTokenizer(tokenizer).special_tokens_map == {"pad_token": "<|pad|>"}
    hf = MorphPieceTokenizer(tokenizer, eos_token="<|im_end|>")
    assert (hf.bos_token_id, hf.eos_token_id) == (None, names.index("<|im_end|>"))


@pytest.mark.parametrize("module", ["sglang.srt.hf_transformers.tokenizer", "vllm.tokenizers.hf"])
def test_a_server_without_our_plugin_cannot_load_it(module, portable_folder):
    server = {"__name__": module, "load": AutoTokenizer.from_pretrained}
    with pytest.raises(MorphPieceError, match="would corrupt its text.*morphpiece distil"):
        eval("load(folder)", server | {"folder": V1 / "folder"})
    assert eval("load(folder)", server | {"folder": portable_folder}).encode("cats")
