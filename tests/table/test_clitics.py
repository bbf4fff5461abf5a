"""Clitics in an invented language, which no line of the code knows about."""

import pickle
import sqlite3
from itertools import product

import pytest

from conftest import FIXTURES, on_python
from morphpiece import Analyzer, MorphPieceError, MorphTable, Tokenizer, recipes
from morphpiece.search import Terms
from morphpiece.table.grammar.reading import read_grammar

CLITICS = """
[clitics]
before = ["u", "bi li", "el"]
after = ["ka hum"]
changes = "li+el=li+l e+=et+"
forbidden = ['el# .* #']
"""
NOUNS = """
[slots]
plural = "in"

[classes.noun]
orders = ["plural?"]
"""
STEMS = "dar kitab nahr sadiq malik qamar jabal walad ras sura".split()
FRONTS = {"": 20, "u": 4, "bi": 4, "li": 4, "el": 20, "ubi": 1, "uel": 2, "biel": 2}


def counts_of(*stems):
    return {front + stem: count for front, count in FRONTS.items() for stem in stems}


@pytest.fixture
def build(write):
    def built(grammar=CLITICS + NOUNS, rows=(), source=None, **options):
        rows = [*(f"{stem}\t{stem}in" for stem in STEMS), "medine\tmedine", *rows]
        source = source or write("\n".join(["lemma\tform", *rows]))
        grammar = grammar and write(grammar, "grammar.toml")
        return MorphTable.build(source, language="qaa", grammar=grammar, **options)

    return built


def split(analyzer, word):
    analysis = analyzer.analyze(word)
    return analysis and " ".join(analysis.morphemes)


@pytest.mark.parametrize(
    ("word", "morphemes"),
    [
        ("ubikitabinhum", "u# bi# kitab #in #hum"),
        ("ubieldar", "u# bi# el# dar"),
        ("lilnahr", "li# el# nahr"),
        ("medinetka", "medine #ka"),
    ],
)
def test_clitics_go_on_a_word_that_is_not_listed_with_them(build, word, morphemes):
    table = build()
    assert word not in table
    for analyzer in (trained := Analyzer.train(table), on_python(trained)):
        assert split(analyzer, word) == morphemes
        assert analyzer.generate(morphemes.split()) == word


@pytest.mark.parametrize("word", ["biudar", "bilidar", "darkahum", "darkain", "ubi", "medineka"])
def test_slots_keep_their_order_and_changes_are_not_optional(build, word):
    tokenizer = Tokenizer.train(counts=counts_of(*STEMS), table=build(), vocab_size=600)
    assert tokenizer.analyze(word).source == "fallback"


def test_a_tokenizer_shares_a_stem_among_all_chains_and_loses_nothing(build):
    tokenizer = Tokenizer.train(
        counts=counts_of(*STEMS), table=build(), vocab_size=600, keep_whole=0
    )
    chains = product(("", "u"), ("", "bi", "li"), ["qamar"], ("", "in"), ("", "ka", "hum"))
    for pieces in chains:
        word = "".join(pieces)
        assert [token.strip("#") for token in tokenizer.tokenize(word)] == [*filter(None, pieces)]
        assert tokenizer.decode(tokenizer.encode(word)) == word
        assert on_python(tokenizer).encode(word) == tokenizer.encode(word)


def test_frequent_words_are_listed_with_their_clitics(build):
    table = build(frequencies=counts_of(*STEMS) | {"darka": 3, "elnahrka": 3})
    assert table["bieldar"] == ("bi#", "el#", "dar") and table["darka"] == ("dar", "#ka")
    assert table.get("elnahrka") != ("el#", "nahr", "#ka")
    assert "words have clitics" in str(table.report)


def test_a_word_that_takes_clitics_itself_only_begins_like_one(build):
    """The dictionary has both `bidar` and `biras` as lemmas."""
    rows = ["bidar\tbidar", "biras\tbiras"]
    frequencies = counts_of(*STEMS)
    frequencies |= {word: 3 * count for word, count in counts_of("bidar").items()}
    table = build(rows=rows, frequencies=frequencies)
    assert table["bidar"] == ("bidar",) and table["elbidar"] == ("el#", "bidar")
    assert table["biras"] == ("bi#", "ras")


def test_a_root_stays_whole_and_a_clitic_may_be_a_host(build):
    grammar = 'roots = "biras"' + CLITICS + 'splits = "bi+hum lahum=li+hum u#+sura+ka"' + NOUNS
    table = build(grammar, ["biras\tbiras"], frequencies=counts_of(*STEMS) | {"ubihum": 5})
    assert table["biras"] == ("biras",) and table["ubihum"] == ("u#", "bi", "#hum")
    assert table["lahum"] == ("li", "#hum") and table["usuraka"] == ("u#", "sura", "#ka")


def test_a_form_that_is_listed_with_clitics_gives_its_host(build):
    table = build(rows=["bab\tuelbabin"])
    assert table["uelbabin"] == ("u#", "el#", "bab", "#in") and table["babin"] == ("bab", "#in")


def test_hunspells_stacked_prefixes_come_apart(build, write):
    prefixes = "".join(f"PFX P 0 {front} .\n" for front in ("u", "ubi", "ubiel", "lil", "biu"))
    write(f"SET UTF-8\nPFX P Y 5\n{prefixes}SFX S Y 1\nSFX S 0 in .\n", "xx.aff")
    table = build(source=write("2\ndar/PS\nnahr/PS\n", "xx.dic"))
    assert table["ubieldarin"] == ("u#", "bi#", "el#", "dar", "#in")
    assert table["lilnahr"] == ("li#", "el#", "nahr")
    assert table["biudarin"] == ("bi#", "u#", "dar", "#in")


