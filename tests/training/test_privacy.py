"""A tokenizer is published, so it must not spell what its corpus says only once."""

import random

import pytest

from conftest import DATA
from morphpiece import Tokenizer
from morphpiece.portable import distil
from morphpiece.training.cased_counts import training_counts

LINES = (DATA / "english.txt").read_text("utf-8").splitlines()
SECRET = "zqxjkvbwpt"
ONCE = [
    f"the password is {SECRET}",
    "Qjzvw'xkqz said jqvjqvjqv, 90817263 and ~^|^~|| to Wxq'zj",
    "qu'elle пщжфыц 機密文書 😀\ufe01\ufe05\ufe03\ufe09\ufe02",
]


def spelled(tokenizer):
    return {tokenizer.decode([at]).strip() for at in range(tokenizer.vocab_size)}


def given_away(make):
    """The tokens of several characters that the lines of `ONCE` add, and only one word holds."""
    added = spelled(make([*LINES, *ONCE])) - spelled(make(LINES))
    words = " ".join([*LINES, *ONCE]).split()
    return {
        text
        for text in added
        if len(text) > 1 and text in " ".join(ONCE) and sum(text in word for word in words) < 2
    }


@pytest.mark.parametrize("fallback", ["bpe", "wordpiece", "unigram"])
@pytest.mark.parametrize("keep_whole", [0, 10_000])
def test_training_learns_no_token_from_one_occurrence(english_table, fallback, keep_whole):
    options = {"fallback": fallback, "keep_whole": keep_whole, "digits": "learned"}
    assert not given_away(lambda texts: Tokenizer.train(texts, table=english_table, **options))


@pytest.mark.parametrize("strict", [False, True])
def test_distilling_learns_no_token_from_one_occurrence(small, strict):
    assert not given_away(lambda texts: distil(texts, teacher=small, strict=strict))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fallback", ["bpe", "unigram"])
def test_every_learned_piece_stands_in_two_words(seed, fallback):
    chance = random.Random(seed)
    words = ["".join(chance.choices("абвгде", k=chance.randint(2, 9))) for _ in range(60)]
    tokens = spelled(Tokenizer.train(words, analyzer=None, fallback=fallback))
    learned = [text for text in tokens if len(text) > 1 and set(text) <= set("абвгде")]
    assert learned and all(sum(text in word for word in words) > 1 for text in learned)


@pytest.mark.parametrize("count", [1, 2])
def test_a_second_occurrence_makes_a_token(small, count):
    counts = {"the": 9, SECRET: count}
    for made in Tokenizer.train(counts=counts, analyzer=None), distil(counts=counts, teacher=small):
        assert (SECRET in spelled(made)) == (count == 2)


def test_what_the_table_has_needs_no_second_occurrence(english_table):
    tokenizer = Tokenizer.train(["batting"], table=english_table, keep_whole=1)
    assert tokenizer.tokenize("batting") == ["batting"]


def test_scaling_counts_up_does_not_make_one_occurrence_common():
    counts = training_counts(
        {"the": 0.05, "cat": 0.01},
        [f"the cAt {SECRET} 555-0199 zorb zorb"],
        ["cat"],
        fold=str.lower,
        capitalize=str.capitalize,
        text_share=0.5,
        stand_in="the",
    )
    assert {"cat", "zorb"} <= counts.keys()
    assert not {SECRET, SECRET.capitalize(), "cAt", "555-0199"} & counts.keys()
