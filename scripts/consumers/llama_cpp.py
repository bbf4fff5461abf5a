"""A tiny model for a portable folder, and llama.cpp's server for that model."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from morphpiece.portable import PortableTokenizer
from morphpiece.portable.gguf import convert

INSTALLED = Path(__file__).parents[2] / ".consumers"
SOURCE, PROGRAMS = INSTALLED / "llama.cpp-source", INSTALLED / "llama.cpp/bin"

_START_SECONDS = 120


def add_untrained_model(folder: Path) -> None:
    """llama.cpp takes a tokenizer only inside a model, so save one and convert it."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    tokenizer = PortableTokenizer.load(folder)
    end = tokenizer.special_tokens["<|endoftext|>"]
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
    ids = {"vocab_size": tokenizer.vocab_size, "bos_token_id": end, "eos_token_id": end}
    torch.manual_seed(0)
    config = LlamaConfig.from_dict({**shape, **ids, "num_attention_heads": 1})
    LlamaForCausalLM(config).save_pretrained(folder)
    convert(folder, SOURCE, folder / "model.gguf", ["--outtype", "f32"])


@contextmanager
def serving(model: Path) -> Iterator[Callable[..., Any]]:
    """Gives a function that posts its keywords to one of the server's routes.

    The server has no network, and listens on a socket in a private folder.
    """
    folder = TemporaryDirectory()
    address = f"{folder.name}/server.sock"

    def ask(route: str, **fields: Any) -> Any:
        connection = HTTPConnection("localhost")
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.connect(address)
            connection.request("POST", f"/{route}", json.dumps(fields))
            with connection.getresponse() as response:
                return json.load(response)

    options = "--threads 1 --offline --log-disable"
    exact = "--cache-type-k f32 --cache-type-v f32 --flash-attn off"
    command = [str(PROGRAMS / "llama-server"), "-m", str(model), *options.split(), *exact.split()]
    with folder, subprocess.Popen(["unshare", "-rn", *command, "--host", address]) as server:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _is_ready(ask):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"llama-server did not load {model}")
                time.sleep(0.1)
            yield ask
        finally:
            server.kill()


def _is_ready(ask: Callable[..., Any]) -> bool:
    with suppress(ConnectionError, FileNotFoundError):
        return "tokens" in ask("tokenize", content="")
    return False
