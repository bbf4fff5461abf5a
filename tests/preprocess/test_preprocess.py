import hashlib
import json
import lzma
import shutil
import subprocess
import sys
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pytest

from conftest import DATA, FIXTURES, command, train
from morphpiece import MorphPieceError, Tokenizer
from morphpiece.preprocess import documents, preprocess
from morphpiece.preprocess.documents import add_to_digest
from morphpiece.preprocess.folder import locked
from morphpiece.preprocess.manifest import described

TEXTS = [*(DATA / "english.txt").read_text("utf-8").splitlines(), "", "a <|endoftext|> \ud83d"]


@pytest.fixture
def corpus(write):
    halves = (TEXTS[:5], TEXTS[5:])
    lines = ("".join(json.dumps({"text": text}) + "\n" for text in half) for half in halves)
    return [write(text, f"{at}.jsonl") for at, text in enumerate(lines)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


@pytest.mark.parametrize("block", [1, 300, 10**6])
def test_shards_hold_each_document_in_order(small, corpus, tmp_path, monkeypatch, block):
    monkeypatch.setattr(documents, "_BLOCK_CHARACTERS", block)
    manifest = preprocess(corpus, small, tmp_path / "out", format="bin", shard_tokens=100)
    paths = sorted((tmp_path / "out").glob("*.bin"))
    ids = np.concatenate([np.fromfile(path, "<u2") for path in paths])
    assert ids.tolist() == [at for text in TEXTS for at in (*small.encode(text), 0)]
    assert (manifest["documents"], manifest["tokens"]) == (len(TEXTS), len(ids)) and len(paths) > 2
    assert [shard["sha256"] for shard in manifest["shards"]] == [
        {path.name: hashlib.sha256(path.read_bytes()).hexdigest()} for path in paths
    ]
    assert Tokenizer.load(tmp_path / "out/tokenizer.morphpiece").fingerprint == small.fingerprint


@pytest.mark.parametrize("writes", [1, 2, 4, 5, 7, 9])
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

    full = mock.patch("os.fsync", side_effect=[None] * 8 + [OSError(28, "No space left on device")])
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
    (tmp_path / "out/tokenizer_config.json").write_text("the user's own")
    tokenizer = Tokenizer.load(FIXTURES / "bpe-v1.morphpiece")
    first = (tmp_path / "out/shard-00000.bin").stat().st_ino
    manifest = preprocess(FIXTURES / "corpus.txt", tokenizer, tmp_path / "out", shard_tokens=10)
    expected = contents(FIXTURES / "shards-v1")
    old = json.loads(expected.pop("manifest.json"))
    del manifest["shards"][1]["text_sha256"]
    assert manifest.items() >= old.items() and contents(tmp_path / "out").items() > expected.items()
    assert (tmp_path / "out/shard-00000.bin").stat().st_ino == first
    assert (tmp_path / "out/tokenizer_config.json").read_text() == "the user's own"


def test_raw_rows_of_an_older_job_are_not_mixed_with_cells(tmp_path):
    shutil.copytree(FIXTURES / "shards-v1", tmp_path / "out")
    corpus = tmp_path / "corpus.csv"
    corpus.write_text("id,text\n1,the cats\n")
    old = json.loads((tmp_path / "out/manifest.json").read_text())
    old |= {"complete": False, "input": [described(corpus)]}
    (tmp_path / "out/manifest.json").write_text(json.dumps(old))
    tokenizer = Tokenizer.load(FIXTURES / "bpe-v1.morphpiece")
    with pytest.warns(UserWarning, match="starts again"):
        preprocess(corpus, tokenizer, tmp_path / "out", shard_tokens=10)
    [shard] = (tmp_path / "out").glob("*.bin")
    assert tokenizer.decode(np.fromfile(shard, "<u2"), skip_special=True) == "the cats"


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("shard-*")}


def jsonl(lines):
    return "".join(
        line if line == "broken\n" else json.dumps({"text": line}) + "\n" for line in lines
    )


@pytest.mark.parametrize("packing", [bytes, lzma.compress])
@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.filterwarnings("ignore:skipped")
def test_mending_a_record_keeps_the_shards_before_it(small, write, tmp_path, packing, skip):
    def run(lines, name, **options):
        path = write(packing(jsonl(lines).encode()), "in.jsonl")
        return preprocess(path, small, tmp_path / name, shard_tokens=100, **options)

    lines = TEXTS[:12]
    with nullcontext() if skip else pytest.raises(MorphPieceError, match="in.jsonl:13"):
        run([*lines, "broken\n", *lines], "out", skip_bad_records=skip)
    before = stamps(tmp_path / "out")
    run([*lines, "mended", *lines], "out")
    shards = run([*lines, "mended", *lines], "whole")["shards"]
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    early = [name for shard in shards if shard["read"]["records"] < 13 for name in shard["sha256"]]
    assert len(early) > 2 and all(stamps(tmp_path / "out")[name] == before[name] for name in early)


