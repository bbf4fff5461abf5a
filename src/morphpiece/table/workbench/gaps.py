"""The frequent words that a table lacks, with splits for a curator to accept or correct."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from morphpiece.analyzer import Analyzer
from morphpiece.core.language import orthography
from morphpiece.table.table import MorphTable
from morphpiece.table.workbench.word_lists import count_words


class Proposal(NamedTuple):
    word: str
    morphemes: tuple[str, ...]
    occurrences: int
    guessed: bool
    """Whether the table lacks the stem too."""

    def __str__(self) -> str:
        """A line of an overrides file."""
        note = f"# {self.occurrences}{', new stem' if self.guessed else ''}"
        return f"{self.word}\t{' '.join(self.morphemes)}\t{note}"


def missing(
    texts: Iterable[str], table: MorphTable, *, analyzer: Analyzer | None = None, limit: int = 100
) -> list[Proposal]:
    """The commonest words of `texts` that are not listed. The analyzer defaults to the table's."""
    lower = orthography(table.language).lower
    unlisted = (
        (word, count)
        for word, count in count_words(texts, table.language, table.inner_characters)
        if not any(form in table for form in (word, lower(word), word[0] + lower(word[1:])))
    )
    words = list(islice(unlisted, limit))
    if not words:
        return []
    analyzer = analyzer or Analyzer.train(table)
    proposals = []
    for word, count in words:
        known = analyzer.analyze(word) or analyzer.analyze(lower(word))
        analysis = known or analyzer.analyze(word, guess=True)
        morphemes = analysis.morphemes if analysis and len(analysis.morphemes) > 1 else (word,)
        proposals.append(Proposal(word, morphemes, count, not known))
    return proposals
