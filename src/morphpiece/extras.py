"""Importing the libraries that only some features need."""

from importlib import import_module
from typing import Any

from morphpiece.errors import MorphPieceError


def require_extra(module: str, extra: str, purpose: str) -> Any:
    """The module, or an error that says how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MorphPieceError(
            f"{purpose} needs {module.partition('.')[0]}; run: pip install 'morphpiece[{extra}]'"
        ) from error
