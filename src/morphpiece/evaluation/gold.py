"""Gold files: segmentations of words or sentences, and treebanks."""

import re
import warnings
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from morphpiece.core.morphemes import bare
from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Document, Text, documents
from morphpiece.io.files import StrPath
from morphpiece.io.sheets import (
    NO_HEADER,
    Cells,
    Record,
    data_rows,
    delimiters,
    find_header,
    records,
    top_lines,
)
from morphpiece.table.entry import stems_of
from morphpiece.table.report import BuildReport
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Segmentation
from morphpiece.table.sources import read_rows
from morphpiece.table.sources.columns import Roles, exact_share, is_split, pairs_in, roles_in_header
from morphpiece.table.sources.conllu import CONLLU, lemma_morphemes, lemma_stems

_REMEDY = "give rows such as 'cats<TAB>cat/s' or 'cats<TAB>cat @@s', or CoNLL-U"
_AT_THE_TOP = "put # before a title, or the header word<TAB>morphemes above the data"
_SAMPLE_ROWS, _MAX_COLUMNS = 500, 6
_INFLECTING = ("NOUN", "VERB", "ADJ")
_SURFACE_SHARE = 0.95
_TEXT = re.compile(r"#\s*text\s*=\s*(.*\S)")
_JOINT = re.compile(r"(?<=\w)[#+](?=\w)")
_NUMBER, _FORM, _LEMMA, _TAG, _OTHER = 0, 1, 2, 3, 9


class TaggedWord(NamedTuple):
    form: str
    lemma: str
    tag: str


class Sentence(NamedTuple):
    text: str
    words: list[TaggedWord]


@dataclass(frozen=True)
class Gold:
    name: str
    lines: list[tuple[str, list[str]]] = field(default_factory=list)
    """A word or a sentence, and its pieces."""
    lemmas: list[tuple[str, str]] = field(default_factory=list)
    """The form and the lemma of a treebank's nouns, verbs and adjectives."""
    sentences: list[Sentence] = field(default_factory=list)

    @property
    def has_sentences(self) -> bool:
        return 2 * sum(" " in text for text, _ in self.lines) > len(self.lines)

    @property
    def surface_pieces(self) -> list[list[str]]:
        """Empty for canonical morphemes, which do not say where the boundaries are."""
        spelled = [pieces for text, pieces in self.lines if "".join(pieces) == text]
        return spelled if len(spelled) >= _SURFACE_SHARE * len(self.lines) else []


def read_golds(paths: Sequence[StrPath], *, encoding: str | None = None) -> list[Gold]:
    """Scores go by a gold file's name, so files that share one are named by their paths."""
    names = Counter(Path(path).name for path in paths)
    golds = [(read_gold(path, encoding=encoding), str(path)) for path in paths]
    return [gold if names[gold.name] == 1 else replace(gold, name=path) for gold, path in golds]


def read_gold(path: StrPath, *, encoding: str | None = None) -> Gold:
    gold = Gold(Path(path).name)
    for document in documents(path, encoding):
        delimiter = (delimiters(top_lines(document, _SAMPLE_ROWS)) or ["\t"])[0]
        rows = list(records(document, delimiter))
        if 2 * sum(_is_token(row.cells) for row in rows) > len(rows):
            data = data_rows(rows, NO_HEADER, _is_token, document.name, _AT_THE_TOP)
            tokens = _fitting(data, _is_token, document.name, "a token with ten cells")
            inflecting = (row.cells for row in tokens if row.cells[3] in _INFLECTING)
            gold.lemmas.extend(map(_form_and_lemma, inflecting))
            gold.sentences.extend(_sentences(document, tokens))
        elif lines := _as_they_stand(rows, document.name):
            gold.lines.extend(lines)
        else:
            return Gold(gold.name, _listed_words(path, encoding))
    if not gold.lines and not gold.sentences:
        raise MorphPieceError(f"{path} is no gold file (it has no words to score); {_REMEDY}")
    return gold


def _is_token(cells: Cells) -> bool:
    return len(cells) == CONLLU.width and CONLLU.recognises(cells)


def _form_and_lemma(cells: Cells) -> tuple[str, str]:
    form, lemma = cells[1:3]
    stems = stems_of(tuple(lemma_morphemes(cells))) or lemma_stems(form, lemma)
    return form, "".join(stems) or lemma


def _as_they_stand(rows: list[Record], name: str) -> list[tuple[str, list[str]]]:
    """SIGMORPHON's and surface segmentations keep their phrases and hyphens. Else empty."""
    header = find_header(rows, roles_in_header)
    below = [row.cells for row in rows if row.line > header.line]
    if not (found := _columns(below, roles_in_header(header.cells))):
        return []
    text, split, mark = found

    def fits(cells: Cells) -> bool:
        return len(cells) > max(text, split) and bool(cells[text])

    def pieces(cells: Cells) -> list[str]:
        return (
            re.split(r"\\?/", cells[split])
            if mark == "/"
            else cells[split].replace("@@", "").split()
        )

    def is_data(cells: Cells) -> bool | None:
        return fits(cells) and is_split(cells[text], cells[split])

    data = data_rows(rows, header, is_data, name, _AT_THE_TOP)
    fitting = _fitting(data, fits, name, "a text and its pieces")
    return [(row.cells[text], pieces(row.cells)) for row in fitting]


