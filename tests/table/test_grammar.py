"""What each key of a grammar does to a table, and what is said of each mistake."""

import re

import pytest

from morphpiece import MorphPieceError, MorphTable
from morphpiece.bundled import bundled_grammars
from morphpiece.table.grammar.reading import read_grammar

NOUNS = """
[slots]
plural = "i"
case = "n ssa ssä"
possessive = "mme"

[classes.noun]
orders = ["plural? case? possessive?"]
"""


@pytest.fixture
def build(write):
    def built(grammar, paradigms, language="fin", **options):
        rows = [f"{lemma}\t{form}" for lemma, forms in paradigms.items() for form in forms.split()]
        source = write("\n".join(["lemma\tform", *rows]))
        if "\n" in grammar:
            grammar = write(grammar, "grammar.toml")
        table = MorphTable.build(source, language=language, grammar=grammar, **options)
        return {word: " ".join(morphemes) for word, morphemes in table.items()}

    return built


def test_suffixes_stand_in_the_order_of_their_slots(build):
    table = build(NOUNS, {"talo": "taloissamme talon talossai"})
    assert table["taloissamme"] == "talo #i #ssa #mme"
    assert (table["talon"], table["talo"]) == ("talo #n", "talo")
    assert table["talossai"] == "talossai"


def test_each_stage_changes_the_stem_once(build):
    changes = r"changes = ['a$>o', '([kpt])\1(.)$>\1\2']"
    table = build(NOUNS + changes, {"takka": "takan takoissa"})
    assert (table["takan"], table["takoissa"]) == ("takka #n", "takka #i #ssa")


def test_an_irregular_stem_must_be_listed(build):
    forms = {"yksi": "yhdessä", "talo": "talon"}
    assert build(NOUNS, forms)["yhdessä"] == "yhdessä"
    assert build(NOUNS + '[irregular]\nyksi = "yhde"', forms)["yhdessä"] == "yksi #ssä"


def test_a_forbidden_parse_is_not_taken(build):
    forms = {"talo": "talossä talossa"}
    assert build(NOUNS, forms)["talossä"] == "talo #ssä"
    assert build(r"forbidden = ['[aou]\+ssä']" + NOUNS, forms)["talossä"] == "talossä"


@pytest.mark.parametrize(
    ("bound", "lemma", "form"), [("false", "книга", "книга #ами"), ("true", "книг #а", "книг #ами")]
)
def test_a_stem_is_the_lemma_or_its_base(build, bound, lemma, form):
    grammar = f"""bound_stems = {bound}
        slots.case = "а ами"
        classes.noun = {{ citations = "а", orders = ["case?"] }}"""
    table = build(grammar, {"книга": "книгами"}, "rus")
    assert (table["книга"], table["книгами"]) == (lemma, form)


def test_a_further_paradigm_has_its_own_prefix(build):
    grammar = """slots = { person = "e en", past = "t" }
        classes.verb = { citations = "en", orders = ["person"] }
        classes.participle = { of = "verb", prefixes = "ge", orders = ["past"] }"""
    table = build(grammar, {"spielen": "spiele gespielt gespiele"}, "deu")
    assert (table["spiele"], table["gespielt"]) == ("spielen #e", "ge# spielen #t")
    assert table["gespiele"] == "gespiele"


def test_a_variant_of_a_suffix_is_respelled(build):
    assert build('respelled = "ssä=ssa"' + NOUNS, {"kylä": "kylässä"})["kylässä"] == "kylä #ssa"


def test_a_derivative_is_split_unless_it_is_far_commoner_or_a_root(build):
    grammar = NOUNS + '[regular]\n"noun>noun" = "sto"'
    forms = {"kirja": "kirjan", "kirjasto": "kirjaston"}
    counts = {"kirja": 100, "kirjan": 50, "kirjasto": 10, "kirjaston": 5}
    assert build(grammar, forms, frequencies=counts)["kirjaston"] == "kirja #sto #n"
    assert build('roots = "kirjasto"' + grammar, forms)["kirjaston"] == "kirjasto #n"
    counts["kirjasto"] = 10_000
    assert build(grammar, forms, frequencies=counts)["kirjaston"] == "kirjasto #n"


