"""A table as rows of words and morphemes, which build the same table again."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from morphpiece.core.morphemes import JOINT
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.io.sheets import writing_sheet
from morphpiece.table.table import MorphTable

_TELLING_SPLITS = 100
_OTHER_FORMATS = ".db .sqlite .xls .ods .json .jsonl .parquet .gz .bz2 .xz .zst .zip .morphpiece"


def export(table: MorphTable, path: StrPath) -> None:
    """Write `word, morphemes` rows, sorted: CSV or xlsx if the suffix says so, else TSV."""
    if (suffix := Path(path).suffix.lower()) in _OTHER_FORMATS.split():
        raise MorphPieceError(f"{path}: an export is no {suffix} file; name it .tsv, .csv or .xlsx")
    with writing_sheet(path) as write:
        for row in exported_rows(table):
            write(row)


def exported_rows(table: MorphTable) -> Iterator[tuple[str, str]]:
    splits = (entry.morphemes for entry in table.entries() if len(entry.morphemes) > 1)
    has_affixes = any("#" in "".join(split) for split in islice(splits, _TELLING_SPLITS))
    for word, morphemes, *_ in table.entries():
        # With no affix in sight, a reader would take `rain coat` for pieces of unknown roles.
        is_compound = not has_affixes and "#" not in "".join(morphemes)
        yield word, (f" {JOINT} " if is_compound else " ").join(morphemes)
