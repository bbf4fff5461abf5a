"""Gold files: segmentations of words or sentences, and treebanks."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from operator import itemgetter
from pathlib import Path

from morphpiece.core.morphemes import bare
from morphpiece.errors import MorphPieceError
from morphpiece.evaluation.sentences import Sentence, sentences_of
from morphpiece.io.delimiters import delimiters
from morphpiece.io.documents import documents
from morphpiece.io.files import StrPath
from morphpiece.io.records import Record, records, top_lines
from morphpiece.table.building.steps import stems_of
from morphpiece.table.report import BuildReport
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Segmentation
from morphpiece.table.sources import read_rows
from morphpiece.table.sources.columns import Roles, exact_share, pairs_in, roles_in_header
from morphpiece.table.sources.conllu import CONLLU, lemma_morphemes, lemma_stems
from morphpiece.table.sources.format import Cells

_REMEDY = "give rows such as 'cats<TAB>cat/s' or 'cats<TAB>cat @@s', or CoNLL-U"
_TOP_ROWS, _SAMPLE_ROWS, _MAX_COLUMNS = 20, 500, 6
_INFLECTING = ("NOUN", "VERB", "ADJ")
_SURFACE_SHARE = 0.95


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
            tokens = _fitting(rows, _is_token, document.name, "a token with ten cells")
            inflecting = (row.cells for row in tokens if row.cells[3] in _INFLECTING)
            gold.lemmas.extend(map(_form_and_lemma, inflecting))
            gold.sentences.extend(sentences_of(document, tokens))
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
    headers = [row for row in rows[:_TOP_ROWS] if roles_in_header(row.cells)]
    roles = roles_in_header(headers[0].cells) if headers else None
    if headers:
        rows = [row for row in rows if row.line > headers[0].line and row.cells != headers[0].cells]
    if not (found := _columns([row.cells for row in rows], roles)):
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

    def starts(cells: Cells) -> bool:
        return fits(cells) and (mark in cells[split] or spells(cells[text], pieces(cells)))

    fitting = _fitting(rows, fits, name, "a text and its pieces", None if headers else starts)
    return [(row.cells[text], pieces(row.cells)) for row in fitting]


def _columns(rows: list[Cells], roles: Roles | None) -> tuple[int, int, str] | None:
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
    rows: list[Record],
    fits: Callable[[Cells], bool],
    name: str,
    expected: str,
    starts: Callable[[Cells], bool] | None = None,
) -> list[Record]:
    """The rows from the first that `starts` the data. Every one of them must fit."""
    first = next((at for at, row in enumerate(rows[:_TOP_ROWS]) if (starts or fits)(row.cells)), 0)
    for at, (line, cells, fault) in enumerate(rows):
        if at < first or fault or not fits(cells):
            text = repr(" ".join(cells)[:60])
            if at >= first:
                raise MorphPieceError(f"{name}:{line}: {fault or f'{text} is not {expected}'}")
            warnings.warn(f"{name}:{line}: took {text} for a title or a header", stacklevel=1)
    return rows[first:]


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
