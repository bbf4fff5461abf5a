"""The bundled Korean tokenizer and its terms."""

from unicodedata import normalize

import pytest

from conftest import on_python
from morphpiece import Tokenizer
from morphpiece.search import Terms

TEXT = "정부는 어제 고속도로에서 일어난 사고를 조사하겠다고 밝혔습니다. 2024년에 BBC가 갔다."


@pytest.fixture(scope="module")
def korean():
    return Tokenizer.from_pretrained("korean")


@pytest.fixture(scope="module")
def terms():
    return Terms("korean")


@pytest.mark.parametrize(
    ("word", "morphemes"),
    [
        ("갔다", "가 #았 #다"),
        ("학교에서는", "학교 #에서 #는"),
        ("학생들이", "학생 #들 #이"),
        ("학생입니다", "학생 #이 #ㅂ니다"),
        ("학교였다", "학교 #였 #다"),
        ("공부했습니다", "공부 #하 #았 #습니다"),
        ("못했다", "못하 #았 #다"),
        ("몰랐다", "모르 #았 #다"),
        ("가까웠다", "가깝 #었 #다"),
        ("체포됐지만", "체포 #되 #었 #지만"),
        ("체포되었지만", "체포 #되 #었 #지만"),
        ("고속도로를", "고속 도로 #를"),
        ("고양이", "고양이"),
    ],
)
def test_words_come_apart_at_their_morphemes(korean, word, morphemes):
    assert korean.analyze(word).morphemes == tuple(morphemes.split())


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_text_comes_back_on_both_engines(korean, form):
    ids = korean.encode(text := normalize(form, TEXT))
    assert korean.decode(ids) == text
    assert on_python(korean).encode(text) == ids


@pytest.mark.parametrize(
    ("stem", "words"),
    [
        ("학교", "학교 학교가 학교를 학교에서는 학교였다 학교입니다"),
        ("가다", "가다 갔다 간다 갑니다 가는 가면"),
        ("듣다", "듣다 듣고 듣는 듣습니다"),
        ("공부하다", "공부하다 공부했다 공부하는 공부합니다"),
        ("2024년", "2024년 2024년에 2024년부터"),
        ("bbc", "BBC BBC가 BBC는"),
        ("고양이", "고양이 고양이가 고양이를"),
    ],
)
def test_a_stem_has_no_particle_and_no_ending(terms, stem, words):
    assert set(terms.stems(words.split())) == {stem}


def test_a_compound_gives_its_parts(terms):
    assert terms("고속도로에서") == ["고속도로", "고속", "도로"]
    assert "공부" in terms("공부했다")


def test_decomposed_text_has_the_same_terms(terms):
    assert terms(normalize("NFD", TEXT)) == terms(TEXT)
