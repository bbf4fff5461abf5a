"""Nothing is lost: what an output may replace, and outputs that appear together."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from conftest import DATA, FIXTURES, needs_links
from morphpiece import MorphPieceError, MorphTable
from morphpiece.io.files import RECORD, OutputFolder, replacing, together
from morphpiece.table.workbench import export

NAMES = ("a", "b", "c")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tree():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def table_of(word):
    return MorphTable.from_entries({f"{word}s": [word, "#s"], "Zoo": ["zoo"]}, language="eng")


def test_an_output_replaces_only_an_empty_file_or_one_of_its_kind(small, analyzer):
    writers = {
        "tokenizer": small.save,
        "analyzer": analyzer.save,
        "transducer": analyzer.to_att,
        "table": table_of("cat").save,
        "sheet": lambda path: export(table_of("cat"), path),
    }
    earlier = {
        "tokenizer": FIXTURES / "bpe-v1.morphpiece",
        "analyzer": FIXTURES / "analyzer-v1.fst",
        "table": FIXTURES / "table-v1.db",
        "corpus": DATA / "english.txt",
        "lexicon": DATA / "finnish.tsv",
        "overrides": DATA / "overrides.tsv",
        "grammar": FIXTURES / "foma.att",
    }
    for (kind, write), (old_kind, old) in itertools.product(writers.items(), earlier.items()):
        path = Path(shutil.copy(old, f"{kind}-{old_kind}"))
        if kind != old_kind:
            with pytest.raises(MorphPieceError, match="holds something else"):
                write(path)
            assert path.read_bytes() == old.read_bytes()
            path.write_bytes(b"")
        write(path)
        assert path.read_bytes() not in (b"", old.read_bytes())


@pytest.mark.parametrize("name", ["t.tsv", "t.csv", "t.xlsx"])
def test_an_export_replaces_the_last_one(name):
    for table in (MorphTable.load(FIXTURES / "table-v1.db"), table_of("cat"), table_of("dog")):
        export(table, name)
    assert "dogs" in MorphTable.build(name, language="eng")


def test_a_table_is_replaced_until_it_is_edited():
    for word in ("cat", "dog"):
        table_of(word).save("t.db")
    with closing(sqlite3.connect("t.db")) as connection, connection:
        connection.execute("update entries set morphemes = 'dogs' where word = 'dogs'")
    before = tree()
    with pytest.raises(MorphPieceError, match="edited.*overrides"):
        table_of("dog").save("t.db")
    assert tree() == before


def test_a_corrected_grammar_stays():
    for _ in range(2):
        MorphTable.build(DATA / "finnish.tsv", language="fin", save_grammar="g.toml")
    Path("g.toml").write_text(Path("g.toml").read_text() + "# corrected\n")
    before = tree()
    with pytest.raises(MorphPieceError, match="corrections"):
        MorphTable.build(DATA / "finnish.tsv", language="fin", save_grammar="g.toml")
    assert tree() == before


def test_a_folder_holds_what_the_last_run_wrote_and_the_users_files():
    folder = OutputFolder(Path("out"), NAMES)
    folder.write({"a": b"1", "b": b"2"})
    Path("out/mine").write_bytes(b"mine")
    folder.check()
    folder.write({"a": b"3", "c": Path("out/mine")})
    assert sorted(os.listdir("out")) == ["a", "c", "mine", RECORD]  # noqa: PTH208
    assert [Path("out", name).read_bytes() for name in "ac"] == [b"3", b"mine"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: Path("out/a").write_bytes(b"edited"), "has been edited"),
        (lambda: Path("out/b").write_bytes(b"mine"), "no earlier run"),
        pytest.param(lambda: Path("out/b").symlink_to("a"), "a link", marks=needs_links),
        (lambda: Path("out", RECORD).write_bytes(b"mine"), "not ours"),
    ],
)
def test_a_file_in_a_folder_that_is_not_as_we_left_it_stays(change, cause):
    folder = OutputFolder(Path("out"), NAMES)
    folder.write({"a": b"1"})
    change()
    before = tree()
    for attempt in (folder.check, lambda: folder.write({"a": b"2"})):
        with pytest.raises(MorphPieceError, match=cause):
            attempt()
    assert tree() == before


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("has_links", [False, True])
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_an_interruption_at_any_point_changes_nothing(monkeypatch, call, has_links, is_new):
    folder, real = OutputFolder(Path("deep/out"), NAMES), getattr(os, call)
    if not is_new:
        folder.write({"a": b"1", "b": b"2"})
    if not has_links:
        monkeypatch.setattr(os, "link", mock.Mock(side_effect=PermissionError))
    before = tree()
    for point in range(4):
        calls = itertools.count()

        def interrupted(*given, calls=calls, point=point):
            real(*given)
            if next(calls) == point:
                raise KeyboardInterrupt

        with mock.patch(f"os.{call}", interrupted), pytest.raises(KeyboardInterrupt), together():
            folder.write({"a": b"3", "c": b"4"})
            with replacing("beside") as temporary:
                temporary.with_name("a writer's own").write_bytes(b"5")
        assert tree() == before
