"""Cutting a table down to its most useful entries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import regex

from morphpiece.table.entry import Entry, stems_of

# What a word weighs that no frequency list has: less than any listed word.
_UNLISTED = 1e-10
# Each stem takes an entry, so rare ones must leave room for the forms of common ones.
_STEM_SHARE = 5 / 13


def most_useful(
    table: Iterable[Entry], limit: int, *, inner_characters: str, always: Collection[str] = ()
) -> list[Entry]:
    """At most `limit` words on the most used stems, each stem with its own entry.

    Words go by frequency, and those without one by how common their stems and affixes are.
    """
    entries = list(table)
    if len(entries) <= limit:
        return entries
    weight: defaultdict[str, float] = defaultdict(float)
    chains: Counter[tuple[str, ...]] = Counter()
    needed: set[str] = set()
    for entry in entries:
        for stem in stems_of(entry.morphemes):
            weight[stem] += entry.frequency or _UNLISTED
        chains[_affixes(entry)] += 1 + 100 * (entry.frequency > 0)
        if entry.word in always:
            needed.update([entry.word, *stems_of(entry.morphemes)])
    split = sum(len(entry.morphemes) > 1 for entry in entries)
    stems = sorted(weight, key=lambda stem: (-weight[stem], stem))
    kept = needed.union(stems[: max(1, round(_STEM_SHARE * limit), limit - split)])
    one_word = regex.compile(rf"[\p{{L}}\p{{M}}{regex.escape(inner_characters)}]+").fullmatch

    def rank(entry: Entry) -> tuple[bool, bool, bool, float, float]:
        own = stems_of(entry.morphemes)
        stem_weight = min((weight[stem] for stem in own), default=_UNLISTED)
        return (
            entry.word in needed,
            kept.issuperset(own) and bool(one_word(entry.word)),
            entry.word in kept,
            entry.frequency,
            stem_weight * chains[_affixes(entry)],
        )

    return sorted(entries, key=rank, reverse=True)[:limit]


def _affixes(entry: Entry) -> tuple[str, ...]:
    return tuple(morpheme if "#" in morpheme else "" for morpheme in entry.morphemes)
