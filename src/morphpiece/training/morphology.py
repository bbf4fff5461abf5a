"""Joining tables and their analyzers into a tokenizer's morphology, and reading words by it."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache

import regex

from morphpiece.analyzer import Analyzer
from morphpiece.analyzer.learning import learn_transducer
from morphpiece.core.casing import Casing
from morphpiece.core.engine import start_engine
from morphpiece.core.fst import Transducer
from morphpiece.core.hangul import has_syllable
from morphpiece.core.language import orthography
from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS, bare, role_of
from morphpiece.core.normalize import Normalizer
from morphpiece.core.pretokenize import Unit
from morphpiece.core.routing import Morphology, Reading
from morphpiece.core.table import LookupRow, Morphemes, TableLookup
from morphpiece.core.vocabulary import Kind, Token
from morphpiece.io.arrays import numbers
from morphpiece.io.progress import track
from morphpiece.table.entry import Entry
from morphpiece.table.table import MorphTable
from morphpiece.training.counting import Counts, every_character
from morphpiece.training.options import Options

_KINDS = tuple(Kind)


def build_casings(options: Options) -> tuple[Casing, ...]:
    """The different casings of the languages, in order."""
    casings = [_casing_of(language) for language in options.languages]
    return tuple(casing for at, casing in enumerate(casings) if casing not in casings[:at])


def _casing_of(language: str) -> Casing:
    capitals = orthography(language).capitals
    taken = {*capitals, *capitals.values()}
    pairs = [pair for pair in _unicode_case_pairs() if taken.isdisjoint(pair)]
    pairs = sorted([*pairs, *capitals.items()])
    return Casing(numbers(ord(pair[0]) for pair in pairs), numbers(ord(pair[1]) for pair in pairs))


@cache
def _unicode_case_pairs() -> list[tuple[str, str]]:
    smalls = regex.findall(r"\p{Ll}", every_character())
    return [
        (small, capital)
        for small in smalls
        if (capital := small.upper()) != small and len(capital) == 1 and capital.lower() == small
    ]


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
        tuple(casings.index(_casing_of(language)) for _, language in analyzers),
        # Korean writes many words both fused and in full.
        plain_joins=bool(analyzers) and any(map(has_syllable, lookup.morphemes.texts)),
    )


def morpheme_token(morpheme: str) -> Token:
    return Token(_KINDS[role_of(morpheme)], bare(morpheme))


def read_words(model: Model, units: Counter[Unit]) -> dict[Unit, Reading]:
    engine = start_engine(model)
    words = [unit for unit in units if unit.kind is Kind.STEM]
    fields = ((unit, engine.read(unit.text)) for unit in track(words, "Analysing words"))
    return {unit: Reading(*found) for unit, found in fields if found}


def _merged(tables: list[dict[str, Entry]], shared_words: str) -> dict[str, Entry]:
    """Frequencies decide between two tables that both have some. Otherwise the earlier wins."""
    merged: dict[str, Entry] = {}
    settled: set[str] = set()
    for entries in tables:
        if shared_words == "earlier" or not any(entry.frequency for entry in entries.values()):
            settled |= entries.keys() - merged.keys()
            merged = entries | merged
            continue
        others = [each for each in tables if each is not entries]
        for word, entry in entries.items():
            if not any(_is_commoner_in_lower_case(entry, other) for other in others):
                held = merged.setdefault(word, entry)
                if entry.frequency > held.frequency and word not in settled:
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
    return learn_transducer(
        [entry[:2] for entry in entries.values()], table._clitics, least_silent_share=0.02
    )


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
