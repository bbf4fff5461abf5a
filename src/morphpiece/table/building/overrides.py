"""A curator's corrections, which win over every source.

number                  keep this word whole
undoing   un# do #ing   split it so
!#th                    never split this affix off
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from morphpiece.core.morphemes import MAX_MORPHEMES, Role, checked_morphemes, role_of
from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Document, Text, documents
from morphpiece.io.files import StrPath, path_list
from morphpiece.io.sheets import (
    Cells,
    Record,
    data_rows,
    delimiters,
    find_header,
    records,
    top_lines,
)
from morphpiece.table.entry import Entry, stems_of
from morphpiece.table.resemblance import folded, resembles, spells
from morphpiece.table.sources.columns import is_split, role_of_heading, roles_in_header

Morphemes = tuple[str, ...]

_BAN = re.compile(r"!\s*(#[^\s#]+|[^\s#]+#)")
_COMMENT = re.compile(r"\s#(\s.*)?$")
_FIRST_CELL = re.compile(r"[^\s;,|]* *[\t;,|]")
_MARKUP = re.compile(r"^[*_=>\[`\"]|[:*\]`\"]$|^[\W_]+$")
_TITLES = ("overrides", "corrections", "exceptions", "fixes")
_REMEDY = "put # before a title, or the header word<TAB>morphemes above the first rule"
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


def read_overrides(paths: StrPath | Iterable[StrPath]) -> Overrides:
    """Read one file or several. Two rules that disagree about a word are an error.

    They are in Unicode, whatever the encoding of the sources that they correct.
    """
    entries: dict[str, Entry] = {}
    banned = set()
    for path in path_list(paths):
        for document in documents(path):
            for record in _rule_rows(document):
                try:
                    rule = _rule(record, document.name)
                    if isinstance(rule, str):
                        banned.add(rule)
                    else:
                        _add(rule, entries)
                except MorphPieceError as error:
                    raise MorphPieceError(f"{document.name}:{record.line}: {error}") from None
    return Overrides(entries, frozenset(banned))


def _rule_rows(document: Document) -> Iterator[Record]:
    rows = list(records(document, _delimiter(document)))
    header = find_header(rows, lambda cells: "segmentation" in (roles_in_header(cells) or ()))
    lines = document.lines() if isinstance(document, Text) else ()
    has_comment = next(filter(None, map(str.strip, lines)), "").startswith("#")
    is_data = partial(_is_rule, may_be_title=not has_comment)
    columns = list((roles_in_header(header.cells) or {}).values())
    for row in data_rows(rows, header, is_data, document.name, _REMEDY):
        cells = ["".join(row.cells[at : at + 1]) for at in columns]
        yield row._replace(cells=cells) if cells else row


def _delimiter(document: Document) -> str:
    """Most rules may be one word, and a comment may hold any mark, so only first cells tell."""
    starts = filter(None, map(_FIRST_CELL.match, top_lines(document, _SAMPLE_ROWS)))
    return (delimiters([start[0] for start in starts]) or ["\t"])[0]


def _is_rule(cells: Cells, may_be_title: bool) -> bool | None:
    """A word alone is kept whole, but at the top and with a capital it may be a title."""
    word, *pieces = _COMMENT.sub("", " ".join(cells[:2])).split() or [""]
    if word.startswith("!") or not cells[0]:
        return True
    if _MARKUP.search(word):
        return False
    if not pieces:
        return None if _is_heading(word) or (may_be_title and word[0].isupper()) else True
    if len(cells) > 1:
        return is_split(cells[0], " ".join(pieces))
    if "#" in "".join(pieces) or spells(word, pieces):
        return True
    return False if word[0].isupper() else None


def _is_heading(word: str) -> bool:
    return word.lower() in _TITLES or bool(role_of_heading(word))


def _rule(record: Record, source: str) -> Entry | str:
    """An entry or a banned affix. A third column is for notes."""
    if record.fault:
        raise MorphPieceError(f"{record.fault}; close it")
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
    if record.cells[1:2] == [record.cells[0].replace(" ", "")] != record.cells[:1]:
        raise MorphPieceError(f"{record.cells[0]!r} is no word; put the word in the first column")
    if _MARKUP.search(word):
        raise MorphPieceError(f"{word!r} is no word; put # before a title or a comment")
    if role_of(word) is not Role.STEM:
        raise MorphPieceError(f"{word!r} is an affix; to ban it, write !{word}")
    if any(mark in piece and mark not in word for mark in "+|/-" for piece in morphemes):
        raise MorphPieceError("join morphemes with spaces and mark affixes, as in un# do #ing")
    is_phrase = " " in record.cells[0] and "#" not in text and word[0].isupper()
    is_title = not morphemes and word[0].isupper() and _is_heading(word)
    if is_title or (is_phrase and not spells(word, morphemes or [word])):
        raise MorphPieceError(
            f"{text!r} could be a heading; put # before it, or else a tab and its split after it"
        )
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
