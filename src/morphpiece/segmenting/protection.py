"""Finding the spans that `segment` must leave in one piece."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

import regex

from morphpiece.core.alignment import Span
from morphpiece.errors import MorphPieceError

Protect = str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None
Patterns = tuple[tuple[str, "regex.Pattern[str]"], ...]
"""Each as it was given, and compiled. Unlike `re`, `regex` can give up a search that backtracks."""

SECONDS = 1.0
"""The processor time that a pattern gets for a line, and again for each million characters."""

_MAX_REPEATS = 100_000  # `regex` writes each one out as it compiles
_FLAGS = ("ASCII", "IGNORECASE", "MULTILINE", "DOTALL", "VERBOSE")
# To `re`, a brace that counts no repeats stands for itself. To `regex`, {s} asks for a fuzzy match.
_BRACE = re.compile(r"\\N\{|\\.|(\{)(?![\d,]+\})", re.DOTALL)
_REPEATS = re.compile(r"(\)?)\{(\d+)[,}]")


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
    for start, end in sorted(span for each in patterns for span in _spans(line, *each)):
        if start < edges[-1]:
            edges[-1] = max(edges[-1], end)
        elif start < end:
            edges += start, end
    return [line[start:end] for start, end in zip(edges, [*edges[1:], len(line)], strict=True)]


def _spans(line: str, given: str, pattern: "regex.Pattern[str]") -> list[Span]:
    """Without the white space at their ends."""
    seconds = SECONDS * (1 + len(line) / 1e6)
    try:  # its clock is the process's, so other threads must not run meanwhile
        matches = list(pattern.finditer(line, concurrent=False, timeout=seconds))
    except TimeoutError:
        raise MorphPieceError(
            f"cannot protect '{given:.60}': it backtracks for over {seconds:.0f} s on one line; "
            "take out a repeat inside a repeat, or choices that match the same text"
        ) from None
    starts = ((found.end() - len(found[0].lstrip()), found[0]) for found in matches)
    return [(start, start + len(text.strip())) for start, text in starts]


@lru_cache(8)  # a glossary can be longer than `re`'s own cache
def _compiled(patterns: tuple[str | re.Pattern[str], ...]) -> Patterns:
    return tuple(map(_compile, patterns))


def _compile(pattern: str | re.Pattern[str]) -> tuple[str, "regex.Pattern[str]"]:
    given = pattern if isinstance(pattern, str) else pattern.pattern
    refusal = f"cannot protect '{given:.60}'"
    if isinstance(pattern, regex.Pattern):
        compiled = pattern
    else:
        try:
            flags = re.compile(pattern).flags
            if _repeats(given) > _MAX_REPEATS:
                raise MorphPieceError(f"{refusal}: it repeats over {_MAX_REPEATS:,} times; use +")
            compiled = regex.compile(
                _BRACE.sub(lambda found: r"\{" if found[1] else found[0], given),
                sum(getattr(regex, name) for name in _FLAGS if flags & getattr(re, name)),
            )
        except (re.error, regex.error, OverflowError, RecursionError) as error:
            raise MorphPieceError(
                f"{refusal}: it is no regular expression ({error}); "
                "put a backslash before a sign that stands for itself"
            ) from None
    if _spans("", given, compiled):
        raise MorphPieceError(
            f"{refusal}: it matches empty text; make it take at least one character"
        )
    return given, compiled


def _repeats(pattern: str) -> int:
    """At most, since every repeated group is taken to hold the others."""
    found = [(bool(group), max(int(count), 1)) for group, count in _REPEATS.findall(pattern)]
    largest = max((count for is_group, count in found if not is_group), default=1)
    return largest * math.prod(count for is_group, count in found if is_group)
