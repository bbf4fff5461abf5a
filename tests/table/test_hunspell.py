import gzip
import os
import shutil
import subprocess
import unicodedata

import pytest

from morphpiece import MorphPieceError, MorphTable
from morphpiece.table.sources import read_rows

RULES = """\
PFX {U} Y 1
PFX {U} 0 un .
SFX {S} Y 2
SFX {S} 0 s [^y]
SFX {S} y ies [^aeiou]y
SFX {E} Y 1
SFX {E} 0 er/{next} .
"""
WORDS = "3\ncafé/{plural}\ncity/{plural}\nlock/{both}\n"
FORMS = """café cafés city cities lock locker lockers unlock unlocker unlockers""".split()
# The setting, then the flags U, S and E, and how S and the pair of U and E are written.
FLAG_TYPES = {
    "letters": ("", "U", "S", "E", "S", "UE"),
    "long": ("FLAG long\n", "Un", "Pl", "Er", "Pl", "UnEr"),
    "numbers": ("FLAG num\n", "1", "12", "123", "12", "1,123"),
    "Unicode": ("FLAG UTF-8\n", "Ü", "Š", "É", "Š", "ÜÉ"),
    "aliases": ("AF 2\nAF S\nAF UE\n", "U", "S", "E", "1", "2"),
}


@pytest.fixture
def dictionary(write):
    def written(kind="letters", encoding="UTF-8"):
        setting, u, s, e, plural, both = FLAG_TYPES[kind]
        rules = RULES.format(U=u, S=s, E=e, next=plural)
        write(f"SET {encoding}\n{setting}{rules}".encode(encoding), "xx.aff")
        return write(WORDS.format(plural=plural, both=both).encode(encoding), "xx.dic")

    return written


@pytest.mark.parametrize("kind", FLAG_TYPES)
def test_every_type_of_flag_gives_the_same_words(dictionary, kind):
    table = MorphTable.build(dictionary(kind), language="eng")
    assert sorted(table) == sorted(FORMS)
    assert table["unlock"] == ("un#", "lock") and table["cafés"] == ("café", "#s")


def accepted(path, words):
    if not (shutil.which("hunspell") or os.getenv("CI")):
        pytest.skip("needs hunspell")
    printed = subprocess.check_output(
        ["hunspell", "-G", "-i", "utf-8", "-d", path.with_suffix("")],
        input="\n".join(words),
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8"},
    )
    return {unicodedata.normalize("NFC", word) for word in printed.split()}


def combined(*stems):
    suffixes = ("", "s", "ies", "er", "ers", "ser")
    return [start + stem + end for start in ("", "un") for stem in stems for end in suffixes]


@pytest.mark.parametrize("kind", FLAG_TYPES)
def test_the_words_are_those_that_hunspell_accepts(dictionary, kind):
    path = dictionary(kind)
    tried = combined("café", "city", "cit", "lock")
    assert {row.word for row in read_rows(path)} == accepted(path, tried)


@pytest.mark.parametrize(
    ("directives", "headwords"),
    [
        ("WARN X", "cat/SX lock/UE"),
        ("WARN X\nFORBIDWARN", "cat/SX lock/UE"),
        ("WARN X\nFORBIDWARN", "cat/S cats/X lock/UEX locker"),
        ("FORBIDWARN", "cat/SX"),
        ("FORBIDDENWORD X", "cat/S cats/X lock/UEX locker"),
        *(
            (f"{mark} X", "cat/SX lock/UEX locker")
            for mark in "NEEDAFFIX PSEUDOROOT ONLYINCOMPOUND KEEPCASE NOSUGGEST SUBSTANDARD".split()
        ),
        ("IGNORE o", "cat/S lck/UE"),
        ("ICONV 1\nICONV ck k", "cat/S lock/UE"),
        ("ICONV 1\nICONV ck_ k", "cat/S lock/UE"),
        ("ICONV 1\nICONV _lo ro", "cat/S lock/UE"),
        ("ICONV 1\nICONV _locker_ x", "cat/S lock/UE"),
        ("", "cafe\u0301/S \u09ac\u09dc/US"),
    ],
)
def test_each_directive_leaves_the_words_that_hunspell_accepts(write, directives, headwords):
    write(f"SET UTF-8\n{directives}\n{RULES.format(U='U', S='S', E='E', next='S')}", "xx.aff")
    path = write("\n".join(["9", *headwords.split(), ""]), "xx.dic")
    tried = combined(*(each.partition("/")[0] for each in headwords.split()))
    assert {row.word for row in read_rows(path)} == accepted(path, tried)


def test_a_headword_that_gives_no_word_is_reported(write):
    write("SET UTF-8\nNEEDAFFIX X\nICONV 1\nICONV ij \u0133\n", "xx.aff")
    table = MorphTable.build(write("3\nkat\nijs\nhond/X\n", "xx.dic"), language="nld")
    assert list(table) == ["kat"] and table.report.dropped == {"makes no word in use": 2}
    assert table.report.read == 3


def test_the_aff_file_names_the_encoding(dictionary):
    assert "cafés" in MorphTable.build(dictionary(encoding="ISO8859-1"), language="eng")


def test_both_files_may_be_packed_or_named(dictionary, write):
    path = dictionary()
    expected = MorphTable.build([path.with_suffix(".aff"), path], language="eng")
    for plain in (path.with_suffix(".aff"), path):
        packed = write(gzip.compress(plain.read_bytes()), f"{plain.name}.gz")
        plain.unlink()
    assert MorphTable.build(packed, language="eng") == expected


def test_a_missing_aff_file_is_named(dictionary):
    path = dictionary()
    path.with_suffix(".aff").unlink()
    with pytest.raises(MorphPieceError, match=r"xx\.aff"):
        MorphTable.build(path, language="eng")


def test_a_broken_rule_is_named_by_its_line(write):
    write("SET UTF-8\nSFX S 0 s .\n", "xx.aff")
    with pytest.raises(MorphPieceError, match=r"xx\.aff:2: no line such as `SFX S Y 1`"):
        MorphTable.build(write("1\ncat/S\n", "xx.dic"), language="eng")


def test_the_aff_file_is_an_input_too(dictionary):
    path = dictionary()
    with pytest.raises(MorphPieceError, match="input"):
        MorphTable.build(path, language="eng", dropped=path.with_suffix(".aff"))
