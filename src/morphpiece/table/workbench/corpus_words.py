"""The words of a corpus, as a table would list them."""

from collections import Counter
from collections.abc import Iterable

import regex

from morphpiece.core.language import orthography
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.core.normalize import normal_form
from morphpiece.errors import MorphPieceError
from morphpiece.io.progress import track


def count_words(
    texts: Iterable[str], language: str, inner_characters: str = ""
) -> list[tuple[str, int]]:
    """Most frequent first. `Walks` counts as `walks` if the corpus has that too."""
    if isinstance(texts, str | bytes):
        raise MorphPieceError("texts is one string; give a list of texts, or read_corpus(path)")
    letters = r"[\p{L}\p{M}]+"
    inner = f"(?:[{regex.escape(inner_characters)}]{letters})*" if inner_characters else ""
    pattern = regex.compile(letters + inner)
    written: Counter[str] = Counter()
    for text in track(texts, "Counting words"):
        written.update(pattern.findall(normal_form("NFC", text)))
    if not written:
        raise MorphPieceError("the corpus has no words; give a file of running text")
    lower = orthography(language).lower
    counts: Counter[str] = Counter()
    for word, count in written.items():
        if len(word) <= MAX_WORD_CHARACTERS:
            counts[lower(word) if lower(word) in written else word] += count
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
