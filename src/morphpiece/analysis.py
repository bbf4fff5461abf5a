"""What analysing a word gives."""

from dataclasses import dataclass
from typing import Literal

from morphpiece.core.alignment import Span

Source = Literal["table", "fst", "fallback"]


@dataclass(frozen=True)
class Analysis:
    """A word's canonical morphemes, the characters of each, and the route that found them."""

    morphemes: tuple[str, ...]
    spans: tuple[Span, ...]
    source: Source


@dataclass(frozen=True)
class Explanation:
    """Why a word has the tokens that it has."""

    word: str
    tokens: tuple[str, ...]
    analysis: Analysis
    entry: str | None
    """The table's word that matched, which may differ in case or spelling."""
    entry_source: str | None
    """The file or rule that gave the entry."""
    note: str | None
    """Why the tokens are not the morphemes, if they are not."""
    alternatives: tuple[tuple[Analysis, float], ...]
    """The analyzer's readings, best first, each with its negative log probability."""
