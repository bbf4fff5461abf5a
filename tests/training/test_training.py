import random
import warnings

import pytest

from conftest import DATA, train
from morphpiece import MorphPieceError, MorphTable, Tokenizer
from morphpiece.table.entry import Entry


def made_up_words(count):
    chance = random.Random(0)
    return ["".join(chance.choices("ptkaeiou", k=7)) for _ in range(count)]


@pytest.mark.parametrize("fallback", ["bpe", "wordpiece", "unigram"])
@pytest.mark.parametrize("size", [300, 457, 900])
def test_the_vocabulary_is_filled_exactly(english_table, fallback, size):
    texts = made_up_words(1500)
    tokenizer = Tokenizer.train(texts, table=english_table, vocab_size=size, fallback=fallback)
    assert tokenizer.vocab_size == size
    assert tokenizer.decode(tokenizer.encode("batting pata")) == "batting pata"


def test_the_fallbacks_cut_differently():
    words = made_up_words(600)
    tokenizers = [
        Tokenizer.train(words[:400], vocab_size=450, fallback=name)
        for name in ("bpe", "wordpiece", "unigram")
    ]
    assert len({tuple(each.tokenize(" ".join(words[400:]))) for each in tokenizers}) == 3
    for word in words[400:]:
        first = tokenizers[1].tokenize(word)[0]
        assert all(word[:end] not in tokenizers[1].vocab() for end in range(len(first) + 1, 8))


def test_the_bpe_learns_only_from_what_morphology_leaves(english_table):
    texts = ["batting zorblax"] * 50
    vocabulary = Tokenizer.train(texts, table=english_table, vocab_size=600).vocab()
    assert "zorblax" in vocabulary and "batting" not in vocabulary


def test_keep_whole_changes_tokens_but_not_analyses(english_table):
    tokenizer = Tokenizer.train(["batting"] * 3 + ["walked"], table=english_table, keep_whole=1)
    assert tokenizer.tokenize("batting walked") == ["batting", "walk", "#ed"]
    assert tokenizer.analyze("batting").morphemes == ("bat", "#ing")


@pytest.mark.parametrize(
    ("digits", "tokens"),
    [("single", "1 2 3 4 5 .## 0 0 7 8"), ("r2l", "12 345 .## 0 078"), ("l2r", "123 45 .## 007 8")],
)
def test_digits(digits, tokens):
    tokenizer = Tokenizer.train(["1.5 2.5"], digits=digits)
    assert tokenizer.tokenize("12345.0078") == tokens.split()


def test_learned_digits_are_merged():
    assert Tokenizer.train(["2021"] * 3, digits="learned").tokenize("2021") == ["2021"]


def test_normalisation_is_opt_in_and_keeps_offsets(english_table):
    tokenizer = train(table=english_table, normalize=["nfkc", "lower", "whitespace"])
    text = "The  ﬁle\nWALKED"
    ids, spans = tokenizer.encode_with_offsets(text)
    assert tokenizer.decode(ids) == "the file walked"
    assert [text[slice(*span)] for span in spans[-2:]] == ["WALK", "ED"]


def test_counts_train_as_their_text_does():
    from_text = Tokenizer.train(["the cat, the dog"])
    assert (
        Tokenizer.train(counts={"the": 2, "cat,": 1, "dog": 1}).fingerprint == from_text.fingerprint
    )


def test_each_table_keeps_its_casing_and_the_earlier_wins(english_table):
    turkish = MorphTable.from_entries({"ışıklar": "ışık #lar", "cats": "ca #ts"}, language="tur")
    english = MorphTable.from_entries({**english_table, "inks": "ink #s"}, language="eng")
    tokenizer = Tokenizer.train(["Işıklar Inks"], table=[turkish, english])
    assert tokenizer.tokenize("Işıklar Inks cats") == "<cap> ışık #lar <cap2> ink #s ca #ts".split()
    assert tokenizer.analyze("blogging").source == "fst"


