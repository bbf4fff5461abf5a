import hashlib
import json
import shutil
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest

from conftest import DATA, FIXTURES, train
from morphpiece import MorphPieceError, Tokenizer
from morphpiece.preprocess import job, preprocess

TEXTS = [*(DATA / "english.txt").read_text("utf-8").splitlines(), "", "a <|endoftext|> \ud83d"]


@pytest.fixture
def corpus(write):
    halves = (TEXTS[:5], TEXTS[5:])
    lines = ("".join(json.dumps({"text": text}) + "\n" for text in half) for half in halves)
    return [write(text, f"{at}.jsonl") for at, text in enumerate(lines)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("block", [1, 300, 10**6])
def test_shards_hold_each_document_in_order(small, corpus, tmp_path, monkeypatch, block):
    monkeypatch.setattr(job, "_BLOCK_CHARACTERS", block)
    manifest = preprocess(corpus, small, tmp_path / "out", format="bin", shard_tokens=100)
    paths = sorted((tmp_path / "out").glob("*.bin"))
    ids = np.concatenate([np.fromfile(path, "<u2") for path in paths])
    assert ids.tolist() == [at for text in TEXTS for at in (*small.encode(text), 0)]
    assert (manifest["documents"], manifest["tokens"]) == (len(TEXTS), len(ids)) and len(paths) > 2
    assert [shard["sha256"] for shard in manifest["shards"]] == [
        {path.name: hashlib.sha256(path.read_bytes()).hexdigest()} for path in paths
    ]
    assert Tokenizer.load(tmp_path / "out/tokenizer.morphpiece").fingerprint == small.fingerprint


@pytest.mark.parametrize("writes", [1, 2, 4, 5, 7])
def test_a_killed_job_resumes_to_the_same_bytes(small, small_file, corpus, tmp_path, writes):
    code = f"""if True:
        import itertools, os, signal
        from morphpiece.cli import main
        calls = itertools.count(1)
        os.fsync = lambda _: next(calls) == {writes} and os.kill(os.getpid(), signal.SIGKILL)
        main()
    """
    arguments = [
        "preprocess",
        *corpus,
        "-m",
        small_file,
        "-o",
        tmp_path / "out",
        "--shard-tokens=100",
    ]
    assert (
        subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True).returncode
        == -9
    )
    for name in ("out", "whole"):
        preprocess(corpus, small, tmp_path / name, shard_tokens=100)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_full_disk_or_a_lost_shard_is_made_good(small, corpus, tmp_path):
    def run(name):
        preprocess(corpus, small, tmp_path / name, shard_tokens=100)
        return contents(tmp_path / name)

    full = mock.patch("os.fsync", side_effect=[None] * 6 + [OSError(28, "No space left on device")])
    with full, pytest.raises(MorphPieceError, match="No space left"):
        run("out")
    assert run("out") == run("whole")
    (tmp_path / "out/shard-00001.idx").write_bytes(b"cut")
    assert run("out") == run("whole")


def test_other_inputs_or_another_tokenizer_are_refused(small, corpus, tmp_path):
    preprocess(corpus, small, tmp_path / "out")
    with pytest.raises(MorphPieceError, match="another tokenizer"):
        preprocess(corpus, train(), tmp_path / "out")
    corpus[0].write_text(corpus[0].read_text().replace("cat", "dog"))
    with pytest.raises(MorphPieceError, match="another input"):
        preprocess(corpus, small, tmp_path / "out")


def test_a_bad_record_stops_the_job_unless_it_is_skipped(small, write, tmp_path):
    path = write('{"text": "a"}\nbroken\n{"text": "b"}\n', "in.jsonl")
    with pytest.raises(MorphPieceError, match="in.jsonl:2: .*--skip-bad-records"):
        preprocess(path, small, tmp_path / "out")
    with pytest.warns(UserWarning, match="in.jsonl:2"):
        manifest = preprocess(path, small, tmp_path / "out", skip_bad_records=True)
    assert (manifest["documents"], manifest["skipped"]) == (2, 1)


def test_a_folder_of_format_1_resumes(tmp_path):
    shutil.copytree(FIXTURES / "shards-v1", tmp_path / "out")
    (tmp_path / "out/shard-00001.bin").unlink()
    tokenizer = Tokenizer.load(FIXTURES / "bpe-v1.morphpiece")
    preprocess(FIXTURES / "corpus.txt", tokenizer, tmp_path / "out", shard_tokens=10)
    assert contents(tmp_path / "out") == contents(FIXTURES / "shards-v1")
