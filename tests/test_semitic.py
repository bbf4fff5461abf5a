"""The bundled Arabic and Hebrew tokenizers and their terms."""

from functools import cache

import pytest

from morphpiece import Analyzer, MorphTable, Tokenizer
from morphpiece.search import Terms

tokenizer_of, terms_of = cache(Tokenizer.from_pretrained), cache(Terms)


@pytest.mark.parametrize(
    ("language", "word", "morphemes"),
    [
        ("arabic", "وبكتابها", "و# ب# كتاب #ها"),
        ("arabic", "للمدرسة", "ل# ال# مدرسة"),
        ("arabic", "فبسيارتهما", "ف# ب# سيارة #هما"),
        ("arabic", "وزير", "وزير"),
        ("arabic", "بريطانيا", "بريطانيا"),
        ("hebrew", "וכשהילדים", "ו# כש# ה# ילד #ים"),
        ("hebrew", "מהבית", "מ# ה# בית"),
        ("hebrew", "מספר", "מספר"),
        ("hebrew", "שלום", "שלום"),
        ("hebrew", 'בצה"ל', 'ב# צה"ל'),
    ],
)
def test_clitics_come_off_and_words_that_only_begin_like_one_stay(language, word, morphemes):
    assert tokenizer_of(language).analyze(word).morphemes == tuple(morphemes.split())


@pytest.mark.parametrize(
    ("language", "written", "plain"),
    [
        ("arabic", "وَبِكِتَابِهَا", "وبكتابها"),
        ("arabic", "والكتـــاب", "والكتاب"),
        ("hebrew", "וְהַסְּפָרִים", "והספרים"),
        ("hebrew", "ולמנכ״לים", 'ולמנכ"לים'),
    ],
)
def test_marks_hide_no_word(language, written, plain):
    tokenizer, terms = tokenizer_of(language), terms_of(language)
    analysis = tokenizer.analyze(written)
    assert len(analysis.morphemes) > 1 and analysis.spans[-1][1] == len(written)
    assert analysis.morphemes == tokenizer.analyze(plain).morphemes
    assert terms(written) == terms(plain)
    assert tokenizer.decode(tokenizer.encode(written)) == written
    assert not any(token.startswith("<0x") for token in tokenizer.tokenize(written))


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("arabic", "مدرسة المدرسة للمدرسة ومدرستها"),
        ("hebrew", "ממשלה הממשלה ולממשלה ממשלות"),
        ("hebrew", 'צה"ל בצה״ל לצהל'),
    ],
)
def test_a_word_has_one_stem_with_any_clitics(language, words):
    assert len(set(terms_of(language).stems(words.split()))) == 1


def test_a_table_without_a_grammar_gets_its_languages_clitics(tmp_path):
    rows = tmp_path / "rows.tsv"
    rows.write_text("lemma\tform\nحاسوب\tحاسوبان\n", "utf-8")
    analyzer = Analyzer.train(MorphTable.build(rows, language="ara"))
    assert analyzer.analyze("وبحاسوبهم").morphemes == ("و#", "ب#", "حاسوب", "#هم")
