import os
import pickle
import re
import subprocess
import sys
import unicodedata

import apsw
import bm25s
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib.externals.loky import get_reusable_executor
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from conftest import ROOT
from morphpiece import MorphPieceError
from morphpiece.cli import cli
from morphpiece.search import Terms, Words, fts5_query, fts5_tokenizer, stem_dictionary

TEXTS = [
    "Die Haustüren sind alt.",
    "Ein altes Haus steht leer.",
    "Die Regierungen tagen.",
    "Schreib an info@example.com, 5 € für C++ im 東京都.",
    "NOT und OR: Plan C der COVID-19-Impfungen",
    "",
]
TYPED = st.lists(
    st.sampled_from([*"\"'*^:(){}+-\\ \0\u00ad\u0308€東ß", "AND", "NOT", "NEAR", "body", "tür"])
    | st.characters(codec="utf-8")
).map("".join)


@pytest.fixture(scope="module")
def german():
    return Terms("german")


@pytest.mark.parametrize(("query", "best"), [("tür", 0), ("häusern", 1), ("REGIERUNG", 2)])
def test_bm25s(german, query, best, tmp_path):
    ranker = bm25s.BM25()
    ranker.index(list(map(german, TEXTS)), show_progress=False)
    ranker.save(tmp_path, show_progress=False)
    ranker = bm25s.BM25.load(tmp_path, mmap=True)
    found, scores = ranker.retrieve([german(query), german("?")], k=2, show_progress=False)
    assert found[0, 0] == best
    assert scores[0, 0] > scores[0, 1]
    assert not scores[1].any()


@pytest.mark.parametrize("kind", [CountVectorizer, HashingVectorizer, TfidfVectorizer])
def test_vectorizers(german, kind):
    vectorizer = kind(analyzer=german)
    matrix = vectorizer.fit_transform(TEXTS)
    assert (matrix @ vectorizer.transform(["tür"]).T).nonzero()[0].tolist() == [0]
    assert len(pickle.dumps(vectorizer)) < 10_000


@pytest.mark.skipif("WINEPREFIX" in os.environ, reason="under wine, any such fit hangs")
def test_a_pipeline_is_fitted_in_other_processes(small):
    """Each fold is tested on forms that it never saw, and comes back as a pickle."""
    texts, labels = ["cat", "walked", "Cats", "walking"], [0, 1, 0, 1]
    pipeline = make_pipeline(TfidfVectorizer(analyzer=Terms(small)), MultinomialNB())
    folds = cross_validate(pipeline, texts, labels, cv=2, n_jobs=2, return_estimator=True)
    get_reusable_executor().shutdown()
    assert folds["test_score"].tolist() == [1, 1]
    assert folds["estimator"][0].predict(["WALKS", "a cat"]).tolist() == [1, 0]


@pytest.fixture(scope="module")
def tantivy(german):
    """The names that the manual's own lines define."""
    section = (ROOT / "docs/search.md").read_text("utf-8").partition("## tantivy")[2]
    lines = re.findall(r"^(?:>>>|\.\.\.) (.*)", section.partition("\n## ")[0], re.M)
    names = {"terms": german, "words": Words(german), "texts": TEXTS}
    exec("\n".join(lines), names)
    return names


@pytest.mark.parametrize(
    ("query", "found"),
    [("tür", [0]), ("häusern", [1, 0]), ("c++", [3, 4]), ("body:* -tür", [0]), ("", [])],
)
def test_tantivy_ranks(tantivy, german, query, found):
    hits = tantivy["search"](tantivy["any_of"]("terms", german(query)))
    assert hits == [TEXTS[at] for at in found]


@pytest.mark.parametrize(
    ("query", "found"),
    [("alten Häusern", [1]), ("Haus altes", []), ("Regie", []), ("Regierung", [2]), ('"', [])],
)
def test_tantivy_finds_phrases(tantivy, query, found):
    hits = tantivy["search"](tantivy["phrase"](tantivy["stems"](query)))
    assert hits == [TEXTS[at] for at in found]


def fts5(terms, texts):
    db = apsw.Connection(":memory:")
    db.register_fts5_tokenizer("ours", fts5_tokenizer(terms))
    db.execute("CREATE VIRTUAL TABLE pages USING fts5(body, tokenize=ours)")
    db.executemany("INSERT INTO pages VALUES (?)", [(text,) for text in texts])
    return db


