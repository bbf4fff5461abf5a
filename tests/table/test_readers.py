import csv
import gzip
import io
import unicodedata
import zipfile

import openpyxl
import pytest

from morphpiece import MorphPieceError, MorphTable
from morphpiece.table.building.overrides import read_overrides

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
        joined(rows=[(*row, f"{row[0]}|{row[1][len(row[0]) :]}") for row in PARADIGMS]),
        joined(rows=[("1", form, lemma, "VERB", *"______") for lemma, form, _ in PARADIGMS]),
    ],
    ids=["unimorph", "unimorph, swapped", "forms", "morphynet", "conllu"],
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


def test_the_title_of_an_overrides_file_is_no_rule(write):
    assert list(read_overrides(write("Fixes for German\nHaustür Haus Tür\n")).entries) == [
        "Haustür"
    ]
    assert list(read_overrides(write("Haustür Haus Tür\n")).entries) == ["Haustür"]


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


def test_every_file_of_a_build_takes_its_encoding(write):
    files = {
        "frequencies": write("café,9\ncafés,3\n".encode("cp1252"), "counts"),
        "overrides": write("cafés\n".encode("cp1252"), "overrides"),
    }
    table = build(write(joined().encode("cp1252")), encoding="cp1252", **files)
    assert table["cafés"] == ("cafés",) and table.entry("cafés").frequency == 0.25


@pytest.mark.parametrize("role", ["sources", "frequencies", "overrides"])
def test_the_dropped_rows_never_replace_an_input(write, role):
    files = {
        "sources": write(joined()),
        "frequencies": write("a 1", "f"),
        "overrides": write("a", "o"),
    }
    with pytest.raises(MorphPieceError, match="it is an input"):
        MorphTable.build(**files, language="eng", dropped=files[role])
