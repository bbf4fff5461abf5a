"""Moved to sources.py."""

from morphpiece.table.sources.sources import bundled_model

__all__ = ["bundled_model"]
