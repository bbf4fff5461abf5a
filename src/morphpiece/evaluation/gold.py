"""Gold files: segmentations of words or sentences, and treebanks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.storage.documents import documents
from morphpiece.storage.files import StrPath
from morphpiece.storage.records import records
from morphpiece.table.readers import read_rows
from morphpiece.table.readers.columns import roles_in_header
from morphpiece.table.readers.conllu import CONLLU
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Segmentation
from morphpiece.text.morphemes import bare

_INFLECTING = ("NOUN", "VERB", "ADJ")
_SURFACE_SHARE = 0.95


@dataclass(frozen=True)
class Gold:
    name: str
    lines: list[tuple[str, list[str]]] = field(default_factory=list)
    """A word or a sentence, and its pieces."""
    lemmas: list[tuple[str, str]] = field(default_factory=list)
    """The form and the lemma of a treebank's nouns, verbs and adjectives."""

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
    name = Path(path).name
    rows = [
        record.cells for document in documents(path, encoding) for record in records(document, "\t")
    ]
    if rows and all(len(row) == CONLLU.width and CONLLU.recognises(row) for row in rows):
        pairs = [(row[1], row[2].replace("#", "")) for row in rows if row[3] in _INFLECTING]
        return Gold(name, lemmas=pairs)
    if rows and roles_in_header(rows[0]):
        del rows[0]
    # These two formats are taken as they stand, with their phrases and hyphens.
    if all(len(row) > 1 and row[0] for row in rows) and any(" @@" in row[1] for row in rows):
        return Gold(name, [(row[0], row[1].replace("@@", "").split()) for row in rows])
    if rows and all(len(row) == 2 and row[1].replace("/", "") == row[0] for row in rows):
        return Gold(name, [(word, pieces.split("/")) for word, pieces in rows])
    remedy = "give rows such as 'cats<TAB>cat/s' or 'cats<TAB>cat @@s', or CoNLL-U"
    try:
        split = [row for row in read_rows(path, encoding=encoding) if isinstance(row, Segmentation)]
    except MorphPieceError as error:
        cause = str(error).partition(";")[0]
        raise MorphPieceError(f"{path} is no gold file ({cause}); {remedy}") from error
    if 2 * sum(spells(row.word, row.pieces) for row in split) <= len(split):
        raise MorphPieceError(f"{path} is no gold file (it splits no words); {remedy}")
    return Gold(name, [(row.word, list(map(bare, row.pieces))) for row in split])
