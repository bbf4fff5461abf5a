import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphpiece.core.language import orthography
from morphpiece.spelling.characters import UNASSIGNED, class_of
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter

LANGUAGES = "eng deu fin tur ell rus hbs hin hye fas ara heb ron cat".split()
AWKWARD = (
    "aeIİıßﬁǅæ'’´·-1٣ \xad\u200c\u0301\u0308\u0307\u0323\u0327"
    "ᾳςΐйёћևւեन्दक़ാെأَـ각ᄀ\u1161\u11a8ㅏｶﾞ½\ud800\U0001e4d0"
)
words = st.text(AWKWARD, max_size=8) | st.text(max_size=4)


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("eng", "findings ﬁndings FINDINGS ｆｉｎｄｉｎｇｓ find\xadings"),
        ("eng", "naïve naive"),
        ("deu", "größer GRÖSSER groesser GRÖẞER"),
        ("ell", "εκλογές ΕΚΛΟΓΕΣ ἐκλογές"),
        ("nld", "IJsbergen ĳsbergen"),
        ("tur", "ışık IŞIK"),
        ("tur", "kâğıt kağıt"),
        ("tur", "içki İÇKİ i\u0307çki"),
        ("ukr", "комп'ютер компʼютер комп’ютер комп`ютер"),
        ("rus", "актёрами актерами актё\u0301рами"),
        ("fas", "کودکان كودكان"),
        ("fas", "می\u200cرود ميرود"),
        ("ara", "كتاب كِتَابٌ كتـــاب ﻛﺘﺎﺏ"),
        ("ara", "أحمد احمد"),
        ("heb", "שלום שָׁלוֹם"),
        ("heb", 'צה"ל צה״ל'),
        ("ron", "științe ştiinţe"),
        ("hbs", "ђак đak djak"),
        ("hin", "हिन्दी हिंदी"),
        ("hin", "ज़रूर जरूर"),
        ("hye", "արև ԱՐԵՎ ԱՐԵՒ"),
        ("fra", "cœur COEUR"),
        ("nob", "Ålesund Aalesund"),
        ("eng", "2024 ٢٠٢٤ २०२४"),
    ],
)
def test_spellings_of_one_word_fold_alike(language, spellings):
    assert len(set(map(Folding.of([language]), spellings.split(" ")))) == 1


@pytest.mark.parametrize(
    ("language", "pair"),
    [("fin", "sää saa"), ("tur", "kır kir"), ("rus", "мой мои"), ("spa", "año ano")],
)
def test_a_languages_own_letters_stay_apart(language, pair):
    assert len(set(map(Folding.of([language]), pair.split()))) == 2


def test_a_language_that_is_not_described_keeps_the_letters_of_its_words():
    assert orthography("vie").letters is None
    folding = Folding.of(["vie"], ["việt", "mà"])
    assert [folding(word) for word in ("VIỆT", "mà", "señor")] == ["việt", "mà", "senor"]


@given(st.sampled_from(LANGUAGES), words)
def test_normal_forms_fold_alike_and_to_no_white_space(language, word):
    folding = Folding.of([language])
    folded = folding(word)
    assert not any(map(str.isspace, folded))
    if all(class_of(each) != UNASSIGNED for each in word):
        assert {folding(unicodedata.normalize(form, word)) for form in ("NFC", "NFD")} == {folded}


@given(st.sampled_from(LANGUAGES), st.lists(words, max_size=20))
def test_the_kernel_folds_as_python_does(language, words):
    folding = Folding.of([language])
    assert Rewriter(folding)(words) == list(map(folding, words))


def test_characters_of_later_unicode_versions_are_left_alone():
    later = "\U0001e030\U00010d50"  # one has a decomposition since 15.0, and one a case since 16.0
    assert Folding()(f"É{later}") == f"e{later}"


def test_no_white_space_is_missed():
    spaces = "".join(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))
    assert set(Folding()(spaces)) == {"_"}
