"""Telling a document's format, delimiter and columns from its first rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, permutations

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Document, Worksheet
from morphpiece.io.sheets import (
    FIRST_SPACE,
    NO_HEADER,
    TOP_ROWS,
    WHOLE_LINE,
    Cells,
    Record,
    delimiters,
    find_header,
    records,
    top_lines,
)
from morphpiece.table.resemblance import folded
from morphpiece.table.sources import columns, lists, wiktionary
from morphpiece.table.sources.columns import REMEDY, Roles, UnclearColumns
from morphpiece.table.sources.conllu import CONLLU
from morphpiece.table.sources.format import Format
from morphpiece.table.sources.lists import ANNOTATIONS, MORFESSOR

_FIXED = (
    CONLLU,
    wiktionary.MORPHYNET_DERIVATIONS,
    wiktionary.MORPHYNET_INFLECTIONS,
    wiktionary.UNIMORPH_DERIVATIONS,
    MORFESSOR,
)
_NOTATIONS = (lists.SIGMORPHON, lists.MORPHEMEPIECE, lists.EXPORT)
_SPLITS = {format.name: format for format in (*_NOTATIONS, lists.SEGMENTATIONS)}
_PLAIN = (lists.SEGMENTATIONS, lists.FORMS, lists.EXPORT, lists.JOINED_WORDS)
FORMAT_NAMES = tuple(sorted({format.name for format in (*_FIXED, *_NOTATIONS, *_PLAIN)}))

_SAMPLE_ROWS = 500
_MAX_ANNOTATIONS = 10_000
_MAX_GUESSED_COLUMNS = 12


@dataclass(frozen=True)
class Layout:
    format: Format
    columns: tuple[int, ...]
    """Where the cells are that the format reads, in its order."""
    width: int | None
    """How many cells a row may have, if the columns were not chosen by the user."""
    delimiter: str = "\t"
    header: Record = NO_HEADER
    lemmas: frozenset[str] = frozenset()
    """Those that have several forms, and so are no heading."""

    @property
    def is_plain(self) -> bool:
        return self.format in _PLAIN

    def is_data(self, row: Cells) -> bool | None:
        """None for a row such as `go, went`, unless the user has chosen the columns."""
        if len(row) <= max(self.columns) or sum(map(bool, row)) < min(2, len(self.columns)):
            return False
        cells = [row[column] for column in self.columns]
        if (is_known := self.format.recognises(cells)) or self.format in _FIXED:
            return is_known
        if len(cells) == 1:
            return not (cells[0][0].isupper() or columns.role_of_heading(cells[0]))
        first, second, *features = cells
        if self.format in _SPLITS.values():
            verdict = columns.is_split(first, second)
        elif features:
            is_tagged = wiktionary.is_features(features[0]) and not columns.role_of_heading(first)
            verdict = is_tagged or columns.is_form(first, second)
        else:
            verdict = first in self.lemmas or columns.is_form(first, second)
        return True if verdict is None and self.width is None else verdict


def find_layout(document: Document, format: str | None, choice: str | None) -> Layout:
    """`format` and `choice` are the values of `--format` and `--columns`."""
    if format in (None, ANNOTATIONS.name) and not choice and _has_alternatives(document):
        return Layout(ANNOTATIONS, (0,), 1, WHOLE_LINE)
    failures = []
    for delimiter in _delimiters(document):
        sample = _sample(document, delimiter)
        if not sample:
            raise UnclearColumns(f"{document.name} has no rows; give a file that lists words")
        try:
            return replace(_layout(sample, format, choice), delimiter=delimiter)
        except UnclearColumns as error:
            failures.append(error)
    raise UnclearColumns(f"{document.name}: {failures[0]}")


def _has_alternatives(document: Document) -> bool:
    """Without any, Morfessor's annotations are a plain list of segmentations."""
    lines = top_lines(document, _MAX_ANNOTATIONS)
    if not any("," in line and ANNOTATIONS.recognises([line]) for line in lines):
        return False
    return 2 * sum(ANNOTATIONS.recognises([line]) for line in lines) > len(lines)


