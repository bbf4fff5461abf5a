import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader

from conftest import DATA
from morphpiece import MorphPieceError, Tokenizer
from morphpiece.datatrove import MorphPieceDocumentTokenizer, WordCounter, read_word_counts

TASKS = 3
LINES = (DATA / "english.txt").read_text("utf-8").splitlines()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for task in range(TASKS):
        records = (json.dumps({"text": line}) for line in LINES[task::TASKS])
        (tmp_path / f"in/{task}.jsonl").write_text("\n".join(records))
    return tmp_path


def assert_every_task_completed(folder, tokenizer):
    assert len(list((folder / "logs/completions").iterdir())) == TASKS
    end = tokenizer.special_tokens["<|endoftext|>"]
    for task in range(TASKS):
        ids = np.fromfile(folder / f"out/{task:05}.ds", "<u2").tolist()
        ends = np.fromfile(folder / f"out/{task:05}.ds.index", "<u8").tolist()
        documents = [ids[start:end] for start, end in itertools.pairwise([0, *ends])]
        assert documents == [[*tokenizer.encode(line), end] for line in LINES[task::TASKS]]
    counted = Tokenizer.train(counts=read_word_counts(str(folder / "counts")))
    assert counted.fingerprint == Tokenizer.train(LINES).fingerprint


@pytest.mark.parametrize("kind", ["small", "portable"])
def test_the_local_executor(request, kind, folder):
    tokenizer = request.getfixturevalue(kind)
    steps = [
        JsonlReader(str(folder / "in")),
        WordCounter(str(folder / "counts")),
        MorphPieceDocumentTokenizer(str(folder / "out"), tokenizer),
    ]
    LocalPipelineExecutor(steps, tasks=TASKS, workers=2, logging_dir=str(folder / "logs")).run()
    assert_every_task_completed(folder, tokenizer)
    next((folder / "counts").iterdir()).unlink()
    with pytest.raises(MorphPieceError, match="lacks some task's counts"):
        read_word_counts(str(folder / "counts"))


@pytest.mark.parametrize("counts", [False, True])
def test_a_task_replaces_only_its_own_unfinished_work(small, tmp_path, counts):
    out = str(tmp_path)
    step = WordCounter(out) if counts else MorphPieceDocumentTokenizer(out, small)

    def run(lines):
        list(step.run(Document(line, id="") for line in lines) or ())
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    whole = run(LINES)
    for other in (LINES[:-1], [*LINES, "more"], ["other"]):
        with pytest.raises(MorphPieceError, match="another job's work"):
            run(other)
    assert run(LINES) == whole
    first, *others = sorted(tmp_path.iterdir())
    first.write_bytes(whole[first.name][:10])
    for path in others:
        path.unlink()
    assert run(LINES) == whole


def test_the_slurm_executor(small, small_file, folder):
    if not (shutil.which("slurmctld") and os.geteuid() == 0):
        assert "CI" not in os.environ, "CI must run this test"
        pytest.skip("needs root, and Debian's slurmctld, slurmd, slurm-client and iproute2")
    # With no network but loopback, and with every daemon ending when the script does.
    private = ["unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
    script = Path(__file__).with_name("slurm_job.py")
    subprocess.run(
        [*private, sys.executable, script, folder, small_file, str(TASKS)], check=True, timeout=300
    )
    assert_every_task_completed(folder, small)
