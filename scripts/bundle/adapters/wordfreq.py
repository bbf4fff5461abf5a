"""Word frequencies, from the wordfreq package."""

import gzip
from collections.abc import Iterator

import msgpack
import regex

from bundle.packages import package_folder
from morphpiece.recipes.workspace import Workspace

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['·]\p{L}[\p{L}\p{M}]*)*")


def frequencies(context: Workspace, *, name: str) -> Iterator[tuple[str, float]]:
    """Each folded word with its share of running text, in a list such as `large_en`."""
    path = package_folder(context, "wordfreq") / "wordfreq" / "data" / f"{name}.msgpack.gz"
    _header, *buckets = msgpack.unpackb(gzip.decompress(path.read_bytes()))
    for centibels, words in enumerate(buckets):
        share = 10 ** (-centibels / 100)
        yield from ((word, share) for word in words if _WORD.fullmatch(word))
