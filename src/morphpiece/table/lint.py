"""Older pickles look for this class here."""

from morphpiece.table.workbench.linting import Finding

__all__ = ["Finding"]
