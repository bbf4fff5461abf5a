import copy
import itertools
import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from bench.experiments.arms import ARMS, Arm
from bench.experiments.learner import UNSCORED
from bench.experiments.ngrams import shared_ngrams
from bench.experiments.text import Corpus, encoded, summary
from bench.experiments.text_run import Settings, TextRun, bits_per_byte, scoring_windows
from conftest import DATA
from language_model import main

TINY = Settings(vocab_size=257, width=8, layers=1, context=8, batch_size=2, steps=10)
BYTES = Arm("bytes", "", lambda text: list(text.encode()), lambda ids: bytes(ids).decode(), 256)
LINES = (DATA / "english.txt").read_text("utf-8").splitlines()


def test_each_id_is_scored_once():
    ids = torch.arange(37)
    scored = [at for _, targets in scoring_windows(ids, 8) for at in targets.tolist() if at >= 0]
    assert scored == list(range(1, 37))


def test_a_model_that_knows_nothing_needs_the_bits_of_a_uniform_guess():
    learner = TINY.learner(0)
    torch.nn.init.zeros_(learner.model.lm_head.weight)
    text = encoded(BYTES, ["né", "a longer text than a window"])
    assert math.isclose(bits_per_byte(learner, text, TINY), math.log2(257), rel_tol=1e-5)


def test_the_gradient_is_the_one_that_transformers_finds():
    ours, theirs = TINY.learner(0), TINY.learner(0)
    ids = torch.randint(257, (80, 8))
    labels = ids.masked_fill(ids % 5 == 0, UNSCORED)
    ours.backward(ids[:, :-1], labels[:, 1:])
    theirs.model(ids.to(theirs.device), labels=labels.to(theirs.device)).loss.backward()
    for one, other in zip(ours.model.parameters(), theirs.model.parameters(), strict=True):
        torch.testing.assert_close(one.grad, other.grad)


def test_a_token_has_the_ngrams_that_it_shares():
    assert shared_ngrams(["Cats", "cat", "x"]) == [["<c", "<ca", "<cat", "at", "ca", "cat"]] * 2 + [
        []
    ]


def test_ngrams_learn_as_a_dense_product_would_in_a_copy_too():
    spellings = ["cat", "cats", "rats", "x"]
    of_tokens = shared_ngrams(spellings)
    names = sorted(set().union(*of_tokens))
    dense = torch.zeros(TINY.vocab_size, len(names))
    for token, ngrams in enumerate(of_tokens):
        for ngram in ngrams:
            dense[token, names.index(ngram)] = len(ngrams) ** -0.5
    learner = copy.deepcopy(TINY.learner(0, spellings))
    ids = torch.tensor([[0, 1, 2, 3, 1]])
    learner.learn(ids[:, :-1], ids[:, 1:], 0.1)
    own, ngrams, dense = learner.ngrams.own, learner.ngrams.ngrams, dense.to(learner.device)
    assert ngrams.abs().min() > 0
    torch.testing.assert_close(ngrams.grad, dense.T @ own.grad)
    torch.testing.assert_close(learner.model.transformer.wte.weight, own + dense @ ngrams)


@pytest.mark.parametrize("other_steps", [6, 15])
def test_two_budgets_in_one_run_score_like_two_runs(other_steps):
    training, held_out = encoded(BYTES, LINES[1:]), encoded(BYTES, LINES[:1])
    both = TextRun(TINY, 0, training, other_steps, held_out, held_out)
    for budget, steps in (("equal_steps", TINY.steps), ("equal_text", other_steps)):
        alone = replace(both, settings=replace(TINY, steps=steps), steps_for_equal_text=steps)
        assert both()[budget] == pytest.approx(alone()["equal_steps"], abs=1e-6)


def test_no_held_out_text_is_read_in_training():
    corpus = Corpus.of(f"text {number % 400}" for number in range(1200))
    assert set(itertools.islice(corpus.reading_order(0), 3000)) == set(corpus.training)
    assert not set(corpus.held_out) & set(corpus.training)


def test_bytes_and_tokens_are_counted_up_to_the_same_place():
    text = encoded(Arm("words", "", lambda t: [1] * len(t.split()), str, 0), ["a bb", "ccc"])
    assert np.array_equal(text.ids, [0, 1, 1, 0, 1, 0])
    assert (text.bytes_in(3), text.tokens_in(9)) == (5, 5)


def test_the_experiment_runs_every_arm_and_resumes(english_table, write, tmp_path):
    english_table.save(tmp_path / "table.db")
    corpus = write("\n".join(f"{line} {n}" for line in LINES for n in range(20)), "corpus.txt")
    arguments = f"{corpus} --table {tmp_path}/table.db -o {tmp_path}/runs --curves {tmp_path}/c.png"
    arguments += " --steps 2 --width 8 --vocab-size 500 --arm " + " --arm ".join(ARMS)
    first, second = (CliRunner().invoke(main, arguments.split()) for _ in range(2))
    assert first.exit_code == 0, first.output
    assert first.stdout == second.stdout and first.stdout.count(" ± ") == 2 * len(ARMS)
    assert len(list((tmp_path / "runs").iterdir())) == 2 * len(ARMS)
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")


def test_the_summary_has_both_gaps_and_a_dash_for_a_missing_arm():
    def experiment(**scores):
        runs = {
            label: [{"equal_steps": steps, "equal_text": text}]
            for label, (steps, text) in scores.items()
        }
        return SimpleNamespace(results=lambda: runs)

    table = summary({"a": experiment(bpe=(2, 2), ours=(1.9, 1.8)), "b": experiment(bpe=(3, 3))})
    assert table.splitlines()[2:] == [
        "| bpe | 2.000 | 3.000 |",
        "| ours | 1.900 (−5.0%, −10.0%) | – |",
    ]
