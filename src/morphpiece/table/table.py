"""The table of words and their morphemes."""

import math
import sys
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise
from numbers import Integral
from os import PathLike
from pathlib import Path

import regex

from morphpiece.core.fst import Transducer
from morphpiece.core.language import language_code
from morphpiece.core.morphemes import Role, checked_morphemes, role_of
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath, check_output, path_list, replacing, together
from morphpiece.io.progress import track, without_collecting
from morphpiece.io.sheets import check_is_no_sheet
from morphpiece.table.building.clitics import unsplit_clitics
from morphpiece.table.building.entries import build_entries
from morphpiece.table.building.overrides import read_overrides
from morphpiece.table.building.selection import most_useful
from morphpiece.table.clitics import NO_CLITICS
from morphpiece.table.entry import Entry
from morphpiece.table.grammar.lexicon import Usage
from morphpiece.table.grammar.reading import clitic_grammar, grammar_file, read_grammar
from morphpiece.table.report import BuildReport, reporting
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.listing import ReadOptions
from morphpiece.table.sources.packaged import LICENCES, package_of
from morphpiece.table.sources.sources import Source, bundled_model, read_sources, source_files
from morphpiece.table.storage import Stored, open_table, write_table

# Hyphens, stops and slashes join words that also stand alone, so they are never inferred.
_BETWEEN_LETTERS = regex.compile(r"(?<=[\p{L}\p{M}])[^\p{L}\p{M}\p{N}\p{Pd}./](?=\p{L})")
_NEVER_BETWEEN_WORDS = "\N{MIDDLE DOT}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_INNER_SHARE_OF_STEMS = 0.02
_LEAST_MORPHEMES_A_WORD = 1.15
_OURS = "# A grammar that morphpiece "


