"""What would differ on Windows. scripts/check-platforms runs these there too."""

import ast
import os
import subprocess
import sys
import threading

import pytest

from conftest import DATA, ROOT, command
from morphpiece import MorphPieceError, MorphTable, read_corpus
from morphpiece.io.files import is_same_file, replacing

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows refuses this")


def is_left_to_the_system(call):
    """Whether it opens text without naming the encoding, or writes it without naming line ends."""
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    given = [each.value if isinstance(each, ast.Constant) else None for each in call.args]
    keywords = {keyword.arg for keyword in call.keywords}
    if name == "open" and {"w", "wt", "a", "x"} & {*given}:
        return not {"encoding", "newline"} <= keywords
    if name == "write_text":
        return "newline" not in keywords or not (given[1:] or "encoding" in keywords)
    return name == "read_text" and not (given or keywords)


def test_no_text_file_takes_its_encoding_or_its_line_ends_from_the_system():
    found = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "src/morphpiece").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and is_left_to_the_system(node)
    ]
    assert found == []


@pytest.mark.parametrize("name", ["", "**/*", "*/*"])
def test_files_are_read_in_one_order(tmp_path, name):
    order = "a/z a0/z" if name == "*/*" else "B a/z a0/z b0"
    for each in order.split():
        (tmp_path / each).parent.mkdir(exist_ok=True)
        (tmp_path / each).write_bytes(each.encode())
    assert list(read_corpus(tmp_path / name)) == order.split()


def test_printed_lines_end_in_a_line_feed_alone():
    printed = command("languages").stdout
    assert b"\n" in printed and b"\r" not in printed


def test_a_pattern_is_text_in_a_text_and_files_among_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(DATA)
    ids = command("encode", "-m", "eng-v2", "*", "~").stdout
    assert command("decode", "-m", "eng-v2", stdin=ids).stdout == b"* ~\n"
    command("table", "build", "turk*.csv", "-l", "tur", "-o", tmp_path / "t.db")
    assert MorphTable.load(tmp_path / "t.db") == MorphTable.build("turkish.csv", language="tur")


def test_a_table_does_not_tell_which_sqlite_wrote_it(english_table, tmp_path):
    english_table.save(path := tmp_path / "t.db")
    assert path.read_bytes()[96:100] == bytes(4)
    check = [sys.executable, "-m", "sqlite_utils", path, "pragma integrity_check", "--raw"]
    assert subprocess.check_output(check) == b"ok"


def test_files_that_have_no_numbers_are_told_by_name(write, monkeypatch):
    one, other = write("a", "one"), write("b", "other")
    unnumbered = os.stat_result((one.stat().st_mode, *[0] * 9))
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda *_, **__: unnumbered)
        answers = is_same_file(one, one.parent / "." / "one"), is_same_file(one, other)
    assert answers == (True, False)


def replace(path):
    with replacing(path, ours=True) as temporary:
        temporary.write_bytes(b"new")


@on_windows
def test_a_file_that_is_open_for_a_moment_is_waited_for(write):
    path = write("old")
    threading.Timer(0.1, path.open("rb").close).start()
    replace(path)
    assert path.read_bytes() == b"new"


@on_windows
def test_a_file_that_stays_open_or_is_read_only_is_kept(write):
    path = write("old")
    with path.open("rb"), pytest.raises(MorphPieceError, match="open in a program"):
        replace(path)
    path.chmod(0o444)
    if not os.access(path, os.W_OK):  # under wine, root may write anything
        with pytest.raises(MorphPieceError, match="read-only"):
            replace(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]
