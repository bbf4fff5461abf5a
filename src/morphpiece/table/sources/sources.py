"""The rows of files, saved tables and bundled tables, counted in a report."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from morphpiece.bundled import bundled_path
from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Document, Text
from morphpiece.io.files import StrPath, reading
from morphpiece.io.progress import track
from morphpiece.table.entry import Entry
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Row, Segmentation
from morphpiece.table.sources.analyses.rows import analysed_rows
from morphpiece.table.sources.bundled import bundled_model, entries_of
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.hunspell.files import extension, partner
from morphpiece.table.sources.hunspell.recognition import hunspell_rows
from morphpiece.table.sources.layout import check_format
from morphpiece.table.sources.listing import ReadOptions, listed_rows
from morphpiece.table.sources.packaged import LICENCES, package_of
from morphpiece.table.sources.simplemma import simplemma_rows
from morphpiece.table.storage import SQLITE_MAGIC, open_table


def read_rows(
    path: StrPath,
    report: BuildReport | None = None,
    *,
    language: str = "und",
    format: str | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
    frequencies: Frequencies | None = None,
) -> Iterator[Row]:
    """The rows of one source."""
    options = ReadOptions(language, format, columns, encoding, skip_bad_rows)
    return source_rows(path, report or BuildReport(), options, frequencies)


def read_sources(
    paths: Sequence[StrPath], report: BuildReport, options: ReadOptions, frequencies: Frequencies
) -> Iterator[Row]:
    """The rows of all sources in order, but bundled tables last, so that a user's own rows win."""
    if not paths:
        raise MorphPieceError("there are no sources; give at least one file")
    kinds = set()
    # A pattern such as `id_ID.*` names the .aff too, which is read with its .dic.
    partners = {partner(path) for path in paths if extension(path) == "dic"}
    paths = [path for path in paths if Path(path) not in partners]
    for path in sorted(paths, key=names_bundled_table):
        for row in source_rows(path, report, options, frequencies):
            kinds.add(type(row))
            yield row
    if kinds == {Derivation}:
        report.warn(
            "the sources have derivations but no inflections, so inflected forms are missing; "
            "add paradigms, a treebank or a list of lemmas and forms"
        )


def source_files(source: StrPath) -> list[StrPath]:
    """The files that reading a source opens, so that no output replaces one."""
    if names_bundled_table(source):
        with suppress(MorphPieceError):  # reading it will say what is wrong
            return [bundled_path(str(source))]
    beside = partner(source)
    return [] if package_of(source) else [source, beside] if beside else [source]


def names_bundled_table(path: StrPath) -> bool:
    """Whether this is a language code such as `eng`, and no file has that name."""
    code = str(path).partition("-v")[0]
    return isinstance(path, str) and code.isalpha() and len(code) < 4 and not Path(path).is_file()


def source_rows(
    path: StrPath, report: BuildReport, options: ReadOptions, frequencies: Frequencies | None
) -> Iterator[Row]:
    check_format(options.format)
    package = package_of(path)
    if package == "wordfreq":
        raise MorphPieceError(f"{path} has no lemmas; pass it as --frequencies, beside a source")
    if package:
        report.licences[str(path)] = LICENCES[package]
        yield from simplemma_rows(str(path), report, frequencies)
    elif names_bundled_table(path):
        model = bundled_model(str(path))
        code, entries = model.languages[0], entries_of(model.morphology.lookup)
        yield from _table_rows(entries, code, "a bundled table", report)
    elif is_saved_table(path):
        with open_table(path) as stored:
            yield from _table_rows(stored.entries, Path(path).name, "a saved table", report)
    else:
        shares = frequencies or Frequencies(None, options.language)

        def other_rows(document: Document) -> Iterator[Row] | None:
            if not isinstance(document, Text):
                return None
            rows = hunspell_rows(path, document, report, options, shares)
            if rows is None and (options.mixed or not (options.format or options.columns)):
                return analysed_rows(document, report, options)
            return rows

        yield from listed_rows(path, report, options, other_rows)


def is_saved_table(path: StrPath) -> bool:
    with reading(path) as file:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return stream.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


def _table_rows(
    entries: Iterable[Entry], name: str, title: str, report: BuildReport
) -> Iterator[Row]:
    count = 0
    for word, morphemes, source, line, _ in track(entries, f"Reading {name}"):
        count += 1
        yield Segmentation(word, morphemes, True, source or name, line or 0)
    report.sources.append((name, title, count))
