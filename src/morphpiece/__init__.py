"""A lossless, morphology-aware tokenizer: morpheme table, finite-state analyzer and BPE."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morphpiece.analysis import Analysis
    from morphpiece.analyzer import Analyzer
    from morphpiece.bundled import languages
    from morphpiece.errors import MorphPieceError
    from morphpiece.io.corpus import read_corpus
    from morphpiece.table.table import MorphTable
    from morphpiece.tokenizer import Tokenizer

__all__ = [
    "Analysis",
    "Analyzer",
    "MorphPieceError",
    "MorphTable",
    "Tokenizer",
    "languages",
    "read_corpus",
]

# Each name is imported on first use, so that encoding never pays for building tables.
_HOMES = {
    "Analysis": "analysis",
    "Analyzer": "analyzer",
    "MorphPieceError": "errors",
    "MorphTable": "table.table",
    "Tokenizer": "tokenizer",
    "languages": "bundled",
    "read_corpus": "io.corpus",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'morphpiece' has no attribute {name!r}")
    return getattr(import_module(f"morphpiece.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
