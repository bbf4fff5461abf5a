"""Saved tokenizers and analyzers: old ones open, and bad ones are refused."""

import hashlib
import json
import random
import struct
from array import array
from itertools import product
from unittest import mock

import pytest

from conftest import FIXTURES, on_python
from morphpiece import Analyzer, MorphPieceError, Tokenizer
from morphpiece.io import container


@pytest.fixture(params=["", "python"])
def engine(request, monkeypatch):
    monkeypatch.setenv("MORPHPIECE_ENGINE", request.param)


@pytest.mark.parametrize(
    ("fallback", "version"), [*product(["bpe", "wordpiece", "unigram"], [1, 2]), ("bpe", 3)]
)
def test_a_tokenizer_of_each_format_gives_the_same_ids(engine, fallback, version):
    tokenizer = Tokenizer.load(FIXTURES / f"{fallback}-v{version}.morphpiece")
    expected = json.loads((FIXTURES / f"ids-v{version}.json").read_bytes())
    assert tokenizer.encode(expected["text"]) == expected[fallback]
    assert tokenizer.decode(expected[fallback]) == expected["text"]


def rewritten(data, change=lambda header: None, version=None):
    """The file with another header, under a right checksum."""
    old_version, size = struct.unpack_from("<II", data, 12)
    header = json.loads(data[20 : 20 + size])
    change(header)
    written = json.dumps(header).encode()
    start = struct.pack("<II", old_version if version is None else version, len(written))
    body = data[:12] + start + written + data[20 + size : -32]
    return body + hashlib.sha256(body).digest()


def test_an_old_file_is_saved_as_it_was(small, analyzer, tmp_path):
    Tokenizer.load(FIXTURES / "bpe-v1.morphpiece").save(tmp_path / "old")
    assert (tmp_path / "old").read_bytes() == (FIXTURES / "bpe-v1.morphpiece").read_bytes()
    assert small.info()["format_version"] == 3
    assert small.info()["rules"] == ["capitals", "clusters", "ties"]
    analyzer.save(tmp_path / "analyzer")
    assert container.format_version((tmp_path / "analyzer").read_bytes()) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header: header["settings"].update(dialect=1), "setting 'dialect'.*upgrade"),
        (lambda header: header["settings"]["searches"][0].update(x=1), "setting 'x'.*upgrade"),
        (lambda header: header["settings"]["rules"].append("tones"), "rule 'tones'.*upgrade"),
        (lambda header: header["arrays"].append(["tones", 1, 0]), "array 'tones'.*upgrade"),
        (lambda header: header.update(packing="zstd"), "field 'packing'.*upgrade"),
        (lambda header: header["settings"]["rules"].pop(), "damaged .bad list of rules"),
        (lambda header: header["settings"]["samples"][0][1].pop(), "no longer gives the ids"),
        (lambda header: header["settings"].update(digits="l2r"), "no longer gives the ids"),
    ],
)
def test_a_reader_refuses_what_it_does_not_know(engine, change, cause):
    data = (FIXTURES / "wordpiece-v2.morphpiece").read_bytes()
    Tokenizer(rewritten(data))
    with pytest.raises(MorphPieceError, match=cause):
        Tokenizer(rewritten(data, change))


def test_an_analyzer_of_format_1_opens(engine):
    analyzer = Analyzer.load(FIXTURES / "analyzer-v1.fst")
    assert analyzer.analyze("reblogging").morphemes == ("re#", "blog", "#ing")
    assert analyzer.analyze("zorbed", guess=True).morphemes == ("zorb", "#ed")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b'{"model": {}}', "not a morphpiece tokenizer"),
        (lambda data: data[:-100], "damaged"),
        (lambda data: data[:14], "damaged"),
        (lambda data: data[:900] + b"?" + data[901:], "wrong checksum"),
        (lambda data: data[:12] + struct.pack("<I", 99) + data[16:], "upgrade morphpiece"),
        (lambda data: (FIXTURES / "table-v1.db").read_bytes(), "is a table"),
        (lambda data: (FIXTURES / "analyzer-v1.fst").read_bytes(), "is a saved analyzer"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(small_file, write, change, cause):
    with pytest.raises(MorphPieceError, match=f"bad.morphpiece .*{cause}"):
        Tokenizer.load(write(change(small_file.read_bytes()), "bad.morphpiece"))


@pytest.mark.parametrize("load", [Tokenizer.load, Tokenizer.from_pretrained, Analyzer.load])
@pytest.mark.parametrize("name", ["portable-v1", "portable-v1/tokenizer.json"])
def test_a_portable_tokenizer_is_sent_to_its_own_loader(load, name):
    with pytest.raises(MorphPieceError, match="is a portable tokenizer.*PortableTokenizer.load"):
        load(FIXTURES / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MorphPieceError, match="cannot read .*absent"):
        Tokenizer.load(tmp_path / "absent")


def test_wrong_arrays_under_a_right_checksum_are_refused_or_harmless():
    chance = random.Random(0)
    settings, arrays = Tokenizer.load(FIXTURES / "bpe-v3.morphpiece")._model.to_contents()
    del settings["samples"]
    refused = 0
    for name in sorted(arrays) * 6:
        values = array("I", arrays[name])
        if values and chance.random() < 0.8:
            values[chance.randrange(len(values))] = chance.choice([0, 1, 200, 70_000, 2**32 - 1])
        else:
            values = values[:-1] or array("I", [5])
        if max(values, default=0) < 256:
            values = array("B", values)
        data = container.pack("tokenizer", container.Contents(settings, arrays | {name: values}))
        try:
            tokenizer = Tokenizer(data)
        except MorphPieceError as error:
            assert "damaged" in str(error)
            refused += 1
        else:
            tokenizer.encode("Reblogging the cat's travelled 12 Zorblax é l'eau a.b1 किताब")
            tokenizer.decode(range(tokenizer.vocab_size))
    assert refused > len(arrays)


@pytest.mark.parametrize(
    "name",
    ["entries.values", "fst0.allomorphs.targets", "clitic_ids.values", "tokens.tied", "elisions"],
)
def test_both_engines_check_indexes(engine, name):
    settings, arrays = Tokenizer.load(FIXTURES / "bpe-v2.morphpiece")._model.to_contents()
    wrong = array("I", [10**6] * len(arrays[name]))
    with pytest.raises(MorphPieceError, match="damaged"):
        Tokenizer(container.pack("tokenizer", container.Contents(settings, arrays | {name: wrong})))


def test_a_failed_write_leaves_the_old_file_whole(small, write):
    path = write("the old file")
    full = mock.patch("os.fsync", side_effect=OSError(28, "No space left on device"))
    with full, pytest.raises(MorphPieceError, match="No space left"):
        small.save(path)
    assert [each.read_text() for each in path.parent.iterdir()] == ["the old file"]


def test_the_engine_is_no_part_of_the_file(small, tmp_path):
    on_python(small).save(tmp_path / "saved")
    assert Tokenizer.load(tmp_path / "saved").fingerprint == small.fingerprint
