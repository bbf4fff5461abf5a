"""The one corpus reader: text, JSON Lines, CSV and Parquet, from files, folders and globs."""

import io
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io.files import PARTIAL, StrPath, matching, path_list, reading
from morphpiece.io.opening import (
    BAD_BYTES,
    MARK_BAD_BYTES,
    Line,
    check_is_text,
    decoded,
    not_text,
    numbered_lines,
    open_unpacked,
    seekable,
)
from morphpiece.io.sheets import (
    DECORATION,
    MARKS,
    NO_HEADER,
    TOP_ROWS,
    Cells,
    Record,
    data_rows,
    delimiters,
    find_header,
    split_rows,
)

DOCUMENTS = ("line", "paragraph", "file")
MAX_DOCUMENT_CHARACTERS = 100_000_000

_KINDS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".csv", ".tsv"), "table"),
    ".txt": "text",
}
_WIDE = re.compile(rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}")
_HEADING = re.compile(r"[^\W\d][\w-]*|")
_PROSE = re.compile(r"^ |[.!?]$")
_TOP_CHARACTERS = 10_000
_PARQUET_ROWS = 256
# What systems and programs leave in a folder, and what people write about its corpus.
_LITTER = re.compile(
    r"\.|~\$|__MACOSX|_SUCCESS|_(common_)?metadata$|_(started|committed)_|Thumbs\.db$|desktop\.ini$"
)
ABOUT = re.compile(
    r"(?i)(readme([._-].*)?|(licen[cs]e|copying|citation|changelog)(\.(md|txt|rst|cff|bib))?"
    r"|(?-i:NOTICE|AUTHORS)(\.md|\.txt)?|dataset_(infos?|dict)\.json"
    r"|(md5|sha\d+|check)sums(\.txt)?|.*\.(md5|sha\d+))"
)


class CorpusRecord(NamedTuple):
    """A document, or what is wrong with it. In Parquet, `line` counts rows."""

    line: int
    text: str
    problem: str | None = None


def read_corpus(
    paths: StrPath | Iterable[StrPath],
    *,
    field: str = "text",
    document: str = "line",
    encoding: str | None = None,
) -> Iterator[str]:
    """The documents of a corpus, in order, as they are read.

    In a text file a document is a `line`, a `paragraph` or the `file`; blank ones are left out.
    In JSON Lines, CSV, TSV and Parquet it is the `field` of a record.
    """
    _check_document(document)
    return _texts(corpus_files(paths), field, document, encoding)


