"""Measuring tokenizers and analyzers."""
