"""Running text, a paragraph at a time, from the files of a package."""

import gettext
import html
import re
from collections.abc import Iterator
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.recipes.workspace import Workspace

_OFFICE_HELP = "usr/share/libreoffice/help/*/text/**/*.html"
_PARAGRAPH = re.compile(r"<p(?:\s[^>]*)?>(.*?)</p>", re.DOTALL)
# A label has no full stop, and ~, _, % and $ mark keys and blanks.
_SENTENCE = re.compile(r"(?:[^\s~_%$]+ ){3,}[^\s~_%$]+[.?!।؟]")
_TAG = re.compile(r"<[^>]*>")


def markup(context: Workspace, *, package: str, files: str = _OFFICE_HELP) -> Iterator[str]:
    """The `<p>` elements of HTML or Mallard pages."""
    for path in _paths(context, package, files):
        for paragraph in _PARAGRAPH.findall(path.read_text("utf-8")):
            yield html.unescape(_TAG.sub("", paragraph))


def messages(context: Workspace, *, package: str, files: str = "**/*.mo") -> Iterator[str]:
    """The sentences among a program's translated messages."""
    for path in _paths(context, package, files):
        with path.open("rb") as file:
            catalog = vars(gettext.GNUTranslations(file))["_catalog"]
        yield from filter(_SENTENCE.fullmatch, catalog.values())


def _paths(context: Workspace, package: str, pattern: str) -> list[Path]:
    paths = sorted(path for path in context.package(package).glob(pattern) if path.is_file())
    if not paths:
        raise MorphPieceError(f"no file of {package} matches {pattern}; mend the recipe")
    return paths
