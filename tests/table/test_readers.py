import csv
import gzip
import io
import unicodedata
import zipfile

import openpyxl
import pytest
from click.testing import CliRunner

from morphpiece import MorphPieceError, MorphTable
from morphpiece.cli.table import table as table_commands
from morphpiece.table.building.overrides import read_overrides
from morphpiece.table.workbench import export

ROWS = [
    ("cats", "cat+s"),
    ("dogs", "dog+s"),
    ("cafés", "café+s"),
    ("walked", "walk+ed"),
    ("unlocked", "un+lock+ed"),
    ("unpacks", "un+pack+s"),
    ("null", "null"),
]
SPLITS = {
    "cats": ("cat", "#s"),
    "dogs": ("dog", "#s"),
    "cafés": ("café", "#s"),
    "walked": ("walk", "#ed"),
    "unlocked": ("un#", "lock", "#ed"),
    "unpacks": ("un#", "pack", "#s"),
    "null": ("null",),
}


def joined(delimiter="\t", rows=ROWS):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def quoted():
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(ROWS)
    return text.getvalue()


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/words", data)
    return packed.getvalue()


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def build(path, **options):
    return MorphTable.build(path, language="eng", **options)


SAVED = {
    "clean": joined(),
    "bom and crlf": "\ufeff" + joined().replace("\n", "\r\n"),
    "utf-16": joined().encode("utf-16"),
    "commas": joined(","),
    "semicolons": joined(";"),
    "quoted": quoted(),
    "quoted, with tabs": quoted().replace(",", " \t"),
    "bars": joined("|"),
    "bars and a header": "word|morphemes\n" + joined("|"),
    "slashes": joined("/"),
    "markdown": "| word | morphemes |\n|---|:---|\n" + "".join(f"| {w} | {s} |\n" for w, s in ROWS),
    "fenced": f"```tsv\n{joined()}```\n",
    "a line for Excel": "sep=;\n" + joined(";"),
    "details of an export": "Exported:\t2024-05-01\nAuthor\tAnna Berg\n\n" + joined(),
    "a foreign header": "Wort\tWortteile\n" + joined(),
    "one column": "".join(split.replace("+", "|") + "\n" for _, split in ROWS),
    "header": "WORD\tSegmentation\n" + joined(),
    "title": "My field notes,\n,\nword,morphemes\n" + joined(","),
    "blank rows and comments": "# a comment\n" + joined().replace("\n", "\n\n"),
    "stray spaces": joined(" \t ").replace("\n", " \n"),
    "nfd": unicodedata.normalize("NFD", joined()),
    "swapped": joined(rows=[row[::-1] for row in ROWS]),
    "glosses": joined(rows=[("a gloss", *row) for row in ROWS]),
    "gzip": gzip.compress(joined().encode()),
    "zip": zipped(joined()),
    "xlsx": workbook([("Title",), (), ("Word", "Morphemes"), *ROWS]),
    **{f"joined by {mark!r}": joined().replace("+", mark) for mark in " |/-"},
    "sigmorphon": joined().replace("+", " @@"),
    "sigmorphon, swapped": joined(rows=[("7", s.replace("+", " @@"), w) for w, s in ROWS]),
    "morfessor": "".join(f"3 {pieces.replace('+', ' + ')}\n" for _, pieces in ROWS),
    "export": joined(rows=[(word, " ".join(split)) for word, split in SPLITS.items()]),
    "morphemepiece": joined(rows=[(w, " ".join(s).replace("#", "##")) for w, s in SPLITS.items()]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_alike_however_it_is_saved(write, way):
    assert dict(build(write(SAVED[way], "misleading.conllu"))) == SPLITS


PARADIGMS = [
    (lemma, lemma + ending, f"V;{tag}")
    for lemma in ("walk", "jump", "paint", "cook")
    for ending, tag in (("ed", "PST"), ("ing", "PTCP"), ("s", "3;SG"))
]


@pytest.mark.parametrize(
    "content",
    [
        joined(rows=PARADIGMS),
        joined(rows=[(lemma, tags, form) for lemma, form, tags in PARADIGMS]),
        joined(",", [("lemma", "form"), *(row[:2] for row in PARADIGMS)]),
        joined("|", [("Grundform", "Wortform"), *(row[:2] for row in PARADIGMS)]),
        joined(rows=[(*row, f"{row[0]}|{row[1][len(row[0]) :]}") for row in PARADIGMS]),
        joined(rows=[("1", form, lemma, "VERB", *"______") for lemma, form, _ in PARADIGMS]),
    ],
    ids=["unimorph", "unimorph, swapped", "forms", "a foreign header", "morphynet", "conllu"],
)
def test_paradigms(write, content):
    table = build(write(content))
    assert (table["painting"], table["paint"]) == (("paint", "#ing"), ("paint",))


def test_formats_mix_in_one_build(write):
    derivations = write("lock\tunlock\tV:V\tun-\nwalk\twalker\tV:N\t-er\n", "a")
    table = build([derivations, write("unlock\tunlocked\tV;PST\tunlock|ed\n", "b")])
    assert table["unlocked"] == ("un#", "lock", "#ed") and table.entry("walker")[2:4] == ("a", 2)


def test_columns_can_be_named(write):
    path = write("Wort,alt,neu\ncats,ca+ts,cat+s\ndogs,do+gs,dog+s\n")
    with pytest.raises(MorphPieceError, match="--columns"):
        build(path)
    assert build(path, columns="word=Wort,segmentation=C")["cats"] == ("cat", "#s")


def test_another_encoding_must_be_named(write):
    path = write(joined().encode("cp1252"))
    with pytest.raises(MorphPieceError, match="words.tsv:3: .*--encoding"):
        build(path)
    assert dict(build(path, encoding="cp1252")) == SPLITS


def test_a_broken_row_stops_the_build_unless_it_is_skipped(write, tmp_path):
    path = write(joined() + "lonely\nice creams\tice cream+s\n")
    with pytest.raises(MorphPieceError, match="words.tsv:8: .*--skip-bad-rows"):
        build(path)
    report = build(path, skip_bad_rows=True, dropped=tmp_path / "dropped.tsv").report
    assert (report.read, report.kept, report.dropped) == (
        9,
        7,
        {"broken row": 1, "several words": 1},
    )
    assert "words.tsv\t8\tbroken row\tlonely" in (tmp_path / "dropped.tsv").read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows"),
        (b"just\nsome\nwords\n", "table induce"),
        (gzip.compress(joined().encode())[:-9], "cannot unpack"),
        (gzip.compress(b"a" * 20_000_000), "over 200 times its size"),
        (zipped(zipped(zipped(zipped(joined())))), "packed over 3 times"),
        (b"a" * 100_001, "over 100,000 characters"),
        (b"%PDF-1.7", "a PDF file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_word_list_is_refused(write, content, cause):
    with pytest.raises(MorphPieceError, match=cause):
        build(write(content))


def test_a_short_stem_that_is_listed_alone_is_no_prefix(write):
    rows = "ev evler:ev+ler evde:ev+de evden:ev+den evim:ev+im evimiz:ev+imiz evlerde:ev+ler+de"
    rows += " evlerimiz:ev+ler+imiz evimizden:ev+imiz+den gözler:göz+ler"
    path = write(joined(rows=[(row.split(":") * 2)[:2] for row in rows.split()]))
    assert build(path)["evimiz"] == ("ev", "#imiz")


@pytest.mark.filterwarnings("ignore:.*for a title")
@pytest.mark.parametrize(
    "template",
    [
        "Fixes for German\n{}",
        "Corrections:\n============\n{}",
        "**Corrections**\n\n```\n{}```\n",
        "Corrections\nword\tmorphemes\n{}",
        "Wort\tZerlegung\n{}",
        "# Corrections\n{}",
    ],
)
def test_what_stands_above_overrides_is_no_rule(write, template):
    entries = read_overrides(write(template.format("Haustür Haus Tür\nnumber\n"))).entries
    assert {word: entry.morphemes for word, entry in entries.items()} == {
        "Haustür": ("Haus", "Tür"),
        "number": ("number",),
    }


@pytest.mark.parametrize(
    "content",
    [
        "Corrections\nnumber\n",
        "Korrekturen\n\nnumber\n",
        "word\nnumber\n",
        "my own fixes\nnumber\n",
        "number\nProper names\nSantos\n",
        "number\n\nExceptions\ncats\n",
        "number\nNouns:\ncats\n",
        "number\nword\tmorphemes\ncats\n",
    ],
)
def test_overrides_with_what_may_be_a_heading_are_refused(write, content):
    with pytest.raises(MorphPieceError, match=r"words.tsv:\d: .*put # before"):
        read_overrides(write(content))


@pytest.mark.parametrize(
    "content",
    ["# Names\nSantos\n", "Santos\tSantos\n", "word|morphemes\nSantos\n", "split,word\n,Santos\n"],
)
def test_a_name_can_be_the_first_override(write, content):
    assert read_overrides(write(content)).entries["Santos"].morphemes == ("Santos",)


def test_a_first_row_that_may_be_a_header_is_settled_by_the_columns(write):
    forms = joined(rows=[row[:2] for row in PARADIGMS])
    for top, columns, has_went in [("go\twent", "1,2", True), ("sana\twent", "sana,went", False)]:
        path = write(f"{top}\n{forms}")
        with pytest.raises(MorphPieceError, match="words.tsv:1: .*heading or data.*--columns"):
            build(path)
        assert ("went" in build(path, columns=columns)) == has_went


def test_rows_above_a_header_are_not_lost(write):
    with pytest.raises(MorphPieceError, match="words.tsv:1: 'cats cat.s' stands above"):
        build(write(joined(rows=[ROWS[0], ("word", "morphemes"), *ROWS[1:]])))


@pytest.mark.parametrize("form", ["*lurked", "†lurked", "lurked?", "(lurked)", "lurk[ed]"])
@pytest.mark.parametrize("width", [2, 3])
def test_a_mark_of_doubt_or_age_is_no_morpheme(write, form, width):
    clean = build(write(joined(rows=[row[:width] for row in PARADIGMS])))
    rows = [*PARADIGMS, ("lurk", form, "V;PST")]
    table = build(write(joined(rows=[row[:width] for row in rows])))
    assert dict(table) == dict(clean) and table.report.dropped == {"marked as doubtful or old": 1}


def test_a_cell_far_to_the_right_is_refused(write):
    with pytest.raises(MorphPieceError, match="words.tsv:8: .*256 columns"):
        build(write(workbook([*ROWS, {"XFD": "stray"}])))


def test_an_exported_word_is_no_formula(tmp_path):
    entries = {word: [word] for word in ["=HYPERLINK(A1)", "'=A1", "+x", "-x", "@x"]}
    table = MorphTable.from_entries(entries | SPLITS, language="eng")
    export(table, tmp_path / "t.tsv")
    table.save(tmp_path / "t.db")
    text = (tmp_path / "t.tsv").read_text("utf-8")
    assert CliRunner().invoke(table_commands, ["export", str(tmp_path / "t.db")]).stdout == text
    assert not any(cell[0] in "=+-@" for line in text.splitlines() for cell in line.split("\t"))
    assert dict(build(tmp_path / "t.tsv")) == dict(table)


@pytest.mark.parametrize(
    ("command", "name", "remedy"),
    [
        ("build -l eng", "x.tsv", "table export"),
        ("induce -l eng", "x.CSV.gz", "table export"),
        ("export", "x.db", "name it .tsv"),
    ],
)
def test_an_output_is_what_its_name_says(write, tmp_path, command, name, remedy):
    build(write(joined())).save(source := tmp_path / "source")
    arguments = [*command.split(), str(source), "-o", str(tmp_path / name)]
    assert remedy in str(CliRunner().invoke(table_commands, arguments).exception)
    assert not (tmp_path / name).exists()


def test_the_command_says_that_hardly_a_word_is_split(write, tmp_path):
    whole = [(first + second,) * 2 for first in "bcdfghklmnprst" for second in "aeiouy"]
    arguments = ["build", str(write(joined(rows=ROWS[:1] + whole))), "-l", "eng"]
    result = CliRunner().invoke(table_commands, [*arguments, "-o", str(tmp_path / "t.db")])
    assert result.exit_code == 0 and "morphemes a word" in result.stderr


def test_a_source_is_a_file_before_it_is_a_name(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(joined(), "finnish")
    assert dict(build("finnish")) == SPLITS
    assert build("hindi").report.sources[0][1] == "a bundled table"
    with pytest.raises(MorphPieceError, match="did you mean hindi"):
        build("hindu")


def test_forms_of_several_words_do_not_make_paradigms_a_list_of_splits(write):
    phrases = [("log in", "logs in", "V;PRS"), ("log in", "logged in", "V;PST")]
    futures = [(lemma, f"will {lemma}", "V;FUT") for lemma in ("walk", "jump", "paint")]
    for rows in (PARADIGMS + phrases, phrases + PARADIGMS[::4], PARADIGMS[:1] + futures):
        table = build(write(joined(rows=rows)))
        assert table.report.sources[0][1] == "UniMorph paradigms" and table["walk"] == ("walk",)
        assert table.report.dropped["several words"] > 1


def test_splits_beside_a_gloss_in_capitals_are_no_paradigms(write):
    for mark in "+ ":
        rows = [(word, split.replace("+", mark), "N;PL") for word, split in ROWS]
        assert dict(build(write(joined(rows=rows)))) == SPLITS


@pytest.mark.parametrize("after_word", [" ", "\t"])
def test_morfessors_annotations(write, after_word):
    rows = [
        *((word, split.replace("+", " ")) for word, split in ROWS),
        ("unions", "union s, un ion s"),
    ]
    assert dict(build(write(joined(after_word, rows)))) == SPLITS | {"unions": ("union", "#s")}
    assert build(write(joined(after_word, rows[-1:])))["unions"] == ("union", "#s")


def test_the_encoding_of_the_sources_is_not_that_of_overrides_and_counts(write):
    source = write(joined().encode("cp1252"))
    files = {
        "overrides": write("cafés\n", "overrides"),
        "frequencies": write("café,9\ncafés,3", "f"),
    }
    table = build(source, encoding="cp1252", **files)
    assert dict(table) == SPLITS | {"cafés": ("cafés",)} and table.entry("cafés").frequency == 0.25
    with pytest.raises(MorphPieceError, match="overrides:1: .*save it as UTF-8"):
        build(source, encoding="cp1252", overrides=write(b"caf\xe9s\n", "overrides"))


@pytest.mark.parametrize("role", ["sources", "frequencies", "overrides"])
def test_the_dropped_rows_never_replace_an_input(write, role):
    files = {
        "sources": write(joined()),
        "frequencies": write("a 1", "f"),
        "overrides": write("a", "o"),
    }
    with pytest.raises(MorphPieceError, match="it is an input"):
        MorphTable.build(**files, language="eng", dropped=files[role])
