"""The stages of a build, in order: from the sources' rows, through the grammar, to entries."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from operator import attrgetter

from morphpiece.core.language import orthography
from morphpiece.table.building.chaining import chained_entries
from morphpiece.table.building.clitics import take_off_clitics, with_clitics
from morphpiece.table.building.overrides import Overrides
from morphpiece.table.building.stems import mark_stems
from morphpiece.table.entry import Entry
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.grammar.evidence import Evidence, Step, morphemes_of, parent_of
from morphpiece.table.grammar.lexicon import NAME_SHARE, Usage
from morphpiece.table.grammar.parents import RowParents
from morphpiece.table.grammar.splitting import split_forms
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Row, Segmentation
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.marks import remove_unwritten_marks

# The case of a rarer word is too little known to be worth an entry.
_LEAST_NAME_FREQUENCY = 3e-7


def build_entries(
    source: Iterable[Row],
    report: BuildReport,
    usage: Usage,
    grammar: Grammar | None,
    overrides: Overrides,
) -> Iterator[Entry]:
    """Each stage empties the lists that it is done with, for Finnish has millions of rows."""
    rows = list(source)
    marked_words = remove_unwritten_marks(rows, usage.language, usage.frequencies, report)
    frequencies, hosts = usage.frequencies, None
    if grammar and grammar.clitics:
        report.clitics = grammar.clitics
        hosts = take_off_clitics(rows, grammar, usage, overrides.entries, report)
        usage = replace(usage, frequencies=frequencies.with_shares(hosts.shares))
    segmentations = [row for row in rows if isinstance(row, Segmentation)]
    steps = [row for row in rows if not isinstance(row, Segmentation)]
    rows.clear()
    given = {entry.word: entry for entry in _first_of_each_word(segmentations, report)}
    made = split_forms(steps, grammar, usage, report)
    entries = _down_to_roots(given, made, steps, usage, overrides, report)
    if hosts:
        entries = with_clitics(
            entries, hosts, {row.word for row in segmentations} | overrides.entries.keys(), report
        )
    entries = _with_frequencies(entries, marked_words, frequencies)
    if grammar and grammar.second_spelling:
        entries = _with_second_spelling(entries, grammar.second_spelling, frequencies)
    return _with_names(entries, frequencies, usage.language)


def _down_to_roots(
    given: dict[str, Entry],
    made: list[Entry],
    steps: list[Step],
    usage: Usage,
    overrides: Overrides,
    report: BuildReport,
) -> Iterator[Entry]:
    """Overrides win over `given` splits, those over what the grammar `made`, and that over rows.

    Given splits alone stay as they are written. Among other rows their stems are split further.
    """
    # Another row may yet derive a word that the grammar leaves whole.
    has_row = {step.word for step in steps if morphemes_of(step) and step.word != parent_of(step)}
    for entry in made:
        if len(entry.morphemes) > 1 or entry.word not in has_row:
            given.setdefault(entry.word, entry)
    if not (steps or made):
        return overrides.apply(given.values())
    given = {entry.word: entry for entry in overrides.apply(given.values())}
    steps.sort(key=attrgetter("word"))
    parents = RowParents(Evidence(steps, usage.frequencies), usage.function_words, overrides.banned)
    entries = chained_entries(steps, given, parents, report.drop)
    if not made:
        return entries
    # A row may spell out a word that the grammar split, as `di# mula #i` does `mulai`.
    corrected = overrides.corrector(entry for entry in made if entry.word in overrides.entries)
    return (entry if entry.word in given else corrected(entry) for entry in entries)


def _with_frequencies(
    entries: Iterable[Entry], marked_words: Mapping[str, str], frequencies: Frequencies
) -> Iterator[Entry]:
    """A word that lost its marks of tone or stress is listed with them too."""
    spellings = defaultdict(list)
    for marked, word in marked_words.items():
        spellings[word].append(marked)
    for word, morphemes, name, line, _ in entries:
        for spelling in (word, *spellings.get(word, ())):
            yield Entry(spelling, morphemes, name, line, frequencies.of(spelling))


def _first_of_each_word(rows: list[Segmentation], report: BuildReport) -> Iterator[Entry]:
    first: dict[str, tuple[str, ...]] = {}
    for row in mark_stems(rows):
        if row.word in first:
            same = first[row.word] == row.pieces
            report.drop(row, "duplicate" if same else "an earlier row splits the word")
        else:
            first[row.word] = row.pieces
            yield Entry(row.word, row.pieces, row.source, row.line)
    rows.clear()


def _with_names(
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


def _with_second_spelling(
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