def highlighted(db, query):
    rows = db.execute("SELECT highlight(pages, 0, '⟦', '⟧') FROM pages(?) ORDER BY rowid", [query])
    return [each for (row,) in rows for each in re.findall("⟦(.*?)⟧", row, re.S)]


@pytest.fixture(scope="module")
def db(german):
    return fts5(german, TEXTS)


@pytest.mark.parametrize(
    ("typed", "match", "marked"),
    [
        ("tür", "all", ["Haustüren"]),
        ("häusern", "all", ["Haustüren", "Haus"]),
        ("Haustür", "all", ["Haustüren"]),
        ("leere - Häuser !", "all", ["Haus", "leer"]),
        ("tür leer", "all", []),
        ("tür ? leer", "any", ["Haustüren", "leer"]),
        ("alte Häuser", "phrase", ["altes Haus"]),
        ("Häuser alte", "phrase", []),
        ("die Tür ist", "phrase", ["Die Haustüren sind"]),
        ("Regie", "any", []),
        ("regi", "any", []),
        ("INFO@example.com", "all", ["info@example.com"]),
        ("covid-19 Impfung", "all", ["COVID-19", "Impfungen"]),
        ("c++ €", "all", ["€", "C++"]),
        ("京都", "all", ["京都"]),
        ("都京", "all", []),
        ("NOT OR", "all", ["NOT", "OR"]),
        ('"tür', "all", ["Haustüren"]),
        ("alt\0tür\udcff", "all", ["Haustüren", "alt"]),
        ('tür" OR "tagen', "all", []),
        ("title:tür", "any", []),
        ("hau*", "all", []),
        ("", "all", []),
    ],
)
def test_fts5_finds_and_highlights(db, typed, match, marked):
    assert highlighted(db, fts5_query(typed, match=match)) == marked


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("haus NOT tür", ["Haus"]),
        ("NEAR(haus leer, 1)", ["Haus", "leer"]),
        ("haustü*", ["Haustüren"]),
        ("regierungen*", ["Regierungen"]),
        ('"alte Hau"*', ["altes Haus"]),
        ("sind*", ["sind"]),
    ],
)
def test_fts5_keeps_its_syntax(db, query, marked):
    assert highlighted(db, query) == marked


def test_a_query_without_accents_finds_more_than_one_with_them():
    db = fts5(Terms("turkish"), ["Işıklar", "kır", "kir"])
    assert highlighted(db, "isik") == highlighted(db, "isikl*") == ["Işıklar"]
    assert highlighted(db, "kir") == ["kır", "kir"]
    assert highlighted(db, "kır") == ["kır"]


def test_what_an_fts5_index_stores_never_changes():
    db = fts5(Terms("english"), ["Unkind CATS"])
    db.execute("CREATE VIRTUAL TABLE stored USING fts5vocab(pages, instance)")
    stored = db.execute("SELECT offset, term FROM stored ORDER BY 1, 2").fetchall()
    assert stored == [(0, " unkind"), (0, "kind"), (0, "unkind"), (1, " cats"), (1, "cat")]


def test_fts5_highlights_the_text_as_it_was_written(german):
    word = unicodedata.normalize("NFD", "Haus\u00adtüren")
    assert highlighted(fts5(german, [f"😀 ﬁnden {word}!"]), "tür") == [word]


def test_fts5_takes_bytes_that_are_no_utf8_and_deletes_rows(german):
    db = fts5(german, [b"\xff\xe4 " + "Türen".encode(), *TEXTS])
    db.execute("DELETE FROM pages WHERE rowid > 1")
    db.execute("INSERT INTO pages(pages) VALUES ('integrity-check')")
    marked = db.execute("SELECT CAST(highlight(pages, 0, '[', ']') AS BLOB) FROM pages('tür')")
    assert marked.get == b"\xff\xe4 " + "[Türen]".encode()


def test_whatever_is_typed_finds_itself_in_fts5(german):
    db, words = fts5(german, []), Words(german)

    @settings(max_examples=50)
    @given(TYPED, st.sampled_from(["all", "any", "phrase"]))
    def check(typed, match):
        db.execute("REPLACE INTO pages(rowid, body) VALUES (1, ?)", [typed])
        found = db.execute("SELECT count(*) FROM pages(?)", [fts5_query(typed, match=match)]).get
        assert found == bool(words(typed))

    check()


