"""From a corpus to training shards. docs/preprocessing.md describes the files."""

from morphpiece.preprocess.job import preprocess

__all__ = ["preprocess"]