def _delimiters(document: Document) -> list[str]:
    if isinstance(document, Worksheet):
        return ["\t"]
    lines = top_lines(document, _SAMPLE_ROWS)
    found = delimiters([line.strip() for line in lines])
    if lines and 2 * sum(MORFESSOR.recognises([line]) for line in lines) > len(lines):
        return [WHOLE_LINE, *found]
    if found := [mark for mark in found if mark != "|"]:
        return found
    return [mark for mark in "|/" if _parts_columns(mark, lines)] or [WHOLE_LINE, FIRST_SPACE]


def _parts_columns(mark: str, lines: Sequence[str]) -> bool:
    """As in `cats|cat+s`, where two cells start alike, and not as in `cat|s`."""
    rows = [Record(at, line.split(mark)) for at, line in enumerate(lines, 1)]
    starts = ([folded(cell)[:2] for cell in row.cells] for row in rows)
    alike = sum(any(a == b != "" for a, b in pairwise(row)) for row in starts)
    return 2 * alike >= len(rows) > 0 or bool(find_header(rows, columns.roles_in_header).line)


def _sample(document: Document, delimiter: str) -> list[Record]:
    """Unsplit words say nothing of a format, and a sorted list may start with thousands."""
    rows = records(document, delimiter)
    top = list(islice(rows, TOP_ROWS))
    telling = (row for row in rows if len(row.cells) != 2 or row.cells[0] != row.cells[1])
    return [*top, *islice(telling, _SAMPLE_ROWS)]


def _layout(sample: Sequence[Record], format: str | None, choice: str | None) -> Layout:
    header = find_header(sample, columns.roles_in_header)
    if choice:
        roles, names = zip(*columns.parse_choice(choice), strict=True)
        chosen, named = columns.chosen_columns(names, sample)
        header = named if named.line else header
    rows = [record.cells for record in sample if record.line > header.line]
    if not rows:
        raise UnclearColumns("there are no rows below the header; add some")
    # A title, which is one cell above rows of several, says nothing of the columns.
    rows = rows[next((at for at, row in enumerate(rows[:TOP_ROWS]) if any(row[:-1])), 0) :]
    if choice:
        layout = replace(_chosen_layout(rows, roles, chosen, header.cells, format), width=None)
    else:
        layout = _guessed_layout(rows, header.cells, format)
    firsts = Counter(cell for row in rows for cell in row[layout.columns[0] :][:1])
    return replace(layout, header=header, lemmas=frozenset(c for c in firsts if firsts[c] > 1))


def _chosen_layout(
    rows: Sequence[Cells],
    roles: Sequence[str | None],
    chosen: Sequence[int],
    heading: Cells,
    format: str | None,
) -> Layout:
    first, second = chosen
    if first == second or not columns.pairs_in(rows, first, second):
        raise UnclearColumns(
            f"no row has cells in both of the columns {first + 1} and {second + 1}; check --columns"
        )
    if all(roles):
        return _list_layout(rows, dict(zip(map(str, roles), chosen, strict=True)), 0, format)
    titles = [cell if column in chosen else "" for column, cell in enumerate(heading)]
    found = columns.roles_in_header(titles) or _roles_by_content(rows, chosen, format)
    return _list_layout(rows, found, 0, format)


def _guessed_layout(rows: Sequence[Cells], heading: Cells, format: str | None) -> Layout:
    widths = Counter(map(len, rows))
    # A column of notes may be mostly empty, but one long row is a broken row.
    width = max(
        len(heading), *(n for n in widths if widths[n] > 1 or n == widths.most_common(1)[0][0])
    )
    used = columns.used_columns(row[:width] for row in rows)
    for fixed in _FIXED:
        if format in (None, fixed.name) and len(used) == fixed.width:
            whole = [[row[column] for column in used] for row in rows if len(row) == width]
            enough = 1 if format else max(1, 0.6 * (len(rows) - 1))
            if sum(map(fixed.recognises, whole)) >= enough:
                return Layout(fixed, tuple(used), width)
    if format in ("conllu", "morfessor", "morphynet"):
        raise UnclearColumns(f"these rows are not in the {format} format; leave out --format")
    if len(used) == 1:
        if format == "segmentations" or any(
            lists.JOINED_WORDS.recognises(row[-1:]) for row in rows
        ):
            return Layout(lists.JOINED_WORDS, tuple(used), width)
        raise UnclearColumns(
            "the rows have one column; add a column of segmentations or lemmas, "
            "or learn them from plain words with `morphpiece table induce`"
        )
    if roles := columns.roles_in_header(heading):
        return _list_layout(rows, roles, width, format)
    if len(used) > _MAX_GUESSED_COLUMNS:
        raise UnclearColumns(f"there are {len(used)} columns; choose two and {REMEDY}")
    return _layout_by_content(rows, used, width, format)


