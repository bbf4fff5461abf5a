import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import FIXTURES, on_python, train
from morphpiece import Analyzer, MorphPieceError, MorphTable
from morphpiece.analyzer.seams import learn_seams, seam_odds
from morphpiece.core.alignment import align
from morphpiece.table.workbench import induce


def morphemes(analyzer, word, **options):
    analysis = analyzer.analyze(word, **options)
    return analysis and " ".join(analysis.morphemes)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("reblogging", "re# blog #ing"),
        ("untidiness", "un# tidy #ness"),
        ("unmarried", "un# marry #ed"),
        ("rebaking", "re# bake #ing"),
        ("doghouses", "dog house #s"),
    ],
)
def test_unseen_words_are_analysed_and_spelled(analyzer, word, expected):
    assert morphemes(analyzer, word) == expected
    assert analyzer.generate(expected.split()) == word


def test_an_unknown_stem_needs_guessing(analyzer):
    assert analyzer.analyze("snogging") is None
    assert morphemes(analyzer, "snogging", guess=True) == "snog #ing"
    assert analyzer.generate(["snog", "#ing"]) == "snogging"


def test_umlaut_gradation_and_links_are_learned():
    entries = {
        **{"Häuser": "Haus #er", "Haus": "Haus", "Häusern": "Haus #er #n", "Männer": "Mann #er"},
        **{"Amtshaus": "Amt #s Haus", "Amtsmann": "Amt #s Mann", "Ratsmann": "Rat #s Mann"},
        **{"kadulla": "katu #lla", "sadulla": "satu #lla", "kadussa": "katu #ssa", "katu": "katu"},
    }
    analyzer = Analyzer.train(MorphTable.from_entries(entries, language="qaa"))
    assert morphemes(analyzer, "Ratshäusern") == "Rat #s Haus #er #n"
    assert analyzer.generate(["satu", "#ssa"]) == "sadussa"


def test_alternatives_are_distinct_and_ranked(analyzer):
    found = analyzer.alternatives("hoping", guess=True)
    assert found[0][0] == analyzer.analyze("hoping")
    assert len({analysis.morphemes for analysis, _ in found}) == len(found) > 1
    assert [cost for _, cost in found] == sorted(cost for _, cost in found)


@pytest.fixture(scope="module")
def silent_pair(english_table):
    """With morphemes that have no surface."""
    silent = {word: f"{word} #ed" for word in ("put", "cut", "hit", "unlet")} | {
        "set": "set #s #ed"
    }
    analyzer = Analyzer.train(MorphTable.from_entries({**english_table, **silent}, language="eng"))
    return analyzer, on_python(analyzer)


@given(st.lists(st.sampled_from("un re put set hop p ing ed d s e rain coat i ness a".split())))
def test_the_engines_agree(silent_pair, parts):
    assert silent_pair[0].analyze("".join(parts)) == silent_pair[1].analyze("".join(parts))


@pytest.mark.parametrize("first_letters", ["a", "а", "一", "𐐨", "aа一𐐨"])
def test_every_stem_is_found_in_any_script_and_at_any_length(first_letters):
    chance = random.Random(0)
    letters = [chr(ord(first) + at) for first in first_letters for at in range(26)]
    suffix = letters[0]
    stems = {"".join(chance.choices(letters, k=chance.choice([2, 3, 5, 63]))) for _ in range(300)}
    entries = {stem + suffix: [stem, f"#{suffix}"] for stem in stems}
    analyzer = Analyzer.train(MorphTable.from_entries(entries, language="quz"))
    words = sorted([*stems, *entries])
    found = [analyzer.analyze(word) for word in words]
    assert all(found) and found == list(map(on_python(analyzer).analyze, words))


def test_a_highly_ambiguous_word_ends():
    entries = {"lar" * count: ["lar", *["#lar"] * (count - 1)] for count in range(1, 5)}
    table = MorphTable.from_entries(entries | {"la": "la #r", "r": "r"}, language="tur")
    assert Analyzer.train(table).analyze("lar" * 20, guess=True).spans[-1][1] == 60


def test_a_foma_grammar_serves_in_training(tmp_path):
    Analyzer.from_att(FIXTURES / "foma.att", language="eng", prefix_marks="=").save(tmp_path / "a")
    analyzer = Analyzer.load(tmp_path / "a")
    assert morphemes(analyzer, "uncarried") == "un# carry #ed"
    assert morphemes(analyzer, "sautéing") == "sauté #ing"
    assert analyzer.analyze("bating") is None
    assert (
        train(analyzer=analyzer).tokenize("Batting raincoats")
        == "<cap> bat #ing rain # coat #s".split()
    )


