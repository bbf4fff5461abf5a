"""Sampled encodings. test_guarantees.py has their round trips."""

import multiprocessing

import pytest

from conftest import DATA, command, needs_fork
from morphpiece import MorphPieceError, read_corpus

TEXT = " ".join(read_corpus(DATA / "english.txt"))


def test_a_stem_is_cut_and_its_affixes_stay(tok):
    assert tok.tokenize("Unlocked", dropout=1, seed=0) == "<cap> un# l ##o ##c ##k #ed".split()


@pytest.mark.parametrize("dropout", [0.1, 0.5])
def test_the_share_of_words_that_change_is_the_probability(small, dropout):
    plain = small.encode("raincoats")
    batch = small.encode_batch([" ".join(["raincoats"] * 4000)], dropout=dropout, seed=1)
    assert bytes(batch.ids).count(bytes(small.encode_batch(["raincoats"]).ids)) == pytest.approx(
        4000 * (1 - dropout), abs=100
    )
    assert small.encode("raincoats", dropout=0, seed=1) == plain


def test_a_seed_settles_a_text_wherever_it_stands(tok):
    texts = [TEXT, "cats <|sep|> walked", TEXT]
    options = {"dropout": 0.3, "seed": 7, "allow_special": True}
    expected = [tok.encode(text, **options) for text in texts]
    assert tok.encode_batch(texts, **options).tolist() == expected
    assert tok.encode(TEXT, dropout=0.3, seed=8) != expected[0] != tok.encode(TEXT)


def test_threads_change_no_sample(small):
    texts = [f"{number} {TEXT}" for number in range(200)]
    one, many = (small.encode_batch(texts, threads=n, dropout=0.1, seed=0) for n in (1, 5))
    assert one.tolist() == many.tolist()


@needs_fork
def test_with_no_seed_each_call_text_and_forked_worker_differs(small):
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    samples = [small.encode(TEXT, dropout=0.3), *small.encode_batch([TEXT] * 2, dropout=0.3)]
    for _ in range(2):
        worker = context.Process(target=lambda: results.put(small.encode(TEXT, dropout=0.3)))
        worker.start()
        samples.append(results.get())
        worker.join()
    assert len(set(map(tuple, samples))) == 5


@pytest.mark.parametrize(
    "options",
    [{"dropout": each} for each in (-0.1, 10, "0.1", True, float("nan"))]
    + [{"dropout": 0.1, "seed": 1.5}],
)
def test_a_bad_option_is_named(small, options):
    for call in (small.encode, lambda text, **given: small.encode_batch([text], **given)):
        with pytest.raises(MorphPieceError, match=f"{list(options)[-1]} is"):
            call("cats", **options)


def test_the_line_commands_sample_as_the_library_does(small, small_file):
    for name in ("tokenize", "encode"):
        done = command(name, "-m", small_file, "--dropout", 0.4, "--seed", 3, stdin=TEXT.encode())
        expected = getattr(small, name)(TEXT, dropout=0.4, seed=3)
        assert done.stdout.decode().split() == list(map(str, expected))
    assert b"from 0 to 1" in command("encode", "-m", small_file, "--dropout", 2).stderr
