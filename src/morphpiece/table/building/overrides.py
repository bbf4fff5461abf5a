"""A curator's corrections, which win over every source.

number                  keep this word whole
undoing   un# do #ing   split it so
!#th                    never split this affix off
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from morphpiece.core.morphemes import MAX_MORPHEMES, Role, checked_morphemes, role_of
from morphpiece.errors import MorphPieceError
from morphpiece.io.delimiters import delimiters
from morphpiece.io.documents import Document, documents
from morphpiece.io.files import StrPath, path_list
from morphpiece.io.records import Record, records, top_lines
from morphpiece.table.building.steps import stems_of
from morphpiece.table.entry import Entry
from morphpiece.table.resemblance import folded, resembles, spells
from morphpiece.table.sources.columns import roles_in_header

Morphemes = tuple[str, ...]

_BAN = re.compile(r"!\s*(#[^\s#]+|[^\s#]+#)")
_COMMENT = re.compile(r"\s#(\s.*)?$")
_FIRST_CELL = re.compile(r"[^\s;,]* *[\t;,]")
_SAMPLE_ROWS = 100_000


@dataclass(frozen=True)
class Overrides:
    entries: Mapping[str, Entry] = field(default_factory=dict)
    """The words that are split as given, or kept whole."""
    banned: frozenset[str] = frozenset()

    def apply(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Correct the entries. With `number` kept whole, `numb #er #s` becomes `number #s`."""
        entries = list(entries)
        corrected, absent = self.corrector(entries), dict(self.entries)
        for entry in entries:
            if entry.word in self.entries:
                yield absent.pop(entry.word)._replace(frequency=entry.frequency)
            else:
                yield corrected(entry)
        yield from absent.values()

    def corrector(self, entries: Iterable[Entry]) -> Callable[[Entry], Entry]:
        """Corrects any word that is built on one of `entries`, as that was split before."""
        changes = self._changes(entries) if self.entries or self.banned else {}
        starts = {morphemes[0] for morphemes in changes} | self.banned

        def corrected(entry: Entry) -> Entry:
            if starts.isdisjoint(entry.morphemes):
                return entry
            return entry._replace(morphemes=self._corrected(entry, changes))

        return corrected

    def _changes(self, entries: Iterable[Entry]) -> dict[Morphemes, list[str]]:
        """Runs of morphemes that stand for a word whose split is to change."""
        changes: dict[Morphemes, list[str]] = {
            (word,): [word] for word, entry in self.entries.items() if entry.morphemes != (word,)
        }
        for word, morphemes, *_ in entries:
            if word in self.entries:
                changed = self.entries[word].morphemes != morphemes
            else:
                changed = morphemes[0] in self.banned or morphemes[-1] in self.banned
            if changed and morphemes != (word,):
                changes.setdefault(morphemes, []).append(word)
        return changes

    def _corrected(self, entry: Entry, changes: Mapping[Morphemes, list[str]]) -> Morphemes:
        result: list[str] = []
        rest = entry.morphemes
        while rest:
            length, parent = _longest_run(entry.word, rest, changes)
            if parent is None:
                new = rest[:1]
            else:
                new = self.entries[parent].morphemes if parent in self.entries else (parent,)
            if parent is None and rest[0] in self.banned:
                return (entry.word,)
            result.extend(new)
            rest = rest[length:]
        return tuple(result) if len(result) <= MAX_MORPHEMES else (entry.word,)


def _longest_run(
    word: str, morphemes: Morphemes, changes: Mapping[Morphemes, list[str]]
) -> tuple[int, str | None]:
    """The changed word that these morphemes start with, if `word` is built on it."""
    for length in range(len(morphemes), 0, -1):
        # A suffix may change a word's last letter; a variant spelling is another word.
        parents = [
            parent
            for parent in changes.get(morphemes[:length], ())
            if length == 1 or folded(parent)[:-1] in folded(word)
        ]
        if parents:
            return length, word if word in parents else min(parents)
    return 1, None


def read_overrides(paths: StrPath | Iterable[StrPath], *, encoding: str | None = None) -> Overrides:
    """Read one file or several. Two rules that disagree about a word are an error."""
    entries: dict[str, Entry] = {}
    banned = set()
    for path in path_list(paths):
        for document in documents(path, encoding):
            for at, record in enumerate(records(document, _delimiter(document))):
                if at == 0 and _is_title(record):
                    continue
                try:
                    rule = _rule(record, document.name)
                    if isinstance(rule, str):
                        banned.add(rule)
                    elif rule:
                        _add(rule, entries)
                except MorphPieceError as error:
                    raise MorphPieceError(f"{document.name}:{record.line}: {error}") from None
    return Overrides(entries, frozenset(banned))


def _delimiter(document: Document) -> str:
    """Most rules may be one word, and a comment may hold any mark, so only first cells tell."""
    starts = filter(None, map(_FIRST_CELL.match, top_lines(document, _SAMPLE_ROWS)))
    return (delimiters([start[0] for start in starts]) or ["\t"])[0]


def _is_title(record: Record) -> bool:
    """A phrase with a capital, in which the later words are no morphemes of the first."""
    first, *rest = record.cells[0].split() or [""]
    is_phrase = len(record.cells) == 1 and rest and "#" not in record.cells[0]
    return bool(is_phrase) and first[0].isupper() and not spells(first, rest)


def _rule(record: Record, source: str) -> Entry | str | None:
    """An entry, a banned affix, or nothing for a header. A third column is for notes."""
    if record.fault:
        raise MorphPieceError(f"{record.fault}; close it")
    if roles_in_header(record.cells):
        return None
    text = " ".join(record.cells[:2])
    first, *pieces = text.split() or [""]
    if "".join(pieces).replace("#", "") != first:  # else a lone # is a compound's joint
        text = _COMMENT.sub("", text).strip()
    if text.startswith("!"):
        if ban := _BAN.fullmatch(text):
            return ban[1]
        raise MorphPieceError(f"{text!r} bans no affix; write !#suffix or !prefix#")
    if not record.cells[0]:
        raise MorphPieceError("the word is missing; put it in the first column")
    word, *morphemes = text.split()
    if role_of(word) is not Role.STEM:
        raise MorphPieceError(f"{word!r} is an affix; to ban it, write !{word}")
    if any(mark in piece and mark not in word for mark in "+|/-" for piece in morphemes):
        raise MorphPieceError("join morphemes with spaces and mark affixes, as in un# do #ing")
    split = checked_morphemes(word, morphemes or [word])
    if not all(resembles(stem, word) for stem in stems_of(split)):
        message = f"{source}:{record.line}: {' '.join(split)!r} does not spell {word!r}"
        warnings.warn(message, stacklevel=1)
    return Entry(word, split, source, record.line)


def _add(entry: Entry, entries: dict[str, Entry]) -> None:
    first = entries.setdefault(entry.word, entry)
    if first.morphemes != entry.morphemes:
        raise MorphPieceError(
            f"{entry.word!r} has another split at {first.source}:{first.line}; keep one"
        )