@pytest.mark.parametrize("epsilon", ["@0@", "@_EPSILON_SYMBOL_@", "<eps>", "<epsilon>"])
@pytest.mark.parametrize("inverted", [False, True])
def test_spellings_of_epsilon_tags_weights_and_cycles(write, epsilon, inverted):
    arcs = [
        (0, 0, epsilon, epsilon, 0),
        (0, 1, "cat", "cat", 1.5),
        (0, 1, "kat", "cat", 2.5),
        (0, 1, "@_SPACE_@", "@_SPACE_@", 0),
        (1, 2, "+N", epsilon, 0),
        (2, 1, epsilon, epsilon, 0),
        (2, 3, "+Pl", "s", 0.25),
    ]
    lines = [(a, b, *(lower, upper)[:: 1 if inverted else -1], w) for a, b, upper, lower, w in arcs]
    path = write("\r\n".join(["\t".join(map(str, line)) for line in lines] + ["2", "3\t0.0", ""]))
    with pytest.warns(UserWarning, match="with a space"):
        analyzer = Analyzer.from_att(path, language="eng", suffix_marks=["+Pl"])
    assert morphemes(analyzer, "cat") == "cat"
    ranked = [(" ".join(each.morphemes), cost) for each, cost in analyzer.alternatives("cats")]
    assert ranked == [("cat #s", 1.75), ("kat #s", 2.75)]


def test_wildcards_are_left_out_with_a_warning(write):
    path = write(
        "0\t0\t@_IDENTITY_SYMBOL_@\t@_IDENTITY_SYMBOL_@\n0\t1\ta\ta\n1\t2\t+\t@0@\n2\t3\ts\ts\n3\n"
    )
    with pytest.warns(UserWarning, match="wildcards"):
        assert morphemes(Analyzer.from_att(path, language="eng"), "as") == "a #s"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("0\t1\ta\ta\n1\t2\tb\n", ":2: it has 3 cells"),
        ("0\t1\ta\ta\nx\t2\tb\tb\n", ":2: 'x' is not a state"),
        ("0\t1\ta\ta\theavy\n1\n", ":1: 'heavy' is not a weight"),
        ("0\t1\t@P.NUM.SG@\t@P.NUM.SG@\n1\n", ":1: .*`eliminate flags`"),
        ("0\t1\ta\ta\n", "no final state"),
        ("0\t1\ta\ta\n1\n", "none of the boundary symbols"),
    ],
)
def test_a_malformed_transducer_is_named_with_its_line(write, text, cause):
    with pytest.raises(MorphPieceError, match=cause):
        Analyzer.from_att(write(text), language="eng")


def test_morfessor_induces_an_ordinary_table(english_table, write):
    annotations = write("walking\twalk+ing\n")
    first, second = (induce(english_table, language="eng", annotations=annotations) for _ in "12")
    assert dict(first) == dict(second) and len(first) == len(english_table)
    assert first["walking"] == ("walk", "#ing") and first["painting"] == ("paint", "#ing")
    assert len(induce(english_table, language="eng", types=50)) == len(english_table)


def test_a_change_inside_a_stem_is_charged_to_the_stem():
    assert align("asígname", ["asignar", "#á", "#me"]) == ((0, 5), (5, 6), (6, 8))


@pytest.mark.parametrize("text", ["12 + 34", "a" * 65])
def test_inducing_no_entry_is_an_error(text):
    with pytest.raises(MorphPieceError, match="the corpus has"):
        induce([text], language="eng")


def test_the_table_s_cuts_are_likelier_than_other_places(english_table):
    odds = seam_odds(learn_seams(english_table), "snogging")
    assert max(odds) == odds[len("snogg") - 1] > 0


def test_a_saved_analyzer_guesses_as_it_did(analyzer, tmp_path):
    analyzer.save(tmp_path / "saved.fst")
    readings = Analyzer.load(tmp_path / "saved.fst").alternatives("snogging", guess=True)
    assert readings == analyzer.alternatives("snogging", guess=True)


def test_seams_are_read_as_they_were_written():
    stored = Analyzer.load(FIXTURES / "analyzer-v1-seams.fst")
    (best, cost), *_ = stored.alternatives("snogging", guess=True)
    assert (best.morphemes, cost) == (("snog", "#ing"), 18.1)
