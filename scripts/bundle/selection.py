"""Cutting a table down to the size that ships."""

from collections import Counter, defaultdict
from collections.abc import Collection

import regex

from morphpiece.table.entry import Entry
from morphpiece.table.table import MorphTable
from morphpiece.text.morphemes import Role, role_of

# What a word weighs that no frequency list has: less than any listed word.
_UNLISTED = 1e-10


def most_useful(
    table: MorphTable, *, entries: int, stems: int, always: Collection[str] = ()
) -> list[Entry]:
    """At most `entries` words on the `stems` most used stems, each stem with its own entry.

    Words go by frequency, and those without one by how common their stems and affixes are.
    """
    weight: defaultdict[str, float] = defaultdict(float)
    chains: Counter[tuple[str, ...]] = Counter()
    for entry in table.entries():
        for stem in _stems(entry):
            weight[stem] += entry.frequency or _UNLISTED
        chains[_affixes(entry)] += 1 + 100 * (entry.frequency > 0)
    kept_stems = set(sorted(weight, key=lambda stem: (-weight[stem], stem))[:stems])
    kept_stems.update(
        stem for word in always if word in table for stem in _stems(table.entry(word))
    )

    def rank(entry: Entry) -> tuple[bool, float, float]:
        stem_weight = min((weight[stem] for stem in _stems(entry)), default=_UNLISTED)
        is_needed = entry.word in kept_stems or entry.word in always
        return is_needed, entry.frequency, stem_weight * chains[_affixes(entry)]

    one_word = regex.compile(rf"[\p{{L}}\p{{M}}{regex.escape(table.inner_characters)}]+")
    possible = (
        entry
        for entry in table.entries()
        if kept_stems.issuperset(_stems(entry)) and one_word.fullmatch(entry.word)
    )
    return sorted(possible, key=rank, reverse=True)[:entries]


def _stems(entry: Entry) -> list[str]:
    return [morpheme for morpheme in entry.morphemes if role_of(morpheme) is Role.STEM]


def _affixes(entry: Entry) -> tuple[str, ...]:
    return tuple("" if role_of(each) is Role.STEM else each for each in entry.morphemes)