def _layout_by_content(
    rows: Sequence[Cells], used: Sequence[int], width: int, format: str | None
) -> Layout:
    if format in (None, "unimorph") and len(used) == 3:
        for features in used[:0:-1]:
            words = [column for column in used if column != features]
            tagged = sum(
                len(row) > features and wiktionary.is_features(row[features]) for row in rows
            )
            if 2 * tagged >= len(rows) and (format or not _are_glossed_splits(rows, words)):
                roles = columns.lemma_columns(rows, words, lemma_first=True)
                lemma, word = (roles["lemma"], roles["word"]) if roles else words
                if roles or format or any(";" in "".join(row[features:]) for row in rows):
                    return Layout(wiktionary.PARADIGMS, (lemma, word, features), width)
    if format == "unimorph":
        raise UnclearColumns("these rows are not in the unimorph format; leave out --format")
    return _list_layout(rows, _roles_by_content(rows, used, format), width, format)


def _are_glossed_splits(rows: Sequence[Cells], words: Sequence[int]) -> bool:
    """A form of several words, such as `will walk`, only looks like a split of its lemma."""
    pairs = [pair for pair in columns.pairs_in(rows, *words) if pair[0] != pair[1]]
    has_joiners = any(mark in a + b for a, b in pairs for mark in f"{lists.JOINERS}#@")
    if not has_joiners and (not pairs or columns.exact_share(pairs) < 0.5):
        return False
    return bool(columns.segmentation_columns(rows, words))


def _roles_by_content(rows: Sequence[Cells], used: Sequence[int], format: str | None) -> Roles:
    first, second = used[:2]
    if format == "forms":
        found = columns.lemma_columns(rows, used, lemma_first=True) if len(used) > 2 else None
        return found or {"lemma": first, "word": second}
    pairs = columns.pairs_in(rows, first, second)
    in_order = {"word": first, "segmentation": second}
    if len(used) == 2 and (format or all(word == cell for word, cell in pairs)):
        return in_order
    every = {pair: columns.pairs_in(rows, *pair) for pair in permutations(used, 2)}
    if marked := [pair for pair in every if _notation(every[pair]) is lists.SIGMORPHON]:
        word, split = max(marked, key=lambda pair: columns.exact_share(every[pair]))
        return {"word": word, "segmentation": split}
    if _notation(pairs):
        return in_order
    if found := columns.segmentation_columns(rows, used):
        return found
    if format:
        return in_order
    if found := columns.lemma_columns(rows, used):
        return found
    raise UnclearColumns(f"no columns look like words with segmentations or lemmas; {REMEDY}")


def _notation(pairs: Sequence[Cells]) -> Format | None:
    return next((format for format in _NOTATIONS if any(map(format.recognises, pairs))), None)


def _list_layout(rows: Sequence[Cells], roles: Roles, width: int, format: str | None) -> Layout:
    if "lemma" in roles:
        if format not in (None, "forms", "unimorph", "morphynet", "conllu"):
            raise UnclearColumns(f"the columns hold lemmas and forms, not the {format} format")
        return Layout(lists.FORMS, (roles["lemma"], roles["word"]), width)
    pair = roles["word"], roles["segmentation"]
    found = _SPLITS.get(format or "") or _notation(columns.pairs_in(rows, *pair))
    return Layout(lists.FORMS if format == "forms" else found or lists.SEGMENTATIONS, pair, width)


def check_format(format: str | None) -> None:
    if format is not None and format not in FORMAT_NAMES:
        raise MorphPieceError(f"unknown format {format!r}; give one of {', '.join(FORMAT_NAMES)}")
