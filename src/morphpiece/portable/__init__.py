"""Portable tokenizers: a teacher's morpheme boundaries in a stock byte-level BPE."""

from typing import TYPE_CHECKING, Any

from morphpiece.portable.tokenizer import PortableTokenizer

if TYPE_CHECKING:
    from morphpiece.portable.distillation import distil

__all__ = ["PortableTokenizer", "distil"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that running a tokenizer never pays for making one."""
    if name != "distil":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from morphpiece.portable.distillation import distil

    return distil


def __dir__() -> list[str]:
    return __all__
