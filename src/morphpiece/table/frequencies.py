"""Word frequencies, from a mapping or from a file of words and counts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from morphpiece.errors import MorphPieceError
from morphpiece.files import StrPath
from morphpiece.language import orthography
from morphpiece.table.readers.containers import documents
from morphpiece.table.readers.records import WHOLE_LINE, records

_NUMBER = r"(?P<count>\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)"
_ROWS = (
    re.compile(rf"(?P<word>.+?)\s*[\s,;]{_NUMBER}"),
    re.compile(rf"{_NUMBER}[\s,;]\s*(?P<word>.+)"),
)


class Frequencies:
    """Each word's share of running text, whatever its case. Empty where none are known."""

    def __init__(self, counts: Mapping[str, float] | StrPath | None, language: str) -> None:
        self._lower = orthography(language).lower
        pairs: Iterable[tuple[str, float]] = ()
        if counts is not None:
            pairs = counts.items() if isinstance(counts, Mapping) else read_counts(counts)
        totals: defaultdict[str, float] = defaultdict(float)
        for word, count in sorted(map(_checked, pairs)):
            totals[self._lower(word).casefold()] += count
        total = sum(totals.values())
        self._shares = {word: count / total for word, count in totals.items() if count}
        self.floor = min(self._shares.values(), default=1.0)
        """What a word that is not listed may have at most."""

    def __bool__(self) -> bool:
        return bool(self._shares)

    def of(self, word: str) -> float:
        return self._shares.get(self._lower(word).casefold(), 0.0) if self._shares else 0.0


def _checked(pair: tuple[str, float]) -> tuple[str, float]:
    word, count = pair
    try:
        if isinstance(word, str) and 0 <= count < math.inf:
            return word, float(count)
    except TypeError:
        pass
    raise MorphPieceError(f"the frequency of {word!r} is {count!r}; map words to counts")


def read_counts(path: StrPath) -> Iterator[tuple[str, float]]:
    """A word and its count on each line, in either order, under an optional header."""
    found = False
    for document in documents(path):
        for index, record in enumerate(records(document, WHOLE_LINE)):
            line = "\t".join(record.cells).strip()
            if match := _ROWS[0].fullmatch(line) or _ROWS[1].fullmatch(line):
                found = True
                yield match["word"].strip('"'), float(match["count"])
            elif index:
                raise MorphPieceError(
                    f"{document.name}:{record.line}: {line[:60]!r} is not a word and its count; "
                    "fix the row"
                )
    if not found:
        raise MorphPieceError(f"{path} has no frequencies; write a word and its count on each line")
