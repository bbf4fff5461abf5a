"""Gold files: segmentations of words or sentences, and treebanks."""

import re
import warnings
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from morphpiece.core.morphemes import bare
from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Document, Text, documents
from morphpiece.io.files import StrPath
from morphpiece.io.sheets import Cells, Record, data_rows, records
from morphpiece.table.entry import stems_of
from morphpiece.table.report import BuildReport
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Segmentation
from morphpiece.table.sources.columns import UnclearColumns, pairs_in
from morphpiece.table.sources.conllu import CONLLU, lemma_morphemes, lemma_stems
from morphpiece.table.sources.layout import Layout, find_layout
from morphpiece.table.sources.listing import ReadOptions, document_rows
from morphpiece.table.sources.lists import SEGMENTATIONS, SIGMORPHON

_REMEDY = "give rows such as 'cats<TAB>cat/s' or 'cats<TAB>cat @@s', or CoNLL-U"
_AT_THE_TOP = "put # before a title, or the header word<TAB>morphemes above the data"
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
        try:
            layout = find_layout(document, None, None)
        except UnclearColumns as error:
            cause = str(error).partition(";")[0]
            raise MorphPieceError(f"{path} is no gold file ({cause}); {_REMEDY}") from error
        if layout.format is CONLLU:
            tokens = _whole_rows(document, layout)
            inflecting = (row.cells for row in tokens if row.cells[_TAG] in _INFLECTING)
            gold.lemmas.extend(map(_form_and_lemma, inflecting))
            gold.sentences.extend(_sentences(document, tokens))
        else:
            gold.lines.extend(_as_they_stand(document, layout) or _listed_words(document, layout))
    if not gold.lines and not gold.sentences:
        raise MorphPieceError(f"{path} is no gold file (it has no words to score); {_REMEDY}")
    return gold


def _whole_rows(document: Document, layout: Layout) -> list[Record]:
    """With the format's cells, in its order. A score must not leave a broken row out."""
    sheet, rows = records(document, layout.delimiter), []
    for row in data_rows(sheet, layout.header, layout.is_data, document.name, _AT_THE_TOP):
        cells = [row.cells[at] for at in layout.columns if at < len(row.cells)]
        is_whole = len(cells) == len(layout.columns) and cells[0]
        if row.fault or not is_whole or (layout.format is CONLLU and not CONLLU.recognises(cells)):
            fault = row.fault or f"{row} is no row of {layout.format.title}"
            raise MorphPieceError(f"{document.name}:{row.line}: {fault}")
        rows.append(row._replace(cells=cells))
    return rows


def _form_and_lemma(cells: Cells) -> tuple[str, str]:
    form, lemma = cells[1:3]
    stems = stems_of(tuple(lemma_morphemes(cells))) or lemma_stems(form, lemma)
    return form, "".join(stems) or lemma


def _as_they_stand(document: Document, layout: Layout) -> list[tuple[str, list[str]]]:
    """SIGMORPHON's and surface segmentations keep their phrases and hyphens. Else empty."""
    if layout.format is SIGMORPHON:
        pairs = (row.cells for row in _whole_rows(document, layout))
        return [(text, split.replace("@@", "").split()) for text, split in pairs]
    if layout.format is SEGMENTATIONS:
        rows = (row.cells for row in records(document, layout.delimiter))
        changed = [pair for pair in pairs_in(rows, *layout.columns) if pair[0] != pair[1]]
        if 2 * sum(split.replace("/", "") == word for word, split in changed) > len(changed):
            pairs = (row.cells for row in _whole_rows(document, layout))
            return [(text, re.split(r"\\?/", split)) for text, split in pairs]
    return []


def _listed_words(document: Document, layout: Layout) -> list[tuple[str, list[str]]]:
    """As a table is built from them."""
    report = BuildReport()
    rows = document_rows(document, layout, report, ReadOptions("und"))
    try:
        split = [row for row in rows if isinstance(row, Segmentation)]
    except MorphPieceError as error:  # its remedy is an option of `table build`
        raise MorphPieceError(f"{str(error).partition(';')[0]}; {_REMEDY}") from error
    if 2 * sum(spells(row.word, row.pieces) for row in split) <= len(split):
        raise MorphPieceError(f"{document.name} is no gold file (it splits no words); {_REMEDY}")
    for reason, count in report.dropped.items():
        report.warn(f"{document.name}: {count:,} of its rows are not scored ({reason})")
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
