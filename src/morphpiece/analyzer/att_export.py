"""A transducer as AT&T text: from a word's characters to its morphemes, each one symbol.

Each state has an epsilon arc to the root of a trie for each of its symbols, and one to the state
that it backs off to. A listed symbol never costs more than backing off, so the cheapest path
through the export is the cheapest through the transducer.
"""

from collections.abc import Iterator

from morphpiece.core.fst import DEAD, END, Transducer
from morphpiece.core.morphemes import Role, role_of

EPSILON = "@0@"


def att_lines(transducer: Transducer) -> Iterator[str]:
    """OpenFst takes the first line's state for the start, and foma and HFST take state 0."""
    states, scale, start = transducer.states, transducer.search.scale, transducer.search.start
    nodes: dict[tuple[int, str], int] = {}

    def node(symbol: int, letters: str = "") -> int:
        return nodes.setdefault((symbol, letters), len(states) + len(nodes))

    def renumbered(state: int) -> int:
        return 0 if state == start else state - (state > start)

    def arc(source: int, target: int, letter: str, morpheme: str, cost: int) -> str:
        labels = f"{letter or EPSILON}\t{_label(morpheme)}"
        return f"{renumbered(source)}\t{renumbered(target)}\t{labels}\t{cost / scale}\n"

    for number in sorted(range(1, len(states)), key=lambda number: number != start):
        arcs, backoff, backoff_cost = states[number]
        for symbol, cost in arcs.items():
            yield (
                f"{renumbered(number)}\t{cost / scale}\n"
                if symbol == END
                else arc(number, node(symbol), "", "", cost)
            )
        if backoff != DEAD:
            yield arc(number, backoff, "", "", backoff_cost)
    for surface, allomorphs in transducer.allomorphs.by_surface.items():
        for morpheme, _, symbol, cost, target in allomorphs:
            for end in range(1, len(surface) + 1):
                if (symbol, surface[:end]) not in nodes:
                    parent = node(symbol, surface[: end - 1])
                    yield arc(parent, node(symbol, surface[:end]), surface[end - 1], "", 0)
            yield arc(node(symbol, surface), target, "", morpheme, cost)


def _label(morpheme: str) -> str:
    """A stem has a space after it, which only foma keeps.

    foma cuts its input at the longest symbols of either side, and would find no letters in `cat`.
    """
    if not morpheme:
        return EPSILON
    return f"{morpheme} " if role_of(morpheme) is Role.STEM else morpheme


def symbol_lines(transducer: Transducer) -> Iterator[str]:
    """One table for both sides."""
    allomorphs = transducer.allomorphs
    symbols = {*"".join(allomorphs.by_surface), *allomorphs.names.texts} - {EPSILON}
    return (f"{symbol}\t{at}\n" for at, symbol in enumerate([EPSILON, *sorted(symbols)]))
