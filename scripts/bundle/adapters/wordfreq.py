"""Word frequencies, from the wordfreq package. A word has a capital as far as it is a name."""

import gzip
from collections.abc import Iterator, Mapping

import msgpack

from bundle.adapters import tesseract
from bundle.choices import fold
from bundle.packages import package_folder
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.building.respelling import respeller
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.sources.packaged import Buckets, listed_counts, name_shares, with_capitals

# A short list ends at a thousand in a billion words, and the web words that it lacks lie below.
_UNLISTED = 150.0
_CAPITAL_ONLY_SHARE = 0.6


def frequencies(
    context: Workspace, *, name: str, web: str = "", second_spelling: float = 0.0
) -> Iterator[tuple[str, float]]:
    """The list `name`, such as `large_en`. The Tesseract package `web` lengthens a short list.

    Each word of the list is also counted in the grammar's second spelling, at the given rate.
    """
    listed = dict(counts(context, name))
    spellings = set(tesseract.words(context, web)) if web else set()
    unlisted = {fold(context, word): _UNLISTED for word in spellings}
    yield from cased(context, unlisted | listed if name.startswith("small") else listed, spellings)
    if second_spelling:
        respelled = respeller(read_grammar(context.folder / "grammar.toml").second_spelling)
        for word, count in cased(context, listed, spellings):
            if respelled(word) != word:
                yield respelled(word), round(second_spelling * count)


def cased(
    context: Workspace, folded: Mapping[str, float], spellings: set[str]
) -> Iterator[tuple[str, float]]:
    """Names are the words that other languages use too, or that `spellings` only capitalises."""
    shares = name_shares(folded, context.language, lambda code: _buckets(context, f"large_{code}"))
    small = {fold(context, word) for word in spellings if word.islower()}
    for name in {fold(context, word) for word in spellings if word.istitle()} - small:
        shares[name] = max(shares.get(name, 0.0), _CAPITAL_ONLY_SHARE)
    return with_capitals(folded, shares, context.language)


def counts(context: Workspace, name: str) -> Iterator[tuple[str, float]]:
    """Each folded word with its count in a billion words."""
    return listed_counts(_buckets(context, name))


def _buckets(context: Workspace, name: str) -> Buckets:
    path = package_folder(context, "wordfreq") / "wordfreq" / "data" / f"{name}.msgpack.gz"
    parts: list[list[str]] = msgpack.unpackb(gzip.decompress(path.read_bytes()))
    return parts[1:]  # after a header
