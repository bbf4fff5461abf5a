"""Counts that describe one table, and the differences between two."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from morphpiece.core.morphemes import Role, role_of
from morphpiece.table.table import MorphTable

_LISTED = 8


@dataclass(frozen=True)
class Stats:
    language: str
    entries: int
    roots: int
    stems: Counter[str]
    """How often each is used, as with the prefixes and the suffixes."""
    prefixes: Counter[str]
    suffixes: Counter[str]
    sources: Counter[str]

    def __str__(self) -> str:
        morphemes = self.stems.total() + self.prefixes.total() + self.suffixes.total()
        lines = {
            "language": self.language,
            "entries": f"{self.entries:,}",
            "roots": f"{self.roots:,}",
            "morphemes per word": f"{morphemes / max(1, self.entries):.2f}",
            "stems": f"{len(self.stems):,}",
            "prefixes": _commonest(self.prefixes),
            "suffixes": _commonest(self.suffixes),
            "sources": _commonest(self.sources),
        }
        return "\n".join(f"{name:<20}{value}" for name, value in lines.items())


class Difference(NamedTuple):
    """A word's morphemes in two tables; None where one does not list it."""

    word: str
    old: tuple[str, ...] | None
    new: tuple[str, ...] | None


def stats(table: MorphTable) -> Stats:
    uses: Counter[str] = Counter()
    sources: Counter[str] = Counter()
    roots = 0
    for entry in table.entries():
        uses.update(entry.morphemes)
        sources[entry.source or "no source"] += 1
        roots += len(entry.morphemes) == 1
    stems, prefixes, suffixes = (
        Counter({morpheme: count for morpheme, count in uses.items() if role_of(morpheme) is role})
        for role in (Role.STEM, Role.PREFIX, Role.SUFFIX)
    )
    return Stats(table.language, len(table), roots, stems, prefixes, suffixes, sources)


def diff(old: MorphTable, new: MorphTable) -> Iterator[Difference]:
    """The words that were added, removed or split anew, sorted."""
    for word in sorted({*old, *new}):
        before, after = old.get(word), new.get(word)
        if before != after:
            yield Difference(word, before, after)


def _commonest(counts: Counter[str]) -> str:
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    listed = [f"{name} {counts[name]:,}" for name in ranked[:_LISTED]]
    listed += ["…"] * (len(ranked) > _LISTED)
    return f"{len(counts):,} ({', '.join(listed)})" if listed else "0"
