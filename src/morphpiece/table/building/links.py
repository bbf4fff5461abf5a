"""Following each word's link to its parent, and so on down to the root."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from morphpiece.core.morphemes import MAX_MORPHEMES
from morphpiece.io.progress import track
from morphpiece.table.building.steps import Step, stems_of
from morphpiece.table.entry import Entry

Morphemes = tuple[str, ...]


class Link(NamedTuple):
    """A word split once. Its stems may be words that split further."""

    entry: Entry
    row: Step | None = None


Cut = Callable[[Link, str], None]
"""Told of each link that is given up, and why. Its word is then a root."""


def chain(links: Mapping[str, Link], cut: Cut) -> dict[str, Morphemes]:
    """Each word split down to its roots. `links` has every stem that one of them names."""
    chained: dict[str, Morphemes] = {}
    for start in track(sorted(links), "Chaining parents", len(links)):
        path = [start]
        while path:
            word = path[-1]
            stems = [] if word in chained else stems_of(links[word].entry.morphemes)
            parent = next((stem for stem in stems if stem != word and stem not in chained), None)
            if parent is None:
                if word not in chained:
                    chained[word] = expanded(links[word], chained, cut)
                path.pop()
            elif parent in path:
                root = min(path[path.index(parent) :], key=lambda word: _strength(links[word]))
                cut(links[root], "closes a cycle")
                chained[root] = (root,)
                del path[path.index(root) :]
            else:
                path.append(parent)
    return chained


def expanded(link: Link, chained: Mapping[str, Morphemes], cut: Cut) -> Morphemes:
    """The link's morphemes, with each stem replaced by its own."""
    word, morphemes = link.entry[:2]
    result = tuple(part for each in morphemes for part in chained.get(each, (each,)))
    if len(result) <= MAX_MORPHEMES:
        return result
    cut(link, "too many morphemes")
    return (word,)


def _strength(link: Link) -> tuple[bool, int, str]:
    """A cycle breaks at its shortest word, and at a row before a split that was given."""
    return link.row is None, len(link.entry.word), link.entry.word
