import errno
import hashlib
import itertools
import json
import lzma
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pytest
from click.testing import CliRunner

from conftest import DATA, FIXTURES, command, needs_links, train
from morphpiece import MorphPieceError, Tokenizer
from morphpiece.cli import cli
from morphpiece.portable.folder import CONFIG
from morphpiece.preprocess import documents, preprocess
from morphpiece.preprocess.documents import add_to_digest
from morphpiece.preprocess.folder import described, locked, save_manifest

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


@pytest.mark.parametrize(("call", "count"), [("fsync", 1), ("replace", 2), ("replace", 8)])
@pytest.mark.filterwarnings("ignore:.*lost or damaged")
def test_a_killed_job_resumes_to_the_same_bytes(
    small, small_file, corpus, tmp_path, tmp_path_factory, call, count
):
    code = f"""if True:
        import itertools, os
        from morphpiece.cli import main
        calls, real = itertools.count(1), os.{call}
        os.{call} = lambda *given: os._exit(9) if next(calls) == {count} else real(*given)
        main()
    """
    out, whole = tmp_path / "out", tmp_path_factory.mktemp("whole")  # `out` lies in the corpus
    arguments = ["preprocess", tmp_path, "-m", small_file, "-o", out, "--shard-tokens=100"]
    assert subprocess.run([sys.executable, "-c", code, *arguments]).returncode == 9
    preprocess(tmp_path, small, out, shard_tokens=100)
    preprocess(corpus, small, whole, shard_tokens=100)
    assert contents(out) == contents(whole)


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
    preprocess(corpus, tokenizer, tmp_path / "out", shard_tokens=10)
    [shard] = (tmp_path / "out").glob("*.bin")
    assert tokenizer.decode(np.fromfile(shard, "<u2"), skip_special=True) == "the cats"


@pytest.mark.parametrize("complete", [False, True])
@pytest.mark.filterwarnings("ignore:left out")
def test_an_older_job_that_read_a_readme_still_runs(small, write, corpus, tmp_path, complete):
    out = tmp_path / "out"
    manifest = preprocess([*corpus, write("About it", "README.md")], small, out, shard_tokens=100)
    save_manifest(out, manifest | {"complete": complete})
    assert preprocess(tmp_path, small, out, shard_tokens=100)["documents"] == len(TEXTS) + complete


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


@pytest.mark.parametrize("mended", [["changed", *TEXTS[1:12]], [*TEXTS[:6], *TEXTS[7:12]]])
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
    ("pattern", "damage"),
    [
        ("*", lambda path: path.unlink()),
        ("*", lambda path: path.write_bytes(path.read_bytes()[:-9])),
        ("*[nxe]", lambda path: path.write_bytes(path.read_bytes().replace(b"2", b"3") + b" ")),
    ],
)
@pytest.mark.filterwarnings("ignore:.*lost or damaged")
def test_any_damaged_file_is_made_again(small, corpus, tmp_path, pattern, damage):
    preprocess(corpus, small, tmp_path / "out", shard_tokens=300)
    whole = contents(tmp_path / "out")
    paths = set((tmp_path / "out").glob(pattern))
    for path in paths if pattern == "*" else paths - {tmp_path / "out/tokenizer_config.json"}:
        damage(path)
        preprocess(corpus, small, tmp_path / "out", shard_tokens=300)
        assert contents(tmp_path / "out") == whole, path


@pytest.mark.parametrize(
    "other",
    [
        [text.upper() for text in TEXTS[:12]],
        TEXTS[:11],
        [*TEXTS[:11], "changed", "broken\n"],
        [*TEXTS[:12], "two", "more"],
    ],
)
@pytest.mark.filterwarnings("ignore:skipped")
def test_another_corpus_of_the_same_name_is_refused_after_a_skip(small, write, tmp_path, other):
    def run(lines):
        path = write(jsonl(lines), "c.jsonl")
        preprocess(path, small, tmp_path / "out", shard_tokens=100, skip_bad_records=True)

    run([*TEXTS[:12], "broken\n"])
    before = contents(tmp_path / "out")
    with pytest.raises(MorphPieceError, match="another input"):
        run(other)
    assert contents(tmp_path / "out") == before


def test_another_corpus_of_the_same_name_is_refused_after_a_stop(small, write, tmp_path):
    path = write(jsonl([*TEXTS[:12], "broken\n"]), "c.jsonl")
    with pytest.raises(MorphPieceError, match="c.jsonl:13"):
        preprocess(path, small, tmp_path / "out", shard_tokens=100)
    before = contents(tmp_path / "out")
    path.write_text(jsonl(text.upper() for text in TEXTS[:12]))
    with pytest.raises(MorphPieceError, match="another input"):
        preprocess(path, small, tmp_path / "out", shard_tokens=100)
    assert contents(tmp_path / "out") == before


def test_a_shard_that_the_manifest_does_not_list_stays(small, write, tmp_path):
    path, out = write(jsonl([*TEXTS[:6], "broken\n"]), "c.jsonl"), tmp_path / "out"
    with pytest.raises(MorphPieceError, match="c.jsonl:7"):
        preprocess(path, small, out, shard_tokens=100)
    following = out / f"shard-{len(list(out.glob('*.bin'))):05}.bin"
    following.write_bytes(b"mine")
    path.write_text(jsonl(TEXTS[:12]))
    before = contents(out)
    with pytest.raises(MorphPieceError, match=f"{following.name} is not from this job"):
        preprocess(path, small, out, shard_tokens=100)
    assert contents(out) == before
    following.rename(out / "shard-00077.bin")
    for _ in range(2):
        assert preprocess(path, small, out, shard_tokens=100)["complete"]
        assert (out / "shard-00077.bin").read_bytes() == b"mine"


