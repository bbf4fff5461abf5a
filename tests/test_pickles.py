"""Pickles that each release made. tests/heavy has those of the transformers class."""

import gzip
import pickle

import pytest

from conftest import FIXTURES
from morphpiece import Analyzer, MorphPieceError, Tokenizer
from morphpiece.portable import PortableTokenizer


def unpickled(version):
    return pickle.loads(gzip.decompress((FIXTURES / f"pickles-v{version}.gz").read_bytes()))


@pytest.fixture(scope="module", params=[1, 2])
def old(request):
    return {"version": request.param, **unpickled(request.param)}


def test_a_tokenizer_and_its_results(old):
    tokenizer = Tokenizer.load(FIXTURES / f"bpe-v{old['version']}.morphpiece")
    assert old["tokenizer"].fingerprint == tokenizer.fingerprint
    assert old["batch"].tolist() == tokenizer.encode_batch(["the cats", "walked"]).tolist()
    assert old["analysis"] == tokenizer.analyze("cats")
    assert old["explanation"] == tokenizer.explain("cats")
    assert isinstance(old["error"], MorphPieceError)


def test_an_analyzer_keeps_its_guesses(old):
    for analyzer in (old["analyzer"], Analyzer.load(FIXTURES / "analyzer-v1.fst")):
        for word, readings in old["guesses"].items():
            assert analyzer.alternatives(word, guess=True) == readings


def test_a_table(old):
    table = old["table"]
    assert table["cats"] == ("cat", "#s") and old["entry"] == table.entry("cats")
    assert str(table.report) == old["report"]


def test_a_portable_tokenizer():
    stored = PortableTokenizer.load(FIXTURES / "portable-v1")
    assert unpickled(2)["portable"].encode("the cats") == stored.encode("the cats")