def test_a_compound_is_cut_into_its_lemmas_and_its_link(build):
    grammar = """[compounds]
        heads = "noun"
        bare = "noun"
        links = [{ part = "noun", form = "n" }]"""
    lemmas = "kirja kauppa talo kirjakauppa talonkirja".split()
    table = build(NOUNS + grammar, {lemma: f"{lemma}n" for lemma in lemmas})
    assert table["kirjakauppan"] == "kirja kauppa #n"
    assert table["talonkirja"] == "talo #n kirja"


@pytest.mark.parametrize(
    ("name", "lemma", "form", "morphemes"),
    [
        ("fin", "katu", "kaduillamme", "katu #i #lla #mme"),
        ("fi", "nainen", "naiselle", "nainen #lle"),
        ("spa", "hablar", "hablándome", "hablar #ando #me"),
        ("deu", "Kind", "Kindern", "Kind #er #n"),
        ("rus", "книга", "книгами", "книг #ами"),
    ],
)
def test_a_bundled_grammar_is_used_by_name(build, name, lemma, form, morphemes):
    assert build(name, {lemma: form}, name)[form] == morphemes


@pytest.mark.parametrize("name", bundled_grammars())
def test_every_bundled_grammar_is_sound(name):
    assert read_grammar(name).slots


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("slot = 1" + NOUNS, "slot: .*slots"),
        (NOUNS.replace("case?", "cas?"), r"classes\.noun\.orders: there is no slot or group 'cas'"),
        (NOUNS.replace('"i"', "3"), r"slots\.plural: "),
        (NOUNS.replace('"i"', '"-i"'), r"slots\.plural: '-i' has a stray mark"),
        (NOUNS + "changes = ['a(>o']", r"classes\.noun\.changes: a\( is no valid regex"),
        (NOUNS + "changes = ['a$']", r"classes\.noun\.changes: a\$ is no rule"),
        (NOUNS + '[regular]\n"verb>noun" = "ja"', "there is no class 'verb'"),
        ('[slots]\ncase = "n"\n', "classes: there is no word class"),
        (NOUNS + "orders = \n", "line 9"),
        (NOUNS + "capital = 1", r"classes\.noun\.capital: give true or false"),
        (NOUNS + 'of = "noun"', "there is no word class"),
        (NOUNS + "[classes.verb]", r"classes\.verb\.orders: list the slots"),
        (NOUNS + '[compounds]\nbare = "noun"', "compounds: heads is missing"),
        (NOUNS + '[compounds]\nheads = "noun"\nlinks = [{}]', r"links\.1\.part: this is missing"),
        ('letters = "[a-z]"' + NOUNS, "letters: give the letters without brackets"),
        ("roots = " + "[" * 5000 + "]" * 5000 + NOUNS, "nested too deeply"),
        ("roots = " + "9" * 5000 + NOUNS, "digits"),
        ("a" + ".a" * 20_000 + " = 1" + NOUNS, "parts"),
        (f"forbidden = '{'(' * 5000}a{')' * 5000}'" + NOUNS, "forbidden: .* is no valid regex"),
        ("forbidden = '((a{90}){90}){90}'" + NOUNS, "repeats more than any word"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_named_with_its_file_and_key(build, grammar, message):
    with pytest.raises(MorphPieceError, match=rf"grammar\.toml.*{message}"):
        build(grammar, {"talo": "talon"})


def test_a_regex_that_backtracks_is_stopped(build):
    with pytest.raises(MorphPieceError, match="takes too long"):
        build(NOUNS + r"changes = ['^(a|aa|.)+\1\d>o']", {"a" * 60: "a" * 60 + "n"})


def test_a_repeated_group_is_a_rule_like_any_other(build):
    table = build(NOUNS + r"changes = ['^((?:[^a]+a)+)kka$>\1ko']", {"takka": "takoissa"})
    assert table["takoissa"] == "takka #i #ssa"


@pytest.mark.parametrize(("name", "remedy"), [("finish", "finnish"), ("English", "learned")])
def test_a_name_without_a_grammar_is_refused(build, name, remedy):
    with pytest.raises(MorphPieceError, match=f"no bundled grammar '{name}'; .*{remedy}"):
        build(name, {"talo": "talon"})


@pytest.mark.parametrize("name", ["Finnish", "fi-FI", "fi", "fin-v2"])
def test_a_grammar_goes_by_any_name_of_its_language(name, recwarn):
    assert read_grammar(name).text == read_grammar("fin").text and not recwarn


def test_a_table_in_which_hardly_a_word_is_split_says_so(write):
    lemmas = [f"{a}a{b}o" for a in "hjklmpr" for b in "lt"]

    def report(inflected):
        rows = [f"{each}\t{each}" for each in lemmas] + [f"{each}\t{each}n" for each in inflected]
        source = write("\n".join(["lemma\tform", *rows]))
        return str(MorphTable.build(source, language="fin", grammar="fin").report)

    assert "hardly a word is split (1.07 morphemes a word)" in report(lemmas[:1])
    assert "hardly" not in report(lemmas)


def test_no_output_appears_unless_all_do(write, tmp_path):
    source, grammar = write("lemma\tform\ntalo\ttalon\n"), write("My notes.\n", "notes.toml")
    for dropped, saved in ((tmp_path / "d.tsv", grammar), (tmp_path / "d.tsv", tmp_path / "d.tsv")):
        with pytest.raises(MorphPieceError):
            MorphTable.build(source, language="fin", dropped=dropped, save_grammar=saved)
        assert not dropped.exists() and grammar.read_text("utf-8") == "My notes.\n"


def test_a_learned_grammar_can_be_corrected_and_used(write, tmp_path):
    lemmas = [f"{a}a{b}o" for a in "hjklmprv" for b in "hjklmprv"]
    endings = "n lla lle ssa sta".split()
    rows = [f"{lemma}\t{lemma}{ending}" for lemma in lemmas for ending in endings]
    source, grammar = write("\n".join(["lemma\tform", *rows])), tmp_path / "learned.toml"
    learned = MorphTable.build(source, language="fin", save_grammar=grammar)
    assert learned["kalossa"] == ("kalo", "#ssa")
    assert MorphTable.build(source, language="fin", grammar=grammar) == learned

    grammar.write_text(re.sub(r"\bssa\b", "", grammar.read_text("utf-8")), "utf-8")
    assert MorphTable.build(source, language="fin", grammar=grammar)["kalossa"] == ("kalossa",)


def test_a_large_lexicon_teaches_a_grammar_that_reads_unlisted_words(write):
    syllables = [a + b for a in "hklmprtv" for b in "aeou"]
    lemmas = [f"{a}{b}ri{c}" for a in syllables for b in syllables for c in ("o", "u")]
    forms = {lemma + end: lemma for lemma in lemmas for end in ("", "n", "ssa", "lle")}
    del forms["kalariossa"]
    source = write("\n".join(["lemma\tform", *(f"{b}\t{a}" for a, b in forms.items())]))
    counts = dict.fromkeys([*forms, "kalariossa"], 1)
    table = MorphTable.build(source, language="fin", frequencies=counts)
    assert table.entry("kalariossa")[1:3] == (("kalario", "#ssa"), "analogy")


def test_max_entries_keeps_frequent_words_with_their_stems_and_the_overrides(build, write):
    forms = {lemma: f"{lemma}n {lemma}ssa" for lemma in ("talo", "katto", "pallo")}
    counts = {"talon": 90, "talossa": 80, "talo": 1, "katton": 2, "pallon": 1}
    overrides = write("harvinainen\n", "overrides.tsv")
    table = build(NOUNS, forms, frequencies=counts, max_entries=5, overrides=overrides)
    assert len(table) == 5 and {"talo", "talon", "talossa", "harvinainen"} <= table.keys()
    with pytest.raises(MorphPieceError, match="max_entries is 0"):
        build(NOUNS, forms, max_entries=0)


def test_marks_that_running_text_lacks_come_off(write):
    source = write("lemma\tform\nbóna\tbónile\nhámba\thámbile\nfúnda\tfúndile\n")
    assert "hambile" in MorphTable.build(source, language="zul")
    assert "hambile" not in MorphTable.build(source, language="qaa")
    counts = dict.fromkeys("bona bonile hamba hambile funda fundile".split(), 1)
    assert "hambile" in MorphTable.build(source, language="qaa", frequencies=counts)


def test_a_copy_of_a_grammar_is_saved_again_until_it_is_changed(build, tmp_path):
    copy = tmp_path / "copy.toml"
    for _ in range(2):
        build("fin", {"talo": "talon"}, save_grammar=copy)
    assert read_grammar(copy).slots == read_grammar("fin").slots
    copy.write_text(changed := copy.read_text("utf-8") + "# Mine.\n", "utf-8")
    with pytest.raises(MorphPieceError, match="your corrections"):
        build("fin", {"talo": "talon"}, save_grammar=copy)
    assert copy.read_text("utf-8") == changed
