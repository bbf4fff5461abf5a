"""What a build read, kept and dropped."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.io.sheets import writing_sheet
from morphpiece.table.clitics import NO_CLITICS, Clitics
from morphpiece.table.rows import Derivation, Inflection, Row


@dataclass
class BuildReport:
    """Counts of rows. Every row that was read is either kept or dropped for one reason."""

    sources: list[tuple[str, str, int]] = field(default_factory=list)
    """Each source's name, format and number of rows."""
    dropped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    on_drop: Callable[[Sequence[str]], None] | None = field(default=None, repr=False)
    licences: dict[str, str] = field(default_factory=dict)
    """By source, where its package states one."""
    grammar: str | None = field(default=None, repr=False)
    """The text of the grammar that was given or learned, if forms were to be split."""
    cut_entries: int = 0
    """How many entries `max_entries` left out."""
    clitics: Clitics = field(default=NO_CLITICS, repr=False)
    """Those of the grammar, or else of a saved table among the sources."""
    clitic_words: int = 0
    """How many entries are another with clitics."""

    def __setstate__(self, state: dict[str, object]) -> None:
        """A report that an earlier release pickled lacks the later fields."""
        vars(self).update(vars(BuildReport()), **state)

    @property
    def read(self) -> int:
        return sum(rows for _, _, rows in self.sources)

    @property
    def kept(self) -> int:
        return self.read - self.dropped.total()

    def drop(self, row: Row, reason: str) -> None:
        self.drop_line(row.source, row.line, reason, _cells(row) if self.on_drop else ())

    def drop_line(self, source: str, line: int, reason: str, cells: Sequence[str]) -> None:
        self.dropped[reason] += 1
        if self.on_drop:
            self.on_drop((source, str(line), reason, *cells))

    def broken(
        self, source: str, line: int, error: Exception, cells: Sequence[str], *, skip: bool
    ) -> None:
        """A row that its format does not allow ends the build, unless bad rows are skipped."""
        if not skip:
            raise MorphPieceError(
                f"{source}:{line}: {error}; fix the row or pass --skip-bad-rows"
            ) from None
        self.drop_line(source, line, "broken row", cells)

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    def __str__(self) -> str:
        by_count = sorted(self.dropped.items(), key=lambda item: (-item[1], item[0]))
        return "\n".join(
            [
                *(f"{name}: {rows:,} rows of {format}" for name, format, rows in self.sources),
                *(f"{name}: licence: {text}" for name, text in self.licences.items()),
                f"{self.read:,} rows read, {self.kept:,} kept, {self.dropped.total():,} dropped",
                *(f"  {reason}: {count:,}" for reason, count in by_count),
                *[f"{self.clitic_words:,} words have clitics"] * bool(self.clitics),
                *[f"{self.cut_entries:,} rarer entries were left out"] * bool(self.cut_entries),
                *(f"warning: {warning}" for warning in self.warnings),
            ]
        )


@contextmanager
def reporting(dropped: StrPath | None) -> Iterator[BuildReport]:
    """A report that writes each dropped row to the sheet `dropped`, if there is one."""
    if dropped is None:
        yield BuildReport()
        return
    with writing_sheet(dropped) as write:
        write(("file", "line", "reason", "row"))
        report = BuildReport(on_drop=write)
        yield report
        report.on_drop = None


def _cells(row: Row) -> tuple[str, ...]:
    if isinstance(row, Derivation):
        return row.parent, row.word, row.affix
    if isinstance(row, Inflection):
        return row.lemma, row.word, row.features
    return row.word, " ".join(row.pieces)
