"""Reducing a corpus to counts of pre-tokens, in memory that follows the number of words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import regex

from morphpiece.core.normalize import Normalizer
from morphpiece.errors import MorphPieceError
from morphpiece.io.progress import track
from morphpiece.portable.patterns import PATTERNS, SURROGATE, Pattern
from morphpiece.training.counting import checked_counts, checked_texts

# Every pattern cuts at these places. So chunks are counted first, which is fast, and each
# different chunk is then cut once.
_BETWEEN_CHUNKS = re.compile(r"(?<=\S)(?= )|(?<=\n)(?=\S)")
_MARKED_LETTER = regex.compile(r"\p{L}\p{M}")
_BLOCK_CHARACTERS = 1 << 20
_HELD_CHUNKS = 1 << 19
_LEAST_MARKED_SHARE = 0.002


def count_pretokens(
    texts: Iterable[str] | None,
    word_counts: Mapping[str, int] | None,
    digits: str,
    listed: Iterable[str],
) -> tuple[Pattern, Counter[str]]:
    """The pattern that suits the corpus and the `listed` words, and the counts under it."""
    # The texts are read only once, so they are counted both ways before the choice is made.
    plain, marked = (pattern for pattern in PATTERNS if pattern.digits == digits)
    counts: dict[Pattern, Counter[str]] = {plain: Counter(), marked: Counter()}
    for chunks in _chunk_counts(texts, word_counts):
        for pattern, pretokens in counts.items():
            add_pretokens(chunks, pattern, pretokens)
    if not any(map(str.strip, counts[plain])):
        raise MorphPieceError("the corpus is empty; give texts or counts to distil on")
    pattern = marked if _has_marks(counts[marked]) or _has_marks(Counter(listed)) else plain
    return pattern, counts[pattern]


def add_pretokens(chunks: Mapping[str, int], pattern: Pattern, counts: Counter[str]) -> None:
    cut = regex.compile(pattern.expression).findall
    for chunk, count in chunks.items():
        for part in SURROGATE.split(chunk):
            for pretoken in cut(part):
                counts[pretoken] += count


def _chunk_counts(
    texts: Iterable[str] | None, word_counts: Mapping[str, int] | None
) -> Iterator[Counter[str]]:
    words = checked_counts({} if word_counts is None else word_counts, Normalizer((), "und"))
    chunks = Counter({f" {word}": count for word, count in words.items()})
    for text in track(checked_texts(texts), "Counting words"):
        for block in _blocks(text):
            chunks.update(_BETWEEN_CHUNKS.split(block))
            if len(chunks) > _HELD_CHUNKS:
                yield chunks
                chunks = Counter()
    yield chunks


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while gap := _BETWEEN_CHUNKS.search(text, start + _BLOCK_CHARACTERS):
        yield text[start : gap.start()]
        start = gap.start()
    yield text[start:]


def _has_marks(words: Counter[str]) -> bool:
    marked = sum(n for word, n in words.items() if _MARKED_LETTER.search(word))
    return marked > _LEAST_MARKED_SHARE * words.total()
