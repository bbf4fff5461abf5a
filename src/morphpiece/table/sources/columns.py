"""Which columns of a sheet hold what: by the user's word, by its header, or by its cells."""

from collections.abc import Iterable, Sequence
from itertools import combinations, permutations

import regex

from morphpiece.errors import MorphPieceError
from morphpiece.io.sheets import Cells, Record, find_header
from morphpiece.table.resemblance import folded, resembles, spells
from morphpiece.table.sources.lists import JOINERS, pieces_of

Roles = dict[str, int]
"""The column, from 0, of `word` and of either `segmentation` or `lemma`."""

REMEDY = "name them, as in --columns word=1,segmentation=2 or --columns lemma=1,form=2"

_HEADINGS = {
    "word": "word form wordform surface surfaceform token inflected inflectedform inflection",
    "segmentation": "segmentation segment segmented segmentedform segmentedword morpheme morph "
    "piece split analysis morphemebreak breakdown",
    "lemma": "lemma lemmata lexeme headword base baseform citationform dictionaryform",
}
_ROLE_OF = {name: role for role, names in _HEADINGS.items() for name in names.split()}
_LETTERS = regex.compile(r"[A-Z]{1,2}")
_NOT_IN_WORDS = regex.compile(r"[^\w\s'’·-]")


class UnclearColumns(MorphPieceError):
    """The content does not say which columns to read. The caller adds the file's name."""


def role_of_heading(cell: str) -> str | None:
    name = folded(cell.partition("(")[0])
    return _ROLE_OF.get(name) or _ROLE_OF.get(name.removesuffix("s"))


def roles_in_header(cells: Cells) -> Roles | None:
    found = [role_of_heading(cell) for cell in cells]
    for other in ("segmentation", "lemma"):
        if found.count("word") == found.count(other) == 1:
            return {"word": found.index("word"), other: found.index(other)}
    return None


def parse_choice(choice: str) -> list[tuple[str | None, str]]:
    """The roles, where given, and the columns of `word=A,segmentation=C` or of `1,3`."""
    parts = [part.strip().rpartition("=") for part in choice.split(",")]
    roles = [role_of_heading(role) if role else None for role, _, _ in parts]
    named = any(role for role, _, _ in parts)
    allowed = ({"word", "segmentation"}, {"word", "lemma"}) if named else ({None},)
    if len(parts) != 2 or set(roles) not in allowed or not all(part[2] for part in parts):
        raise MorphPieceError(f"cannot tell two columns from {choice!r}; {REMEDY}")
    return [(role, part[2].strip()) for role, part in zip(roles, parts, strict=True)]


def chosen_columns(names: Sequence[str], top: Sequence[Record]) -> tuple[list[int], Record]:
    """The columns with these headings, numbers or letters, and the header if one was named."""
    headings = {folded(name) for name in names if not name.isdecimal()}
    # What may be a column's letter need not be in the header, beside a heading that is.
    needed = {name for name in headings if not _LETTERS.fullmatch(name.upper())} or headings
    header = find_header(top, lambda cells: needed and needed <= set(map(folded, cells)))
    found = {folded(cell): at for at, cell in reversed(list(enumerate(header.cells)))}
    headed = headings & found.keys()
    return [found[folded(n)] if folded(n) in headed else _position(n) for n in names], header


def _position(name: str) -> int:
    if name.isdecimal() and int(name) > 0:
        return int(name) - 1
    if _LETTERS.fullmatch(name.upper()):
        letters = enumerate(reversed(name.upper()))
        return sum(26**power * (ord(letter) - ord("@")) for power, letter in letters) - 1
    raise UnclearColumns(
        f"no column is headed {name!r}; give a heading, a number from 1 or a letter"
    )


def used_columns(rows: Iterable[Cells]) -> list[int]:
    return sorted({at for row in rows for at, cell in enumerate(row) if cell})


def is_split(word: str, cell: str) -> bool | None:
    """Whether these are a word and its pieces, or a heading. None if they may be either."""
    pieces = pieces_of(word, cell)
    is_marked = any(mark in cell for mark in ("+", "#", "@@"))
    if is_marked or folded(word) == folded(cell) or (len(pieces) > 1 and spells(word, pieces)):
        return True
    if _is_heading(word, cell):
        return False
    return len(pieces) > 1 or is_related(word, cell) or None


