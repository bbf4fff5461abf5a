"""A word is found in any spelling, and its spans point into the text as it was written."""

import unicodedata
from dataclasses import FrozenInstanceError
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import on_python, reloaded, train
from morphpiece import Analysis, MorphTable, Tokenizer
from morphpiece.portable.teachers import boundaries

bundled = cache(Tokenizer.from_pretrained)


def nfd(text):
    return unicodedata.normalize("NFD", text)


def cut(word, analysis):
    return "|".join(word[start:end] for start, end in analysis.spans)


def check(tok, pieces, usual):
    word = pieces.replace("|", "")
    found, wanted = tok.analyze(word), tok.analyze(usual)
    assert wanted.source != "fallback"
    assert (found.morphemes, found.source) == (wanted.morphemes, wanted.source)
    assert cut(word, found) == pieces
    assert tok.explain(word).analysis == tok.analyze(word, guess=True) == found
    assert tok.segment(f"({word}).") == tok.segment(f"({usual}).")
    assert tok.segment(f"({word}).", style="subword-nmt") == f"({pieces}).".replace("|", "@@ ")
    assert tok.segment(word, style="surface").replace("#", "").split() == pieces.split("|")


@pytest.mark.parametrize(
    ("name", "pieces", "usual"),
    [
        ("fin-v2", nfd("pöydä|llä"), "pöydällä"),
        ("fin-v2", nfd("PÖYDÄ|LLÄ"), "pöydällä"),
        ("eng-v2", "ﬁnd|ing|s", "findings"),
        ("eng-v2", "ｃａｔ|ｓ", "cats"),
        ("eng-v2", "cat|ʼs", "cat's"),
        ("eng-v2", "cat|´s", "cat's"),
        ("eng-v2", "wa\u200blk\u200b|ing", "walking"),
        ("eng-v2", "wa\u2060lk|i\u200dng", "walking"),
        ("deu-v2", "häus|er|n", "Häusern"),
        ("deu-v2", "Haeus|er|n", "Häusern"),
        ("deu-v2", "gross|en", "großen"),
        ("deu-v2", "Gross|en", "großen"),
        ("deu-v2", "GROSS|EN", "großen"),
        ("deu-v2", "GROẞ|EN", "großen"),
        ("deu-v2", nfd("Häu\u00ads|er\u00ad|n"), "Häusern"),
        ("ell", "ΕΚΛΟΓ|ΕΣ", "εκλογές"),
        ("nld", "IJsberg|en", "ijsbergen"),
        ("tur-v2", "ANKARA|'DAN", "Ankara'dan"),
        ("tur-v2", "ankara|'dan", "Ankara'dan"),
        ("tur-v2", "TÜRKİYE|'NİN", "Türkiye'nin"),
        ("tur-v2", nfd("Türk\u00adiye|'nin"), "Türkiye'nin"),
        ("tur-v2", "KITAP|LAR", "kitaplar"),
        ("ukr", "компʼютер|ами", "комп'ютерами"),
        ("ukr", "комп`ютер|ами", "комп'ютерами"),
        ("fas", "كودك|ان", "کودکان"),
        ("fas", "کـودَکـ|ان", "کودکان"),
        ("rus-v2", "актёр|ами", "актерами"),
        ("rus-v2", "Кни́г|а́ми", "книгами"),
        ("fra-v2", "Ecole|s", "écoles"),
        ("fra-v2", "ECOLE|S", "écoles"),
        ("ell", "ΒΟΥΛΕΥΤ|ΕΣ", "βουλευτές"),
        ("fra-v2", "oeuvre|s", "œuvres"),
        ("ron", "naţional|e", "naționale"),
        ("ukr", "СВЯТИН|ЯМ", "святиням"),
        ("rus-v2", "великобритани|ю", "Великобританию"),
    ],
)
def test_another_spelling_has_the_usual_analysis(name, pieces, usual):
    check(bundled(name + "-v1" * ("-" not in name)), pieces, usual)


@pytest.mark.parametrize(
    ("language", "entry", "pieces"),
    [
        ("ara", "الأولاد\tال# أولاد", "الْ|أَوْلَاد"),
        ("ara", "الأولاد\tال# أولاد", "الـ|أولاد"),
        ("ara", "الأولاد\tال# أولاد", "ال|اولاد"),
        ("heb", "הספרים\tה# ספר #ים", "הַ|סְּפָרִ|ים"),
        ("heb", 'בצה"ל\tב# צה"ל', "ב|צה״ל"),
        ("heb", 'בצה"ל\tב# צה"ל', "ב|צה”ל"),
        ("heb", 'מנכ"לים\tמנכ"ל #ים', "מנכ''ל|ים"),
        ("heb", "הג'ירפות\tה# ג'ירפה #ות", "ה|ג’ירפ|ות"),
        ("kor", "학교에서\t학교 #에서", nfd("학교|에서")),
    ],
)
def test_a_table_of_ones_own_in_another_script(write, language, entry, pieces):
    word = entry.split()[0]
    table = MorphTable.build(write(entry + "\n"), language=language)
    tok = Tokenizer.train([word] * 5, table=table, analyzer=None, vocab_size=400)
    check(tok, pieces, word)
    check(on_python(tok), pieces, word)


