"""The tokens that every vocabulary gets, whatever its corpus, as far as they fit."""

from collections.abc import Iterable, Iterator
from string import ascii_letters, digits, punctuation

from morphpiece.core.vocabulary import Kind, Token

_COMMONEST = ".,\"'-():?!;/_=[]{}"
_TYPOGRAPHIC = "\N{NO-BREAK SPACE}’“”‘–—«»„…\N{NARROW NO-BREAK SPACE}‚‹›‐‑‒―−"
_SYMBOLS = dict.fromkeys(_COMMONEST + punctuation + _TYPOGRAPHIC)
_NO_BREAK_SPACES = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_TIGHT = {
    Kind.OPENING: "([{\"'“‘„‚«‹¿¡$£@_\\" + _NO_BREAK_SPACES,
    Kind.SEPARATOR: "([{‘„‚_/\\@#$=&-‐‑" + _NO_BREAK_SPACES,
}
_TIGHT_ENDS = (*"([{_\\@$", *_NO_BREAK_SPACES, "://", *(a + b for a in "([{=" for b in "'\""))
# The runs of symbols that code and addresses are full of, and that prose lacks.
_RUNS = {
    Kind.OPENING: """== != <= >= -> += -= ** __ -- // ... \"\"\" () [] {} '' \"\" """,
    Kind.SEPARATOR: """() ), ): )) ). ); (): (' (\" ') \") ', \", ': \": ]) ], ]: [' [\" '] \"]
        =' =\" ._ __ -- ** :: // :// ... \"\"\" """,
}
_INDENT = 4
_DEEPEST = 8


def first_floor() -> Iterator[Token]:
    """What keeps punctuation and white space from becoming bytes."""
    for symbol in _SYMBOLS:
        yield from (Token(Kind.SEPARATOR, symbol), Token(Kind.OPENING, symbol))
        if symbol == _COMMONEST[-1]:
            runs = ("\t", "\r", "  ", "\n\n", "\r\n", "    ", "\t\t", " " * 8)
            yield from (Token(Kind.SPACES, run) for run in runs)


def second_floor() -> Iterator[Token]:
    """What keeps code and addresses short. Each twin comes after the token that it is tied to."""
    yield from _twins(token for token in first_floor() if token.text.isascii())
    for digit in (Token(Kind.DIGITS, each) for each in digits):
        yield from (digit.twin, digit.attached, digit.attached.twin)
    for depth in range(1, _DEEPEST + 1):
        for start in ("\n", "", "\n\n", "\r\n"):
            yield Token(Kind.SPACES, start + " " * _INDENT * depth)
            yield Token(Kind.SPACES, start + "\t" * depth)
    yield from _twins(first_floor())
    for letter in ascii_letters:
        yield from (Token(Kind.STEM, letter), Token(Kind.CONTINUATION, letter))
    for width in range(1, _INDENT * _DEEPEST // 2):
        yield from (Token(Kind.SPACES, start + " " * width) for start in ("", "\n"))
    yield from (Token(Kind.SPACES, run) for run in ("\n\n\n", "\r\n\r\n", " \n"))
    runs = [Token(kind, run) for kind, listed in _RUNS.items() for run in listed.split()]
    yield from runs
    yield from _twins(runs)


def is_tight(token: Token) -> bool:
    """Whether a word usually follows this punctuation with no space."""
    if len(token.text) == 1:
        return token.text in _TIGHT[token.kind]
    return token.text.endswith(_TIGHT_ENDS)


def _twins(tokens: Iterable[Token]) -> Iterator[Token]:
    return (token.twin for token in tokens if token.kind is not Kind.SPACES and not is_tight(token))
