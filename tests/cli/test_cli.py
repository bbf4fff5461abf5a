import subprocess
import sys

import pytest

from conftest import DATA, command

PARALLEL = "one\u2028two\x85three\ffour\r\n\n  Batting, é\n".encode() + b"\xff last"


@pytest.mark.parametrize("pair", [("encode", "decode"), ("tokenize", "detokenize")])
def test_lines_and_bytes_survive_a_pipe_in_any_locale(small_file, pair):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    there = command(pair[0], "-m", small_file, stdin=PARALLEL, **locale).stdout
    assert there.count(b"\n") == 3
    assert command(pair[1], "-m", small_file, stdin=there, **locale).stdout == PARALLEL


def test_subword_nmt_splits_can_be_undone(small_file):
    done = command("segment", "-m", small_file, "--style", "subword-nmt", stdin=PARALLEL)
    assert b"Batt@@ ing" in done.stdout and done.stdout.replace(b"@@ ", b"") == PARALLEL
    assert not done.stderr


def test_a_closed_pipe_ends_quietly(small_file, write):
    path = write("the cats\n" * 100_000)
    arguments = [sys.executable, "-m", "morphpiece", "tokenize", "-m", small_file, "-i", path]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"the cat #s\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tokenize", "-m", "xyz", "text"], "no bundled language"),
        (["tokenize", "-m", "absent.morphpiece", "text"], "cannot read"),
        (["tokenize", "-m", "english", "-i", "absent.txt"], "cannot read"),
        (["decode", "-m", "english", "99999999"], "out of range"),
        (["train", DATA / "english.txt", "--vocab-size", "9", "-o", "out"], "too small"),
        (["train", DATA / "english.txt", "-o", "absent/out"], "folder is missing"),
        (["table", "build", DATA / "english.tsv", "-l", "english?", "-o", "out"], "ISO 639"),
        (["table", "stats", DATA / "english.tsv"], "not a table"),
        (["preprocess", DATA / "english.txt"], "Missing option"),
        (["tokenize", "Taloissamme"], "Missing option '-m'"),
        (["frobnicate"], "No such command"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = command(*arguments)
    assert done.returncode and not done.stdout and not list(tmp_path.iterdir())
    assert cause in done.stderr.decode() and done.stderr.count(b"\n") == 1
