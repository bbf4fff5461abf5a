import os
import pickle
import shutil
import unicodedata
from array import array
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import DATA, FIXTURES, reloaded, train
from morphpiece import MorphPieceError, MorphTable, Tokenizer, read_corpus, recipes
from morphpiece.core.alignment import NO_EDIT, Edit
from morphpiece.io import container
from morphpiece.search import Terms
from morphpiece.search.rule_learning import Example, learn_rules
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter
from morphpiece.spelling.rules import Rules

terms_of = cache(Terms)
PIECES = (
    "ge auf mach t en Haus tür ß 's l' - . 1 @ : 東 京 😀 \xad \u0308 \u200d \ud800 + #".split()
)
texts = st.lists(st.sampled_from([" ", *PIECES]) | st.text(max_size=3), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("english", "go went gone going goes"),
        ("english", "child children children's"),
        ("english", "e-mail e-mails"),
        ("english", "zorblax zorblaxes"),
        ("finnish", "talo talossa TALOISSAMME taloissammekin"),
        ("finnish", "EU EU:ssa"),
        ("german", "Haus häusern HÄUSER Haeuser"),
        ("german", "aufmachen aufgemacht"),
        ("turkish", "Ankara Ankara'dan ANKARA’DAN"),
        ("turkish", "1990 1990'da"),
        ("turkish", "İstanbul istanbul Istanbul ISTANBUL'DA"),
        ("turkish", "internet Internet Internetten"),
        ("turkish", "IBM ibm"),
        ("turkish", "ışık Işıklar IŞIKLARI"),
        ("russian", "человек людей"),
        ("french", "homme l'homme d’hommes"),
        ("greek", "εκλογές ΕΚΛΟΓΕΣ εκλογών"),
        ("ukrainian", "комп'ютер компʼютерами"),
        ("indonesian", "beli membeli dibeli"),
        ("indonesian", "buku buku-buku"),
    ],
)
def test_inflections_share_a_stem(language, forms):
    assert len(set(terms_of(language).stems(forms.split()))) == 1


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("finnish", "kirja kirjasto"),
        ("english", "universe university"),
        ("english", "won't won"),
        ("english", "arc arcade"),
        ("french", "pas paix"),
        ("turkish", "ılık ilik"),
        ("spanish", "seis ser"),
        ("english", "O'Brien O'Neill"),
        ("ukrainian", "м'ясо м'яч"),
    ],
)
def test_different_words_do_not(language, words):
    assert len(set(terms_of(language).stems(words.split()))) == 2


@pytest.mark.parametrize(
    ("language", "query", "text"),
    [
        ("german", "tür", "Haustüren"),
        ("german", "tür", "KÜHLSCHRANKTÜREN"),
        ("finnish", "kirja", "kirjastossa"),
        ("finnish", "arvo", "nimi:arvo"),
        ("english", "happy", "unhappiness"),
        ("english", "brien", "O'Brien"),
        ("english", "3.14", "It is 3.14."),
        ("english", "10", "10km"),
        ("english", "C++", "in C++, too"),
        ("english", "covid", "COVID-19"),
        ("english", "ann@example.org", "<ann@example.org>"),
        ("english", "example", "ann@example.org"),
        ("english", "Москва", "МОСКВА"),
        ("english", "東京", "は東京都に"),
        ("english", "😀", "so😀"),
    ],
)
def test_a_query_finds_a_text(language, query, text):
    terms = terms_of(language)
    assert terms(query)[0] in terms(text)


def test_a_word_typed_without_its_accents_is_found_where_that_is_usual():
    assert set(terms_of("turkish")("cicekler")) & set(terms_of("turkish")("çiçek"))
    assert not set(terms_of("finnish")("sää")) & set(terms_of("finnish")("saa"))


def test_spans_point_into_the_text_as_written():
    text = unicodedata.normalize("NFD", "😀 Die Haus\xadtüren, ﬁx.")
    found = {term: text[start:end] for term, start, end in terms_of("german").spans(text)}
    assert found["tuer"] == found["haus"] == "Haus\xadtu\u0308ren" and found["fix"] == "ﬁx"


@pytest.fixture(scope="module")
def on_python():
    with mock.patch.dict(os.environ, MORPHPIECE_ENGINE="python"):
        terms = Terms(FIXTURES / "bpe-v2.morphpiece"), Terms("german")
        terms[0]("Çats")
    return terms


@given(texts)
def test_any_text_gives_sound_terms(on_python, text):
    terms = terms_of("german")
    spans = terms.spans(text)
    assert [term for term, _, _ in spans] == terms(text)
    assert all(term.split() == [term] and 0 <= a < b <= len(text) for term, a, b in spans)
    assert not any("\ud800" <= letter <= "\udfff" for letter in "".join(terms(text)))
    words = [*text.split(" "), text]
    assert terms.stems(words) == on_python[1].stems(words) and len(terms.stems(words)) == len(words)
    assert terms_of(FIXTURES / "bpe-v2.morphpiece")(text) == on_python[0](text)