@pytest.mark.parametrize(
    "names",
    [["shard-00000.bin", "shard-00000.idx"], ["tokenizer.morphpiece"], ["manifest.json"]],
)
def test_what_a_user_put_in_place_of_our_files_stays(small, corpus, tmp_path, names):
    preprocess(corpus, small, tmp_path / "out")
    preprocess(corpus[0], Tokenizer.load(FIXTURES / "bpe-v2.morphpiece"), tmp_path / "other")
    noted = json.loads((tmp_path / "out/manifest.json").read_text()) | {"note": "mine"}
    (tmp_path / "other/manifest.json").write_text(json.dumps(noted))
    for name in names:
        shutil.copy(tmp_path / "other" / name, tmp_path / "out")
    before = contents(tmp_path / "out")
    with pytest.raises(MorphPieceError, match=f"{names[0]} .*move it away"):
        preprocess(corpus, small, tmp_path / "out")
    assert contents(tmp_path / "out") == before


def test_edited_settings_stay(small, corpus, tmp_path):
    preprocess(corpus, small, tmp_path / "out")
    (tmp_path / "out/tokenizer_config.json").write_text('{"chat_template": "mine"}')
    before = contents(tmp_path / "out")
    with pytest.warns(UserWarning, match="differs, and stays"):
        preprocess(corpus, small, tmp_path / "out")
    assert contents(tmp_path / "out") == before


def test_a_manifest_cannot_name_a_file_that_is_no_shard(small, corpus, tmp_path):
    manifest = preprocess(corpus, small, tmp_path / "out")
    del manifest["checksum"]
    manifest |= {"complete": False, "superseded": {"../0.jsonl": described(corpus[0])["sha256"]}}
    (tmp_path / "out/manifest.json").write_text(json.dumps(manifest))
    with pytest.warns(UserWarning, match="damaged"):
        preprocess(corpus, small, tmp_path / "out")
    assert corpus[0].exists()


@pytest.mark.parametrize("renames", range(9))
def test_an_interrupted_job_leaves_only_what_its_manifest_lists(small, corpus, tmp_path, renames):
    calls, out, replace = itertools.count(), tmp_path / "out", os.replace

    def interrupted(*paths):
        if next(calls) == renames:
            raise KeyboardInterrupt
        replace(*paths)

    with mock.patch("os.replace", interrupted), pytest.raises(KeyboardInterrupt):
        preprocess(corpus, small, out, shard_tokens=100)
    if out.exists():
        manifest = json.loads((out / "manifest.json").read_text())
        shards = [name for shard in manifest["shards"] for name in shard["sha256"]]
        assert set(contents(out)) == {"manifest.json", *manifest["tokenizer_files"], *shards}
    assert preprocess(corpus, small, out, shard_tokens=100)["documents"] == len(TEXTS)


def test_a_job_with_no_shard_yet_resumes_inside_its_corpus(small, small_file, corpus, tmp_path):
    whole = preprocess(tmp_path, small, tmp_path / "out")
    for path in (tmp_path / "out").glob("shard-*"):
        path.unlink()
    arguments = ["preprocess", str(tmp_path), "-m", str(small_file), "-o", str(tmp_path / "out")]
    assert CliRunner().invoke(cli, arguments).exit_code == 0
    assert json.loads((tmp_path / "out/manifest.json").read_text()) == whole


def test_the_copy_of_a_portable_tokenizer_ends_text_as_the_shards_do(portable, write, tmp_path):
    for _ in range(2):
        preprocess(write("cats", "a.txt"), portable, tmp_path / "out", end_of_text="<|pad|>")
        config = json.loads((tmp_path / "out/tokenizer_config.json").read_text())
        assert config["eos_token"] == config["bos_token"] == "<|pad|>"
        # As the last release copied it.
        (tmp_path / "out/tokenizer_config.json").write_bytes(portable._files[CONFIG])


def test_files_that_are_not_this_jobs_are_never_written_over(small, corpus, tmp_path):
    preprocess(corpus[0], small, tmp_path / "out")
    (tmp_path / "out/manifest.json").write_text('{"mine": 1}')
    before = contents(tmp_path / "out")
    with pytest.raises(MorphPieceError, match="not from this job"):
        preprocess(corpus[1], small, tmp_path / "out")
    assert contents(tmp_path / "out") == before


@needs_links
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


@pytest.mark.parametrize("code", [None, errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
@pytest.mark.filterwarnings("ignore:.*flock")
def test_a_second_job_is_kept_out_even_without_locks(small, corpus, tmp_path, code):
    if code:
        pytest.importorskip("fcntl", reason="only POSIX has file systems without locks")
    with mock.patch("fcntl.flock", side_effect=OSError(code, "no")) if code else nullcontext():
        with locked(tmp_path / "out"), pytest.raises(MorphPieceError, match="another job"):
            preprocess(corpus, small, tmp_path / "out")
        assert preprocess(corpus, small, tmp_path / "out")["complete"]
    assert not list((tmp_path / "out").glob(".*"))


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
