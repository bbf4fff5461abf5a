"""What new tokenizers do for code, punctuation, elisions, capitals and scripts with marks."""

import string
import unicodedata
from dataclasses import replace

import pytest

from conftest import FIXTURES, on_python, train
from morphpiece import MorphTable, Tokenizer
from morphpiece.core.engine import PythonEngine

ZWNJ, ZWJ = "\u200c", "\u200d"
HINDI = "किताब किताबें लड़की हिंदी में नहीं है भारत सरकार कहानी पानी मिली लिखती"


@pytest.fixture(scope="module", params=[lambda each: each, on_python], ids=["default", "python"])
def on_engine(request):
    return request.param


@pytest.fixture(scope="module")
def prose(english_table, on_engine):
    return on_engine(train(table=english_table, vocab_size=2000))


@pytest.mark.parametrize("symbol", string.punctuation + "“”‘’„«»–—…\xa0\u202f")
def test_punctuation_is_one_token_wherever_it_stands(prose, symbol):
    for text in (f"cat{symbol} bat", f"cat{symbol}bat", f"cat {symbol}bat", f"cat {symbol} bat"):
        assert len([token for token in prose.tokenize(text) if token != "▁"]) == 3


@pytest.mark.parametrize("run", ["  ", " " * 8, "\t", "\t\t", "\n\n", "\r\n", "\n" + " " * 12])
def test_a_run_of_white_space_is_one_token(prose, run):
    assert len(prose.encode(f"cat{run}bat")) == 3


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("cat.bat", "cat .## bat"),
        ("cat. bat", "cat . bat"),
        ("cat_bats", "cat _ bat #s"),
        ("cat(bat)", "cat ( bat )"),
        ("[cat] 'bat'", "▁[ cat ] ▁' bat '"),
        ("/cat/bat.Walked", "▁/## cat / bat .## <cap> walk #ed"),
        ("cat://bat.cat?cat=1", "cat :// bat .## cat ?## cat = 1"),
        ("2cat cat2 cat2cat cat23", "2## cat cat ##2 cat ##2## cat cat ##2 3"),
    ],
)
def test_code_and_addresses_need_no_glue(prose, text, tokens):
    assert prose.tokenize(text) == tokens.split()
    assert prose.detokenize(tokens.split()) == text


def test_no_corpus_makes_a_bracket_need_glue():
    tokenizer = Tokenizer.train(["f( x ) a_ b"] * 9)
    assert tokenizer.tokenize("f(x) a_b") == "f (## x ) a _## b".split()
    assert tokenizer.tokenize("f( x") == ["f", "(", "x"]


@pytest.mark.parametrize("size", range(285, 620, 37))
def test_a_tiny_vocabulary_keeps_what_fits(english_table, size):
    tokenizer = train(table=english_table, vocab_size=size + 2)
    text = "It's a.b, f(x1) — “walked”\n\t\t"
    assert tokenizer.vocab_size == size + 2 and tokenizer.decode(tokenizer.encode(text)) == text


def test_a_special_token_may_be_named_like_a_token_of_the_floor():
    tokenizer = Tokenizer.train(["a b"], special_tokens=["$", "^"])
    assert tokenizer.decode(tokenizer.encode("a$ b^c")) == "a$ b^c"
    assert tokenizer.encode("$", allow_special=True) == [0]


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fra", "L'homme d’un", "L' homme d’ un"),
        ("ita", "dell'anno", "dell' anno"),
        ("fra", "l'homme l' homme l'homme", "l' homme l ' homme l' homme"),
    ],
)
def test_a_language_has_its_elisions_whatever_the_corpus(on_engine, language, text, tokens):
    table = MorphTable.from_entries({"hommes": "homme #s"}, language=language)
    tokenizer = on_engine(Tokenizer.train(["un homme anno, l"] * 2, table=table))
    assert tokenizer.tokenize(text) == tokens.split()
    assert tokenizer.detokenize(tokens.split()) == text


def test_elisions_are_learned_apart_from_contractions():
    texts = ["l'eau d'un don't Anna's z'cat z'dog z'owl cat dog owl"] * 2
    tokenizer = Tokenizer.train(texts)
    expected = "l' eau d' un don #'t Anna #'s z' cat z’ dog"
    assert tokenizer.tokenize("l'eau d'un don't Anna's z'cat z’dog") == expected.split()
    assert tokenizer.segment("l'eau") == "l' eau"
    assert tokenizer.segment("l'eau", style="subword-nmt") == "l'eau"


