"""Pickles that the first release made. tests/heavy has those of the transformers class."""

import gzip
import pickle

import pytest

from conftest import FIXTURES
from morphpiece import Analyzer, MorphPieceError, MorphTable, Tokenizer
from morphpiece.table import workbench


@pytest.fixture(scope="module")
def old():
    return pickle.loads(gzip.decompress((FIXTURES / "pickles-v1.gz").read_bytes()))


def test_a_tokenizer_and_its_results(old):
    tokenizer = Tokenizer.load(FIXTURES / "bpe-v1.morphpiece")
    assert old["tokenizer"].fingerprint == tokenizer.fingerprint
    assert old["batch"].tolist() == tokenizer.encode_batch(["the cats", "walked"]).tolist()
    assert old["analysis"] == tokenizer.analyze("cats")
    assert old["explanation"] == tokenizer.explain("cats")
    assert isinstance(old["error"], MorphPieceError)


def test_an_analyzer_keeps_its_guesses(old):
    for analyzer in (old["analyzer"], Analyzer.load(FIXTURES / "analyzer-v1.fst")):
        for word, readings in old["guesses"].items():
            assert analyzer.alternatives(word, guess=True) == readings


def test_a_table_and_what_the_workbench_said_of_it(old):
    table = old["table"]
    assert table["cats"] == ("cat", "#s") and old["entry"] == table.entry("cats")
    assert str(table.report) == old["report"]
    assert old["lint"] == list(workbench.lint(table)) != []
    assert old["stats"] == workbench.stats(table)
    other = MorphTable.from_entries({"cat": ["cat"]}, language="eng")
    assert old["diff"] == list(workbench.diff(table, other))
    assert [each.word for each in old["missing"]] == ["zorbs"]
