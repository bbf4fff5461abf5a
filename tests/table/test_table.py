import os
import pickle
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from conftest import FIXTURES
from morphpiece.errors import MorphPieceError
from morphpiece.table.entry import Entry
from morphpiece.table.table import MorphTable

ENTRIES = [
    Entry("cat", ("cat",), "nouns.tsv", 1, 0.25),
    Entry("cats", ("cat", "#s"), "nouns.tsv", 2, 0.125),
    Entry("raincoat", ("rain", "coat"), "compounds"),
    Entry("unnaïve", ("un#", "naïve")),
]


@pytest.fixture
def table():
    return MorphTable(reversed(ENTRIES), language="en")


@pytest.fixture
def saved(table, tmp_path):
    path = tmp_path / ("a #table%20.db" if os.name == "nt" else "a #table%20?.db")  # as in a URL
    table.save(path)
    return path


def execute(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(sql)


def test_is_a_sorted_mapping(table):
    assert table.language == "eng"
    assert list(table.entries()) == ENTRIES
    assert dict(table) == {entry.word: entry.morphemes for entry in ENTRIES}
    assert table.entry("cats") == ENTRIES[1]
    assert not any(word in table for word in ("", "ca", "zebra", None))


def test_from_entries_takes_lists_or_text_and_drops_joints():
    table = MorphTable.from_entries({"cats": "cat #s", "ab": ["a", "#", "b"]}, language="eng")
    assert dict(table) == {"cats": ("cat", "#s"), "ab": ("a", "b")}


@pytest.mark.parametrize(
    "entries",
    [{"a b": ["a"]}, {"a": []}, {"a": ["#a"]}, {"a": [1]}, {1: ["a"]}, {"a\ud83d": ["a"]}, ["a"]],
)
def test_bad_entries_are_refused(entries):
    with pytest.raises(MorphPieceError):
        MorphTable.from_entries(entries, language="eng")


def test_a_word_has_one_entry():
    with pytest.raises(MorphPieceError, match="'cat' has two entries"):
        MorphTable([*ENTRIES, ENTRIES[0]], language="eng")


def test_saving_and_pickling_keep_everything(table, saved):
    for copy in (MorphTable.load(saved), pickle.loads(pickle.dumps(table))):
        assert (copy.language, list(copy.entries())) == ("eng", ENTRIES)


def test_format_version_1_stays_readable():
    table = MorphTable.load(FIXTURES / "table-v1.db")
    assert (table.language, table.inner_characters, list(table.entries())) == ("eng", "'", ENTRIES)


def test_a_loaded_table_serves_other_threads(saved):
    table = MorphTable.load(saved)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(table.get, ["cats"] * 100)) == {("cat", "#s")}


def test_sql_in_a_word_stays_text(tmp_path):
    table = MorphTable.from_entries({"');DROP": ["');DROP"], "007": ["007"]}, language="eng")
    table.save(tmp_path / "t.db")
    assert MorphTable.load(tmp_path / "t.db") == table


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ('{"word": "dogs", "morphemes": "dog #s"}', []),
        ('{"word": "dogs", "morphemes": ["dog", "#s"]}', []),
        ("word,morphemes,line,frequency\ndogs,dog #s,,\n", ["--csv"]),
    ],
)
def test_rows_inserted_with_sqlite_utils_are_honoured(saved, text, flags):
    command = [sys.executable, "-m", "sqlite_utils", "insert", saved, "entries", "-", *flags]
    subprocess.run(command, input=text, text=True, check=True)
    assert MorphTable.load(saved).entry("dogs") == Entry("dogs", ("dog", "#s"))


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("update entries set morphemes = '#s cat' where word = 'cats'", "'cats' is split as"),
        ("update entries set frequency = 'often' where word = 'cats'", "'cats' needs numbers"),
        ("update entries set frequency = -1 where word = 'cats'", "'cats' has the frequency"),
        ("update entries set morphemes = x'00' where word = 'cats'", "'cats' needs text"),
        ("update settings set value = '3' where name = 'format_version'", "upgrade morphpiece"),
        ("update settings set value = 'Elvish' where name = 'language'", "unknown language"),
        ("drop table settings", "not a table of morphemes"),
        ("drop table entries", "damaged"),
    ],
)
def test_a_bad_edit_names_the_file_and_the_cause(saved, sql, cause):
    execute(saved, sql)
    with pytest.raises(MorphPieceError, match=cause) as raised:
        MorphTable.load(saved)
    assert saved.name in str(raised.value)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "cannot read"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("cats\tcat #s\n"), "not a table"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
    ],
)
def test_a_bad_file_is_a_one_line_error(saved, spoil, cause):
    spoil(saved)
    with pytest.raises(MorphPieceError, match=cause) as raised:
        MorphTable.load(saved)
    assert "\n" not in str(raised.value)


def test_an_interrupted_save_leaves_the_old_file(table, saved, monkeypatch):
    def interrupted():
        yield ENTRIES[0]
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr(table, "entries", interrupted)
    with pytest.raises(KeyboardInterrupt):
        table.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["t'anta", "p'acha", "q'ipi"], "'"),
        (["o'clock"], ""),
        (["col·legi"], "·"),
        (["t-shirt", "x-ray", "e-mail"], ""),
    ],
)
def test_inner_characters_are_inferred(words, expected):
    others = [first + second for first in "bcdfghjklm" for second in "aeiouyéáó"]
    table = MorphTable.from_entries({word: [word] for word in words + others}, language="qaa")
    assert table.inner_characters == expected


def test_declared_inner_characters_win_and_are_saved(tmp_path):
    entries = {"t'anta": ["t'anta"]}
    MorphTable.from_entries(entries, language="quz", inner_characters="-").save(tmp_path / "t.db")
    assert MorphTable.load(tmp_path / "t.db").inner_characters == "-"
    with pytest.raises(MorphPieceError, match="inner character"):
        MorphTable.from_entries(entries, language="quz", inner_characters=" ")


def test_a_table_that_is_cut_short_is_refused(english_table, tmp_path, write):
    english_table.save(tmp_path / "whole.db")
    data = (tmp_path / "whole.db").read_bytes()
    for end in [len(data) - 1, *random.Random(0).sample(range(len(data)), 200)]:
        with pytest.raises(MorphPieceError, match="cut short|is empty|is not a table"):
            MorphTable.load(write(data[:end], "cut.db"))


def test_a_table_is_not_saved_under_a_sheet_s_name(table, tmp_path):
    with pytest.raises(MorphPieceError, match="table export"):
        table.save(tmp_path / "table.tsv")
    assert not list(tmp_path.iterdir())


def test_the_encoding_of_the_sources_is_not_forced_on_the_overrides(write):
    source = write("café\tcafé\nthés\tthé #s\n".encode("cp1252"))
    overrides = write("cafés\tcafé #s\n", "overrides.tsv")
    table = MorphTable.build(source, language="fra", encoding="cp1252", overrides=overrides)
    assert (table["thés"], table["cafés"]) == (("thé", "#s"), ("café", "#s"))
