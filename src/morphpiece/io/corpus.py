"""The one corpus reader: text, JSON Lines, CSV and Parquet, from files, folders and globs."""

import codecs
import glob
import io
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io.delimited import (
    TOP_LINES,
    Column,
    Line,
    chosen_column,
    column_cells,
    headed_column,
    is_header,
)
from morphpiece.io.files import StrPath, path_list, reading
from morphpiece.io.opening import check_is_text, decoded, not_text, open_unpacked, seekable

DOCUMENTS = ("line", "paragraph", "file")

_KINDS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".csv", ".tsv"), "table"),
    ".txt": "text",
}
_WIDE = re.compile(rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}")
_MAX_HEADER = 10_000
_PARQUET_ROWS = 256

# No decoder gives a lone surrogate, so it tells a bad line without ending the reading.
_BAD_BYTES = "\udcff"
codecs.register_error("morphpiece.mark", lambda error: (_BAD_BYTES, getattr(error, "end", 0)))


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
    """The files behind names, folders and globs. Hidden files in a folder are passed over."""
    files: list[Path] = []
    for path in path_list(paths):
        matches = [str(path)] if os.path.lexists(path) else glob.glob(str(path), recursive=True)  # noqa: PTH207
        with reading(path):
            found = dict.fromkeys(f for match in sorted(matches) for f in _within(Path(match)))
        if not found:
            cause = "the folder has no files" if matches else "no such file"
            raise MorphPieceError(f"cannot read {path}: {cause}")
        files += found
    return files


def read_records(
    path: Path, *, field: str = "text", document: str = "line", encoding: str | None = None
) -> Iterator[CorpusRecord]:
    """One file's documents. A bad one does not end the reading."""
    _check_document(document)
    for file in open_unpacked(path):
        name = f"{path}{file.member}"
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
    for child in sorted(path.iterdir()):
        if not child.name.startswith((".", "__MACOSX", "_SUCCESS")):
            yield from _within(child)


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
    with decoded(stream, encoding, errors="morphpiece.mark", newline=newline) as text:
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
    lines: Iterator[Line] = enumerate(text, 1)
    filled = (line for line in lines if not line[1].isspace())
    top = list(islice(filled, 1))
    if not top:
        return iter(())
    first, bad_bytes = top[0][1], not_text(text.encoding)
    if kind == "json" or (kind is None and _json_object(first) is not None):
        return (_json_record(*line, field, bad_bytes) for line in chain(top, filled))
    if kind == "text" and isinstance((_json_object(first) or {}).get(field), str):
        warnings.warn(f"{name} is read as text; if it is JSON Lines, name it .jsonl", stacklevel=1)

    column = None
    if kind == "table":
        top += islice(lines, TOP_LINES)
        column = chosen_column(top, field, name)
    elif document == "line" and len(first) < _MAX_HEADER and (found := headed_column(top, field)):
        top += islice(lines, TOP_LINES)
        column = found if is_header(found, top[1:]) else None
    if column:
        return _column_records(chain(top, lines), column, bad_bytes)
    return _documents(chain(top, lines), document, bad_bytes)


def _documents(lines: Iterable[Line], document: str, bad_bytes: str) -> Iterator[CorpusRecord]:
    if document == "line":
        return (_line_record(*line, bad_bytes) for line in lines if not line[1].isspace())
    if document == "file":
        return iter([_joined(lines, bad_bytes)])
    runs = groupby(lines, lambda line: line[1].isspace())
    return (_joined(run, bad_bytes) for is_blank, run in runs if not is_blank)


def _line_record(number: int, line: str, bad_bytes: str) -> CorpusRecord:
    if _BAD_BYTES in line:
        return CorpusRecord(number, "", bad_bytes)
    return CorpusRecord(number, line.removesuffix("\n").removesuffix("\r"))


def _joined(lines: Iterable[Line], bad_bytes: str) -> CorpusRecord:
    run = iter(lines)
    number, first = next(run)
    text = "".join(chain([first], (line for _, line in run)))
    if (at := text.find(_BAD_BYTES)) >= 0:
        return CorpusRecord(number + text.count("\n", 0, at), "", bad_bytes)
    ending = "\n" if text.endswith("\n") else "\r"
    return CorpusRecord(number, text.replace("\r\n", "\n").removesuffix(ending))


def _column_records(
    lines: Iterable[Line], column: Column, bad_bytes: str
) -> Iterator[CorpusRecord]:
    for number, cell, problem in column_cells(lines, column):
        if _BAD_BYTES in cell:
            yield CorpusRecord(number, "", bad_bytes)
        else:
            yield CorpusRecord(number, cell, problem)


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        return json.loads(line) if line.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None


def _json_record(number: int, line: str, field: str, bad_bytes: str) -> CorpusRecord:
    if _BAD_BYTES in line:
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
