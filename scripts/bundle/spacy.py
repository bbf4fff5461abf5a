"""The lemmas and forms in spacy-lookups-data."""

import gzip
import json
from collections.abc import Iterator, Mapping

from bundle.common import frequent_pairs
from morphpiece.recipes.workspace import Workspace


def lemmas(context: Workspace, *, tables: str) -> Iterator[tuple[str, str]]:
    """From the tables that match a pattern. Only some state a licence."""
    folder = context.package("spacy-lookups-data") / "spacy_lookups_data" / "data"
    paths = sorted(folder.glob(f"{tables}.json.gz"))
    loaded = (json.loads(gzip.decompress(path.read_bytes())) for path in paths)
    yield "lemma", "form"
    yield from frequent_pairs(context, (pair for table in loaded for pair in _pairs(table)))


def _pairs(table: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for word, value in table.items():
        if isinstance(value, dict):  # a table for each part of speech
            yield from _pairs(value)
        else:
            listed = value if isinstance(value, list) else [value]
            yield from ((str(lemma), word) for lemma in listed)
