"""The programs that run a portable tokenizer, each in a process that cannot import morphpiece.

The tests and the measurements share them. scripts/install-consumers installs those that pip cannot.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from consumers.llama_cpp import INSTALLED, serving

CONSUMERS = ("tokenizers", "tokenizers-1", "transformers", "tiktoken", "javascript", "llama.cpp")

_HERE = Path(__file__).parent


class RoundTrip(NamedTuple):
    ids: list[int]
    decoded: str


def round_trips(consumer: str, folder: Path, texts: Sequence[str]) -> list[RoundTrip]:
    """For llama.cpp, the folder must also hold a model.gguf."""
    if consumer == "llama.cpp":
        with serving(folder / "model.gguf") as ask:
            rows = [ask("tokenize", content=text, add_special=True)["tokens"] for text in texts]
            return [RoundTrip(ids, ask("detokenize", tokens=ids)["content"]) for ids in rows]
    if consumer == "javascript":
        program: list[str | Path] = ["node", _HERE / "worker.mjs", INSTALLED / "javascript", folder]
        answers = _exchange(program, texts)
    elif consumer == "tokenizers-1":
        answers = in_python("tokenizers", folder, texts, PYTHONPATH=str(INSTALLED / consumer))
    else:
        answers = in_python(consumer, folder, texts)
    return [RoundTrip(*answer) for answer in answers]


def in_python(task: str, folder: Path, inputs: Sequence[Any], **environment: str) -> list[Any]:
    """What a function of worker.py gives for each input."""
    return _exchange([sys.executable, "-P", _HERE / "worker.py", task, folder], inputs, environment)


def _exchange(
    program: Sequence[str | Path], inputs: Sequence[Any], environment: dict[str, str] | None = None
) -> list[Any]:
    done = subprocess.run(
        program,
        input=json.dumps(inputs).encode(),
        stdout=subprocess.PIPE,
        env=os.environ | (environment or {}),
        check=True,
    )
    return list(json.loads(done.stdout))
