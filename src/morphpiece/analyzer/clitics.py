"""States and arcs that put clitics around any word that a transducer reads.

The slots stand in a row, with the host in its place among them. A state says which slot was filled
last and by which seam the next piece must join, and a symbol says which slot a piece fills and by
which seam it joins. So a piece has an allomorph for each seam that fits at either end.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from morphpiece.core.fst import DEAD, END, Allomorph, State
from morphpiece.core.morphemes import Role, bare, role_of
from morphpiece.table.clitics import PLAIN, Clitics, Seam

NATS = 3
"""What a clitic costs, on top of its host."""


@dataclass
class Draft:
    start: int
    states: list[State]
    allomorphs: list[Allomorph]
    endings: list[Allomorph]

    def cost(self, state: int, symbol: int) -> int | None:
        total = 0
        while state != DEAD:
            arcs, state, backoff_cost = self.states[state]
            if symbol in arcs:
                return total + arcs[symbol]
            total += backoff_cost
        return None


def with_clitics(hosts: Draft, clitics: Clitics, scale: int) -> Draft:
    slots = [*clitics.before, (), *clitics.after]
    host, seams = len(clitics.before), [*dict.fromkeys(clitics.seams), PLAIN]
    # The kernel is quickest with low symbols, so these come first. The last slot is for the first
    # clitic behind the host, which spares the host's many states an arc for each slot.
    places = list(product(range(len(slots) + 1), seams))
    symbols = {place: number for number, place in enumerate(places, 1)}
    first_after = len(slots)
    # Spelling takes the cheapest path, and so the first seam that fits.
    costs = {seam: _rank(seam, seams) for seam in seams}

    def moved(symbol: int) -> int:
        return symbol and symbol + len(symbols)

    states = []
    for arcs, backoff, backoff_cost in hosts.states:
        own = {moved(symbol): cost for symbol, cost in arcs.items()}
        if END in arcs and clitics.after:
            own[symbols[first_after, PLAIN]] = arcs[END] + costs[PLAIN]
        states.append(State(own, backoff, backoff_cost))

    targets: dict[tuple[int, Seam], int] = {}

    def state_after(slot: int, seam: Seam) -> int:
        if (slot, seam) not in targets:
            later = range(slot + 1, host + 1 if slot < host else len(slots))
            arcs = {symbols[each, seam]: costs[seam] for each in later}
            # A host whose start is unchanged is read by the host's own states.
            leads_on = slot < host and seam.start == seam.new_start == ""
            if slot > host and seam == PLAIN:
                arcs[END] = 0
            targets[slot, seam] = len(states)
            states.append(State(arcs, hosts.start, costs[seam]) if leads_on else State(arcs))
        return targets[slot, seam]

    def of_clitic(name: str, slot: int) -> Iterator[Allomorph]:
        letters = bare(name)
        for left, right in product(seams, seams):
            is_wide_enough = len(left.start) + len(right.end) <= len(letters)
            if is_wide_enough and letters.startswith(left.start) and letters.endswith(right.end):
                surface, target = right.left(left.right(letters)), state_after(slot, right)
                for place in (slot, first_after) if slot > host and left == PLAIN else (slot,):
                    yield Allomorph(name, surface, symbols[place, left], NATS * scale, target)

    def may_meet(seam: Seam, side: tuple[tuple[str, ...], ...], *, at_end: bool) -> bool:
        names = (bare(name) for slot in side for name in slot)
        return any(n.endswith(seam.end) if at_end else n.startswith(seam.start) for n in names)

    at_start = [
        s
        for s in seams[:-1]
        if (s.start or s.new_start) and may_meet(s, clitics.before, at_end=True)
    ]
    at_end = [s for s in seams[:-1] if may_meet(s, clitics.after, at_end=False)]

    def of_host(plain: Allomorph, starting: list[Seam]) -> Iterator[Allomorph]:
        name, surface, symbol, cost, target = plain
        found = [plain._replace(symbol=moved(symbol))]
        for seam in starting if role_of(name) is not Role.SUFFIX else ():
            if (
                surface.startswith(seam.start)
                and (entry := hosts.cost(hosts.start, symbol)) is not None
            ):
                found.append(
                    Allomorph(name, seam.right(surface), symbols[host, seam], cost + entry, target)
                )
        yield from found
        for each, seam in product(found, at_end):
            if each.surface.endswith(seam.end) and (leaving := hosts.cost(target, END)) is not None:
                changed = seam.left(each.surface)
                yield Allomorph(
                    name, changed, each.symbol, each.cost + leaving, state_after(host, seam)
                )

    allomorphs = [each for plain in hosts.allomorphs for each in of_host(plain, at_start)]
    endings = [each for plain in hosts.endings for each in of_host(plain, [])]
    for slot, names in enumerate(slots):
        allomorphs += [each for name in names for each in of_clitic(name, slot)]
    first = {symbols[slot, PLAIN]: 0 for slot in range(host)}
    states.append(State(first, hosts.start))
    return Draft(len(states) - 1, states, allomorphs, endings)


def _rank(seam: Seam, seams: list[Seam]) -> int:
    """How many earlier seams fit wherever this one does. The plain one comes after all."""
    if seam == PLAIN:
        return max((_rank(each, seams) + 1 for each in seams[:-1]), default=0)
    return sum(each[:2] == seam[:2] for each in seams[: seams.index(seam)])
