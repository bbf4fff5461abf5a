"""Entries for the other ways to write a word: as a name, and in a second alphabet."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from morphpiece.core.language import orthography
from morphpiece.table.entry import Entry
from morphpiece.table.grammar.usage import NAME_SHARE
from morphpiece.table.sources.frequencies import Frequencies

# The case of a rarer word is too little known to be worth an entry.
_LEAST_NAME_FREQUENCY = 3e-7


def with_names(
    entries: Iterable[Entry], frequencies: Frequencies, language: str
) -> Iterator[Entry]:
    """`santos` is split. `Santos` usually has its capital, so it gets an entry and stays whole."""
    capitalized = orthography(language).capitalized
    listed, names = set(), {}
    for entry in entries:
        yield entry
        if not entry.word.islower():
            listed.add(entry.word)
        elif len(entry.morphemes) > 1 and entry.frequency >= _LEAST_NAME_FREQUENCY:
            share = frequencies.capital_share(entry.word)
            if share >= NAME_SHARE:
                names[capitalized(entry.word)] = share * entry.frequency
    for name in sorted(names.keys() - listed):
        yield Entry(name, (name,), "name rule", None, names[name])


def respeller(letters: Mapping[str, str]) -> Callable[[str], str]:
    """Writes a text in the second spelling. The longest letters go first, as `lj` does."""
    both = {old.capitalize(): new.capitalize() for old, new in letters.items()} | dict(letters)
    pattern = re.compile("|".join(map(re.escape, sorted(both, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda found: both[found[0]], text)


def with_second_spelling(
    entries: Iterable[Entry], letters: Mapping[str, str], frequencies: Frequencies
) -> Iterator[Entry]:
    """A twin for each word that is in use in the second spelling, and for the twin's stems."""
    first = {entry.word: entry for entry in entries}
    yield from first.values()
    respelled, twins = cache(respeller(letters)), {}
    for word, entry in first.items():
        if respelled(word) not in first and frequencies.of(respelled(word)):
            for needed in (entry, *(first[stem] for stem in entry.morphemes if stem in first)):
                twins[respelled(needed.word)] = needed
    for twin in sorted(twins.keys() - first.keys()):
        morphemes = tuple(map(respelled, twins[twin].morphemes))
        yield twins[twin]._replace(word=twin, morphemes=morphemes, frequency=frequencies.of(twin))
