"""The functions behind the `morphpiece table` commands, beside `MorphTable.build`."""

from morphpiece.table.workbench.counts import diff, stats
from morphpiece.table.workbench.exporting import export
from morphpiece.table.workbench.gaps import missing
from morphpiece.table.workbench.induction import induce
from morphpiece.table.workbench.linting import lint
from morphpiece.table.workbench.morphynet import download
from morphpiece.table.workbench.word_lists import words

__all__ = ["diff", "download", "export", "induce", "lint", "missing", "stats", "words"]
