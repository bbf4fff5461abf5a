"""A language's words, to give to an analyzer or to keep as frequencies."""

from collections import Counter
from collections.abc import Iterable

from morphpiece.core.language import language_code, orthography
from morphpiece.errors import MorphPieceError
from morphpiece.table.sources.frequencies import word_counts
from morphpiece.table.sources.packaged import package_of
from morphpiece.table.workbench.corpus_words import count_words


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
