"""Older pickles look for this class here."""

from morphpiece.table.workbench.gaps import Proposal

__all__ = ["Proposal"]
