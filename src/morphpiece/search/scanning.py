"""Finding the words, codes and symbols of a text, by classes of characters that never change."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cache

from morphpiece.spelling import characters
from morphpiece.spelling.characters import character_set
from morphpiece.spelling.folding import APOSTROPHES

_INSIDE_WORDS = APOSTROPHES + '"״·՚՛՜՞'
_INSIDE_CODES = "-‐‑.,:/@_+"
_IS_CODE = re.compile(r"[0-9@_+#]").search


class Find(Enum):
    WORD = "has a stem"
    LITERAL = "is only folded"


class Scanner:
    """A chunk is a word, words joined as in an address, a run of Chinese, or a symbol."""

    def __init__(self, suffix_marks: str) -> None:
        clinging = character_set(characters.CLINGING)
        first = character_set(characters.LETTER + characters.DIGIT + characters.UNASSIGNED)
        inside = re.escape(_INSIDE_WORDS + suffix_marks.replace("-", ""))
        letters = character_set(characters.WORD_LETTERS + characters.DIGIT + characters.CLINGING)
        word = f"{first}{letters}*+(?:[{inside}]{letters}++)*+"
        unspaced = f"{character_set(characters.UNSPACED)}{clinging}*+"
        symbol = f"{character_set(characters.SYMBOL)}{clinging}*+"
        joined = f"{word}(?:[{re.escape(_INSIDE_CODES)}]{word})*+(?:\\+\\+|#(?![0-9A-Za-z]))?"
        self.chunks = re.compile(f"{joined}|(?:{unspaced})++|{symbol}")
        self._parts = re.compile(f"({word})|{unspaced}")

    def finds(self, chunk: str, folded: str) -> Iterator[tuple[Find, int, int]]:
        parts = list(self._parts.finditer(chunk))
        is_unspaced = parts and not parts[0][1]
        if not parts or (parts[0].end() < len(chunk) and not is_unspaced and _IS_CODE(folded)):
            yield Find.LITERAL, 0, len(chunk)
        for at, part in enumerate(parts):
            yield Find.LITERAL if is_unspaced else Find.WORD, *part.span()
            # With no spaces to go by, each pair of letters may be a word.
            if is_unspaced and at + 1 < len(parts):
                yield Find.LITERAL, part.start(), parts[at + 1].end()


scanner_for = cache(Scanner)
