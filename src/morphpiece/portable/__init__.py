"""Portable tokenizers: a teacher's morpheme boundaries in a stock byte-level BPE."""

from morphpiece.portable.distillation import distil
from morphpiece.portable.tokenizer import PortableTokenizer

__all__ = ["PortableTokenizer", "distil"]
