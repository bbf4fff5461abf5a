"""Morphemes that part inside a syllable."""

import json
import unicodedata
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import FIXTURES, on_python
from morphpiece import MorphTable, Tokenizer
from morphpiece.portable import distil

# Each word with its morphemes, and the characters of each between bars.
WORDS = {
    "갔다": ("가 #았 #다", "갔||다"),
    "갔고": ("가 #았 #고", "갔||고"),
    "간다": ("가 #ㄴ다", "간|다"),
    "간": ("가 #ㄴ", "간|"),
    "갑니다": ("가 #ㅂ니다", "갑|니다"),
    "가서": ("가 #아서", "가|서"),
    "가고": ("가 #고", "가|고"),
    "나가고": ("나가 #고", "나가|고"),
    "돌아갔다": ("돌아가 #았 #다", "돌아갔||다"),
    "올라갔다": ("올라가 #았 #다", "올라갔||다"),
    "왔다": ("오 #았 #다", "왔||다"),
    "먹었다": ("먹 #었 #다", "먹|었|다"),
    "잡았다": ("잡 #았 #다", "잡|았|다"),
    "들어": ("듣 #어", "들|어"),
    "몰라": ("모르 #아", "몰라|"),
    "추운": ("춥 #은", "추운|"),
    "추워요": ("춥 #어요", "추워|요"),
    "삶": ("살 #ᆷ", "삶|"),
    "공부했다": ("공부 #하 #았 #다", "공부|했||다"),
    "공부하였다": ("공부 #하 #였 #다", "공부|하|였|다"),
    "학교였다": ("학교 #이 #었 #다", "학교|였||다"),
    "시작됐다": ("시작 #되 #었 #다", "시작|됐||다"),
    "시작됐고": ("시작 #되 #었 #고", "시작|됐||고"),
    "계속됐다": ("계속 #되 #었 #다", "계속|됐||다"),
    "계속됐고": ("계속 #되 #었 #고", "계속|됐||고"),
    "발견되었다": ("발견 #되 #었 #다", "발견|되|었|다"),
    "발견되고": ("발견 #되 #고", "발견|되|고"),
    "학교에서는": ("학교 #에서 #는", "학교|에서|는"),
    "해봤다": ("하 #아 보 #았 #다", "해||봤||다"),
    "TV였다": ("TV #이 #었 #다", "TV|였||다"),
}


@pytest.fixture(scope="module")
def engines():
    entries = {word: morphemes for word, (morphemes, _) in WORDS.items()}
    table = MorphTable.from_entries(entries, language="kor")
    tokenizer = Tokenizer.train(list(WORDS) * 2, table=table, vocab_size=1500)
    return tokenizer, on_python(tokenizer)


@pytest.fixture(params=[0, 1], ids=["default", "python"])
def korean(request, engines):
    return engines[request.param]


@pytest.mark.parametrize("word", WORDS)
def test_a_syllable_belongs_to_the_morpheme_in_which_it_starts(korean, word):
    morphemes, surfaces = WORDS[word]
    analysis = korean.analyze(word)
    assert analysis.morphemes == tuple(morphemes.split())
    assert [word[start:end] for start, end in analysis.spans] == surfaces.split("|")
    assert [token for token in korean.tokenize(word) if token != "#"] == morphemes.split()
    assert (
        korean.segment(word, style="subword-nmt").split("@@ ") == surfaces.replace("|", " ").split()
    )


def test_an_ending_inside_a_syllable_shares_its_offsets(korean):
    spans = korean.encode_with_offsets("갔다 공부했다")[1]
    assert spans == [(0, 1), (0, 1), (1, 2), (3, 5), (5, 6), (5, 6), (6, 7)]


def test_the_analyzer_fuses_a_verb_as_others_with_its_last_syllable(korean):
    assert korean.tokenize("나갔다") == ["나가", "#았", "#다"]
    assert korean.decode(korean.encode("나갔다")) == "나갔다"
    assert korean.analyze("나갔았다").source == "fallback"


def test_an_unlisted_word_may_be_written_fused_or_in_full(korean):
    text = "발견됐고 발견되었고 시작되었다"
    tokens = "발견 #되 #었 #고 발견 #되 #었 #고 <alt> 시작 #되 #었 #다 <alt> <alt>"
    assert korean.tokenize(text) == tokens.split()
    assert korean.decode(korean.encode(text)) == text
    assert "joins" in korean.info()["rules"]


def test_the_engines_spell_every_variant_alike(engines):
    kernel, python = engines
    for word, variant in product(["시작됐다", "발견됐고", "갔다"], range(19)):
        ids = kernel.encode(word) + [kernel.token_to_id("<alt>")] * variant
        assert kernel.decode(ids) == python.decode(ids)


@pytest.mark.parametrize("on_engine", [lambda tokenizer: tokenizer, on_python])
def test_a_saved_tokenizer_keeps_its_ids_and_offsets(on_engine):
    tokenizer = on_engine(Tokenizer.load(FIXTURES / "hangul-v3.morphpiece"))
    expected = json.loads((FIXTURES / "hangul-v3.json").read_bytes())
    ids, spans = tokenizer.encode_with_offsets(expected["text"])
    assert (ids, list(map(list, spans))) == (expected["ids"], expected["spans"])
    assert tokenizer.decode(ids) == expected["text"]


def test_a_stream_holds_a_syllable_back_until_its_endings_are_known(korean):
    stream = korean.decode_stream()
    shown = [stream.push(each) for each in korean.encode("갔다 간다")]
    assert [text for text in (*shown, stream.finish()) if text] == ["갔다 ", "간다"]


def test_a_portable_tokenizer_cuts_where_a_morpheme_starts_a_syllable(engines):
    portable = distil(list(WORDS) * 5, teacher=engines[0], vocab_size=600, strict=True)
    ids, spans = portable.encode_with_offsets(text := "공부했다 학교에서는")
    assert portable.decode(ids) == text
    assert [text[start:end] for start, end in spans] == ["공부", "했", "다", " 학교", "에서", "는"]


def test_decomposed_text_comes_back_and_needs_no_bytes(korean):
    text = unicodedata.normalize("NFD", "갔다 학교였다 닭")
    assert korean.decode(korean.encode(text)) == text
    assert not any(token.startswith("<0x") for token in korean.tokenize(text))


PARTS = [*WORDS, "발견", *"가았었다했되됐고 ㄴㅂㅋ\u1100\u1161\u11aba1.’", "괎" * 30]


@given(st.lists(st.sampled_from(PARTS), max_size=5).map("".join))
def test_any_hangul_comes_back_and_the_engines_agree(engines, text):
    kernel, python = engines
    ids, spans = kernel.encode_with_offsets(text)
    assert python.encode_with_offsets(text) == (ids, spans)
    assert kernel.decode(ids) == python.decode(ids) == text
    assert kernel.analyze(text) == python.analyze(text)
    assert kernel.segment(text, style="subword-nmt").replace("@@ ", "") == text


@settings(max_examples=15)
@given(st.lists(st.text("가갔와워여예ㄴㅆ닭ab", min_size=1, max_size=4), min_size=3, max_size=5))
def test_the_engines_line_up_any_entry_alike(texts):
    word, stem, *suffixes = texts
    entries = {word: [stem, *(f"#{suffix}" for suffix in suffixes)]}
    table = MorphTable.from_entries(entries, language="kor")
    kernel = Tokenizer.train([word], table=table, analyzer=None, vocab_size=400)
    assert kernel.encode_with_offsets(word) == on_python(kernel).encode_with_offsets(word)
