"""Finding the spans that `segment` must leave in one piece."""

import re
from collections.abc import Iterable
from functools import lru_cache

from morphpiece.core.alignment import Span
from morphpiece.core.pretokenize import WHITE_SPACE
from morphpiece.errors import MorphPieceError

Protect = str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None
Patterns = tuple[re.Pattern[str], ...]


def checked_patterns(protect: Protect) -> Patterns:
    if not protect:
        return ()
    if isinstance(protect, str | bytes) or not isinstance(protect, Iterable):
        protect = [protect]
    patterns = tuple(protect)
    for pattern in patterns:
        if not isinstance(getattr(pattern, "pattern", pattern), str):
            raise MorphPieceError(f"cannot protect {pattern!r:.60}; give a pattern as str")
    return _compiled(patterns)


def split_at_spans(line: str, patterns: Patterns) -> list[str]:
    """Plain text and protected spans in turn, as `re.split` has them. Overlaps become one span."""
    edges = [0]
    for start, end in sorted(_trimmed(found) for each in patterns for found in each.finditer(line)):
        if start < edges[-1]:
            edges[-1] = max(edges[-1], end)
        elif start < end:
            edges += start, end
    return [line[start:end] for start, end in zip(edges, [*edges[1:], len(line)], strict=True)]


def _trimmed(found: re.Match[str]) -> Span:
    start = found.end() - len(found[0].lstrip(WHITE_SPACE))
    return start, start + len(found[0].strip(WHITE_SPACE))


@lru_cache(8)  # a glossary can be longer than `re`'s own cache
def _compiled(patterns: tuple[str | re.Pattern[str], ...]) -> Patterns:
    return tuple(map(_compile, patterns))


def _compile(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
    except (re.error, OverflowError, RecursionError) as error:
        raise MorphPieceError(
            f"cannot protect '{pattern!s:.60}': it is no regular expression ({error}); "
            "put a backslash before a sign that stands for itself"
        ) from None
    if compiled.match(""):
        raise MorphPieceError(
            f"cannot protect '{compiled.pattern:.60}': it matches empty text; "
            "make it take at least one character"
        )
    return compiled