class MorphTable(Mapping[str, tuple[str, ...]]):
    """A read-only mapping from words to their morphemes. A root has one morpheme."""

    _transducer: Transducer | None = None
    """The analyzer that a bundled table came with."""
    _clitics = NO_CLITICS
    """Those that its analyzer is to put on any word."""

    def __init__(
        self, entries: Iterable[Entry], *, language: str, inner_characters: str | None = None
    ) -> None:
        self._fill(entries, language_code(language), inner_characters)

    def _fill(self, entries: Iterable[Entry], code: str, inner_characters: str | None) -> None:
        self.language = code
        self.report: BuildReport | None = None
        """What became of the rows, if `build` made this table."""
        self._declared_characters = _checked_inner_characters(inner_characters)
        # Sorted columns take half the memory of a dict of entries; Finnish has millions.
        self._words: list[str] = []
        self._morphemes: list[tuple[str, ...]] = []
        self._sources: list[str] = []
        self._lines = array("q")
        self._frequencies = array("d")
        for entry in entries:
            self._append(entry)
        if any(first >= second for first, second in pairwise(self._words)):
            self._sort()

    @classmethod
    def build(
        cls,
        sources: StrPath | Iterable[Source],
        *,
        language: str,
        frequencies: Mapping[str, float] | Frequencies | StrPath | None = None,
        texts: Iterable[str] = (),
        overrides: StrPath | Iterable[StrPath] | None = None,
        inner_characters: str | None = None,
        format: str | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        skip_bad_rows: bool = False,
        dropped: StrPath | None = None,
        count_columns: str | None = None,
        grammar: StrPath | None = None,
        save_grammar: StrPath | None = None,
        max_entries: int | None = None,
    ) -> "MorphTable":
        """A table from files in any of the known formats, saved tables and bundled languages.

        `frequencies` gives words' counts, which help to tell roots from derived words.
        `texts` show which words have a capital inside a sentence, and so are names.
        `grammar` is a bundled name or a TOML file. Without it one is learned, and `save_grammar`
        writes it out. The result's `report` counts the rows, and unused ones go to `dropped`.
        """
        code = language_code(language)
        sources = [sources] if isinstance(sources, str | PathLike) else list(sources or ())
        overrides = path_list(overrides)
        _check_max_entries(max_entries)
        _checked_inner_characters(inner_characters)
        if isinstance(texts, str | bytes):
            raise MorphPieceError("texts is one string; give a list of texts, or read_corpus(path)")
        inputs = [*chain.from_iterable(map(source_files, sources)), *overrides]
        inputs += path_list(None if isinstance(frequencies, Mapping | Frequencies) else frequencies)
        inputs += [] if grammar is None else [grammar_file(grammar)]
        for output in filter(None, (dropped, save_grammar)):
            check_output(output, inputs=inputs)
        if dropped and save_grammar and Path(dropped).resolve() == Path(save_grammar).resolve():
            raise MorphPieceError(f"{dropped} is named for two outputs; give each its own file")
        rules = clitic_grammar(code) if grammar is None else read_grammar(grammar)
        corrections = read_overrides(overrides)
        if not isinstance(frequencies, Frequencies):
            frequencies = Frequencies(frequencies, code, columns=count_columns)
        usage = Usage.of(code, frequencies, texts)
        options = ReadOptions(code, format, columns, encoding, skip_bad_rows, len(sources) > 1)
        with together(), reporting(dropped) as report, without_collecting():
            if package := package_of(frequencies.packaged):
                report.licences[str(frequencies.packaged)] = LICENCES[package]
            rows = read_sources(sources, report, options, frequencies)
            entries = build_entries(rows, report, usage, rules, corrections)
            table = MorphTable(entries, language=code, inner_characters=inner_characters)
            table.report, table._clitics = report, report.clitics
            _check_outcome(table, report, frequencies)
            if save_grammar is not None:
                _write_grammar(report, save_grammar)
        return cut_down(table, max_entries, always=corrections.entries)

    @classmethod
    def from_entries(
        cls,
        entries: Mapping[str, Iterable[str]],
        *,
        language: str,
        inner_characters: str | None = None,
    ) -> "MorphTable":
        """A table of exactly these words: `{"cats": ["cat", "#s"]}`."""
        if not isinstance(entries, Mapping):
            raise MorphPieceError("give entries as a mapping, such as {'cats': ['cat', '#s']}")
        return cls(
            (Entry(word, _as_tuple(word, morphemes)) for word, morphemes in entries.items()),
            language=language,
            inner_characters=inner_characters,
        )

    @classmethod
    @without_collecting()
    def from_pretrained(cls, language: str) -> "MorphTable":
        """The table of a bundled tokenizer."""
        model = bundled_model(language)
        lookup = model.morphology.lookup
        # The language and the entries were checked when the tokenizer was built.
        table = cls.__new__(cls)
        table._fill((), model.languages[0], model.inner_characters)
        rows = range(len(lookup.words))
        table._words, table._morphemes = lookup.words.texts, lookup.splits()
        table._sources = list(map(lookup.source_of, rows))
        table._lines = array("q", [0]) * len(rows)
        table._frequencies = array("d", map(lookup.frequency_of, rows))
        table._transducer = next(iter(model.morphology.transducers), None)
        if grammar := clitic_grammar(table.language):
            table._clitics = grammar.clitics
        return table

    @classmethod
    def load(cls, path: StrPath) -> "MorphTable":
        """Read a saved table, with any rows that were edited since."""
        with open_table(path) as stored, without_collecting():
            entries = track(stored.entries, "Reading the table")
            table = cls(entries, language=stored.language, inner_characters=stored.inner_characters)
        table._clitics = stored.clitics
        return table

    def save(self, path: StrPath) -> None:
        """Write a SQLite file. If that fails, what was at `path` stays whole."""
        check_is_no_sheet(path)
        entries = track(self.entries(), "Writing the table", len(self))
        write_table(path, Stored(self.language, self._declared_characters, entries, self._clitics))

    @cached_property
    def inner_characters(self) -> str:
        """The non-letters that may stand inside a word, as in `t'anta` and `col·legi`."""
        if self._declared_characters is not None:
            return self._declared_characters
        return _inferred_inner_characters(self._morphemes)

    def entry(self, word: str) -> Entry:
        """A word's morphemes with their source. Raises KeyError if it is not listed."""
        return self._entry_at(self._index(word))

    def entries(self) -> Iterator[Entry]:
        """Every entry, sorted by word."""
        lines = (line or None for line in self._lines)
        return map(Entry, self._words, self._morphemes, self._sources, lines, self._frequencies)

    def __getitem__(self, word: str) -> tuple[str, ...]:
        return self._morphemes[self._index(word)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __repr__(self) -> str:
        return f"<MorphTable {self.language}: {len(self):,} entries>"

    def _index(self, word: str) -> int:
        index = bisect_left(self._words, word) if isinstance(word, str) else len(self)
        if index == len(self._words) or self._words[index] != word:
            raise KeyError(word)
        return index

    def _entry_at(self, index: int) -> Entry:
        return Entry(
            self._words[index],
            self._morphemes[index],
            self._sources[index],
            self._lines[index] or None,
            self._frequencies[index],
        )

    def _append(self, entry: Entry) -> None:
        word, morphemes, source, line, frequency = entry
        morphemes = checked_morphemes(word, morphemes)
        if not 0 <= frequency < math.inf:
            raise MorphPieceError(f"{word!r} has the frequency {frequency}; give 0 or more")
        try:
            "".join((word, *morphemes)).encode()
        except UnicodeEncodeError:
            raise MorphPieceError(f"{word!r} holds a lone surrogate; remove it") from None
        self._words.append(word)
        self._morphemes.append(tuple(map(sys.intern, morphemes)))
        self._sources.append(sys.intern(source))
        self._lines.append(line or 0)
        self._frequencies.append(frequency)

    def _sort(self) -> None:
        order = sorted(range(len(self)), key=self._words.__getitem__)
        self._words = [self._words[index] for index in order]
        self._morphemes = [self._morphemes[index] for index in order]
        self._sources = [self._sources[index] for index in order]
        self._lines = array("q", (self._lines[index] for index in order))
        self._frequencies = array("d", (self._frequencies[index] for index in order))
        for first, second in pairwise(self._words):
            if first == second:
                raise MorphPieceError(f"{first!r} has two entries; keep one")


def _check_outcome(table: MorphTable, report: BuildReport, frequencies: Frequencies) -> None:
    if not table:
        reasons = ", ".join(sorted(report.dropped)) or "no rows"
        raise MorphPieceError(f"the sources gave no entry ({reasons}); give rows of single words")
    if (mean := sum(map(len, table._morphemes)) / len(table)) < _LEAST_MORPHEMES_A_WORD:
        report.warn(
            f"hardly a word is split ({mean:.2f} morphemes a word), so a tokenizer gains little; "
            "add a source of lemmas and forms, fuller frequencies or a grammar, "
            "or use `morphpiece table induce`"
        )
    if not table._clitics and clitic_grammar(table.language):
        report.warn(
            f"the grammar has no [clitics], so those of {table.language} stay on their words; "
            f"copy that section from the file that --grammar {table.language} --save-grammar writes"
        )
    elif unsplit := unsplit_clitics(table, frequencies):
        report.warn(
            f"many common words are another word with {' or '.join(unsplit[:5])}, and are not cut "
            "there; declare these in a grammar, under [clitics] if any word may take them"
        )


def _write_grammar(report: BuildReport, path: StrPath) -> None:
    if report.grammar is None:
        report.warn(f"did not write {path}: only lemmas with unsplit forms teach a grammar")
        return
    # By its first line, a later build knows the file for an output of ours.
    heading = "" if report.grammar.startswith(_OURS) else f"{_OURS}copied, for you to change.\n"
    with replacing(path) as temporary:
        temporary.write_text(heading + report.grammar, "utf-8", newline="")


def _check_max_entries(limit: object) -> None:
    if limit is not None and not (isinstance(limit, Integral) and int(limit) > 0):
        raise MorphPieceError(f"max_entries is {limit!r}; give a whole number of 1 or more")


def cut_down(table: MorphTable, limit: int | None, *, always: Collection[str]) -> MorphTable:
    """The most useful entries, with the words of `always` first."""
    if limit is None or len(table) <= limit:
        return table
    inner = table.inner_characters
    kept = most_useful(table.entries(), limit, inner_characters=inner, always=always)
    smaller = MorphTable(kept, language=table.language, inner_characters=inner)
    smaller.report, smaller._clitics = table.report, table._clitics
    if smaller.report:
        smaller.report.cut_entries = len(table) - len(smaller)
    return smaller


def checked_table(table: object) -> MorphTable:
    if not isinstance(table, MorphTable):
        raise MorphPieceError(
            f"expected a MorphTable, not {type(table).__name__}; "
            "get one from MorphTable.load, from_pretrained, from_entries or build"
        )
    if not table:
        raise MorphPieceError("the table is empty; give it entries, or train without a table")
    return table


def _as_tuple(word: object, morphemes: object) -> tuple[str, ...]:
    if isinstance(morphemes, str):
        morphemes = morphemes.split()
    if isinstance(word, str) and isinstance(morphemes, Iterable):
        result = tuple(morphemes)
        if all(isinstance(morpheme, str) for morpheme in result):
            return result
    raise MorphPieceError(f"the entry {word!r} is not text; write it as 'cats': ['cat', '#s']")


def _checked_inner_characters(characters: str | None) -> str | None:
    if characters is None:
        return None
    if refused := regex.search(r"[\s\p{L}\p{M}\p{N}\p{Cc}\p{Cs}#]", characters):
        raise MorphPieceError(
            f"{refused[0]!r} cannot be an inner character; give punctuation such as ' or ·"
        )
    return "".join(sorted(set(characters)))


def _inferred_inner_characters(splits: Iterable[tuple[str, ...]]) -> str:
    """Those that the language spells its stems with; a few like `o'clock` are not enough."""
    morphemes = {morpheme for split in splits for morpheme in split}
    stems = [morpheme for morpheme in morphemes if role_of(morpheme) is Role.STEM]
    counts = Counter(
        character for stem in stems for character in set(_BETWEEN_LETTERS.findall(stem))
    )
    return "".join(
        character
        for character, count in sorted(counts.items())
        if character in _NEVER_BETWEEN_WORDS or count >= _INNER_SHARE_OF_STEMS * len(stems)
    )
