"""TOML files that people write, whose mistakes are reported with the file and the key."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypeVar

from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text, documents
from morphpiece.io.files import StrPath

Value = TypeVar("Value")

_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list in brackets",
    dict: "a [section]",
}


def read_text(path: StrPath) -> str:
    texts = ["\n".join(each.lines()) for each in documents(path) if isinstance(each, Text)]
    if len(texts) != 1:
        raise MorphPieceError(f"{path} is a workbook or an archive; give one TOML file")
    return texts[0] + "\n"


@dataclass(frozen=True)
class Section:
    """A table of a TOML file. `place` is its dotted key."""

    values: dict[str, Any]
    file: str
    place: str = ""

    @classmethod
    def parse(cls, text: str, file: str) -> "Section":
        try:
            return cls(tomllib.loads(text), file)
        except tomllib.TOMLDecodeError as error:
            number = re.search(r"at line (\d+)", str(error))
            line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
            hint = "; put regexes in 'single quotes'" if "\\" in line else ""
            shown = f" in `{line[:60]}`" if line else ""
            raise MorphPieceError(f"{file}: not valid TOML: {error}{shown}{hint}") from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def mistake(self, key: str, message: str) -> MorphPieceError:
        return MorphPieceError(f"{self.file}: {self._dotted(key)}: {message}")

    def allow(self, keys: Collection[str]) -> None:
        for key in self:
            if key not in keys:
                raise self.mistake(key, f"there is no such key here; {choices(key, keys)}")

    def get(self, key: str, kind: type[Value]) -> Value | None:
        value = self.values.get(key)
        if value is not None and type(value) not in (kind, int if kind is float else kind):
            raise self.mistake(key, f"give {_KINDS[kind]}, not {repr(value)[:60]}")
        return value

    def section(self, key: str) -> "Section":
        """An empty one, if it is missing."""
        return Section(self.get(key, dict) or {}, self.file, self._dotted(key))

    def listed_sections(self, key: str) -> list["Section"]:
        numbered = {str(at): each for at, each in enumerate(self.get(key, list) or (), 1)}
        return list(map(Section(numbered, self.file, self._dotted(key)).section, numbered))

    def texts(self, key: str) -> list[str]:
        """A list of texts, or one text alone."""
        value = self.values.get(key, [])
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in texts):
            raise self.mistake(key, f"give text in quotes or a list of it, not {repr(value)[:60]}")
        return texts

    def words(self, key: str) -> list[str]:
        """What stands between white space, in NFC as a table's words are."""
        return unicodedata.normalize("NFC", " ".join(self.texts(key))).split()

    def _dotted(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key


def choices(given: str, known: Iterable[str]) -> str:
    """The remedy for a name that is none of `known`."""
    names = sorted(known)
    close = get_close_matches(given, names, 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(names) or 'nothing'}"
