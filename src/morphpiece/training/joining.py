"""Joining tables and their analyzers into a tokenizer's morphology."""

from collections import defaultdict
from dataclasses import replace

from morphpiece.analyzer import Analyzer
from morphpiece.analyzer.learning import learn_transducer
from morphpiece.core.casing import Casing
from morphpiece.core.fst import Transducer
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.core.normalize import Normalizer
from morphpiece.core.pretokenize import Unit
from morphpiece.core.routing import Morphology
from morphpiece.core.table import LookupRow, Morphemes, TableLookup
from morphpiece.core.vocabulary import Kind
from morphpiece.table.entry import Entry
from morphpiece.table.table import MorphTable
from morphpiece.training.characters import build_casing
from morphpiece.training.counting import Counts
from morphpiece.training.options import Options


def build_casings(options: Options) -> tuple[Casing, ...]:
    """The different casings of the languages, in order."""
    casings = [build_casing(language) for language in options.languages]
    return tuple(casing for at, casing in enumerate(casings) if casing not in casings[:at])


def build_morphology(options: Options, normalizer: Normalizer, counts: Counts) -> Morphology:
    tables = [_usable_entries(table, normalizer) for table in options.tables]
    analyzers = []
    if isinstance(options.analyzer, Analyzer):
        analyzers = [(options.analyzer._transducer, options.analyzer.language)]
    elif options.analyzer == "auto":
        analyzers = [
            (_transducer_of(table, entries, normalizer), table.language)
            for table, entries in zip(options.tables, tables, strict=True)
        ]

    sharing: defaultdict[Morphemes, list[Entry]] = defaultdict(list)
    for entry in _merged(tables, options.shared_words).values():
        sharing[entry.morphemes].append(entry)

    def commonest_first(entry: Entry) -> tuple[int, float, str]:
        return -counts.units[Unit(Kind.STEM, entry.word)], -entry.frequency, entry.word

    for entries in sharing.values():
        if len(entries) > 1:
            entries.sort(key=commonest_first)
    lookup = TableLookup.of(
        (
            LookupRow(entry.word, entry.morphemes, variant, entry.source, entry.frequency)
            for entries in sharing.values()
            for variant, entry in enumerate(entries)
        ),
        (name for transducer, _ in analyzers for name in transducer.allomorphs.names.texts),
    )
    casings = build_casings(options)
    return Morphology(
        lookup,
        casings,
        tuple(
            replace(transducer, allomorphs=transducer.allomorphs.among(lookup.morphemes))
            for transducer, _ in analyzers
        ),
        tuple(casings.index(build_casing(language)) for _, language in analyzers),
    )


def _merged(tables: list[dict[str, Entry]], shared_words: str) -> dict[str, Entry]:
    merged: dict[str, Entry] = {}
    by_frequency = shared_words == "commonest"
    for entries in tables:
        others = [each for each in tables if each is not entries and by_frequency]
        for word, entry in entries.items():
            if not any(_is_commoner_in_lower_case(entry, other) for other in others):
                held = merged.setdefault(word, entry)
                if by_frequency and entry.frequency > held.frequency:
                    merged[word] = entry
    return merged


def _is_commoner_in_lower_case(entry: Entry, table: dict[str, Entry]) -> bool:
    """A Finnish name such as `Even` must not take the English word that starts a sentence."""
    rival = None if entry.word in table else table.get(entry.word.lower())
    return rival is not None and rival.frequency > entry.frequency


def _transducer_of(
    table: MorphTable, entries: dict[str, Entry], normalizer: Normalizer
) -> Transducer:
    if table._transducer and not normalizer.steps:
        return table._transducer
    # The rarer silent morphemes would take two thirds of the time that rejecting a name takes.
    return learn_transducer([entry[:2] for entry in entries.values()], least_silent_share=0.02)


def _usable_entries(table: MorphTable, normalizer: Normalizer) -> dict[str, Entry]:
    """Normalised as the text will be. Where two words become one, the one unchanged wins."""
    entries: dict[str, Entry] = {}
    for entry in table.entries():
        word, morphemes = entry.word, entry.morphemes
        if normalizer.steps:
            word, morphemes = normalizer(word), tuple(map(normalizer, morphemes))
        fits = max(len(word), *map(len, morphemes)) <= MAX_WORD_CHARACTERS
        if fits and (word == entry.word or word not in entries):
            entries[word] = Entry(word, morphemes, *entry[2:]) if normalizer.steps else entry
    return entries
