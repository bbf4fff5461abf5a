"""Following each word's link to its parent, and so on down to the root."""

from collections.abc import Iterator, Mapping, Sequence

from morphpiece.core.morphemes import MAX_MORPHEMES
from morphpiece.io.progress import track
from morphpiece.table.entry import Entry, Morphemes, stems_of
from morphpiece.table.grammar.evidence import Step, morphemes_of, parent_of
from morphpiece.table.grammar.parents import Drop, Link, RowParents


def chained_entries(
    steps: list[Step], given: Mapping[str, Entry], parents: RowParents, drop: Drop
) -> Iterator[Entry]:
    """Every word down to its roots, from its split as given or else from its parent.

    Only words that others are built on are held. The many inflected forms stream through.
    """

    def link_of(word: str, rows: Sequence[Step], origin: Step | Entry) -> Link:
        if word not in given:
            return parents.link(word, rows, origin, drop)
        for unused in rows:
            drop(unused, "the word's split is given")
        return Link(given[word])

    origins: dict[str, Step | Entry] = {}
    for step in steps:
        for stem in (parent_of(step), *stems_of(morphemes_of(step))):
            origins.setdefault(stem, step)
    for entry in given.values():
        for stem in stems_of(entry.morphemes):
            origins.setdefault(stem, entry)

    own_rows: dict[str, list[Step]] = {word: [] for word in origins}
    for step in steps:
        if step.word in own_rows:
            own_rows[step.word].append(step)
    links = {
        word: link_of(word, rows, rows[0] if rows else origins[word])
        for word, rows in track(own_rows.items(), "Choosing parents", len(own_rows))
    }
    del origins, own_rows
    chained = _chain(links, drop)
    for word, morphemes in chained.items():
        yield links[word].entry._replace(morphemes=morphemes)
    del links

    for rows in _taken_by_word(steps):
        if (word := rows[0].word) not in chained:
            link = link_of(word, rows, rows[0])
            if word not in given:
                yield link.entry._replace(morphemes=_expanded(link, chained, drop))
    for word, entry in given.items():
        if word not in chained:
            yield entry._replace(morphemes=_expanded(Link(entry), chained, drop))


def _chain(links: Mapping[str, Link], drop: Drop) -> dict[str, Morphemes]:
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
                    chained[word] = _expanded(links[word], chained, drop)
                path.pop()
            elif parent in path:
                root = min(path[path.index(parent) :], key=lambda word: _strength(links[word]))
                if row := links[root].row:
                    drop(row, "closes a cycle")
                chained[root] = (root,)
                del path[path.index(root) :]
            else:
                path.append(parent)
    return chained


def _expanded(link: Link, chained: Mapping[str, Morphemes], drop: Drop) -> Morphemes:
    """The link's morphemes, with each stem replaced by its own."""
    word, morphemes = link.entry[:2]
    result = tuple(part for each in morphemes for part in chained.get(each, (each,)))
    if len(result) <= MAX_MORPHEMES:
        return result
    if link.row:
        drop(link.row, "too many morphemes")
    return (word,)


def _strength(link: Link) -> tuple[bool, int, str]:
    """A cycle breaks at its shortest word, and at a row before a split that was given."""
    return link.row is None, len(link.entry.word), link.entry.word


def _taken_by_word(steps: list[Step]) -> Iterator[list[Step]]:
    """Each word's rows. They leave `steps`, so that their memory can go to the table."""
    steps.reverse()
    rows: list[Step] = []
    for _ in track(range(len(steps)), "Chaining", len(steps)):
        rows.append(steps.pop())
        if not steps or steps[-1].word != rows[0].word:
            yield rows
            rows = []
