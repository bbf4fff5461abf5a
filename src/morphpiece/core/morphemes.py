"""How a morpheme is written: `de#` is a prefix, `#ing` a suffix, and `bat` a stem."""

from collections.abc import Iterable
from enum import IntEnum

from morphpiece.errors import MorphPieceError

JOINT = "#"
MAX_WORD_CHARACTERS = 64
MAX_WORD_BYTES = 4 * MAX_WORD_CHARACTERS
MAX_MORPHEMES = 32


class Role(IntEnum):
    STEM = 0
    PREFIX = 1
    SUFFIX = 2


def role_of(morpheme: str) -> Role:
    if morpheme.startswith("#"):
        return Role.SUFFIX
    return Role.PREFIX if morpheme.endswith("#") else Role.STEM


def bare(morpheme: str) -> str:
    """The morpheme's letters, without the mark of its role."""
    return morpheme.strip("#")


def marked(letters: str, role: Role) -> str:
    return {Role.STEM: letters, Role.PREFIX: f"{letters}#", Role.SUFFIX: f"#{letters}"}[role]


def checked_morphemes(word: str, morphemes: Iterable[str]) -> tuple[str, ...]:
    """The morphemes of a table entry. A joint is a token and no morpheme, so it is dropped."""
    if isinstance(morphemes, str):
        morphemes = morphemes.split()
    result = tuple(morpheme for morpheme in morphemes if morpheme != JOINT)
    if word.split() != [word]:
        raise MorphPieceError(f"{word!r} is not one word; remove its white space")
    if not 0 < len(result) <= MAX_MORPHEMES:
        raise MorphPieceError(f"{word!r} has {len(result)} morphemes; give 1 to {MAX_MORPHEMES}")
    for morpheme in result:
        if (
            morpheme.split() != [morpheme]
            or not 0 <= morpheme.count("#") == (len(morpheme) - len(bare(morpheme))) <= 1
        ):
            raise MorphPieceError(
                f"{word!r} has the morpheme {morpheme!r}; write stem, prefix# or #suffix"
            )
    if role_of(result[0]) is Role.SUFFIX or role_of(result[-1]) is Role.PREFIX:
        raise MorphPieceError(
            f"{word!r} is split as {' '.join(result)!r}, "
            "but no word starts with a suffix or ends with a prefix"
        )
    return result
