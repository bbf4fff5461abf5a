"""Cutting a corpus into units and counting them, in memory that follows the number of words."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from numbers import Real
from operator import length_hint

import regex

from morphpiece.core import pretokenize
from morphpiece.core.language import APOSTROPHES
from morphpiece.core.normalize import Normalizer
from morphpiece.core.pretokenize import (
    LETTER,
    MAX_UNIT_CHARACTERS,
    SUFFIX_MARK,
    SYMBOL,
    Scanner,
    Unit,
)
from morphpiece.core.pretokenize import SPACE as WHITE
from morphpiece.core.vocabulary import BEFORE_DIGITS, BEFORE_WORD, SPACE, TAKES, Kind, Token
from morphpiece.errors import MorphPieceError
from morphpiece.io.arrays import numbers
from morphpiece.io.progress import track

# Chunks are counted first, since that runs in C and each different chunk is then scanned once.
# A space before a digit stays inside its chunk, so that what follows a chunk is a word.
_BETWEEN_CHUNKS = re.compile(r" (?<=\S )(?=[^\s0-9])")
_WORD_AND_REST = re.compile(f"({LETTER}{{1,{MAX_UNIT_CHARACTERS}}})(?:$|[{SYMBOL}{WHITE}])")
_BLOCK_CHARACTERS = 1 << 20
_HELD_CHARACTERS = 1 << 25
_PUNCTUATION = (Kind.OPENING, Kind.SEPARATOR)
_NEXT_WORD = Unit(Kind.STEM, "")
_ANY_WORD = "a"

_ZERO_WIDTH_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


@dataclass(frozen=True)
class _AnySuffix:
    """Stands for the clitics, which are known only once the corpus has been counted."""

    scanner: Scanner

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and self.scanner.classes(text[0]) == SUFFIX_MARK


@dataclass
class Counts:
    units: Counter[Unit] = field(default_factory=Counter)
    spacing: Counter[tuple[Unit, int, bool]] = field(default_factory=Counter)
    """A separator, whether a word or digits came next, and whether a space stood between."""
    glued_digits: Counter[Token] = field(default_factory=Counter)
    """The tokens that would spare a `<glue>` between digits and a word."""
    hosts: Counter[tuple[Unit, Unit]] = field(default_factory=Counter)
    """A word, and the clitic after it."""

    def add(self, scanner: Scanner, chunks: Mapping[str, int]) -> None:
        """Most chunks are a word and punctuation, which is counted the same after any word."""
        words: defaultdict[str, int] = defaultdict(int)
        others: defaultdict[str, int] = defaultdict(int)
        for chunk, count in chunks.items():
            if found := _WORD_AND_REST.match(scanner.classes(chunk)):
                words[chunk[: found.end(1)]] += count
                words[_ANY_WORD] -= count
                chunk = _ANY_WORD + chunk[found.end(1) :]
            others[chunk] += count
        self._add_scanned(scanner, others)
        for word, count in words.items():
            self.units[Unit(Kind.STEM, word)] += count
        if not self.units[stand_in := Unit(Kind.STEM, _ANY_WORD)]:
            del self.units[stand_in]

    def _add_scanned(self, scanner: Scanner, chunks: Mapping[str, int]) -> None:
        clitics = _AnySuffix(scanner)
        for chunk, count in chunks.items():
            previous, spaced = SPACE, False
            for unit in chain(scanner.units(chunk, clitics), (SPACE, _NEXT_WORD)):
                if unit == SPACE:
                    spaced = True
                    continue
                if previous.kind in _PUNCTUATION:
                    if TAKES[unit.kind] in (BEFORE_WORD, BEFORE_DIGITS):
                        self.spacing[previous, TAKES[unit.kind], spaced] += count
                elif not spaced:
                    self._add_neighbours(previous, unit, count)
                if unit.text and unit.kind is not Kind.SURROGATE:
                    self.units[unit] += count
                previous, spaced = unit, False

    def _add_neighbours(self, left: Unit, right: Unit, count: int) -> None:
        kinds = left.kind, right.kind
        if kinds == (Kind.STEM, Kind.CLITIC):
            self.hosts[left, right] += count
        elif kinds == (Kind.STEM, Kind.DIGITS):
            self.glued_digits[right.attached] += count
        elif kinds == (Kind.DIGITS, Kind.STEM):
            self.glued_digits[left.twin] += count


def count_corpus(
    texts: Iterable[str] | None,
    word_counts: Mapping[str, int] | None,
    scanner: Scanner,
    normalizer: Normalizer,
) -> Counts:
    checked = checked_texts(texts)
    counts = Counts()
    chunks = checked_counts(word_counts or {}, normalizer)
    held = 0
    normalized = map(normalizer, track(checked, "Counting words", length_hint(texts) or None))
    for blocks in _in_batches(normalized):
        chunks.update(chain.from_iterable(map(_BETWEEN_CHUNKS.split, blocks)))
        held += sum(map(len, blocks))
        if held > _HELD_CHARACTERS:
            counts.add(scanner, chunks)
            chunks, held = Counter(), 0
    counts.add(scanner, chunks)
    if not counts.units:
        raise MorphPieceError("the corpus is empty; give texts or counts to train on")
    return counts


def count_chunks(text: str, chunks: Counter[str]) -> None:
    """Words with their punctuation. Given as `counts=`, they train as their text would."""
    for block in text_blocks(text):
        chunks.update(_BETWEEN_CHUNKS.split(block))


def checked_texts(texts: Iterable[str] | None) -> Iterator[str]:
    """The collection is checked at once, and each text as it is read."""
    if isinstance(texts, str | bytes):
        raise MorphPieceError("texts is one string; give a list of texts, or read_corpus(path)")
    if isinstance(texts, Mapping):
        raise MorphPieceError("texts is a mapping; give word counts as counts=")
    return map(_checked_text, () if texts is None else texts)


def _checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise MorphPieceError(f"a text to train on is {type(text).__name__}; give str")
    return text


def checked_counts(word_counts: Mapping[str, int], normalizer: Normalizer) -> Counter[str]:
    if not isinstance(word_counts, Mapping):
        raise MorphPieceError("give counts as a mapping, such as {'cats': 12}")
    chunks: Counter[str] = Counter()
    for word, count in word_counts.items():
        whole = isinstance(count, Real) and 0 <= count < math.inf and count == int(count)
        if not isinstance(word, str) or not whole:
            raise MorphPieceError(
                f"counts has {word!r}: {count!r}; give each word a whole number, 0 or more"
            )
        chunks[normalizer(word)] += int(count)
    return +chunks


def _in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Short texts together and long ones in parts, about a block at a time."""
    batch, size = [], 0
    for text in texts:
        for block in text_blocks(text) if len(text) > _BLOCK_CHARACTERS else (text,):
            batch.append(block)
            if (size := size + len(block) + 1) > _BLOCK_CHARACTERS:
                yield batch
                batch, size = [], 0
    yield batch


