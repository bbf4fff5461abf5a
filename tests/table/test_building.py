"""From derivations, paradigms and overrides to entries."""

import itertools

import pytest

from morphpiece import MorphPieceError, MorphTable
from morphpiece.core.morphemes import role_of


@pytest.fixture
def build(write):
    def built(derivations="", inflections="", **options):
        """Derivations as `parent word affix`, inflections as `lemma form pieces`."""
        steps = [line.split() for line in derivations.split(",") if line]
        forms = [line.split() for line in inflections.split(",") if line]
        texts = {
            "derivations": "".join(
                f"{parent}\t{word}\tN\tN\t{affix.strip('#')}\t{role_of(affix).name.lower()}\n"
                for parent, word, affix in steps
            ),
            "inflections": "".join(
                f"{lemma}\t{form}\tV;X\t{split}\n" for lemma, form, split in forms
            ),
        }
        sources = [write(text, name) for name, text in texts.items() if text]
        table = MorphTable.build(sources, language="eng", **options)
        return {word: " ".join(morphemes) for word, morphemes in table.items()}

    return built


def test_derivations_chain_to_the_root_with_inflections_on_top(build):
    table = build("gage engage en#, engage disengage dis#", "disengage disengages disengage|s")
    assert (table["disengages"], table["gage"]) == ("dis# en# gage #s", "gage")


def test_a_cycle_breaks_at_its_shortest_word(build):
    assert build("edit editor #or, editor edit #t")["editor"] == "edit #or"


def test_the_parent_that_spells_the_word_wins(build):
    assert build("compact decompress de#, compress decompress de#")["decompress"] == "de# compress"


def test_a_word_far_commoner_than_its_parent_is_a_root(build):
    rows, counts = "hap happy #y, rain rainy #y", {"happy": 900, "hap": 3, "rain": 50, "rainy": 9}
    table = build(rows, frequencies=counts)
    assert (table["happy"], table["rainy"]) == ("happy", "rain #y")


def test_an_obsolete_lemma_loses_to_a_common_one(build):
    rows = "aske asked aske|ed, ask asked ask|ed, walk walked walk|ed, bake baked bake|ed"
    rows += ", move moved move|ed, like liked like|ed"
    assert build("", rows, frequencies={"ask": 90, "asked": 80, "x": 0.01})["asked"] == "ask #ed"


def test_function_words_and_irregular_forms_stay_whole(build):
    table = build("no not #t", "a as a|s, go went -, cat cats cat|s")
    assert [table[word] for word in ("not", "as", "went")] == ["not", "as", "went"]


def test_neoclassical_roots_are_split_by_rule(build):
    table = build("cell photocell photo#, radio radiograph #graph, photograph photographer #er")
    assert table["photographer"] == "photo# #graph #er"


def test_a_derivation_deeper_than_the_limit_starts_a_new_root(build):
    words = ["cat" + "s" * depth for depth in range(40)]
    table = build(",".join(f"{a} {b} #s" for a, b in itertools.pairwise(words)))
    assert max(len(split.split()) for split in table.values()) == 32


def test_overrides_win_and_reach_derived_words(build, write):
    overrides = write("number\n!#th\nwebsite\tweb # site\n", "overrides.tsv")
    table = build(
        "numb number #er, warm warmth #th", "number numbers number|s", overrides=overrides
    )
    assert [table[w] for w in ("numbers", "warmth", "website")] == [
        "number #s",
        "warmth",
        "web site",
    ]


def test_a_bad_override_is_named_with_its_line(build, write):
    with pytest.raises(MorphPieceError, match="overrides.tsv:2: .*to ban it"):
        build("numb number #er", overrides=write("number\nun#\n", "overrides.tsv"))


def from_forms(write, language, pairs):
    path = write("lemma,form\n" + "".join(f"{lemma},{form}\n" for lemma, form in pairs))
    return {
        word: " ".join(split) for word, split in MorphTable.build(path, language=language).items()
    }


def test_endings_become_chains(write):
    lemmas = "talo koulu auto pallo kello laulu sohvo taulu juusto varjo".split()
    endings = itertools.product(
        ("", "i"), ("ssa", "sta", "lla", "lta", "na"), ("", "mme", "nne", "si")
    )
    pairs = [(lemma, lemma + "".join(chain)) for chain in endings for lemma in lemmas]
    assert from_forms(write, "fin", pairs)["taloissamme"] == "talo #i #ssa #mme"


def test_circumfixes_citation_endings_and_suppletion(write):
    bases = "spiel mach kauf lern such leb hol frag".split()
    frames = ("ge{}t", "{}e", "{}st", "{}t")
    pairs = [(f"{base}en", frame.format(base)) for base in bases for frame in frames]
    table = from_forms(write, "deu", [*pairs, ("sein", "war")])
    assert [table[w] for w in ("gespielt", "spielst", "war")] == [
        "ge# spielen #t",
        "spielen #st",
        "war",
    ]
