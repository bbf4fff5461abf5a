"""Language codes, and the little that building needs to know of a language's writing."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.io.forks import cached_property

APOSTROPHES = "'’"


def language_code(language: str) -> str:
    """The ISO 639-3 code for a two- or three-letter code."""
    import iso639  # loading its tables takes longer than loading a tokenizer

    code = str(language).strip().lower()
    if len(code) == 3 and code.isascii() and code.isalpha() and "qaa" <= code <= "qtz":
        return code
    for find in (iso639.Language.from_part3, iso639.Language.from_part1):
        try:
            return str(find(code).part3)
        except iso639.LanguageNotFoundError:
            continue
    raise MorphPieceError(
        f"unknown language {language!r}; give an ISO 639 code such as eng or en, "
        "or one of qaa to qtz for a language that has none"
    )


@dataclass(frozen=True)
class Orthography:
    capitals: dict[str, str] = field(default_factory=dict)
    suffix_marks: str = APOSTROPHES
    elisions: str = ""
    cites_endings: bool = False
    letters: str | None = None
    same: str = ""
    mistyped: str = ""
    unsearched: str = ""
    bare_typing: bool = False
    contractions: str = ""
    start_letters: int = 4

    def lower(self, text: str) -> str:
        return text.translate(self._to_small).lower()

    def upper(self, text: str) -> str:
        return text.translate(str.maketrans(self.capitals)).upper()

    def capitalized(self, word: str) -> str:
        return self.upper(word[:1]) + word[1:]

    @cached_property
    def _to_small(self) -> dict[int, str]:
        # Python lowers İ to i and a combining dot, which no table should hold.
        return {ord("İ"): "i"} | {ord(capital): small for small, capital in self.capitals.items()}


@cache
def orthography(language: str) -> Orthography:
    return Orthography(**_described().get(language, {}))


def known_elisions() -> set[str]:
    """Those of every language that is described."""
    return {word for language in _described() for word in orthography(language).elisions.split()}


@cache
def _described() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