@given(
    st.dictionaries(
        st.text("abä ", min_size=1, max_size=4),
        st.tuples(st.integers(0, 2), st.text("abä", max_size=99)),
    ),
    st.booleans(),
    st.text("abä", max_size=9) | st.text("ä", min_size=125, max_size=129),
)
def test_the_kernel_applies_any_rules_as_python_does(edits, at_end, word):
    rules = {}
    for context, (size, add) in edits.items():
        letters = context.strip()
        rules[context] = Edit(
            letters[max(len(letters) - size, 0) :] if at_end else letters[:size], add
        )
    given = {"ends" if at_end else "starts": Rules.of(at_end, rules)}
    with mock.patch.dict(os.environ, MORPHPIECE_ENGINE="python"):
        python = Rewriter(Folding("ä"), **given)
    assert Rewriter(Folding("ä"), **given)([word]) == python([word])


def test_a_few_rules_are_learned_for_many_words():
    plurals = dict.fromkeys("cats dogs pens".split(), Example([Edit("s")], 2))
    others = dict.fromkeys("glass miss cat dog pen".split(), Example([NO_EDIT], 2))
    rare = {"oxen": Example([Edit("en")], 0.5)}
    rules = learn_rules(plurals | others | rare, at_end=True)
    assert rules.contexts.texts == ["s", "ss"]
    assert list(map(rules.rewrite, ["hats", "boss", "oxen"])) == ["hat", "boss", "oxen"]


def test_long_input_is_taken_whole():
    terms = terms_of("english")
    assert terms("x" * 100_000)[0] == "x" * 100_000
    assert terms("cats-" * 50_000).count("cat") == 100_000


@pytest.mark.parametrize("name", ["Finnish", "fi", "fin", "fi-FI", "fin-v2"])
def test_a_language_means_its_best_build(name):
    assert Terms(name).fingerprint == terms_of("finnish").fingerprint
    assert repr(Terms(name)) == "<Terms fin-v2>"


def test_a_bundled_tokenizer_has_the_terms_of_its_name(eng):
    assert Terms(eng).fingerprint == Terms("eng-v1").fingerprint != Terms("eng").fingerprint
    assert Terms(eng).stems(["went"]) == ["go"]


def test_it_pickles_and_threads_share_it(small):
    text = (DATA / "english.txt").read_text("utf-8")
    assert len(pickle.dumps(terms_of("english"))) < 200
    for terms in (terms_of("english"), Terms(small)):
        copy = reloaded(terms)
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(copy, [text] * 8)) == [terms(text)] * 8
        assert copy.fingerprint == terms.fingerprint


def test_stems_are_learned_from_the_table_of_another_language():
    table = MorphTable.build(DATA / "turkish.csv", language="qaa")
    terms = Terms(Tokenizer.train(read_corpus(DATA / "turkish.txt"), table=table))
    assert terms.stems(["ev", "Evlerde", "evden", "zorblarda"]) == ["ev", "ev", "ev", "zorb"]


def test_a_recipes_lemmas_give_its_tokenizer_irregular_forms(write, tmp_path):
    write("cats\tcat #s\nwalked\twalk #ed\nwalker\twalk #er\nwent\twent\n")
    write("lemma\tform\ngo\twent\ncat\tcats\nwalk\twalked\n", "lemmas.tsv")
    shutil.copy(DATA / "english.txt", tmp_path)
    keys = 'language = "qaa"\nsources.a = "words.tsv"\nlemmas = "lemmas.tsv"\ntexts.a = "*.txt"'
    recipes.build(write(keys, "recipe.toml"))
    terms = Terms(tmp_path / "build/tokenizer.morphpiece")
    assert terms.stems(["went", "walked", "walker"]) == ["go", "walk", "walker"]
    assert "walk" in terms("walker")
    Tokenizer.load(FIXTURES / "bpe-v2.morphpiece").save(tmp_path / "build/tokenizer.morphpiece")
    with pytest.raises(MorphPieceError, match="belongs to another tokenizer"):
        Terms(tmp_path / "build/tokenizer.morphpiece")


@pytest.mark.parametrize("engine", ["c", "python"])
def test_a_damaged_stemmer_is_refused(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("MORPHPIECE_ENGINE", engine)
    shutil.copy(FIXTURES / "bpe-v2.morphpiece", tmp_path)
    with container.unpacking((FIXTURES / "bpe-v2.terms").read_bytes(), "stemmer", "") as contents:
        contents.arrays["ends.edits"] = array("I", [9999] * len(contents.arrays["ends.edits"]))
    (tmp_path / "bpe-v2.terms").write_bytes(container.pack("stemmer", contents))
    with pytest.raises(MorphPieceError, match="bpe-v2.terms is damaged"):
        Terms(tmp_path / "bpe-v2.morphpiece")


@pytest.mark.parametrize(
    ("mistake", "error", "cause"),
    [
        (lambda: Terms("finish"), MorphPieceError, "did you mean finnish"),
        (lambda: Terms(3), MorphPieceError, "not int"),
        (lambda: Terms(FIXTURES / "portable-v1"), MorphPieceError, "portable"),
        (lambda: Terms(train()), MorphPieceError, "no table"),
        (lambda: terms_of("english").stems("cats"), MorphPieceError, "list of words"),
        (lambda: terms_of("english").stems([b"cats"]), TypeError, "not bytes"),
        (lambda: terms_of("english")(None), TypeError, "not NoneType"),
    ],
)
def test_a_mistake_is_named(mistake, error, cause):
    with pytest.raises(error, match=cause):
        mistake()