@pytest.mark.parametrize("inner", ["", None])
def test_a_joiner_belongs_to_its_word(on_engine, inner):
    entries = {f"کتاب{ZWNJ}ها": "کتاب #ها", f"അവന്{ZWJ}": f"അവ #ന്{ZWJ}"}
    table = MorphTable.from_entries(entries, language="fas", inner_characters=inner)
    tokenizer = on_engine(Tokenizer.train(["a"], table=table))
    for word, morphemes in entries.items():
        assert tokenizer.tokenize(word) == morphemes.replace(ZWJ, r"\u200d").split()
        assert tokenizer.decode(tokenizer.encode(word)) == word


def test_a_joiner_between_emoji_is_no_word():
    family = f"👨{ZWJ}👩{ZWJ}👧"
    assert Tokenizer.train([f"a {family}"] * 2).tokenize(family) == ["▁👨\\u200d👩\\u200d👧"]


@pytest.mark.parametrize("fallback", ["bpe", "wordpiece", "unigram"])
def test_the_fallback_keeps_a_letter_with_its_marks(on_engine, fallback):
    tokenizer = on_engine(Tokenizer.train([HINDI] * 2, fallback=fallback, vocab_size=900))
    pieces = tokenizer.tokenize("कीती भाली तानी " + "कितानी" * 30 + " क" + "कि" * 50)
    assert {unicodedata.category(piece.lstrip("#")[0]) for piece in pieces} == {"Lo"}


def test_a_corpus_in_nfc_also_teaches_the_letters_that_nfc_takes_apart():
    tokenizer = Tokenizer.train(["ब\u0921\u093cी"] * 2)
    assert tokenizer.tokenize("ब\u095cी") == ["ब", "##\u095cी"]


def test_a_table_may_cut_before_a_mark():
    table = MorphTable.from_entries({"किताबें": "किताब #ें"}, language="hin")
    assert Tokenizer.train([HINDI], table=table).tokenize("किताबें") == ["किताब", "#ें"]


def test_format_1_has_none_of_this(on_engine):
    tokenizer = on_engine(Tokenizer.load(FIXTURES / "bpe-v1.morphpiece"))
    assert tokenizer.tokenize("cat.bat 1cat") == "cat . <glue> bat 1 <glue> cat".split()
    assert (tokenizer.info()["format_version"], tokenizer.info()["rules"]) == (1, [])


@pytest.mark.parametrize(("corpus", "text"), [("сша оон", "США ООН"), ("سال ۱", "۲۰۹۸۷")])
def test_capitals_and_digits_that_the_corpus_lacks_are_no_bytes(corpus, text):
    tokens = Tokenizer.train([corpus] * 9, vocab_size=2_000).tokenize(text)
    assert not any(token.startswith("<0x") for token in tokens)


@pytest.mark.parametrize("fallback", ["bpe", "wordpiece", "unigram"])
def test_a_capital_does_not_shatter_a_known_word(on_engine, fallback):
    words = ["garson", "ırmak", "Ankara", "deniz", "Deniz", "bir"]
    table = MorphTable.from_entries({word: [word] for word in words}, language="tur")
    counts = {"garson": 9, "ırmak": 9, "Ankara": 9, "deniz": 9, "bir": 9, "Bir": 9, "zorbu": 9}
    trained = Tokenizer.train(counts=counts, table=table, vocab_size=460, fallback=fallback)
    tokenizer = on_engine(trained)
    text = "Garson GARSON Irmak ANKARA Ankara Bir"
    expected = "<cap> garson <caps> garson <cap> ırmak <caps> Ankara Ankara Bir"
    assert tokenizer.tokenize(text) == expected.split()
    assert tokenizer.decode(tokenizer.encode(text)) == text
    assert tokenizer.encode_with_offsets("Garson")[1] == [(0, 0), (0, 6)]
    assert tokenizer.tokenize("Deniz") in (["Deniz"], ["<cap>", "deniz"])
    assert "<cap>" not in tokenizer.tokenize("Zorbu")


def test_a_case_marker_never_makes_a_word_longer(english_table, on_engine):
    tokenizer = on_engine(train(table=english_table))
    before = PythonEngine(replace(tokenizer._model, recases=False))
    words = [recase(word) for word in english_table for recase in (str.capitalize, str.upper)]
    saved = [len(before.encode(word)) - len(tokenizer.encode(word)) for word in words]
    assert min(saved) == 0 < max(saved)
