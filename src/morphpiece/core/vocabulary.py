"""Tokens: their kinds, their printed names, and the spaces that they imply."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from morphpiece.io.arrays import Arrays, Numbers, Ragged, numbers, require, require_below
from morphpiece.io.forks import cached_property

FALLBACKS = ("bpe", "wordpiece", "unigram")
UNKNOWN_COST = 1 << 16
"""Under `unigram`, what a character costs that has no token. Every token costs less."""
MAX_TOKEN_BYTES = 320


class Kind(IntEnum):
    """The first three are numbered as the roles of morphemes are."""

    STEM = 0
    PREFIX = 1
    SUFFIX = 2
    CONTINUATION = 3
    DIGITS = 4
    SPACES = 5
    OPENING = 6
    """Punctuation and symbols after white space or at the start of the text."""
    SEPARATOR = 7
    """Punctuation and symbols attached to what stands before them, or digits attached to a word."""
    CLITIC = 8
    BYTE = 9
    SPECIAL = 10
    JOINT = 11
    VARIANT = 12
    CASE = 13
    NO_SPACE = 14
    SURROGATE = 15


# A space is implied between two tokens if the first one's `follows` has the bit that the second
# one's kind takes.
BEFORE_WORD, BEFORE_DIGITS, BEFORE_OPENING = 1, 2, 4
BEFORE_ANY = BEFORE_WORD | BEFORE_DIGITS | BEFORE_OPENING
TAKES = dict.fromkeys(Kind, 0) | {
    Kind.STEM: BEFORE_WORD,
    Kind.PREFIX: BEFORE_WORD,
    Kind.CASE: BEFORE_WORD,
    Kind.DIGITS: BEFORE_DIGITS,
    Kind.OPENING: BEFORE_OPENING,
}
TIED_KINDS = (Kind.DIGITS, Kind.OPENING, Kind.SEPARATOR)


class Token(NamedTuple):
    """`text` is a marker's name, or what the token spells. High bytes are surrogate escapes."""

    kind: Kind
    text: str
    tied: bool = False
    """The twin of a token, which stands for it and a `<glue>` after it."""

    @classmethod
    def of_byte(cls, byte: int) -> "Token":
        return cls(Kind.BYTE, bytes([byte]).decode(errors="surrogateescape"))

    @property
    def data(self) -> bytes:
        return self.text.encode(errors="surrogateescape")

    @property
    def twin(self) -> "Token":
        return Token(self.kind, self.text, tied=True)

    @property
    def attached(self) -> "Token":
        """For digits, the token that stands for a `<glue>` and them."""
        return Token(Kind.SEPARATOR, self.text)

    @property
    def is_attached_digits(self) -> bool:
        return self.kind is Kind.SEPARATOR and "0" <= self.text[0] <= "9"

    @property
    def name(self) -> str:
        """How the token is printed: unique, not empty and without white space."""
        if self.kind is Kind.BYTE:
            return f"<0x{self.data.hex().upper()}>"
        if self.kind > Kind.BYTE:
            return self.text
        pattern = "##{}" if self.is_attached_digits else _NAMES.get(self.kind, "{}")
        return pattern.format(_RESERVED.sub(_escape, self.text)) + "##" * self.tied


SPACE = Token(Kind.SPACES, " ")
JOINT = Token(Kind.JOINT, "#")
VARIANT = Token(Kind.VARIANT, "<alt>")
NO_SPACE = Token(Kind.NO_SPACE, "<glue>")
SURROGATE = Token(Kind.SURROGATE, "<surrogate>")
BYTES = tuple(Token.of_byte(byte) for byte in range(256))

_NAMES = {
    Kind.PREFIX: "{}#",
    Kind.SUFFIX: "#{}",
    Kind.CONTINUATION: "##{}",
    Kind.OPENING: "▁{}",
    Kind.CLITIC: "#{}",
}
_ESCAPES = {" ": "▁", "\n": r"\n", "\r": r"\r", "\t": r"\t"} | {c: "\\" + c for c in "#<\\▁"}
# White space, controls and invisible marks, listed so that no Unicode version changes a name.
_RESERVED = re.compile(
    r"[#<\\▁\x00-\x20\x7f-\xa0\xad\u1680\u180e\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ufeff]"
)


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04x}"


