"""What the class and AutoTokenizer load: names, folders, and all that the first release stored."""

import gzip
import json
import pickle

import pytest
import torch
from transformers import AutoConfig, AutoTokenizer

from conftest import DATA, FIXTURES, python
from morphpiece import MorphPieceError, Tokenizer
from morphpiece.hf import MorphPieceTokenizer
from morphpiece.preprocess import preprocess

V1 = FIXTURES / "transformers-v1"
STORED = json.loads((V1 / "ids.json").read_text())
LOADERS = [MorphPieceTokenizer, MorphPieceTokenizer.from_pretrained]


@pytest.fixture(scope="module")
def pickles():
    return pickle.loads(gzip.decompress((V1 / "pickles.gz").read_bytes()))


def test_a_tokenizer_of_the_first_release_gives_the_same_ids(pickles, tmp_path):
    for at, hf in enumerate((AutoTokenizer.from_pretrained(V1 / "folder"), pickles["tokenizer"])):
        hf.save_pretrained(tmp_path / str(at))
        for each in (hf, AutoTokenizer.from_pretrained(tmp_path / str(at))):
            assert each(STORED["texts"]).input_ids == STORED["ids"]
            assert each.decode(STORED["ids"][1], skip_special_tokens=True) == STORED["texts"][1]
            chat = each.apply_chat_template([{"role": "user", "content": "cats"}])
            assert chat.tokens() == ["<user>", "cat", "#s"]


def test_other_pickles_of_the_first_release_work(pickles, capsys):
    hf = pickles["tokenizer"]
    assert [row.ids for row in pickles["unread"].encodings] == STORED["ids"]
    assert pickles["unread"].word_ids(1) == [None, 0, 0, None]
    assert [row.ids for row in pickles["read"].encodings] == STORED["pair_ids"]
    assert [row.offsets for row in pickles["read"].encodings] == pickles["read"].offset_mapping
    ids = torch.tensor([hf.encode("cats\n", add_special_tokens=False)])
    assert pickles["stop"](ids).item()
    pickles["streamer"].put(ids)
    pickles["streamer"].end()
    assert capsys.readouterr().out == "cats\n\n"


@pytest.mark.parametrize("load", LOADERS)
def test_a_bundled_name_or_a_file(load, small, small_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fin").mkdir()
    for name in ("fin", "fi"):
        assert load(name).encode("taloissa") == Tokenizer.from_pretrained("fin").encode("taloissa")
    assert load(small_file, add_eos_token=True).encode("cats") == [*small.encode("cats"), 0]


def test_what_cannot_be_loaded_names_a_remedy(portable):
    for given, remedy in [
        ("klingon", "choose from"),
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
    folder = tmp_path / "shards"
    preprocess(DATA / "english.txt", small, folder, end_of_text="<|sep|>")
    hf = AutoTokenizer.from_pretrained(folder)
    assert hf.encode("Unkind cats") == small.encode("Unkind cats") and hf.eos_token == "<|sep|>"
    code = """if True:
        import sys
        from megatron.core.tokenizers.text.libraries import HuggingFaceTokenizer
        tok = HuggingFaceTokenizer(sys.argv[1], use_fast=True, trust_remote_code=True)
        print(tok.ids_to_text(tok.text_to_ids("Unkind cats")), tok.eod, len(tok.inv_vocab))
    """
    output = python(code, folder, HF_MODULES_CACHE=str(tmp_path))
    assert output == f"Unkind cats {hf.eos_token_id} {small.vocab_size}"


@pytest.mark.parametrize("model_type", "gpt2 llama mistral qwen2 qwen3 phi3 gemma bert t5".split())
@pytest.mark.parametrize("trust", [True, False])
def test_a_model_beside_the_tokenizer_does_not_change_it(small, tmp_path, model_type, trust):
    AutoConfig.for_model(model_type).save_pretrained(tmp_path)
    MorphPieceTokenizer(small).save_pretrained(tmp_path)
    hf = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=trust)
    assert hf.encode("Unkind cats") == small.encode("Unkind cats")


@pytest.mark.parametrize("name", ["<cap>", "<glue>", "<0xE4>", "#s", "▁"])
@pytest.mark.parametrize("at_load", [True, False])
def test_a_special_token_never_shares_a_markers_id(eng, tmp_path, name, at_load):
    option = {"extra_special_tokens": [name]}
    first = MorphPieceTokenizer(eng, **option if at_load else {})
    assert first.add_special_tokens(option) == (not at_load)
    first.save_pretrained(tmp_path)
    text = 'Cats  "sat" 中'
    for hf in (first, AutoTokenizer.from_pretrained(tmp_path), pickle.loads(pickle.dumps(first))):
        assert hf.encode(name + text) == [eng.vocab_size, *eng.encode(text)]
        assert hf.decode(hf.encode(name + text), skip_special_tokens=True) == text
        assert hf.convert_tokens_to_ids(hf.tokenize(name + text)) == hf.encode(name + text)
        assert sorted(hf.vocab.values()) == list(range(len(hf)))
