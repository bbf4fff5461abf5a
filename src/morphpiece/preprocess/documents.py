"""A corpus's documents in blocks, from any place at which an earlier run stopped."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.io.corpus import read_records
from morphpiece.portable.tokenizer import NOT_UNICODE, is_unicode

_BLOCK_CHARACTERS = 1 << 21
_CHARACTERS_PER_DOCUMENT = 64  # what holding one costs, so that empty ones fill a block too


class Place(NamedTuple):
    """How far the reading has come: a file, a record of it, and the bad records so far."""

    file: int = 0
    records: int = 0
    skipped: int = 0


PlaceAfter = tuple[int, int, int]
"""A `Place` as a plain tuple, which is faster to make for each document."""


class CorpusReader:
    def __init__(
        self,
        files: Sequence[Path],
        options: dict[str, Any],
        *,
        skip_bad_records: bool,
        only_unicode: bool,
    ) -> None:
        self._files, self._options = files, options
        self._skip_bad_records, self._only_unicode = skip_bad_records, only_unicode
        self.skipped = 0

    def documents(self, start: Place) -> Iterator[tuple[str, PlaceAfter]]:
        self.skipped = start.skipped
        for file, path in list(enumerate(self._files))[start.file :]:
            done = start.records if file == start.file else 0
            records = islice(enumerate(read_records(path, **self._options), 1), done, None)
            for number, (line, text, problem) in records:
                if problem or (self._only_unicode and not is_unicode(text)):
                    self._report(f"{path}:{line}: {problem or NOT_UNICODE}")
                else:
                    yield text, (file, number, self.skipped)

    def _report(self, problem: str) -> None:
        if not self._skip_bad_records:
            raise MorphPieceError(f"{problem}, or pass --skip-bad-records")
        self.skipped += 1
        # Unlike `warn`, this does not remember each message.
        warnings.warn_explicit(f"skipped {problem}", UserWarning, __file__, 0)


def in_blocks(
    documents: Iterator[tuple[str, PlaceAfter]],
) -> Iterator[tuple[list[str], list[PlaceAfter]]]:
    """What was read before a bad record is still given, so that its shards get written."""
    texts, places, size = [], [], 0
    try:
        for text, place in documents:
            texts.append(text)
            places.append(place)
            size += len(text) + _CHARACTERS_PER_DOCUMENT
            if size >= _BLOCK_CHARACTERS:
                yield texts, places
                texts, places, size = [], [], 0
    except MorphPieceError:
        if texts:
            yield texts, places
        raise
    if texts:
        yield texts, places


def size_of(texts: Sequence[str]) -> int:
    return sum(map(len, texts)) + len(texts) * _CHARACTERS_PER_DOCUMENT


def add_to_digest(update: Callable[[bytes], object], texts: Sequence[str]) -> None:
    """Feed a shard's `text_sha256`. It does not depend on where blocks end."""
    if max(map(len, texts)) <= _BLOCK_CHARACTERS:
        # Joined first, one emoji would widen them all.
        update(b"\0".join([text.encode("utf-8", "surrogatepass") for text in texts]))
        update(b"\0")
        return
    for text in texts:
        for start in range(0, len(text), _BLOCK_CHARACTERS):  # so as not to copy a huge document
            update(text[start : start + _BLOCK_CHARACTERS].encode("utf-8", "surrogatepass"))
        update(b"\0")
