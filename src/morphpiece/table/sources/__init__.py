"""Reading the sources of a table. A file's format is told by its content, never by its name."""

from morphpiece.table.sources.layout import FORMAT_NAMES
from morphpiece.table.sources.sources import read_rows, read_sources

__all__ = ["FORMAT_NAMES", "read_rows", "read_sources"]
