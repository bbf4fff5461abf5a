"""From the letters that a dictionary works with to those that people write."""

import unicodedata
from collections.abc import Mapping

from morphpiece.table.sources.hunspell.parsing import AffixFile


class Spelling:
    """Korean is stored as single letters and not as syllables, and the Dutch `ij` as `ĳ`."""

    def __init__(self, affixes: AffixFile) -> None:
        self._read = _Conversion(affixes.conversions["ICONV"])
        # French suggests a curly apostrophe, but word lists have the plain one.
        self._write = _Conversion({**affixes.conversions["OCONV"], "'": "'"})

    def written(self, stored: str) -> str:
        return unicodedata.normalize("NFC", self._write(stored))

    def word(self, stored: str) -> str | None:
        """None if Hunspell would read what is written as another word."""
        written = self.written(stored)
        return written if self._read(written) == stored else None


class _Conversion:
    """Replaces from left to right, the longest match first."""

    def __init__(self, table: Mapping[str, str]) -> None:
        self._table = table
        self._starts = {old[0] for old in table}
        self._lengths = sorted(set(map(len, table)), reverse=True)

    def __call__(self, text: str) -> str:
        if self._starts.isdisjoint(text):
            return text
        parts, at = [], 0
        while at < len(text):
            ahead = (text[at : at + length] for length in self._lengths)
            old = next(filter(self._table.__contains__, ahead), text[at])
            parts.append(self._table.get(old, old))
            at += len(old)
        return "".join(parts)
