"""Whether morphemes could spell a word, allowing for the changes that joining them makes."""

from collections.abc import Sequence

from morphpiece.core.letters import shared_letters
from morphpiece.core.morphemes import Role, bare, role_of
from morphpiece.core.normalize import normal_form


def folded(text: str) -> str:
    """The letters and digits of `text`, without case and accents."""
    return "".join(filter(str.isalnum, normal_form("NFD", text.casefold())))


def resembles(part: str, word: str) -> bool:
    """Whether half of `part` is found in `word`, as `happy` is in `happiness`."""
    letters = folded(part)
    return 2 * shared_letters(letters, folded(word)) >= len(letters)


def spells(word: str, morphemes: Sequence[str]) -> bool:
    """Whether each stem is seen in the word, and the morphemes account for most of it."""
    joined = "".join(map(bare, morphemes))
    if joined == word:
        return True
    letters = folded(word)
    return 5 * shared_letters(letters, folded(joined)) >= 3 * len(letters) and all(
        len(morpheme) < 3 or resembles(morpheme, word)
        for morpheme in morphemes
        if role_of(morpheme) is Role.STEM
    )
