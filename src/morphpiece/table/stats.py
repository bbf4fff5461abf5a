"""Older pickles look for these classes here."""

from morphpiece.table.workbench.counts import Difference, Stats

__all__ = ["Difference", "Stats"]
