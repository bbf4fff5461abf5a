"""The functions behind the `morphpiece table` commands, beside `MorphTable.build`."""

from morphpiece.table.download import download
from morphpiece.table.export import export
from morphpiece.table.induce import induce
from morphpiece.table.lint import lint
from morphpiece.table.missing import missing
from morphpiece.table.stats import diff, stats

__all__ = ["diff", "download", "export", "induce", "lint", "missing", "stats"]
