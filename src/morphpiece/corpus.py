"""The one corpus reader: text, JSON Lines and Parquet, from files, folders and globs."""

import codecs
import glob
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.extras import require_extra
from morphpiece.storage.compression import open_unpacked
from morphpiece.storage.files import StrPath, reading

DOCUMENTS = ("line", "paragraph", "file")

_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = re.compile(
    rb"PK\x03\x04|%PDF-|SQLite format 3\0|morphpiece\r\n.\0|"
    rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}|.{257}ustar[\0 ]",
    re.DOTALL,
)
_PARQUET_ROWS = 256


class Record(NamedTuple):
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
    In JSON Lines and Parquet it is the `field` of a record.
    """
    _check_document(document)
    return _texts(corpus_files(paths), field, document, encoding)


def corpus_files(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """The files behind names, folders and globs. Hidden files in a folder are passed over."""
    files: list[Path] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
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
) -> Iterator[Record]:
    """One file's documents. A bad one does not end the reading."""
    _check_document(document)
    with open_unpacked(path) as stream:
        start = stream.peek(512)
        if start.startswith(b"PAR1\x15"):
            yield from _parquet_records(stream, path, field)
            return
        if _NOT_TEXT.match(start):
            raise MorphPieceError(f"{path} is not UTF-8 text, JSON Lines or Parquet; convert it")
        lines = _lines(stream, start, encoding or "utf-8")
        first = next((line for line in lines if not _is_blank(line)), None)
        if first is None:
            return
        lines = chain([first], lines)
        if _is_json(path, first.text):
            yield from (_json_record(line, field) for line in lines if not _is_blank(line))
        elif document == "line":
            yield from (line for line in lines if not _is_blank(line))
        elif document == "paragraph":
            yield from (_joined(run) for blank, run in groupby(lines, _is_blank) if not blank)
        else:
            yield _joined(lines)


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


def _lines(stream: io.BufferedReader, start: bytes, encoding: str) -> Iterator[Record]:
    """Only a line feed ends a line, with the carriage return before it if there is one."""
    wide = next((name for mark, name in _WIDE_ENCODINGS.items() if start.startswith(mark)), None)
    if wide:
        with io.TextIOWrapper(stream, wide, "replace", newline="\n") as text:
            for number, line in enumerate(text, 1):
                problem = f"this is not {wide} text; save it again" if "\ufffd" in line else None
                yield Record(number, line.removesuffix("\n").removesuffix("\r"), problem)
        return
    if start.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    for number, data in enumerate(stream, 1):
        try:
            yield Record(number, data.removesuffix(b"\n").removesuffix(b"\r").decode(encoding))
        except UnicodeDecodeError:
            yield Record(number, "", "this is not UTF-8 text; save it as UTF-8")


def _is_blank(line: Record) -> bool:
    return not line.problem and (not line.text or line.text.isspace())


def _joined(lines: Iterable[Record]) -> Record:
    run = list(lines)
    bad = next((line for line in run if line.problem), None)
    return bad or Record(run[0].line, "\n".join(line.text for line in run))


def _is_json(path: Path, first_line: str) -> bool:
    """By the name if it tells, or else by the first line."""
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    if ".txt" in suffixes or suffixes & _JSON_SUFFIXES:
        return ".txt" not in suffixes
    try:
        return first_line.startswith("{") and isinstance(json.loads(first_line), dict)
    except (ValueError, RecursionError):
        return False


def _json_record(line: Record, field: str) -> Record:
    if line.problem:
        return line
    try:
        record = json.loads(line.text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too large")
        return Record(line.line, "", f"this is not JSON ({cause}); write one object a line")
    if not isinstance(record, dict):
        return Record(line.line, "", "this is not a JSON object; write one object a line")
    if field not in record:
        return Record(line.line, "", _no_field(field, record))
    return _text_record(line.line, record[field], field)


def _parquet_records(stream: io.BufferedReader, path: Path, field: str) -> Iterator[Record]:
    pyarrow = require_extra("pyarrow", "parquet", f"reading {path}")
    parquet = require_extra("pyarrow.parquet", "parquet", f"reading {path}")
    try:
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if field not in file.schema_arrow.names:
            raise MorphPieceError(f"{path}: {_no_field(field, file.schema_arrow.names)}")
        batches = file.iter_batches(_PARQUET_ROWS, columns=[field], use_threads=False)
        values = chain.from_iterable(batch.column(0).to_pylist() for batch in batches)
        yield from (_text_record(row, value, field) for row, value in enumerate(values, 1))
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0]
        raise MorphPieceError(f"{path} is a damaged Parquet file ({cause})") from error


def _text_record(line: int, value: Any, field: str) -> Record:
    if isinstance(value, str):
        return Record(line, value)
    return Record(line, "", f"the field {field!r} holds {value!r:.40}, which is not text")


def _no_field(field: str, known: Iterable[str]) -> str:
    return f"there is no field {field!r}; choose one of {list(known)!r:.200} with --field"
