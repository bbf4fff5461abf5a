"""One line of a table."""

from typing import NamedTuple


class Entry(NamedTuple):
    word: str
    morphemes: tuple[str, ...]
    source: str = ""
    """The name of the file or rule that gave this entry."""
    line: int | None = None
    frequency: float = 0.0
    """The word's share of running text, or 0 where that is not known."""


Morphemes = tuple[str, ...]


def stems_of(morphemes: tuple[str, ...]) -> list[str]:
    return [morpheme for morpheme in morphemes if "#" not in morpheme]
