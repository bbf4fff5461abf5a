"""AT&T text, as OpenFst, pynini, foma and HFST write it: an arc or a final state on each line."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text, documents
from morphpiece.io.files import StrPath

IDENTITY, UNKNOWN = "@_IDENTITY_SYMBOL_@", "@_UNKNOWN_SYMBOL_@"

READ_OUTPUT = (
    "If it gives lemmas and tags, as Apertium's and Giella's do, run it on the words of "
    "`morphpiece table words`, and give its output to `morphpiece table build`"
)

_SPELLINGS = {
    **dict.fromkeys(("@0@", "@_EPSILON_SYMBOL_@", "<eps>", "<epsilon>"), ""),
    **dict.fromkeys(("@_SPACE_@", "<SPACE>", "<space>"), " "),
    "@_TAB_@": "\t",
    "@_COLON_@": ":",
}
_EPSILON_LETTER = "ε"
_GREEK = re.compile("[\u0370-\u03ff\u1f00-\u1fff]")
_FLAG = re.compile(r"@[PNRDCUE]\.[^@]+@")
_BYTE = re.compile(r"<0x([0-9a-fA-F]{2})>")


class Arc(NamedTuple):
    target: int
    upper: str
    lower: str
    weight: float


@dataclass
class Machine:
    start: int
    arcs: defaultdict[int, list[Arc]] = field(default_factory=lambda: defaultdict(list))
    finals: dict[int, float] = field(default_factory=dict)


def read_machine(path: StrPath, encoding: str | None = None) -> Machine:
    """Epsilon is the empty string. A byte of a longer character is a surrogate escape."""
    rows = list(_rows(path, encoding))
    if not rows:
        raise MorphPieceError(f"{path} is empty; give a transducer in AT&T text")
    # Without a symbol table, pynini prints each label as a byte's or a character's number.
    labels = [label for _, cells in rows if len(cells) > 3 for label in cells[2:4]]
    numbered = all(map(str.isdecimal, labels))
    as_bytes = numbered and _are_utf8_bytes(set(map(int, labels)))
    spellings = _SPELLINGS | ({_EPSILON_LETTER: ""} if _is_epsilon(rows, path) else {})
    machine = None
    for line, cells in rows:
        try:
            state = _state(cells[0])
            machine = machine or Machine(state)
            if len(cells) <= 2:
                if (weight := _weight(cells[1:])) < math.inf:
                    machine.finals[state] = weight
            elif len(cells) in (4, 5):
                upper, lower = (_symbol(cell, spellings, numbered, as_bytes) for cell in cells[2:4])
                if (weight := _weight(cells[4:])) < math.inf:
                    machine.arcs[state].append(Arc(_state(cells[1]), upper, lower, weight))
            else:
                raise ValueError(
                    f"it has {len(cells)} cells; an arc has 4 or 5, a final state 1 or 2"
                )
        except (ValueError, OverflowError) as error:
            raise MorphPieceError(f"{path}:{line}: {error}") from None
    if not (machine and machine.finals):
        raise MorphPieceError(f"{path} has no final state; it may have been cut short")
    return machine


def _rows(path: StrPath, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    for document in documents(path, encoding):
        if not isinstance(document, Text):
            raise MorphPieceError(f"{path} is a workbook; give a transducer in AT&T text")
        for number, line in enumerate(document.lines(), 1):
            if line.strip():
                # foma writes a space as it is, so tabs come first.
                cells = line.rstrip("\t").split("\t") if "\t" in line else line.split()
                yield number, [cell.strip() or cell for cell in cells]


def _is_epsilon(rows: list[tuple[int, list[str]]], path: StrPath) -> bool:
    """Whether `ε` is the empty string, as lt-print and some tutorials write it, or a letter."""
    arcs = [(line, cells[2:4]) for line, cells in rows if len(cells) > 3]
    labels = {label for _, pair in arcs for label in pair}
    if _EPSILON_LETTER not in labels or any(_SPELLINGS.get(label) == "" for label in labels):
        return False
    if not any(map(_GREEK.search, labels - {_EPSILON_LETTER})):
        return True
    for line, pair in arcs:
        if pair.count(_EPSILON_LETTER) == 1:
            raise MorphPieceError(
                f"{path}:{line}: ε could be a Greek letter or epsilon; write epsilon as @0@ "
                "(lt-print does so with --hfst)"
            )
    return False


def _state(cell: str) -> int:
    if cell == "--":
        raise ValueError(f"a second transducer starts here; give a file with one. {READ_OUTPUT}")
    if not cell.isdecimal():
        raise ValueError(f"{cell[:40]!r} is not a state's number")
    return int(cell)


def _weight(cells: list[str]) -> float:
    try:
        weight = float(cells[0]) if cells and cells[0].strip() else 0.0
    except ValueError:
        weight = math.nan
    if not weight >= 0:
        raise ValueError(f"{cells[0][:40]!r} is not a weight of 0 or more")
    return weight


def _are_utf8_bytes(labels: set[int]) -> bool:
    return max(labels, default=0) < 256 and any(0x80 <= label < 0xC0 for label in labels)


def _symbol(cell: str, spellings: Mapping[str, str], numbered: bool, as_bytes: bool) -> str:
    if _FLAG.fullmatch(cell):
        raise ValueError(
            f"{cell} is a flag diacritic; run `eliminate flags` in foma, "
            "or `hfst-eliminate-flags`, and write the file again"
        )
    if not cell:
        raise ValueError("a symbol is missing; write epsilon as @0@")
    if byte := _BYTE.fullmatch(cell):
        return bytes.fromhex(byte[1]).decode(errors="surrogateescape")
    if not numbered:
        return spellings.get(cell, cell.replace("@_SPACE_@", " "))
    if int(cell) >= 0xF0000:
        raise ValueError(f"the label {cell} has no name; print the file with its symbol tables")
    text = bytes([int(cell)]).decode(errors="surrogateescape") if as_bytes else chr(int(cell))
    return text.strip("\0")
