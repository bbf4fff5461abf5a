"""The tokenizers that ship. Models are trained on their ids, so a pin here must never change."""

import hashlib
import json

import pytest

from conftest import FIXTURES, ROOT
from morphpiece import MorphTable, Tokenizer, languages
from morphpiece.recipes.recipe import read_recipe
from morphpiece.table.building.overrides import read_overrides

PINS = json.loads((FIXTURES / "bundled.json").read_bytes())
FIVE_WORDS = "batting disengage archeologists decompress photographers"


def test_every_bundled_name_is_pinned():
    assert languages() == list(PINS) and len(PINS) >= 16


@pytest.mark.parametrize("name", PINS)
def test_ids_are_frozen(name):
    tokenizer, pin = Tokenizer.from_pretrained(name), PINS[name]
    assert tokenizer.fingerprint == pin["fingerprint"]
    assert " ".join(tokenizer.tokenize(pin["text"])) == pin["tokens"]
    # Listed words run together, which reaches the analyzer and the fallback as well.
    words = tokenizer._model.morphology.lookup.words.texts[::97]
    pairs = zip(words, reversed(words), strict=True)
    text = " ".join(f"{a} {a.title()}, {a}{b[-3:]} {a}{b}" for a, b in pairs)
    ids = tokenizer.encode(text)
    assert hashlib.sha256(str(ids).encode()).hexdigest()[:16] == pin["ids"]
    assert tokenizer.decode(ids) == text


@pytest.mark.parametrize("name", PINS)
def test_a_folder_has_its_recipe_overrides_and_notice(name):
    folder = ROOT / "morphtables" / name
    tokenizer = Tokenizer.from_pretrained(name)
    assert tokenizer.vocab_size == read_recipe(folder).training["vocab_size"]
    assert "| licence |" in (folder / "NOTICE.md").read_text("utf-8")
    for word, entry in read_overrides(folder / "overrides.tsv").entries.items():
        assert tokenizer.analyze(word).morphemes == entry.morphemes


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
    german = Tokenizer.from_pretrained("de")
    assert german.tokenize("Kindern")[0] == "Kind"
    assert german.token_to_id("Tür") in german.encode("Haustüren")


def test_a_table_is_recovered_from_its_tokenizer():
    table = MorphTable.from_pretrained("mon")
    assert table["номын"] == ("ном", "#ын") and table.entry("номын").source.startswith("hunspell")
