"""The forms and lemmas of simplemma's dictionaries."""

from collections.abc import Iterator

from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Inflection
from morphpiece.table.sources import packaged
from morphpiece.table.sources.frequencies import Frequencies


def simplemma_rows(
    name: str, report: BuildReport, frequencies: Frequencies | None
) -> Iterator[Inflection]:
    return packaged.simplemma_rows(name, report, frequencies.of if frequencies else None)