def text_blocks(text: str, gaps: re.Pattern[str] = _BETWEEN_CHUNKS) -> Iterator[str]:
    """A long text in parts, so that it is never split into one huge list."""
    start = 0
    while gap := gaps.search(text, start + _BLOCK_CHARACTERS):
        yield text[start : gap.start()]
        start = gap.end()
    yield text[start:]


def build_scanner(inner_characters: str, suffix_marks: str, digits: str) -> Scanner:
    classes = bytearray(_unicode_classes(digits == "learned"))
    for characters, letter in (
        (suffix_marks + APOSTROPHES, pretokenize.SUFFIX_MARK),
        (inner_characters, pretokenize.JOINER),
        (_ZERO_WIDTH_JOINERS, pretokenize.EXTENDER),
    ):
        for character in characters:
            classes[ord(character)] = ord(letter)
    any_run = "|".join(f"{letter}+" for letter in pretokenize.CLASSES).encode()
    starts = [run.start() for run in regex.finditer(any_run, classes)]
    return Scanner(numbers(starts), numbers(classes[start] for start in starts), digits)


@cache
def _unicode_classes(digits_run: bool) -> bytes:
    classes = bytearray(pretokenize.SYMBOL.encode() * (sys.maxunicode + 1))
    everything = every_character()
    for pattern, letter in (
        (r"\p{L}+", pretokenize.LETTER),
        (r"\p{M}+", pretokenize.COMBINING),
        # These marks most often belong to an emoji or a digit.
        (r"[\p{Variation_Selector}\p{Me}]+", pretokenize.EXTENDER),
        (r"\p{Nd}+", pretokenize.SYMBOL if digits_run else pretokenize.ALONE),
        (r"[0-9]+", pretokenize.DIGIT),
        (f"[{pretokenize.WHITE_SPACE}]+", pretokenize.SPACE),
        (r"\p{Cs}+", pretokenize.SURROGATE),
    ):
        for run in regex.finditer(pattern, everything):
            classes[run.start() : run.end()] = letter.encode() * len(run[0])
    return bytes(classes)


def every_character() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))
