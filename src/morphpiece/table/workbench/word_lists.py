"""A language's words, to give to an analyzer or to keep as frequencies."""

from collections import Counter
from collections.abc import Iterable

import regex

from morphpiece.core.language import language_code, orthography
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.core.normalize import normal_form
from morphpiece.errors import MorphPieceError
from morphpiece.io.progress import track
from morphpiece.table.sources.frequencies import word_counts
from morphpiece.table.sources.packaged import package_of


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


def words(
    texts: Iterable[str] | str,
    *,
    language: str,
    limit: int | None = None,
    capitalised: bool = False,
    inner_characters: str | None = None,
) -> dict[str, int]:
    """The words of some texts or of `wordfreq:LANG` with their counts, the commonest first.

    `capitalised` adds each word with a capital and a count of 0: an analyzer knows names only so.
    """
    code = language_code(language)
    if limit is not None and limit < 0:
        raise MorphPieceError(f"limit is {limit}; give 0 or more")
    counts: Counter[str] = Counter()
    pairs: Iterable[tuple[str, float]] = (
        word_counts(texts)
        if isinstance(texts, str) and package_of(texts)
        else count_words(texts, code, inner_characters or "")
    )
    for word, count in pairs:
        counts[word] += int(count)
    listed = dict(counts.most_common(limit))
    if capitalised:
        upper = orthography(code).upper
        for word in list(listed):
            listed.setdefault(upper(word[0]) + word[1:], 0)
    return listed
