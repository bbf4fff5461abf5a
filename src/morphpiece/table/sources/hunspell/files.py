"""Finding a dictionary's two files, and reading them in the encoding that the `.aff` names."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text, documents
from morphpiece.io.files import StrPath
from morphpiece.table.report import BuildReport
from morphpiece.table.sources.format import BrokenRow
from morphpiece.table.sources.hunspell.parsing import (
    FLAG_TYPES,
    UNDECODED,
    AffixFile,
    Headword,
    TableReader,
    directives,
    is_count,
    parse_headword,
    settings_of,
)

_PACKINGS = ("", ".gz", ".bz2", ".xz", ".zst", ".zip")
_NAME = re.compile(rf"(?is)(.*)\.(dic|aff)(?:{'|'.join(map(re.escape, _PACKINGS))})")
_PYTHON_ENCODINGS = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}
_TOP_LINES = 200
_LICENCE = re.compile(
    r"\b(?:[AL]?GPL|MPL|LPPL|BSD|MIT|CC0|CC[- ]BY(?:-[A-Z]{2})*)(?![A-Z])|Apache|Creative Commons"
    r"|(?i:(?:(?:Lesser |Library |Affero )?General|Mozilla|LaTeX Project) Public Licen[cs]e)"
)


def extension(name: StrPath) -> str | None:
    """`dic` or `aff`, packed or not."""
    match = _NAME.fullmatch(str(name))
    return match[2].lower() if match else None


def partner(path: StrPath) -> Path | None:
    """The `.aff` beside a `.dic`, or the `.dic` beside a `.aff`."""
    if not (match := _NAME.fullmatch(str(path))):
        return None
    other = "aff" if match[2].lower() == "dic" else "dic"
    names = (f"{match[1]}.{each}{end}" for end in _PACKINGS for each in (other, other.upper()))
    return next((Path(name) for name in names if Path(name).is_file()), None)


def affix_texts(path: StrPath, dic: Text) -> Iterator[Text]:
    """The `.aff` beside the file `path` or, if that is an archive, beside `dic` in it."""
    if extension(path) == "dic" and (beside := partner(path)):
        yield from (each for each in documents(beside) if isinstance(each, Text))
    elif dic.name != Path(path).name and extension(dic.name) == "dic":
        for each in documents(path):
            if isinstance(each, Text) and each.name.lower() == f"{dic.name[:-3].lower()}aff":
                yield each


def lines_of(text: Text, encoding: str | None = None) -> Iterator[str]:
    """Comments and flags need not be text, so a byte that is none passes as a surrogate."""
    return replace(text, encoding=encoding, errors="surrogateescape").lines()


def stated_licence(*texts: Text) -> str | None:
    for text in texts:
        top = enumerate(islice(lines_of(text), _TOP_LINES), 1)
        comments = [(number, line) for number, line in top if line.startswith(("#", "\t", "/"))]
        if found := [
            (number, name) for number, line in comments for name in _LICENCE.findall(line)
        ]:
            names = ", ".join(dict.fromkeys(name for _, name in found))
            return f"its comments name {names}; read them at {text.name}:{found[0][0]}"
    return None


@dataclass(frozen=True)
class DictionaryReader:
    report: BuildReport
    skip_bad_rows: bool

    def affixes(self, aff: Text, encoding: str | None) -> AffixFile:
        """`encoding` holds if the file names none."""
        name = settings_of(lines_of(aff)).get("SET") or encoding or "ISO8859-1"
        try:
            codec = codecs.lookup(_PYTHON_ENCODINGS.get(name.lower(), name)).name
            affixes = AffixFile(codec, settings_of(lines_of(aff, codec)))
        except LookupError:
            raise MorphPieceError(
                f"{aff.name}: unknown encoding {name!r}; save both files as UTF-8, with `SET UTF-8`"
            ) from None
        if (kind := affixes.settings.get("FLAG", "")) not in FLAG_TYPES:
            raise MorphPieceError(f"{aff.name}: unknown FLAG {kind!r}; write long, num or UTF-8")
        tables = TableReader(affixes)
        for number, fields in directives(lines_of(aff, codec)):
            try:
                tables.read(fields, number)
            except BrokenRow as error:
                self._refuse_or_drop(aff, number, " ".join(fields), error)
        return affixes

    def headwords(self, dic: Text, affixes: AffixFile) -> Iterator[Headword]:
        _check_encoding(dic, affixes.encoding)
        filled = (each for each in enumerate(lines_of(dic, affixes.encoding), 1) if each[1].strip())
        for index, (number, line) in enumerate(filled):
            try:
                if (index or not is_count(line)) and (
                    word := parse_headword(line, number, affixes)
                ):
                    yield word
            except BrokenRow as error:
                self._refuse_or_drop(dic, number, line, error)

    def _refuse_or_drop(self, text: Text, number: int, line: str, error: BrokenRow) -> None:
        if not self.skip_bad_rows:
            raise MorphPieceError(
                f"{text.name}:{number}: {error}; fix the row or pass --skip-bad-rows"
            ) from None
        self.report.drop_line(text.name, number, "broken row", [UNDECODED.sub("?", line)])


def _check_encoding(dic: Text, encoding: str) -> None:
    """An editor saves as UTF-8 and leaves SET as it was, which would garble every accent."""
    if encoding != "utf-8":
        text = "".join(lines_of(dic))
        if not UNDECODED.search(text) and text != "".join(lines_of(dic, encoding)):
            raise MorphPieceError(
                f"{dic.name} is UTF-8 text, but Hunspell would read it as {encoding.upper()}; "
                "save the .aff as UTF-8 too, with the line `SET UTF-8`"
            )
