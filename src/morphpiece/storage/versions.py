"""What a tokenizer's or an analyzer's file may hold, and the format version that brought each part.

A reader refuses any other part, since to ignore one could give wrong ids in silence.
"""

import re
from collections.abc import Iterator, Mapping, Sized
from typing import Any, TypeVar

FORMAT_VERSION = 2

Value = TypeVar("Value", bound=Sized)
Part = tuple[str, str]
"""What it is, such as a setting or an array, and its name."""


def _since(version: int, **names: str) -> dict[Part, int]:
    return {(what, name): version for what, listed in names.items() for name in listed.split()}


_ALLOMORPHS = " ".join(
    f"{kind}.{part}"
    for kind in ("allomorphs", "endings")
    for part in ("edit_texts", "edits", "symbols", "costs", "targets")
)
_SHARED = _since(
    1,
    field="kind settings arrays",
    setting="start beam scale allowance letter_allowance capital_penalty",
    array=f"morphemes endings {_ALLOMORPHS} arc_symbols arc_costs backoffs backoff_costs",
)
_PARTS = {
    # A reader that ignores the seams gives the same analyses, and only guesses less well.
    "analyzer": _SHARED | _since(1, setting="language search", array="seams"),
    "tokenizer": _SHARED
    | _since(
        1,
        setting="languages inner_characters normalize digits fallback sources searches",
        array="ranges.starts ranges.classes smalls capitals clitic_texts clitic_ids "
        "tokens tokens.kinds tokens.follows tokens.whole tokens.costs "
        "words entries entries.variants entries.sources transducer_casings",
    )
    | _since(
        2,
        rule="clusters elisions ties",
        setting="rules samples",
        array="tokens.tied elisions entries.frequencies",
    ),
}
_LATER_NAMES = {name for (_, name), version in _PARTS["tokenizer"].items() if version > 1}
# An array is listed without the number of its transducer, and a ragged one's two halves as one.
_UNLISTED = re.compile(r"^fst\d+\.|\.(lengths|values)$")


def lowest_version(kind: str, header: Mapping[str, Any]) -> int:
    return max(_PARTS[kind].get(part, FORMAT_VERSION) for part in _parts(header))


def unknown_parts(kind: str, header: Mapping[str, Any]) -> list[str]:
    unknown = (part for part in _parts(header) if part not in _PARTS[kind])
    return [f"{what} {name!r:.60}" for what, name in unknown]


def without_unused(parts: Mapping[str, Value]) -> dict[str, Value]:
    """A tokenizer's settings or arrays, less the empty ones that would raise its version."""
    return {name: value for name, value in parts.items() if len(value) or name not in _LATER_NAMES}


def _parts(header: Mapping[str, Any]) -> Iterator[Part]:
    settings = dict(header["settings"])
    searches = [settings.get("search", ()), *settings.get("searches", ())]
    yield from (("field", name) for name in header)
    yield from (("rule", name) for name in settings.get("rules", ()))
    yield from (("setting", name) for names in (settings, *searches) for name in names)
    yield from (("array", _UNLISTED.sub("", name)) for name, *_ in header["arrays"])