@dataclass(frozen=True)
class Vocabulary:
    """The tokens by id. Among pieces, the lower id is the earlier merge."""

    texts: Ragged
    kinds: Numbers
    follows: Numbers
    whole: Numbers
    """1 for a word that is kept whole even if morphology could split it."""
    fallback: str
    costs: Numbers
    """Under `unigram`, each token's scaled negative log probability. Otherwise empty."""
    tied: Numbers
    """The ids of the tied tokens."""

    @classmethod
    def of(
        cls,
        follows: dict[Token, int],
        whole: Iterable[Token] = (),
        fallback: str = "bpe",
        costs: Mapping[Token, int] | None = None,
    ) -> "Vocabulary":
        kept = set(whole)
        return cls(
            Ragged.of(token.data for token in follows),
            numbers(token.kind for token in follows),
            numbers(follows.values()),
            numbers(token in kept for token in follows),
            fallback,
            numbers(map(costs.__getitem__, follows) if costs else ()),
            numbers(at for at, token in enumerate(follows) if token.tied),
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays, fallback: str) -> "Vocabulary":
        require(fallback in FALLBACKS, "fallback")
        return cls(
            Ragged.from_arrays(arrays, "tokens"),
            arrays["tokens.kinds"],
            arrays["tokens.follows"],
            arrays["tokens.whole"],
            fallback,
            arrays["tokens.costs"],
            arrays.get("tokens.tied", numbers(())),
        )

    def to_arrays(self) -> Arrays:
        return {
            **self.texts.to_arrays("tokens"),
            "tokens.kinds": self.kinds,
            "tokens.follows": self.follows,
            "tokens.whole": self.whole,
            "tokens.costs": self.costs,
            "tokens.tied": self.tied,
        }

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def tokens(self) -> list[Token]:
        kinds, tied = list(Kind), set(self.tied)
        return [
            Token(kinds[kind], text, at in tied)
            for at, (kind, text) in enumerate(zip(self.kinds, self.texts.texts, strict=True))
        ]

    @cached_property
    def ids(self) -> dict[Token, int]:
        return {token: at for at, token in enumerate(self.tokens)}

    @cached_property
    def names(self) -> list[str]:
        return [token.name for token in self.tokens]

    @cached_property
    def ids_by_name(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    @cached_property
    def special_ids(self) -> dict[str, int]:
        specials = self._of_kind(Kind.SPECIAL)
        return {self.texts[at].tobytes().decode(errors="replace"): at for at in specials}

    @cached_property
    def case_ids(self) -> list[int]:
        """Two markers for each casing: a first capital, then all capitals."""
        return self._of_kind(Kind.CASE)

    def _of_kind(self, wanted: int) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind == wanted]

    def check(self, casings: int) -> None:
        count = len(self.texts)
        self.texts.check_texts("tokens")
        require_below(self.kinds, len(Kind), count, "token kinds")
        require_below(self.follows, BEFORE_ANY + 1, count, "token spacing")
        require_below(self.whole, 2, count, "whole words")
        require_below(self.costs, UNKNOWN_COST, count * (self.fallback == "unigram"), "costs")
        require_below(self.tied, count, len(set(self.tied)), "tied tokens")
        for at in self.tied:
            kind, text, _ = self.tokens[at]
            require(kind in TIED_KINDS and not self.follows[at], "tied tokens")
            require(Token(kind, text) in self.ids, "tied tokens")
        for number, size in zip(self.kinds, self.texts.lengths, strict=True):
            require(size <= MAX_TOKEN_BYTES or number == Kind.SPECIAL, "tokens")
        fixed = (SPACE, JOINT, VARIANT, NO_SPACE, SURROGATE, *BYTES)
        require(all(token in self.ids for token in fixed), "fixed tokens")
        require(len(self.ids) == count and 0 not in self.texts.lengths, "tokens")
        require(len(self.case_ids) == 2 * casings, "case markers")