def _columns(rows: Sequence[Cells], roles: Roles | None) -> tuple[int, int, str] | None:
    """The column of the texts, that of their pieces, and the mark that joins those."""
    width = min(_MAX_COLUMNS, max(map(len, rows), default=0))
    candidates = list(permutations(range(width), 2))
    if roles:
        candidates = [(roles["word"], roles["segmentation"])] if "segmentation" in roles else []
    found = []
    for text, split in candidates:
        pairs = [pair for pair in pairs_in(rows, text, split) if pair[0] != pair[1]]
        if any(" @@" in cell for _, cell in pairs):
            found.append((exact_share(pairs[:_SAMPLE_ROWS]), text, split, " @@"))
        elif 2 * sum(cell.replace("/", "") == word for word, cell in pairs) > len(pairs):
            found.append((1.0, text, split, "/"))
    return max(found, key=itemgetter(0))[1:] if found else None


def _fitting(
    data: Iterable[Record], fits: Callable[[Cells], bool], name: str, expected: str
) -> list[Record]:
    rows = list(data)
    for row in rows:
        if row.fault or not fits(row.cells):
            raise MorphPieceError(f"{name}:{row.line}: {row.fault or f'{row} is not {expected}'}")
    return rows


def _listed_words(path: StrPath, encoding: str | None) -> list[tuple[str, list[str]]]:
    report = BuildReport()
    try:
        rows = read_rows(path, report, encoding=encoding)
        split = [row for row in rows if isinstance(row, Segmentation)]
    except MorphPieceError as error:
        cause = str(error).partition(";")[0]
        raise MorphPieceError(f"{path} is no gold file ({cause}); {_REMEDY}") from error
    if 2 * sum(spells(row.word, row.pieces) for row in split) <= len(split):
        raise MorphPieceError(f"{path} is no gold file (it splits no words); {_REMEDY}")
    for reason, count in report.dropped.items():
        report.warn(f"{path}: {count:,} of its rows are not scored ({reason})")
    for message in report.warnings:
        warnings.warn(message, stacklevel=1)
    return [(row.word, list(map(bare, row.pieces))) for row in split]


def _sentences(document: Document, tokens: Sequence[Record]) -> Iterator[Sentence]:
    """Where no `# text` comment gives a sentence, it is put together from its tokens."""
    lines = list(document.lines()) if isinstance(document, Text) else []
    texts = {at: found[1] for at, line in enumerate(lines, 1) if (found := _TEXT.match(line))}
    places, previous_line = list(texts), 0
    for rows in _by_sentence([_as_written(row, lines) for row in tokens]):
        written = list(_written(rows))
        text = "".join(word.form + " " * is_spaced for word, is_spaced in written).rstrip()
        above = bisect_left(places, rows[0].line) - 1
        if above >= 0 and places[above] > previous_line:
            text = texts[places[above]]
        yield Sentence(text, [word for word, _ in written])
        previous_line = rows[-1].line


def _as_written(row: Record, lines: Sequence[str]) -> Record:
    """Reading has taken quotes and invisible marks off the cells, but the text keeps them."""
    cells = [cell.strip(" ") for cell in lines[row.line - 1].split("\t")] if lines else []
    is_plain = len(cells) >= len(row.cells) and cells[_NUMBER] == row.cells[_NUMBER]
    return row._replace(cells=cells) if is_plain else row


def _by_sentence(tokens: Sequence[Record]) -> Iterator[list[Record]]:
    rows: list[Record] = []
    for row in tokens:
        if "." in row.cells[_NUMBER]:
            continue  # an empty node has no letters
        if rows and _first(row) == 1 and not (len(rows) == 1 and "-" in rows[0].cells[_NUMBER]):
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def _first(row: Record) -> int:
    return int(row.cells[_NUMBER].partition("-")[0])


def _written(rows: Sequence[Record]) -> Iterator[tuple[TaggedWord, bool]]:
    """Each word, and whether a space follows. Spanish `del` has the lemma and the tag of `de`."""
    covered = 0
    for at, row in enumerate(rows):
        if _first(row) > covered:
            covered = int(row.cells[_NUMBER].rpartition("-")[2])
            head = rows[min(at + ("-" in row.cells[_NUMBER]), len(rows) - 1)].cells
            word = TaggedWord(row.cells[_FORM], _JOINT.sub("", head[_LEMMA]), head[_TAG])
            yield word, "SpaceAfter=No" not in row.cells[_OTHER]
