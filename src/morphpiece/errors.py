"""The one exception that bad input raises, and its use for a library that is not installed."""

from importlib import import_module
from typing import Any


class MorphPieceError(ValueError):
    """A mistake in a user's input. Its message is one line: what, where, and what to do."""


def require_extra(module: str, extra: str, purpose: str) -> Any:
    """The module, or an error that says how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MorphPieceError(
            f"{purpose} needs {module.partition('.')[0]}; run: pip install 'morphpiece[{extra}]'"
        ) from error
