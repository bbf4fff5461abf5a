"""The two ways in which the programs print a word beside its analyses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from morphpiece.io.documents import Text
from morphpiece.table.sources.analyses.tags import has_tags
from morphpiece.table.sources.format import BrokenRow

Answer = tuple[str, str | None]
"""A word and one analysis, or None if the analyzer does not know the word."""

_SAMPLE_LINES = 500
# What follows a backslash is text, and so is all that stands outside a `^word/analysis$`.
_UNIT = re.compile(r"\\.|\^((?:\\.|[^\\^$])*)(\$?)")
_UNIT_FIELD = re.compile(r"(?:\\.|[^\\/])+")
_ANALYSED_UNIT = re.compile(r"\^[^\t^$/]+/[^\t^$]+\$")
_ESCAPE = re.compile(r"\\(.)")
_LOOKUP_LINE = re.compile(r"[^\t]*\t[^\t]+(?:\t(?:-?\d+[.,]\d+|inf|\+\?))?")
_UNKNOWN = re.compile(r"\+\?(?:\tinf)?$")
_PROMPTS = re.compile(r"^(?:> )+")


@dataclass(frozen=True)
class OutputStyle:
    title: str
    answers: Callable[[str], list[Answer]]
    """Those on one line."""


def _stream_answers(line: str) -> list[Answer]:
    answers: list[Answer] = []
    for unit in _UNIT.finditer(line):
        if unit[1] is None:
            continue
        fields = [_ESCAPE.sub(r"\1", field) for field in _UNIT_FIELD.findall(unit[1])]
        if not unit[2] or len(fields) < 2:
            raise BrokenRow(f"{unit[0][:60]!r} is not a whole ^word/analysis$")
        answers += [(fields[0], None if each[0] == "*" else each) for each in fields[1:]]
    return answers


def _lookup_answers(line: str) -> list[Answer]:
    if not (line := _without_prompts(line)):
        return []
    if not _LOOKUP_LINE.fullmatch(line):
        raise BrokenRow(f"{line[:60]!r} is not a word, a tab and an analysis")
    word, analysis = line.split("\t")[:2]
    return [(word.strip(), None if _UNKNOWN.search(line) else analysis.strip())]


def _without_prompts(line: str) -> str:
    return _PROMPTS.sub("", line).rstrip()


STREAM = OutputStyle("analyses from lt-proc or hfst-proc", _stream_answers)
LOOKUP = OutputStyle("analyses from hfst-lookup or flookup", _lookup_answers)


def output_style(text: Text) -> OutputStyle | None:
    """None if the text is not an analyzer's output."""
    top = [_without_prompts(line) for line in islice(text.lines(), _SAMPLE_LINES)]
    lines = list(filter(None, top))
    if 2 * sum(_ANALYSED_UNIT.search(line) is not None for line in lines) > len(lines):
        return STREAM
    rows = list(filter(_LOOKUP_LINE.fullmatch, lines))
    if 2 * len(rows) <= len(lines):
        return None
    # A list of words and their segmentations has two columns too, but none of these signs.
    is_tagged = 2 * sum(has_tags(row.split("\t")[1]) for row in rows) > len(rows)
    is_weighed = all(row.count("\t") == 2 for row in rows) and len(top) > 1.1 * len(lines)
    return LOOKUP if is_tagged or is_weighed or any(map(_UNKNOWN.search, rows)) else None
