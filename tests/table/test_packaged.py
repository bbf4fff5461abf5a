import sys
from unicodedata import normalize

import pytest
import simplemma
import wordfreq

from morphpiece import MorphPieceError, MorphTable
from morphpiece.core.language import language_code
from morphpiece.table.report import BuildReport
from morphpiece.table.sources import packaged as reader
from morphpiece.table.sources import read_rows
from morphpiece.table.sources.frequencies import Frequencies, word_counts


@pytest.fixture
def no_names(monkeypatch):
    """Telling names reads thirteen long lists."""
    monkeypatch.setattr(reader, "_LONG_LISTS", [])


def test_simplemma_gives_the_lemmas_that_it_finds_itself():
    report = BuildReport()
    rows = list(read_rows("simplemma:msa", report))
    assert len(rows) == report.kept > 5_000
    for row in rows[::50]:
        assert simplemma.lemmatize(row.word, "ms") == row.lemma


def test_frequencies_cut_down_only_a_large_dictionary(monkeypatch):
    used = Frequencies({"Bukunya": 3}, "msa")
    everything = list(read_rows("simplemma:ms", frequencies=used))
    monkeypatch.setattr(reader, "MOST_FORMS", 100)
    report = BuildReport()
    rows = list(read_rows("simplemma:ms", report, frequencies=used))
    assert rows == [row for row in everything if row.word in (row.lemma, "bukunya")]
    assert "bukunya" in {row.word for row in rows}
    assert report.dropped["not in the frequencies"] > 1_000
    assert report.kept == len(rows)


def test_wordfreq_gives_its_own_proportions_whatever_the_case():
    shares = Frequencies("wordfreq:tur", "tur")
    expected = wordfreq.word_frequency("ışık", "tr") / wordfreq.word_frequency("için", "tr")
    assert shares.capital_share("obama") > 0.5 > shares.capital_share("ışık")
    assert shares.of("IŞIK") / shares.of("İçin") == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("code", "usual", "spellings"),
    [
        ("sr", "godine", ["године", "ЉУДИ"]),
        ("ro", "pentru", ["şi", "Ţara", normalize("NFD", "după")]),
        ("tr", "için", ["kiși", normalize("NFD", "İÇİN")]),
        ("hi", "और", ["\u095bरूर"]),
        ("he", "של", ["שָׁלוֹם"]),
        ("fa", "از", ["کـتاب", "کِتاب", "\ufb90تاب"]),
    ],
)
def test_a_word_is_looked_up_as_wordfreq_does(code, usual, spellings, no_names):
    shares = Frequencies(f"wordfreq:{code}", language_code(code))
    for word in spellings:
        expected = wordfreq.word_frequency(word, code) / wordfreq.word_frequency(usual, code)
        assert 0 < shares.of(word) / shares.of(usual) == pytest.approx(expected, rel=0.02)


def test_a_word_list_lengthens_a_short_list_and_shows_names(no_names):
    shares = Frequencies("wordfreq:msa", "msa", word_list={"zorbkan", "Buku", "Air", "air"})
    assert shares.of("zorbkan") == shares.floor < Frequencies("wordfreq:msa", "msa").floor
    assert shares.capital_share("buku") > 0.5 > shares.capital_share("air")


def test_a_second_spelling_has_its_own_counts(no_names):
    second = (lambda word: word.replace("ș", "ş"), 0.1)
    shares = Frequencies("wordfreq:ron", "ron", second_spelling=second)
    assert shares.of("şi") == pytest.approx(shares.of("și") / 10)


def test_wordfreq_gives_words_as_they_are_written_with_whole_counts():
    counts = dict(word_counts("wordfreq:el"))
    assert {"της", "ευρωπαϊκής"} <= counts.keys()
    assert not any(word.endswith("σ") and len(word) > 1 for word in counts)
    assert not any(character.isdigit() for word in counts for character in word)
    assert all(count == int(count) > 0 for count in counts.values())


def test_a_language_is_found_under_its_wider_code():
    assert next(word_counts("wordfreq:hrv")) == next(word_counts("wordfreq:hbs"))


@pytest.mark.parametrize(
    ("source", "frequencies", "message"),
    [
        ("simplemma:mon", None, "simplemma has no mon; .* choose from ara ast"),
        ("simplemma:finnish", None, "unknown language 'finnish'; give an ISO 639 code"),
        ("simplemma:ms", "wordfreq:afr", "wordfreq has no afr; give a file of words and counts"),
        ("wordfreq:ms", None, "has no lemmas; pass it as --frequencies"),
        ("simplemma:ms", "simplemma:ms", "has no frequencies; give wordfreq:LANG"),
    ],
)
def test_a_wrong_name_gets_its_remedy(source, frequencies, message):
    with pytest.raises(MorphPieceError, match=message):
        MorphTable.build(source, language="msa", frequencies=frequencies)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    with pytest.raises(MorphPieceError, match=r"pip install 'morphpiece\[lexicons\]'"):
        Frequencies("wordfreq:ms", "msa")