def test_the_commonest_reading_takes_a_shared_word(write):
    def table(language, rows, counts):
        return MorphTable.build(write(rows), language=language, frequencies=counts)

    hungarian = table("hun", "his\thiú #s\nmost\tmo #st\n", {"his": 1, "most": 90, "a": 909})
    english = table("eng", "his\this\nmost\tmost\ncats\tcat #s\n", {"his": 2, "most": 1, "a": 97})
    earlier = Tokenizer.train(["a"], table=[hungarian, english], shared_words="earlier")
    commonest = Tokenizer.train(["a"], table=[hungarian, english])
    assert earlier.tokenize("his most") == ["hiú", "#s", "mo", "#st"]
    assert commonest.tokenize("his most") == ["his", "mo", "#st"]
    lookup = commonest._model.morphology.lookup
    assert lookup.frequency_of(lookup.rows["his"]) == pytest.approx(0.02, rel=0.002)


def test_a_table_without_frequencies_takes_only_what_no_earlier_table_has():
    def table(language, frequency, **splits):
        entries = [Entry(w, tuple(m.split()), frequency=frequency) for w, m in splits.items()]
        return MorphTable(entries, language=language)

    tables = [
        table("hun", 1e-6, his="hiú #s"),
        table("fin", 0.0, his="hi #s", most="mo #st"),
        table("eng", 1e-3, his="his", most="most"),
    ]
    tokenizer = Tokenizer.train(["a"], table=tables)
    assert tokenizer.tokenize("his most") == ["his", "mo", "#st"]


def test_training_without_morphology_says_so_unless_that_was_asked_for(english_table):
    with pytest.warns(UserWarning, match="there is no table") as caught:
        Tokenizer.train(["a"])
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        Tokenizer.train(["a"], analyzer=None)
        Tokenizer.train(["a"], table=english_table)


def test_no_word_is_commonest_without_frequencies(english_table):
    with pytest.raises(MorphPieceError, match="the eng table has no frequencies.*wordfreq:eng"):
        Tokenizer.train(["a"], table=[english_table] * 2, shared_words="commonest")


def test_unigram_training_takes_huge_counts():
    counts = dict.fromkeys(made_up_words(50), 10**12)
    assert Tokenizer.train(counts=counts, fallback="unigram", vocab_size=450).vocab_size == 450


def test_inner_characters_stay_in_their_word():
    table = MorphTable.from_entries({"t'antakuna": "t'anta #kuna"}, language="quz")
    assert Tokenizer.train(["t'anta"], table=table).tokenize("t'antakuna") == ["t'anta", "#kuna"]


def test_an_edited_row_is_honoured(tmp_path):
    import sqlite_utils

    MorphTable.build(DATA / "english.tsv", language="eng").save(tmp_path / "table.db")
    database = sqlite_utils.Database(tmp_path / "table.db")
    database["entries"].update("cats", {"morphemes": "cats"})
    database.close()
    assert train(table=MorphTable.load(tmp_path / "table.db")).analyze("cats").morphemes == (
        "cats",
    )


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        ("a bare string", {}, "one string"),
        ([], {}, "corpus is empty"),
        ([b"bytes"], {}, "give str"),
        (None, {"counts": {"cat": -1}}, "whole number"),
        (["a"], {"vocab_size": 100}, "too small.*give 2"),
        (["a"], {"digits": "roman"}, "choose from single"),
        (["a"], {"fallback": "other"}, "choose from bpe"),
        (["a"], {"shared_words": "later"}, "choose from earlier"),
        (["a"], {"normalize": "nfd"}, "choose from nfc"),
        (["a"], {"table": "eng"}, "expected a MorphTable"),
        (["a"], {"special_tokens": ["two words"]}, "no white space"),
        (["a"], {"special_tokens": ["<glue>"]}, "printed like an ordinary token"),
        (["cat cat"], {"special_tokens": ["cat"]}, "printed like an ordinary token"),
    ],
)
def test_bad_options_name_their_cause(texts, options, cause):
    with pytest.raises(MorphPieceError, match=cause):
        Tokenizer.train(texts, **options)


def test_a_rare_name_does_not_take_another_table_s_common_word_with_a_capital():
    def table(language, word, morphemes, frequency):
        return MorphTable([Entry(word, morphemes, frequency=frequency)], language=language)

    tables = [table("fin", "Even", ("Eve", "#n"), 1e-6), table("eng", "even", ("even",), 1e-3)]
    for shared, expected in (("commonest", ("even",)), ("earlier", ("Eve", "#n"))):
        joint = Tokenizer.train(["Even so"], table=tables, shared_words=shared)
        assert joint.analyze("Even").morphemes == expected
