"""Refusing a server that would decode a few tokens at a time, and so corrupt the text.

A server is known by the calls that are running, not by what is imported: a training script may
well import one that it never uses.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from morphpiece.errors import MorphPieceError

_SERVERS = {"vllm": "vLLM", "sglang": "SGLang"}

plugin_checks: dict[str, Callable[[Any], None]] = {}
"""A server's plugin puts here a function that raises unless it works with a tokenizer."""


def refusal(cause: str) -> MorphPieceError:
    return MorphPieceError(
        f"a canonical tokenizer cannot be served here, as {cause}; "
        "train the model on a portable tokenizer from `morphpiece distil`"
    )


def check_server(tokenizer: Any) -> None:
    """Refuse to be loaded by a server whose plugin does not work."""
    if not (server := _calling_server()):
        return
    if server == "vllm":
        with suppress(ImportError, AttributeError):  # a program may load a tokenizer first
            import_module("vllm.plugins").load_general_plugins()
    if server not in plugin_checks:
        raise refusal(f"{_SERVERS[server]} would corrupt its text and has no morphpiece plugin on")
    plugin_checks[server](tokenizer)


def refuse_token_by_token() -> None:
    """For the routes of a server that its plugin does not cover."""
    if server := _calling_server():
        raise refusal(f"this part of {_SERVERS[server]} takes each token to have a fixed text")


def _calling_server() -> str | None:
    frame = inspect.currentframe()
    while frame:
        if (package := str(frame.f_globals.get("__name__")).partition(".")[0]) in _SERVERS:
            return package
        frame = frame.f_back
    return None
