"""Telling a Hunspell dictionary from a list of words, whose rows may have slashes too."""

import re
from collections.abc import Iterator
from itertools import islice

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text
from morphpiece.io.files import StrPath
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Row
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.hunspell.files import affix_texts, extension, lines_of
from morphpiece.table.sources.hunspell.parsing import is_count
from morphpiece.table.sources.hunspell.rows import dictionary_rows
from morphpiece.table.sources.listing import ReadOptions

_SAMPLE_LINES = 2_000
_SLASHED = re.compile(r"([^\s/,;]+)/([^\s/]+)(?:\t\d+|\s+\w\w:.*)?")
_RULE = re.compile(r"[PS]FX\s+\S+\s+[YN]\s+\d")


def hunspell_rows(
    path: StrPath, text: Text, report: BuildReport, options: ReadOptions, frequencies: Frequencies
) -> Iterator[Row] | None:
    """None if `text`, which is in the file `path`, is no part of a dictionary."""
    if extension(text.name) == "aff" and extension(path) != "aff":
        return iter(())  # it is read with the .dic in the same archive
    if any(affix_texts(path, text)):
        return (
            row
            for aff in islice(affix_texts(path, text), 1)
            for row in dictionary_rows(text, aff, report, options, frequencies)
        )
    if not (options.format or options.columns):
        _refuse_half_a_dictionary(text)
    return None


def _refuse_half_a_dictionary(text: Text) -> None:
    filled = filter(None, map(str.strip, lines_of(text, text.encoding)))
    lines = list(islice(filled, _SAMPLE_LINES))
    if extension(text.name) == "aff" or any(map(_RULE.match, lines)):
        raise MorphPieceError(
            f"{text.name} holds Hunspell's affix rules and no words; give the .dic file beside it"
        )
    slashed = list(filter(None, map(_SLASHED.fullmatch, lines)))
    flagged = [match for match in slashed if _are_flags(match[1], match[2])]
    is_named = extension(text.name) == "dic"
    is_counted = bool(lines) and is_count(lines[0]) and (is_named or bool(slashed))
    if is_counted or 3 * len(flagged) > len(slashed):
        name = text.name.rpartition("/")[2]
        stem = name[: name.lower().rindex(".dic")] if is_named else "NAME"
        remedy = "put" if is_named else "name it NAME.dic and put"
        raise MorphPieceError(
            f"{text.name} is a Hunspell dictionary without its affix rules; {remedy} {stem}.aff "
            "beside it, or pass --format segmentations if its slashes part morphemes"
        )


def _are_flags(word: str, tail: str) -> bool:
    """As in `cat/SM`, `ev/12,7` and `кіт/efg`, and not in `cat/s`, `CAT/S` or `Haus/Tür`."""
    if word.isupper() or not any(map(str.isalpha, word)):
        return False
    is_capitalised = len(tail) > 2 and tail.istitle() and word.istitle()
    has_latin = any(letter < "\u0250" for letter in word if letter.isalpha())
    return (
        (tail != tail.lower() and not is_capitalised)
        or any(map(str.isdecimal, tail))
        or (tail.isascii() and not has_latin)
    )
