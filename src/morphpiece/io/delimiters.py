"""Telling what sets a text's cells apart."""

from collections.abc import Sequence

WHOLE_LINE = "\n"
FIRST_SPACE = " "
MARKS = "\t;,"


def delimiters(lines: Sequence[str]) -> list[str]:
    """The marks that could delimit these lines, the likeliest first. There may be none.

    A title may lack the delimiter, and so may a broken row. A cell is likelier to hold a comma
    than a semicolon, and a semicolon than a tab.
    """
    counts = {mark: sum(mark in line for line in lines) for mark in MARKS}
    found = [mark for mark in MARKS if counts[mark] and 3 * counts[mark] >= len(lines)]
    return sorted(found, key=lambda mark: 3 * counts[mark] <= 2 * len(lines))
