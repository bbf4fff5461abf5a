"""What frequencies decide in a grammar's work: names, homographs, clashes and false stems."""

import pytest

from morphpiece import MorphTable
from morphpiece.table.sources import packaged
from morphpiece.table.sources.frequencies import Frequencies

ROMANCE = """inflected_names = false
slots = { gender = "o a e", number = "s", person = "ar o a as es an ando" }
classes.noun = { citations = "o a e", orders = ["gender number?"] }
classes.verb = { citations = "ar", orders = ["person"] }
regular."verb>noun" = "amento"
"""
SLAVIC = """bound_stems = true
slots = { case = "a y ou ami", person = "t l m" }
classes.noun = { citations = "a", orders = ["case?"] }
classes.verb = { citations = "t", orders = ["person"] }
"""
# Analogy needs some dozens of regular lexemes to go by.
BASES = [f"{a}i{b}ul" for a in "bdfgkp" for b in "bdfgkp"]
PARADIGMS = {
    ROMANCE: {"ko": "ko kos ka kas", "te": "te tes", "nar": "nar no na nas nes nan nando"},
    SLAVIC: {"ka": "ka ky kou kami", "at": "at al am"},
}


@pytest.fixture
def build(write):
    def built(grammar, paradigms, counts, language="qaa", more=""):
        rows = [
            (base + lemma, base + form)
            for lemma, forms in PARADIGMS[grammar].items()
            for form in forms.split()
            for base in BASES
        ]
        usual = {form: 100 for _, form in rows}
        rows += [(lemma, form) for lemma, forms in paradigms.items() for form in forms.split()]
        source = write("\n".join(["lemma\tform", *map("\t".join, rows)]))
        rules = write(more + grammar, "grammar.toml")
        table = MorphTable.build(
            source, language=language, grammar=rules, frequencies=usual | counts
        )
        return {word: " ".join(morphemes) for word, morphemes in table.items()}

    return built


def test_analogy_makes_a_word_of_unlisted_forms_but_not_of_a_name(build):
    assert build(ROMANCE, {}, {"poutine": 90, "poutines": 9})["poutines"] == "poutine #s"
    table = build(ROMANCE, {}, {"Londre": 2, "Londres": 90})
    assert table["Londres"] == "Londres" and "londres" not in table


def test_a_word_that_usually_has_a_capital_stays_whole_with_it(build):
    paradigms = {"santo": "santo santos"}
    table = build(ROMANCE, paradigms, {"santo": 50, "santos": 20, "Santos": 60})
    assert (table["santos"], table["Santos"]) == ("santo #s", "Santos")
    assert "Santos" not in build(ROMANCE, paradigms, {"santo": 50, "santos": 75, "Santos": 5})


def test_names_keep_their_stem_where_they_inflect(build):
    table = build(SLAVIC, {}, {"Obama": 90, "Obamy": 30, "Obamou": 10})
    assert (table["Obama"], table["Obamou"]) == ("Obam #a", "Obam #ou")
    assert build(ROMANCE, {"Carlo": "Carlo Carlos"}, {"Carlos": 9})["Carlos"] == "Carlos"


def test_a_name_is_a_word_that_other_languages_use_too():
    shares = Frequencies("wordfreq:fra", "fra")
    assert shares.capital_share("charles") > 0.5 > 0.05 > shares.capital_share("mangeons")


def test_a_few_related_languages_do_not_make_a_name(monkeypatch):
    def read(code):
        return [["obama"], ["casas"] * (code in ("ca", "it", "pt"))]

    monkeypatch.setattr(packaged, "_buckets", read)
    counts = packaged.with_capitals({"obama": 1e9, "casas": 1e9}, "spa")
    assert {word for word, count in counts if count} == {"Obama", "casas"}


@pytest.mark.parametrize(("count", "expected"), [(100, "marcado #a"), (9_000, "marcada")])
def test_a_listed_lemma_is_a_form_unless_it_is_too_frequent_for_one(build, count, expected):
    paradigms = {"marcado": "marcado marcados", "marcada": "marcada"}
    counts = {"marcado": 100, "marcados": 100, "marcada": count}
    assert build(ROMANCE, paradigms, counts)["marcada"] == expected


def test_a_form_goes_from_a_rare_lexeme_to_a_common_one(build):
    paradigms = {"blanco": "blanco blancos", "blancar": "blancar blancando blancas"}
    counts = {"blanco": 900, "blancos": 400, "blancas": 300, "blancar": 2, "blancando": 1}
    assert build(ROMANCE, paradigms, counts)["blancas"] == "blanco #a #s"


def test_a_noun_keeps_its_lemma_and_its_plural_from_a_rare_verb(build):
    paradigms = {"folha": "folhas", "folhar": "folhar folhando folha folhas"}
    table = build(ROMANCE, paradigms, {"folha": 900, "folhas": 400, "folhar": 2, "folhando": 1})
    assert (table["folha"], table["folhas"]) == ("folha", "folha #s")


def test_a_common_word_is_no_form_of_a_lexeme_that_is_not_in_use(build):
    table = build(ROMANCE, {"paular": "paular paulo"}, {"paulo": 9_000, "paular": 1})
    assert table["paulo"] == "paulo"


def test_a_form_that_is_listed_under_the_wrong_lemma_is_read_afresh(build):
    paradigms = {"gato": "gato", "felino": "felino felinos gatos"}
    assert build(ROMANCE, paradigms, {"gato": 90, "gatos": 30})["gatos"] == "gato #s"


def test_a_lemma_that_is_spelled_like_another_stem_is_split_as_its_forms_are(build):
    paradigms = {"stat": "stat stal stam", "stata": "stata staty"}
    table = build(SLAVIC, paradigms, dict.fromkeys("stat stal stam stata staty".split(), 50))
    assert (table["stat"], table["stal"]) == ("sta #t", "sta #l")
    assert (table["stata"], table["staty"]) == ("stata", "stata #y")


@pytest.mark.parametrize(("count", "expected"), [(0.1, "parlar #amento"), (90, "parlamento")])
def test_a_common_word_is_not_derived_from_a_short_stem(build, count, expected):
    paradigms = {"parlar": "parlar parlan", "parlamento": "parlamento parlamentos"}
    counts = {"parlar": 900, "parlan": 100, "parlamento": count}
    assert build(ROMANCE, paradigms, counts)["parlamento"] == expected


def test_a_function_word_is_no_stem_with_an_ending(build):
    assert build(SLAVIC, {"da": "da dami"}, {"da": 900, "dami": 1}, "slv")["da"] == "da"


def test_a_grammar_may_name_a_bound_stem(build):
    table = build(SLAVIC, {"mot": "mot mol"}, {}, more='stems = "mot=moh"\n')
    assert (table["mot"], table["mol"]) == ("moh #t", "moh #l")


def test_words_in_use_in_a_second_spelling_get_entries_in_it(build):
    more = 'second_spelling = "l=л j=ј lj=љ u=у b=б a=а m=м i=и"\n'
    table = build(SLAVIC, {"ljuba": "ljuba ljubami"}, {"љубами": 5}, more=more)
    assert (table["љубами"], table["љуб"]) == ("љуб #ами", "љуб") and "љуба" not in table


@pytest.mark.parametrize("word", ["οδός", "πρωτεΐνη", "արև"])
def test_folding_leaves_a_word_as_it_is_written(word):
    assert list(Frequencies({word.casefold(): 1, word.title(): 1}, "qaa").shares) == [word]