@pytest.mark.parametrize(
    "mended", [["changed", *TEXTS[1:12]], TEXTS[:2], [*TEXTS[:6], *TEXTS[7:12]]]
)
def test_shards_of_changed_text_are_made_again(small, write, tmp_path, mended):
    path = write(jsonl([*TEXTS[:12], "broken\n"]), "in.jsonl")
    with pytest.raises(MorphPieceError):
        preprocess(path, small, tmp_path / "out", shard_tokens=100)
    with pytest.raises(MorphPieceError, match="another input"):
        preprocess(write("other", "other.txt"), small, tmp_path / "out", shard_tokens=100)
    path.write_text(jsonl(mended))
    for name in ("out", "whole"):
        preprocess(path, small, tmp_path / name, shard_tokens=100)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"2", b"3") + b" "),
    ],
)
@pytest.mark.filterwarnings("ignore:.*lost or damaged")
def test_any_damaged_file_is_made_again(small, corpus, tmp_path, damage):
    preprocess(corpus, small, tmp_path / "out", shard_tokens=300)
    whole = contents(tmp_path / "out")
    for name in whole:
        damage(tmp_path / "out" / name)
        preprocess(corpus, small, tmp_path / "out", shard_tokens=300)
        assert contents(tmp_path / "out") == whole, name


def test_files_that_are_not_this_jobs_are_never_written_over(small, corpus, tmp_path):
    preprocess(corpus[0], small, tmp_path / "out")
    (tmp_path / "out/manifest.json").write_text('{"mine": 1}')
    before = contents(tmp_path / "out")
    with pytest.raises(MorphPieceError, match="not from this job"):
        preprocess(corpus[1], small, tmp_path / "out")
    assert contents(tmp_path / "out") == before


def test_an_input_behind_a_shards_name_is_safe(small, corpus, tmp_path):
    preprocess(corpus, small, tmp_path / "out")
    (tmp_path / "out/shard-00000.idx").unlink()
    (tmp_path / "out/shard-00000.idx").symlink_to(corpus[0])
    with pytest.raises(MorphPieceError, match="it is the input"):
        preprocess(corpus, small, tmp_path / "out")


def test_the_folder_may_lie_in_the_corpus_and_hold_the_model(small, corpus, tmp_path):
    first = preprocess(tmp_path, small, tmp_path / "out")
    done = command(
        "preprocess", tmp_path, "-m", tmp_path / "out/tokenizer.morphpiece", "-o", tmp_path / "out"
    )
    assert (
        done.returncode == 0 and json.loads((tmp_path / "out/manifest.json").read_text()) == first
    )


def test_a_second_job_is_kept_out(small, corpus, tmp_path):
    with locked(tmp_path / "out"), pytest.raises(MorphPieceError, match="another job"):
        preprocess(corpus, small, tmp_path / "out")


def test_a_portable_tokenizer_is_taken_and_resumed(portable, corpus, tmp_path):
    with pytest.raises(MorphPieceError, match=r"1.jsonl:\d+: .*lone surrogate"):
        preprocess(corpus, portable, tmp_path / "out", shard_tokens=100)
    corpus[1].write_text(corpus[1].read_text().replace("\\ud83d", "b"))
    done = command(
        "preprocess", *corpus, "-m", tmp_path / "out", "-o", tmp_path / "out", "--shard-tokens=100"
    )
    assert done.returncode == 0, done.stderr
    ids = np.concatenate([np.fromfile(path, "<u2") for path in sorted(tmp_path.glob("out/*.bin"))])
    texts = [*TEXTS[:-1], "a <|endoftext|> b"]
    assert portable.decode(ids) == "".join(f"{text}<|endoftext|>" for text in texts)
    assert (ids == portable.special_tokens["<|endoftext|>"]).sum() == len(texts)


@pytest.mark.parametrize("texts", [["a", "", "é😀\udc80"], ["b", "é" * (1 << 21) + "c"]])
def test_the_digest_of_documents_is_that_of_their_utf8(texts):
    parts = []
    add_to_digest(parts.append, texts)
    assert b"".join(parts) == "\0".join([*texts, ""]).encode(errors="surrogatepass")
