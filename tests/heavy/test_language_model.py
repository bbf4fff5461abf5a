import math

import torch
from click.testing import CliRunner

from conftest import DATA
from language_model import main
from language_model_training import Settings, bits, new_model, scoring_windows


def test_each_id_is_scored_once():
    ids = torch.arange(37)
    scored = [at for _, targets in scoring_windows(ids, 8) for at in targets.tolist() if at >= 0]
    assert scored == list(range(1, 37))


def test_a_model_that_knows_nothing_needs_the_bits_of_a_uniform_guess():
    settings = Settings(vocab_size=64, width=8, layers=1, context=8)
    model = new_model(settings, 0, "cpu")
    torch.nn.init.zeros_(model.lm_head.weight)
    assert math.isclose(bits(model, [[5, 6, 0], [7] * 19 + [0]], settings), 23 * 6, rel_tol=1e-5)


def test_the_experiment_runs_and_resumes(english_table, write, tmp_path):
    english_table.save(tmp_path / "table.db")
    lines = (DATA / "english.txt").read_text("utf-8").splitlines()
    corpus = write("\n".join(f"{line} {n}" for line in lines for n in range(20)), "corpus.txt")
    arguments = f"{corpus} --table {tmp_path}/table.db -o {tmp_path}/runs"
    arguments += " --steps 2 --width 8 --vocab-size 500"
    first, second = (CliRunner().invoke(main, arguments.split()) for _ in range(2))
    assert first.stdout == second.stdout and first.stdout.count("| morphpiece") == 2
    assert len(list((tmp_path / "runs").iterdir())) == 6