def corpus_files(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """The files behind names, folders and globs, each once.

    A folder's hidden files are passed over. Its README and the like are left out with a warning.
    """
    files: dict[str, Path] = {}
    for path in path_list(paths):
        matches = [str(path)]
        if not os.path.lexists(path):
            matches = [match for match in matching(path) if not _is_litter(Path(match))]
        with reading(path):
            found = [file for match in matches for file in _within(Path(match))]
        if not found:
            cause = "the folder has no files" if matches else "no such file"
            raise MorphPieceError(f"cannot read {path}: {cause}")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def read_records(
    path: Path, *, field: str = "text", document: str = "line", encoding: str | None = None
) -> Iterator[CorpusRecord]:
    """One file's documents. A bad one does not end the reading."""
    _check_document(document)
    for file in open_unpacked(path):
        name = f"{path}{file.member}"
        if file.member and not _is_corpus(Path(name)):
            continue
        if file.stream.peek(5).startswith(b"PAR1\x15"):
            records = _parquet_records(file.stream, name, field)
        else:
            records = _text_records(file.stream, name, field, document, encoding)
        if not file.member:
            yield from records
            continue
        for line, text, problem in records:
            yield CorpusRecord(line, text, problem and f"in {file.member[1:]}, {problem}")


def _texts(files: list[Path], field: str, document: str, encoding: str | None) -> Iterator[str]:
    for path in files:
        for line, text, problem in read_records(
            path, field=field, document=document, encoding=encoding
        ):
            if problem:
                raise MorphPieceError(f"{path}:{line}: {problem}")
            yield text


def _check_document(document: str) -> None:
    if document not in DOCUMENTS:
        raise MorphPieceError(f"document is {document!r}; choose from {', '.join(DOCUMENTS)}")


def _within(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir(), key=lambda child: child.name):
        if _is_corpus(child):
            yield from _within(child)


def _is_corpus(path: Path) -> bool:
    if ABOUT.fullmatch(path.name) and not path.is_dir():
        warnings.warn(f"left out {path}; to read it too, name it on its own", stacklevel=1)
        return False
    return not _is_litter(path)


def _is_litter(path: Path) -> bool:
    return bool(_LITTER.match(path.name)) or path.name.endswith(PARTIAL)


def _text_records(
    stream: io.BufferedReader, name: str, field: str, document: str, encoding: str | None
) -> Iterator[CorpusRecord]:
    check_is_text(stream, name)
    if not encoding and _WIDE.match(stream.peek(4)):
        raise MorphPieceError(
            f"{name} is not UTF-8 text; if it is UTF-16, pass --encoding utf-16le"
        )
    kind = _kind_by_name(name)
    # Only a line feed ends a line of text, but a spreadsheet may end its rows otherwise.
    newline = "" if kind == "table" else "\n"
    with decoded(stream, encoding, errors=MARK_BAD_BYTES, newline=newline) as text:
        try:
            yield from _parsed(text, name, kind, field, document)
        except UnicodeError:  # UTF-16 without its byte order mark
            raise MorphPieceError(f"{name}:1: {not_text(text.encoding)}") from None


def _kind_by_name(name: str) -> str | None:
    """The last suffix that tells. `.txt` after another may have been added by an editor."""
    kinds = [_KINDS[end] for end in Path(name.lower()).suffixes[-3:] if end in _KINDS]
    if not kinds or (kinds[-1] == "text" and len(set(kinds)) > 1):
        return None
    return kinds[-1]


def _parsed(
    text: io.TextIOWrapper, name: str, kind: str | None, field: str, document: str
) -> Iterator[CorpusRecord]:
    """By the name if it tells, or else by the first lines."""
    lines = numbered_lines(text, name, MAX_DOCUMENT_CHARACTERS)
    filled = (line for line in lines if not line[1].isspace())
    top = list(islice(filled, 1))
    if not top:
        return iter(())
    first, bad_bytes = top[0][1], not_text(text.encoding)
    if document != "file" and "\n" not in first and "\r" in first.strip():
        raise MorphPieceError(f"{name} ends its lines as old Macs did; save it with line feeds")
    if kind == "json" or (kind is None and _json_object(first) is not None):
        return (_json_record(*line, field, bad_bytes) for line in chain(top, filled))
    if kind == "text" and isinstance((_json_object(first) or {}).get(field), str):
        raise MorphPieceError(f"{name} is named as text, and holds JSON Lines; name it .jsonl")
    while len(top) < TOP_ROWS and len(top[-1][1]) < _TOP_CHARACTERS and (line := next(lines, None)):
        top.append(line)
    if kind == "table" or (document == "line" and _is_sheet(top, field)):
        return _column_records(top, lines, name, field, bad_bytes)
    return _documents(chain(top, lines), name, document, bad_bytes)


def _documents(
    lines: Iterable[Line], name: str, document: str, bad_bytes: str
) -> Iterator[CorpusRecord]:
    if document == "line":
        return (_line_record(*line, bad_bytes) for line in lines if not line[1].isspace())
    if document == "file":
        return iter([_joined(lines, name, bad_bytes)])
    runs = groupby(lines, lambda line: line[1].isspace())
    return (_joined(run, name, bad_bytes) for is_blank, run in runs if not is_blank)


def _line_record(number: int, line: str, bad_bytes: str) -> CorpusRecord:
    if BAD_BYTES in line:
        return CorpusRecord(number, "", bad_bytes)
    return CorpusRecord(number, line.removesuffix("\n").removesuffix("\r"))


def _joined(lines: Iterable[Line], name: str, bad_bytes: str) -> CorpusRecord:
    run = iter(lines)
    number, first = next(run)
    joined = io.StringIO()
    for line in chain([first], (line for _, line in run)):
        if joined.tell() + len(line.rstrip("\r\n")) > MAX_DOCUMENT_CHARACTERS:
            raise MorphPieceError(
                f"{name}:{number}: the document has over {MAX_DOCUMENT_CHARACTERS:,} characters; "
                "pass --document line"
            )
        joined.write(line)
    text = joined.getvalue()
    if (at := text.find(BAD_BYTES)) >= 0:
        return CorpusRecord(number + text.count("\n", 0, at), "", bad_bytes)
    ending = "\n" if text.endswith("\n") else "\r"
    return CorpusRecord(number, text.replace("\r\n", "\n").removesuffix(ending))


def _is_sheet(top: Sequence[Line], field: str) -> bool:
    """Whether a file is one although its name does not say so. Prose has commas too."""
    marks = [mark for mark in MARKS if mark in top[0][1] and len(top[0][1]) < _TOP_CHARACTERS]
    for mark in marks:
        first, *rest = [row.cells for row in split_rows(top, mark, padded=False)] or [[]]
        second = rest[0] if rest else first
        is_prose = mark != "\t" and any(map(_PROSE.search, first)) and not _has_number(second)
        if (
            len(first) == len(second)
            and not is_prose
            and (field.isdecimal() or _headed(first, field))
        ):
            return True
    return field.isdecimal() and "\t" in top[0][1]


def _has_number(cells: Cells) -> bool:
    return any(cell.strip().isdecimal() for cell in cells)


def _headed(cells: Cells, field: str) -> list[int]:
    """The columns that have the heading `field`: as it is written, or else in any case."""
    names = [cell.strip() for cell in cells]
    if field.isdecimal():  # a column's number, unless it cannot be, or pandas numbered the columns
        numbers = list(filter(None, names))
        is_heading = len(field) > 3 or numbers == list(map(str, range(len(numbers))))
    else:
        is_heading = not _has_number(names[:1])
    if field not in names:
        names, field = [name.casefold() for name in names], field.casefold()
    return [at for at, name in enumerate(names) if name == field and is_heading]


def _chosen_column(top: Sequence[Line], name: str, field: str) -> tuple[str, Record, int]:
    """The delimiter, the header and the column that `field` heads or numbers."""
    usual = "\t" if ".tsv" in name.lower() else ","
    headers = {
        mark: find_header(split_rows(top, mark), lambda cells: _headed(cells, field))
        for mark in usual + MARKS
    }
    if found := [mark for mark, header in headers.items() if header.line]:
        mark = min(found, key=lambda mark: headers[mark].line)
        column, *others = _headed(headers[mark].cells, field)
        if others:
            raise MorphPieceError(f"{name}: two columns are headed {field!r}; rename one")
        return mark, headers[mark], column
    marks = delimiters([line for _, line in top if not line.isspace()])
    mark = marks[0] if marks and (usual == "," or field != "1") else usual
    return mark, NO_HEADER, int(field) - 1 if field.isdecimal() and len(field) < 4 else -1


def _column_records(
    top: Sequence[Line], lines: Iterable[Line], name: str, field: str, bad_bytes: str
) -> Iterator[CorpusRecord]:
    """Cells are kept to the letter, unless every line has a space after its delimiter."""
    mark, header, column = _chosen_column(top, name, field)
    if not (sample := list(split_rows(top, mark))):
        return
    widest = max(sample[:3], key=lambda row: _width(row.cells))
    remedy = (
        f"choose one of {[cell.strip() for cell in widest.cells]!r:.200} with --field, or a "
        "number from 1 if there is no header; to read whole lines, name the file .txt"
    )
    if column < 0:
        raise MorphPieceError(f"{name}:{widest.line}: no column is headed {field!r}; {remedy}")
    below = next((row.cells for row in sample if row.line > header.line > 0), header.cells)
    if below != header.cells and _headed(below, field) == [column]:
        raise MorphPieceError(f"{name}:{header.line}: {field!r} is a value here; {remedy}")
    width = len(header.cells or widest.cells)

    def is_data(cells: Cells) -> bool | None:
        if header.line:
            return _width(cells) >= _width(header.cells)
        return None if _may_be_header(cells, sample[-1].cells) else True

    padded = all(f"{mark} " in line for _, line in top if mark in line) and width > 1
    rows = split_rows(chain(top, lines), mark, padded=padded, limit=MAX_DOCUMENT_CHARACTERS)
    if header.line:  # as it is split here, to know it when it is repeated
        header = find_header(split_rows(top, mark, padded=padded), lambda c: _headed(c, field))
    for number, cells, fault in data_rows(rows, header, is_data, name, remedy):
        if width > 1 and DECORATION.fullmatch(mark.join(cells)):
            continue
        if fault:
            yield CorpusRecord(number, "", f"{fault}; write a quote as two")
        elif len(cells) <= column or any(map(str.strip, cells[width:])):
            counted = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
            problem = f"the row has {counted}, not {max(width, column + 1)}"
            yield CorpusRecord(number, "", f"{problem}; put its text in quotes")
        elif BAD_BYTES in (text := cells[column]):
            yield CorpusRecord(number, "", bad_bytes)
        elif text.strip():
            yield CorpusRecord(number, text.lstrip(" ") if padded else text)


def _width(cells: Cells) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _may_be_header(first: Cells, other: Cells) -> bool:
    """Bare names, above a row that is more than that."""
    names = [cell.strip() for cell in first]
    if not all(map(_HEADING.fullmatch, names)):
        return False
    is_unlike = "".join(names).islower() and not all(map(_HEADING.fullmatch, other))
    return is_unlike or _has_number(other) or "text" in map(str.lower, names)


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        return json.loads(line) if line.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None


def _json_record(number: int, line: str, field: str, bad_bytes: str) -> CorpusRecord:
    if BAD_BYTES in line:
        return CorpusRecord(number, "", bad_bytes)
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too large")
        return CorpusRecord(number, "", f"this is not JSON ({cause}); write one object a line")
    if not isinstance(record, dict):
        return CorpusRecord(number, "", "this is not a JSON object; write one object a line")
    if field not in record:
        return CorpusRecord(number, "", _no_field(field, record))
    return _field_record(number, record[field], field)


def _parquet_records(stream: io.BufferedReader, name: str, field: str) -> Iterator[CorpusRecord]:
    pyarrow = require_extra("pyarrow", "parquet", f"reading {name}")
    parquet = require_extra("pyarrow.parquet", "parquet", f"reading {name}")
    try:
        with reading(name), seekable(stream) as stream:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            if field not in file.schema_arrow.names:
                raise MorphPieceError(f"{name}: {_no_field(field, file.schema_arrow.names)}")
            batches = file.iter_batches(_PARQUET_ROWS, columns=[field], use_threads=False)
            values = chain.from_iterable(batch.column(0).to_pylist() for batch in batches)
            yield from (_field_record(row, value, field) for row, value in enumerate(values, 1))
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0]
        raise MorphPieceError(f"{name} is a damaged Parquet file ({cause})") from error


def _field_record(line: int, value: Any, field: str) -> CorpusRecord:
    if isinstance(value, str):
        return CorpusRecord(line, value)
    return CorpusRecord(line, "", f"the field {field!r} holds {value!r:.40}, which is not text")


def _no_field(field: str, known: Iterable[str]) -> str:
    return f"there is no field {field!r}; choose one of {list(known)!r:.200} with --field"
