"""What people type for a tokenizer. No name may ever move to another build."""

import shutil
import warnings

import pytest

from conftest import FIXTURES, command
from morphpiece import MorphPieceError, MorphTable, Tokenizer, bundled, languages, load

SECOND_BUILDS = "cat ces deu eng fas fin fra hbs hun ita mon pol por rus spa swe tur".split()


@pytest.mark.parametrize(
    ("build", "names"),
    [
        ("fin-v2", "finnish Finnish FINNISH fi-FI fi_FI.UTF-8 fi-v2 fin-v2"),
        ("fin", "fi fin FI fin-v1 fi-v1"),
        ("nob", "no nb norwegian nb-NO"),
        ("hbs-v2", "hr sr croatian serbian bosnian sr-Cyrl-RS"),
        ("por-v2", "pt-BR portuguese"),
    ],
)
def test_a_name_means_one_build(build, names):
    assert {bundled.build_named(name) for name in names.split()} == {build}


def test_each_language_has_an_english_name_for_its_best_build():
    for code in {name[:3] for name in languages()}:
        best = f"{code}-v2" if code in SECOND_BUILDS else code
        assert bundled.build_named(bundled.english_name(code)) == best


def test_a_first_build_says_once_that_there_is_a_better():
    with pytest.warns(UserWarning, match=r"^mn is the first build; mongolian \(mon-v2\)[^\n]*$"):
        first = Tokenizer.from_pretrained("mn")
    with warnings.catch_warnings(action="error"):
        same, best, only = map(Tokenizer.from_pretrained, ["mon-v1", "mongolian", "id"])
    assert [each.name for each in (first, same, best, only)] == ["mon", "mon", "mon-v2", "ind"]
    assert repr(best) == "<Tokenizer mon-v2, 24000 ids>"
    done = command("tokenize", "-m", "mn", "ном")
    assert done.stderr.count(b"\n") == 1 and b"mongolian" in done.stderr and not done.returncode


def test_ones_own_tokenizer_has_no_name(small):
    assert small.name is None and small.info()["name"] is None


@pytest.mark.parametrize("load", [Tokenizer.from_pretrained, MorphTable.from_pretrained])
def test_an_unknown_name_gets_the_nearest_few(load):
    with pytest.raises(MorphPieceError, match="did you mean finnish") as raised:
        load("finish")
    assert len(str(raised.value)) < 200


@pytest.mark.parametrize("name", ["eng-v9", "eng-v", "eng-v2/../eng", "ukr-v2", "", "e" * 999])
def test_an_unknown_build_is_refused(name):
    with pytest.raises(MorphPieceError, match="no bundled language|too long"):
        Tokenizer.from_pretrained(name)


def test_the_constructor_points_to_from_pretrained():
    with pytest.raises(MorphPieceError, match="use Tokenizer.from_pretrained"):
        Tokenizer("fi")


def test_a_name_that_is_also_a_tokenizers_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "finnish").mkdir()
    assert load.find("finnish").build == "fin-v2"
    shutil.copy(FIXTURES / "bpe-v2.morphpiece", "finnish/tokenizer.morphpiece")
    with pytest.raises(MorphPieceError, match=r"write \./finnish for the folder, or fin-v2"):
        load.find("finnish")
    assert load.find("./finnish").kind == "tokenizer"


@pytest.mark.parametrize("name", ["info", "vocab"])
def test_a_portable_folder_can_be_looked_into(name):
    done = command(name, "-m", FIXTURES / "portable-v1")
    assert b"<|endoftext|>" in done.stdout and not done.returncode