def test_words_pickle_and_leave_their_terms_alone():
    terms = Terms("english")
    words = pickle.loads(pickle.dumps(Words(terms)))
    assert "libr" in terms("libraries")
    assert words("libraries") == [("library", ("library",), 0, 9)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda terms: Words("german"), "expected Terms"),
        (lambda terms: fts5_query("a", match="near"), "all, any, phrase"),
        (lambda terms: fts5_tokenizer(terms)(None, ["porter"]), "no arguments"),
        (lambda terms: stem_dictionary("german", "solr"), "expected Terms"),
        (lambda terms: stem_dictionary(terms, "lucene"), "elasticsearch, opensearch, solr"),
        (lambda terms: stem_dictionary(terms, "solr", texts="Haus"), "one string"),
    ],
)
def test_mistakes(german, call, message):
    with pytest.raises(MorphPieceError, match=message):
        call(german)


@pytest.mark.parametrize(
    ("engine", "separator"),
    [("elasticsearch", " => "), ("opensearch", " => "), ("solr", "\t"), ("postgresql", " ")],
)
def test_a_dictionary_holds_nothing_that_an_engine_reads_as_syntax(small, engine, separator):
    text = "#qa qb,qc 1,5 qd=>qe qf* q# qg\\qh qi\x85qj\u2028qk \0 \udcff \ufeffql ﷺ " + "q" * 5000
    lines = stem_dictionary(Terms(small), engine, texts=[text]).splitlines()
    stems = dict(line.split(separator) for line in lines)
    assert len(stems) == len(lines)
    assert stems["cats"] == "cat"
    assert {f"q{letter}" for letter in "abcdefghijkl"} <= stems.keys()
    assert not re.search(r"[#,=>*\\\s\0\udcff\ufeff]|q{99}", "".join([*stems, *stems.values()]))


def run(*arguments, stdin=b""):
    return CliRunner().invoke(cli, ["terms", *map(str, arguments)], input=stdin)


def test_the_command_gives_a_line_for_a_line(german):
    lines = [*TEXTS, "?!", "Tür\x0bHaus\u2028Hof\r", "Häuser " * 20_000]
    done = run("-m", "german", stdin="\n".join(lines).encode() + b"\n")
    assert done.stdout.split("\n") == [*(" ".join(german(line)) for line in lines), ""]


def test_the_command_gives_a_stem_for_a_word():
    done = run("-m", "english", "--stems", stdin=b"\xef\xbb\xbfCats, e-mails \xff went!\n\nMice")
    assert done.stdout == "cat e-mail go\n\nmouse"
    done = run("-m", "english", "--stems", "cats/dogs,hats 1,500 24/7")
    assert done.stdout == "cat dog hat 1,500 24/7\n"


@pytest.mark.parametrize("name", ["own.morphpiece", "own.terms", "pages.txt"])
def test_the_command_prints_to_no_input(small, tmp_path, name):
    small.save(tmp_path / "own.morphpiece")
    (tmp_path / "own.terms").write_bytes(Terms(small)._data)
    (tmp_path / "pages.txt").write_text("cats")
    before = (tmp_path / name).read_bytes()
    line = f"-m morphpiece terms -m own.morphpiece --export solr --corpus pages.txt >> {name}"
    done = subprocess.run(
        f'"{sys.executable}" {line}', shell=True, cwd=tmp_path, capture_output=True
    )
    assert b"also an input" in done.stderr
    assert (tmp_path / name).read_bytes() == before


def test_the_command_exports_with_a_corpus(small_file, write):
    corpus = write('{"body": "Zorblats"}\n', "pages.jsonl")
    done = run("-m", small_file, "--export", "solr", "--corpus", corpus, "--field", "body")
    assert done.stdout == stem_dictionary(Terms(small_file), "solr", texts=["Zorblats"])
    assert {"cats\tcat", "zorblats\tzorblat"} <= set(done.stdout.splitlines())


@pytest.mark.parametrize(
    "arguments", [["--export", "solr", "cats"], ["--corpus", __file__], ["--encoding", "cp1252"]]
)
def test_the_command_ignores_no_option(arguments):
    done = run("-m", "english", *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "--corpus" in done.stderr
