import openpyxl
import pytest

from morphpiece import MorphTable
from morphpiece.table import workbench

ODD = {"=A1": "=A1", "');DROP": "');DROP", "raincoat": "rain coat", "cats": "cat #s", "nan": "nan"}


def table_of(entries):
    return MorphTable.from_entries(entries, language="eng")


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
def test_an_export_builds_the_same_table(english_table, tmp_path, suffix):
    for table in (english_table, table_of(ODD), table_of({"raincoat": "rain coat"})):
        workbench.export(table, tmp_path / f"export{suffix}")
        assert dict(MorphTable.build(tmp_path / f"export{suffix}", language="eng")) == dict(table)


def test_no_word_becomes_a_formula(tmp_path):
    workbench.export(table_of(ODD), tmp_path / "out.csv")
    workbench.export(table_of(ODD), tmp_path / "out.xlsx")
    assert "'=A1,'=A1" in (tmp_path / "out.csv").read_text("utf-8")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}


def test_lint():
    entries = {"rowboat": "sail boat", "traveled": "travel #ed", "travelled": "travel #ed"}
    found = workbench.lint(table_of(entries | {"warmth": "warm #th"}))
    assert [(each.kind, each.word) for each in found] == [
        ("misspelled", "rowboat"),
        ("collision", "travelled"),
        ("one-off affix", "warmth"),
    ]


def test_missing_words_come_as_overrides(english_table, write):
    proposals = workbench.missing(["Cats blogging, blogging zorbs"], english_table)
    assert [(each.word, each.guessed) for each in proposals] == [
        ("blogging", False),
        ("zorbs", True),
    ]
    overrides = write("\n".join(map(str, proposals)), "overrides.tsv")
    table = MorphTable.build(write("cats\tcat #s\n"), language="eng", overrides=overrides)
    assert (table["blogging"], table["zorbs"]) == (("blog", "#ing"), ("zorb", "#s"))


def test_stats_and_diff():
    old, new = table_of({"cat": "cat", "cats": "cats"}), table_of({"cats": "cat #s", "dog": "dog"})
    assert [tuple(each) for each in workbench.diff(old, new)] == [
        ("cat", ("cat",), None),
        ("cats", ("cats",), ("cat", "#s")),
        ("dog", None, ("dog",)),
    ]
    stats = workbench.stats(new)
    assert (stats.entries, stats.roots, stats.suffixes) == (2, 1, {"#s": 1})


def test_a_bundled_table_is_extended_with_own_terms(write):
    table = MorphTable.build(["mon", write("гэрээ\tгэр #ээ\nзорбууд\tзорб #ууд\n")], language="mon")
    assert table["зорбууд"] == ("зорб", "#ууд") and table.entry("гэрээ").source == "words.tsv"
    assert len(table) > 10_000
