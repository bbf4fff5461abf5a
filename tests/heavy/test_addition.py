import itertools

import pytest
import torch

from bench.experiments import addition
from bench.experiments.addition import Settings, Sum
from bench.experiments.learner import UNSCORED
from bench.experiments.muon import Muon
from bench.experiments.runs import runs_in


def test_no_tested_sum_is_trained_on_in_either_order():
    seen = set(itertools.islice(addition.training_sums(2, seed=0), 50_000))
    unseen = addition.unseen_sums(2, carries=True, count=200)
    assert len(unseen) > 100 and all(each.carries for each in unseen)
    assert not seen & {*unseen, *(Sum(right, left) for left, right in unseen)}


@pytest.mark.parametrize(
    ("left", "right", "carries"),
    [(45, 54, False), (45, 5, True), (950, 50, True), (905, 94, False)],
)
def test_carries(left, right, carries):
    assert Sum(left, right).carries is carries


@pytest.mark.parametrize("mode", addition.MODES)
def test_only_the_answer_and_its_end_are_scored(mode):
    tokenizer = addition.trained_tokenizer(mode, Settings())
    inputs, targets = addition.batch(tokenizer, [Sum(12345, 678), Sum(1, 2)])
    answers = [tokenizer.decode(row[row != UNSCORED]) for row in targets]
    assert answers == ["13023<|endoftext|>", "3<|endoftext|>"]
    scored = targets[:, :-1] != UNSCORED
    assert torch.equal(targets[:, :-1][scored], inputs[:, 1:][scored])


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_muon_steps_like_torchs(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.zeros(shape)) for _ in range(2))
    muon, peer = Muon([ours]), torch.optim.Muon([theirs], 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        muon.step(0.1)
        peer.step()
    assert (ours - theirs).norm() < 0.05 * theirs.norm()


def test_an_untrained_model_gets_no_sum_right(tmp_path):
    with runs_in(tmp_path, jobs=1) as runs:
        report = addition.report(runs, Settings(longest=2, steps=1, width=8, tested=20), seeds=2)
    assert report.count("| 0.0 ± 0.0") == 2 * len(addition.MODES)
