"""The tokenizers that ship. Models are trained on their ids, so a pin here must never change."""

import hashlib
import json

import pytest

from conftest import FIXTURES, ROOT, command
from morphpiece import MorphTable, Tokenizer, languages
from morphpiece.recipes.recipe import read_recipe
from morphpiece.table.building.overrides import read_overrides

PINS = json.loads((FIXTURES / "bundled.json").read_bytes())
NEWEST = languages(newest=True)
FIVE_WORDS = "batting disengage archeologists decompress photographers"


def test_every_bundled_name_is_pinned():
    assert languages() == list(PINS)


def test_the_newest_build_of_each_language_can_be_told():
    assert {"eng-v2", "ukr"} <= set(NEWEST) and "eng" not in NEWEST
    assert len(NEWEST) == len({name[:3] for name in PINS})
    listed = command("languages").stdout.decode().splitlines()
    assert {"eng\tEnglish", "eng-v2\tEnglish\tnewest", "ukr\tUkrainian\tnewest"} <= set(listed)
    assert len(command("languages", "--newest").stdout.splitlines()) == len(NEWEST)


@pytest.mark.parametrize("name", PINS)
def test_ids_are_frozen(name):
    tokenizer, pin = Tokenizer.from_pretrained(name if "-" in name else f"{name}-v1"), PINS[name]
    assert tokenizer.fingerprint == pin["fingerprint"]
    assert " ".join(tokenizer.tokenize(pin["text"])) == pin["tokens"]
    # Listed words run together, which reaches the analyzer and the fallback as well.
    words = tokenizer._model.morphology.lookup.words.texts[::97]
    pairs = zip(words, reversed(words), strict=True)
    text = " ".join(f"{a} {a.title()}, {a}{b[-3:]} {a}{b}" for a, b in pairs)
    ids = tokenizer.encode(text)
    assert hashlib.sha256(str(ids).encode()).hexdigest()[:16] == pin["ids"]
    assert tokenizer.decode(ids) == text


@pytest.mark.parametrize("name", NEWEST)
def test_the_newest_build_is_what_its_folder_describes(name):
    recipe, tokenizer = (
        read_recipe(ROOT / "morphtables" / name[:3]),
        Tokenizer.from_pretrained(name),
    )
    assert tokenizer.vocab_size == recipe.training["vocab_size"]
    assert tokenizer.info()["format_version"] in (2, 3)
    assert any(tokenizer._model.morphology.lookup.frequencies)
    notice = recipe.path.with_name("NOTICE.md").read_text("utf-8")
    assert "| licence |" in notice and f"`{name}.morphpiece`" in notice
    assert all(len(package["sha256"]) == 64 for package in recipe.packages.values())
    for word, entry in read_overrides(recipe.overrides).entries.items():
        assert tokenizer.analyze(word).morphemes == entry.morphemes


@pytest.mark.parametrize(
    ("name", "word", "morphemes"),
    [
        ("fra-v2", "Poutine", "Poutine"),
        ("fra-v2", "parlementaire", "parlement #aire"),
        ("spa-v2", "marcada", "marcar #ada"),
        ("hun-v2", "kormány", "kormány"),
        ("deu-v2", "zwischen", "zwischen"),
        ("rus-v2", "стать", "ста #ть"),
        ("pol-v2", "Moskwy", "Moskw #y"),
        ("hbs-v2", "године", "годин #е"),
        ("eng-v2", "bagpipes", "bag pipe #s"),
        ("fas-v2", "افراد", "فرد #ها"),
        ("fas-v2", "آبي", "آب #ی"),
    ],
)
def test_the_second_builds_mend_the_first(name, word, morphemes):
    assert Tokenizer.from_pretrained(name).analyze(word).morphemes == tuple(morphemes.split())


def test_persian_has_no_morpheme_in_arabic_letters():
    def arabic(name):
        morphemes = Tokenizer.from_pretrained(name)._model.morphology.lookup.morphemes.texts
        return [each for each in morphemes if {"ي", "ك"} & set(each)]

    assert arabic("fas-v1") and not arabic("persian")


def test_the_five_words_have_no_override(eng):
    related = {*FIVE_WORDS.split(), *(token.strip("#") for token in eng.tokenize(FIVE_WORDS))}
    related |= {"engage", "archeology", "archeologist", "photograph", "photographer"}
    assert related.isdisjoint(read_overrides(ROOT / "morphtables/eng/overrides.tsv").entries)


def test_english_roots_and_names_stay_whole(eng):
    for word in "happy number morning series former went Williams Texas".split():
        assert eng.tokenize(word) == [word]
    for word in ("Zorblax", "recieve", "Schadenfreudig"):
        assert eng.analyze(word).source == "fallback"


def test_english_splits_unlisted_words(eng):
    tokens = "un# friend #able <cap> de# compress #or #s re# blog #ing"
    assert eng.tokenize("unfriendable Decompressors reblogging") == tokens.split()


def test_german_nouns_need_no_marker():
    german = Tokenizer.from_pretrained("deu-v1")
    assert german.tokenize("Kindern")[0] == "Kind"
    assert german.token_to_id("Tür") in german.encode("Haustüren")


def test_a_table_is_recovered_from_its_tokenizer():
    table = MorphTable.from_pretrained("mon-v1")
    assert table["номын"] == ("ном", "#ын") and table.entry("номын").source.startswith("hunspell")