def is_form(lemma: str, word: str) -> bool | None:
    """Likewise for a lemma and its form."""
    starts_alike = folded(lemma)[:2] == folded(word)[:2]
    if _is_heading(lemma, word) and not starts_alike:
        return False
    return lemma == word or ("_" not in lemma and is_related(lemma, word)) or None


def _is_heading(first: str, second: str) -> bool:
    """Of two cells that are not alike: as in `Wort, Zerlegung` and `exported:, 2024-05-01`."""
    are_capitalised = first[:1].isupper() and (" " in first or not second[:1].islower())
    return are_capitalised or first.endswith(":") or not any(map(str.isalpha, second))


def pairs_in(rows: Iterable[Cells], first: int, second: int) -> list[tuple[str, str]]:
    pairs = ((row[first], row[second]) for row in rows if len(row) > max(first, second))
    return [pair for pair in dict.fromkeys(pairs) if all(pair)]


def segmentation_columns(rows: Sequence[Cells], used: Sequence[int]) -> Roles | None:
    """The one pair of columns in which the second splits the first."""
    found = [pair for pair in permutations(used, 2) if _splits(pairs_in(rows, *pair))]
    if len(found) > 1:  # a lemma or a gloss resembles the word too, but spells it less often
        exact = [exact_share(pairs_in(rows, *pair)) for pair in found]
        found = [pair for pair, share in zip(found, exact, strict=True) if share > max(exact) - 0.3]
    if len(found) > 1:
        raise UnclearColumns(f"several columns could be the word or its segmentation; {REMEDY}")
    return {"word": found[0][0], "segmentation": found[0][1]} if found else None


def lemma_columns(
    rows: Sequence[Cells], used: Sequence[int], *, lemma_first: bool = False
) -> Roles | None:
    """The one pair of columns that hold forms of the same words."""
    found = [pair for pair in combinations(used, 2) if _related(pairs_in(rows, *pair))]
    if not found:
        return None
    if len(found) > 1:
        raise UnclearColumns(f"several columns could be the lemma or the form; {REMEDY}")
    left, right = found[0]
    pairs = pairs_in(rows, left, right)
    lefts, rights = (len(set(column)) for column in zip(*pairs, strict=True))
    # A lemma is repeated for each of its forms; failing that, it is the shorter one.
    if lefts > 1.25 * rights and lefts - rights > 1:
        return {"lemma": right, "word": left}
    longer = sum(len(second) - len(first) for first, second in pairs)
    if lemma_first or rights > 1.25 * lefts or longer > 0:
        return {"lemma": left, "word": right}
    raise UnclearColumns(
        f"either column could hold the lemmas; pass --columns lemma={left + 1},form={right + 1} "
        f"or --columns form={left + 1},lemma={right + 1}"
    )


def _splits(pairs: Sequence[tuple[str, str]]) -> bool:
    if 3 * len({word for word, _ in pairs}) < 2 * len(pairs):
        return False  # a paradigm, whose forms may hold spaces
    changed = [
        (word, pieces_of(word, cell))
        for word, cell in pairs
        if word.lower() != cell.lower() and (" " not in word or folded(word) == folded(cell))
    ]
    split = [pair for pair in changed if len(pair[1]) > 1 and set(JOINERS).isdisjoint(pair[0])]
    spelled = sum(spells(word, ["".join(pieces).replace("#", "")]) for word, pieces in split)
    # One row may be a header, and one a mistake that `table lint` is there to find.
    return (
        bool(split)
        and len(split) >= 0.7 * (len(changed) - 1)
        and (2 * spelled >= len(split) or (len(pairs) == 1 and resembles(*pairs[0])))
    )


def exact_share(pairs: Sequence[tuple[str, str]]) -> float:
    return sum(folded(word) == folded(cell) for word, cell in pairs) / len(pairs)


def _related(pairs: Sequence[tuple[str, str]]) -> bool:
    alike = sum(is_related(first, second) for first, second in pairs)
    return alike > 0 and alike >= 0.6 * (len(pairs) - 1)


def is_related(first: str, second: str) -> bool:
    """Whether two cells could be a lemma and its form: words that share a run of letters."""
    short, long = sorted((folded(first), folded(second)), key=len)
    runs = (short[start : start + 2] for start in range(max(1, len(short) - 1)))
    return (
        short[:1].isalpha()
        and not _NOT_IN_WORDS.search(first + second)
        and any(run in long for run in runs)
        and resembles(short, long)
    )
