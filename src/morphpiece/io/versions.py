"""What the file of a tokenizer, an analyzer or a stemmer may hold.

A reader refuses any other part, since to ignore one could give wrong ids in silence.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

FORMAT_VERSIONS = {"analyzer": 1, "stemmer": 1, "tokenizer": 3}

Part = tuple[str, str]
"""What it is, such as a setting or an array, and its name."""


def _named(**names: str) -> set[Part]:
    return {(what, name) for what, listed in names.items() for name in listed.split()}


_ALLOMORPHS = " ".join(
    f"{kind}.{part}"
    for kind in ("allomorphs", "endings")
    for part in ("edit_texts", "edits", "symbols", "costs", "targets")
)
_SHARED = _named(
    field="kind settings arrays",
    setting="start beam scale allowance letter_allowance capital_penalty",
    array=f"morphemes endings {_ALLOMORPHS} arc_symbols arc_costs backoffs backoff_costs",
)
_PARTS = {
    "analyzer": _SHARED | _named(setting="language search", array="seams"),
    "stemmer": _named(
        field="kind settings arrays",
        setting="letters same elisions suffix_marks contractions common start_letters "
        "bare_typing tokenizer",
        array="starts.contexts starts.edits starts.edit_texts "
        "ends.contexts ends.edits ends.edit_texts",
    ),
    "tokenizer": _SHARED
    | _named(
        rule="capitals clusters elisions joins ties",
        setting="languages inner_characters normalize digits fallback sources searches rules "
        "samples",
        array="ranges.starts ranges.classes smalls capitals clitic_texts clitic_ids elisions "
        "recases tokens tokens.kinds tokens.follows tokens.whole tokens.costs tokens.tied "
        "words entries entries.variants entries.sources entries.frequencies transducer_casings "
        "plain_joins",
    ),
}
# An array is listed without the number of its transducer, and a ragged one's two halves as one.
_UNLISTED = re.compile(r"^fst\d+\.|\.(lengths|values)$")


def unknown_parts(kind: str, header: Mapping[str, Any]) -> list[str]:
    unknown = (part for part in _parts(header) if part not in _PARTS[kind])
    return [f"{what} {name!r:.60}" for what, name in unknown]


def _parts(header: Mapping[str, Any]) -> Iterator[Part]:
    settings = dict(header["settings"])
    searches = [settings.get("search", ()), *settings.get("searches", ())]
    yield from (("field", name) for name in header)
    yield from (("rule", name) for name in settings.get("rules", ()))
    yield from (("setting", name) for names in (settings, *searches) for name in names)
    yield from (("array", _UNLISTED.sub("", name)) for name, *_ in header["arrays"])