def test_with_clitics_alone_the_rest_is_learned_and_saved(build, tmp_path):
    table = build(CLITICS, save_grammar=tmp_path / "learned.toml")
    assert split(Analyzer.train(table), "ubidarinka") == "u# bi# dar #in #ka"
    saved = read_grammar(tmp_path / "learned.toml")
    assert saved.slots and "bi#" in saved.clitics.morphemes


def test_every_copy_of_a_table_keeps_its_clitics(build, tmp_path):
    build().save(path := tmp_path / "table.db")
    copies = [
        MorphTable.load(path),
        MorphTable.load(FIXTURES / "table-v2.db"),
        pickle.loads(pickle.dumps(build())),
        build(max_entries=15),
        build(None, source=path),
    ]
    for table in copies:
        assert split(Analyzer.train(table), "ubidarka") == "u# bi# dar #ka"


def test_a_damaged_setting_is_a_clear_error(build, tmp_path):
    build().save(path := tmp_path / "table.db")
    with sqlite3.connect(path) as database:
        database.execute("update settings set value = '[1]' where name = 'clitics'")
    database.close()
    with pytest.raises(MorphPieceError, match="clitics is damaged"):
        MorphTable.load(path)


def test_the_report_names_clitics_that_were_not_declared(build):
    stems = ["".join(letters) for letters in product("dkmn", "ao", "frst", "ao", "jq")]
    rows, frequencies = [f"{stem}\t{stem}in" for stem in stems], counts_of(*stems)
    warning = build(NOUNS, rows, frequencies=frequencies).report.warnings[-1]
    assert "bi#" in warning and "[clitics]" in warning
    assert not build(rows=rows, frequencies=frequencies).report.warnings


def test_a_form_that_its_lemma_cannot_make_may_be_a_stem_of_its_own(build):
    rows = ["bayt\tbuyut", "bayt\tbuyutin"]
    assert build("several_stems = true" + NOUNS, rows)["buyutin"] == ("buyut", "#in")
    assert build(NOUNS, rows)["buyutin"] == ("buyutin",)


def test_a_host_that_often_has_an_article_gets_no_prefix(build):
    verbs = NOUNS + '[classes.verb]\nprefixes = "ya"\norders = ["plural?"]'
    rows, counts = ["ktub\tyaktub", "sar\tyasar"], counts_of(*STEMS, "yasar")
    counts |= {"yaktub": 20, "ktub": 20, "sar": 200}
    table = build(CLITICS + 'nominal = "el#"' + verbs, rows, frequencies=counts)
    assert (table["elyasar"], table["yaktub"]) == (("el#", "yasar"), ("ya#", "ktub"))
    assert build(CLITICS + verbs, rows, frequencies=counts)["yasar"] == ("ya#", "sar")


def test_a_doubtful_lemma_is_a_form_unless_it_is_far_too_frequent(build):
    rows = ["bab\tbab", "babin\tbabin", "berl\tberl", "berlin\tberlin"]
    counts = dict.fromkeys([*STEMS, "bab", "berlin"], 100) | {"babin": 20, "berl": 1}
    counts |= {f"{stem}in": 20 for stem in STEMS}
    table = build("doubtful_lemmas = true" + NOUNS, rows, frequencies=counts)
    assert (table["babin"], table["berlin"]) == (("bab", "#in"), ("berlin",))
    assert build(NOUNS, rows, frequencies=counts)["babin"] == ("babin",)


def test_a_recipes_stemmer_drops_clitics_that_its_dictionary_lacks(build, write, tmp_path):
    counts = counts_of(*STEMS, "lisan", *(f"{stem}in" for stem in STEMS)) | {"ubidarka": 3}
    write("".join(f"{word}\t{count}\n" for word, count in counts.items()), "counts.tsv")
    write("lemma\tform\n" + "".join(f"{s}\t{s}in\n" for s in [*STEMS, "lisan"]), "forms.tsv")
    write(CLITICS + NOUNS, "grammar.toml")
    keys = ['language = "qaa"', 'grammar = "grammar.toml"', 'frequencies = "counts.tsv"']
    keys += ['sources.forms = "forms.tsv"', "training.vocab_size = 600"]
    recipes.build(write("\n".join(keys), "recipe.toml"))
    terms = Terms(tmp_path / "build/tokenizer.morphpiece")
    assert set(terms.stems(["dar", "bieldarin", "ubidarka"])) == {"dar"}
    assert set(terms.stems(["lisan", "lilisan"])) == {"lisan"}


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ('before = ["u#"]', r"clitics\.before: 'u#' has a stray mark"),
        ('before = ["u"]\nchanges = "u=w"', r"clitics\.changes: 'u=w' is no change"),
        ('changes = "a+=b+"', "there are no clitics"),
        ('before = ["u"]\ninflections = "bi#"', "bi# is in no slot"),
        ('before = ["u"]\ninflections = "u"', "needs one mark"),
        (f"before = {['a b c d e f g h i'] * 5}", "combine in over 10,000 ways"),
    ],
)
def test_a_mistake_is_named(build, section, message):
    with pytest.raises(MorphPieceError, match=rf"grammar\.toml.*{message}"):
        build(f"[clitics]\n{section}\n{NOUNS}")
