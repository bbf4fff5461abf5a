"""A table's file: an ordinary SQLite database, which users may query and edit."""

import io
import json
import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath, reading, replacing
from morphpiece.table.clitics import NO_CLITICS, Clitics
from morphpiece.table.entry import Entry

if TYPE_CHECKING:
    from sqlite_utils import Database

FORMAT_VERSION = 2
"""A table without clitics is written in format 1."""
SQLITE_MAGIC = b"SQLite format 3\0"

_HEADER = struct.Struct(">16xH6xII60xI4x")
_COLUMNS = {"word": str, "morphemes": str, "source": str, "line": int, "frequency": float}
_SQLITE_VERSION_AT = 96  # SQLite notes there which version wrote the file, and never reads it
_REMEDY = "make a table with `morphpiece table build`"


class Stored(NamedTuple):
    language: str
    inner_characters: str | None
    """None where they are to be inferred from the entries."""
    entries: Iterable[Entry]
    clitics: Clitics


def write_table(path: StrPath, table: Stored) -> None:
    settings = {
        "format_version": str(FORMAT_VERSION if table.clitics else 1),
        "language": table.language,
        "inner_characters": table.inner_characters,
    }
    if table.clitics:
        settings["clitics"] = table.clitics.to_json()
    rows = ((word, " ".join(morphemes), *rest) for word, morphemes, *rest in table.entries)
    with replacing(path) as temporary:
        try:
            with closing(sqlite3.connect(temporary)) as connection:
                database = _database(connection)
                # The rename makes the write atomic, so a journal would only be litter.
                database.execute("pragma journal_mode = off")
                database.execute("pragma secure_delete = on")  # some builds leave old bytes about
                database.table("settings").insert_all(
                    ({"name": name, "value": value} for name, value in settings.items()), pk="name"
                )
                database.create_table("entries", _COLUMNS, pk="word", not_null=["morphemes"])
                with connection:  # several times as fast as insert_all
                    connection.executemany("insert into entries values (?, ?, ?, ?, ?)", rows)
        except sqlite3.Error as error:
            raise MorphPieceError(f"cannot write {path}: {error}") from error
        with temporary.open("rb+") as file:  # so that every machine writes the same bytes
            file.seek(_SQLITE_VERSION_AT)
            file.write(bytes(4))


@contextmanager
def open_table(path: StrPath) -> Iterator[Stored]:
    """The file's content, for use inside the block. A mistake found there names the file."""
    place = _sqlite_file(path).resolve().as_uri().removeprefix("file:")
    # SQLite takes a network share of Windows only as a path, not as a host.
    uri = f"file://{place.removeprefix('//') if place.startswith('///') else place}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            database = _database(connection)
            settings = _settings(database)
            rows = database.execute(f"select {', '.join(_COLUMNS)} from entries order by word")
            yield Stored(
                settings.get("language", ""),
                settings.get("inner_characters"),
                map(_entry, rows),
                _checked_clitics(settings.get("clitics", "")),
            )
    except (sqlite3.Error, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0]
        raise MorphPieceError(f"{path} is damaged ({cause}); build the table again") from error
    except MorphPieceError as error:
        raise MorphPieceError(f"{path}: {error}") from error


def _sqlite_file(path: StrPath) -> Path:
    with reading(path) as file, file.open("rb") as stream:
        start, size = stream.read(_HEADER.size), stream.seek(0, io.SEEK_END)
    if not start:
        raise MorphPieceError(f"{path} is empty; {_REMEDY}")
    if not start.startswith(SQLITE_MAGIC):
        raise MorphPieceError(f"{path} is not a table, which is a SQLite file; {_REMEDY}")
    if len(start) < _HEADER.size or size < _stated_size(start):
        raise MorphPieceError(f"{path} is damaged (it was cut short); copy or build it again")
    return file


def _stated_size(header: bytes) -> int:
    """SQLite itself reads the missing end of a page as zeros."""
    page_size, changes, pages, counted_at = _HEADER.unpack(header)
    return int((65_536 if page_size == 1 else page_size) * (pages if changes == counted_at else 1))


def _database(connection: sqlite3.Connection) -> "Database":
    from sqlite_utils import Database  # slow, since it imports pandas if that is installed

    return Database(connection, execute_plugins=False)


def _settings(database: "Database") -> dict[str, str]:
    settings = {}
    if {"name", "value"} <= database.table("settings").columns_dict.keys():
        rows = database.execute("select name, value from settings where value is not null")
        settings = {name: str(value) for name, value in rows}
    version = settings.get("format_version", "")
    if not version.isdecimal() or not int(version):
        raise MorphPieceError(f"this SQLite file is not a table of morphemes; {_REMEDY}")
    if int(version) > FORMAT_VERSION:
        raise MorphPieceError(
            f"table format {version} is newer than this release reads ({FORMAT_VERSION}); "
            "upgrade morphpiece"
        )
    return settings


def _checked_clitics(text: str) -> Clitics:
    try:
        return Clitics.from_json(text) if text else NO_CLITICS
    except (ValueError, TypeError, AttributeError):
        raise MorphPieceError("its setting of clitics is damaged; build the table again") from None


def _entry(row: tuple[object, ...]) -> Entry:
    """A row may come from `sqlite-utils insert`, which leaves cells null or empty."""
    word, morphemes, source, line, frequency = row
    if not isinstance(word, str) or not isinstance(morphemes, str):
        raise MorphPieceError(f"the row {word!r} needs text as its word and its morphemes")
    line, frequency = line or None, frequency or 0.0
    if not isinstance(line, int | None) or not isinstance(frequency, int | float):
        raise MorphPieceError(f"the row {word!r} needs numbers or null as its line and frequency")
    return Entry(word, _morphemes(morphemes), str(source or ""), line, frequency)


def _morphemes(cell: str) -> tuple[str, ...]:
    if cell.startswith('["'):  # how sqlite-utils stores a list
        try:
            return tuple(map(str, json.loads(cell)))
        except ValueError:
            pass
    return tuple(cell.split())