def test_a_letter_of_the_language_is_not_another():
    assert bundled("fin-v2").analyze("poydalla").morphemes != ("pöytä", "#llä")


def test_a_name_neither_gains_nor_loses_an_accent():
    fra = bundled("fra-v2")
    assert fra.analyze("Peter").morphemes == ("Peter",)
    assert bundled("eng-v2").analyze("Stöpped").source == "fallback"
    assert fra.analyze("FENETRES").morphemes == fra.analyze("fenêtres").morphemes


@pytest.mark.parametrize("word", ["dès", "sûr", "cote", "PRÉOCCUPÉ", "CÔTE", "Tache"])
def test_a_right_spelling_does_not_yield_to_a_commoner_word(word):
    fra = bundled("fra-v2")
    assert fra.analyze(word) == fra._analyses.exact(word)


def test_what_is_two_words_stays_two():
    assert bundled("eng-v2").segment("dogs\u200bthe O'Neil") == "dog #s \u200b the O' Neil"
    assert bundled("fra-v2").segment("lʼhom\u00adme", style="surface") == "lʼ hom\u00adme"


def test_sentencepiece_keeps_an_invisible_character_in_its_piece(tok):
    assert tok.segment("wa\u00adlking,", style="sentencepiece") == "▁wa\u00adlk ing ,"


def test_a_guess_points_into_the_written_word(eng):
    word = nfd("zó\u00adrblings")
    found = eng.analyze(word, guess=True)
    assert found.morphemes == eng.analyze("zórblings", guess=True).morphemes
    assert cut(word, found).endswith("|s")


def test_explain_names_the_usual_spelling():
    explanation = bundled("deu-v2").explain("grossen")
    assert (explanation.word, explanation.entry) == ("grossen", "großen")
    assert "known as großen" in explanation.note
    assert cut("grossen", explanation.alternatives[0][0]) == "gross|en"


def test_normalising_moves_no_span(english_table):
    tok, word = train(table=english_table, normalize="nfkc,lower"), "Wa\u00adlKiNg"
    assert cut(word, tok.analyze(word)) == "Wa\u00adlK|iNg"
    assert cut("ﬆopped", tok.explain("ﬆopped").analysis) == "ﬆopp|ed"
    assert boundaries(" ﬆopped", [tok]) == [len(" ﬆopp".encode())]


def test_a_teacher_that_knows_the_spelling_itself_wins(eng):
    deu = bundled("deu-v2")
    assert boundaries(nfd(" häusern"), [eng, deu]) == [7, 9]
    assert deu.analyze("kinder").source == "table"
    assert boundaries("finger", [deu, eng]) == boundaries("finger", [eng])


@pytest.fixture(scope="module")
def slow(small):
    return on_python(small)


_PARTS = [
    *"aIİßﬁʼ´'’-1 \u00ad\u200b\u200d\u0301\u0640\ud800",
    "walk",
    "ING",
    "s",
    "Cat",
    "é",
    "ᄀ",
    "ᅡ",
]


@given(st.lists(st.sampled_from(_PARTS), max_size=8).map("".join))
def test_spans_tile_any_word_and_nothing_is_lost(small, slow, word):
    found = small.analyze(word)
    assert found == slow.analyze(word)
    edges = [0, *(end for _, end in found.spans)]
    assert found.spans == tuple(pairwise(edges))
    assert (edges, edges[-1]) == (sorted(edges), len(word))
    assert small.analyze(nfd(word)).morphemes == found.morphemes
    assert small.segment(word, style="subword-nmt").replace("@@ ", "") == word
    pieces = small.segment(word, style="sentencepiece")
    assert pieces.replace(" ", "").replace("▁", " ")[1:] == word
    assert "".join(small.segment(word, style="surface").split()).replace("#", "") == word.replace(
        " ", ""
    )


def test_the_cache_is_bounded(small):
    tok = reloaded(small, MORPHPIECE_CACHE_MB="1")
    for number in range(4000):
        tok.analyze("a" * (number % 100) + str(number))
    assert 0 < len(tok._analysed) <= 1000
    tok.analyze("a" * 65)
    assert tok._analysed.get("a" * 65) is None


def test_the_cache_gives_each_word_its_own_analysis(small):
    class Odd(str):
        __hash__ = None

    tok = reloaded(small)
    words = ["", *(f"{letter}{number}" for number in range(500) for letter in "aéő😀")]
    first = [tok.analyze(word) for word in words]
    assert [analysis.morphemes for analysis in first[1:]] == [(word,) for word in words[1:]]
    assert all(
        tok.analyze(word[:1] + word[1:]) is one for word, one in zip(words, first, strict=True)
    )
    if tok.engine == "c":
        assert tok.analyze(Odd("a7")) is tok.analyze("a7")


def test_an_analysis_is_an_ordinary_frozen_value(tok):
    found, built = tok.analyze("walking"), Analysis(("walk", "#ing"), ((0, 4), (4, 7)), "table")
    assert (found, hash(found), vars(found)) == (built, hash(built), vars(built))
    assert reloaded(found) == built
    with pytest.raises(FrozenInstanceError):
        found.source = "fst"
    with pytest.raises(TypeError, match="a word is str, not bytes"):
        tok.analyze(b"walking")
