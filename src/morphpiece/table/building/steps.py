"""One step from a parent to a word, which derivations and inflections both come down to."""

from typing import NamedTuple

from morphpiece.core.letters import shared_start
from morphpiece.core.morphemes import Role, role_of
from morphpiece.table.rows import Derivation, Inflection

Step = Derivation | Inflection


class Change(NamedTuple):
    """How a word differs from its morphemes joined plainly: `y` becomes `i` in `happiness`."""

    old: str
    new: str


NO_CHANGE = Change("", "")


class Ending(NamedTuple):
    """How a suffix ends a form, from the last letter that it keeps: `nies` for `ny` and `#s`."""

    of_form: str
    of_lemma: str
    suffix: str
    word_class: str


def morphemes_of(step: Step) -> tuple[str, ...]:
    """The parent with its affixes. An irregular form or a base form has none."""
    if isinstance(step, Inflection):
        return step.pieces
    is_prefix = role_of(step.affix) is Role.PREFIX
    return (step.affix, step.parent) if is_prefix else (step.parent, step.affix)


def parent_of(step: Step) -> str:
    return step.lemma if isinstance(step, Inflection) else step.parent


def affix_of(step: Step) -> str:
    """The affix nearest to the parent's end, which is the one that changes its spelling."""
    if isinstance(step, Derivation):
        return step.affix
    return next((piece for piece in step.pieces if piece[0] == "#"), step.pieces[0])


def change_of(step: Step) -> Change:
    plain, word = "".join(morphemes_of(step)).replace("#", "").lower(), step.word.lower()
    if plain == word:
        return NO_CHANGE
    start = shared_start(plain, word)
    plain, word = plain[start:], word[start:]
    end = shared_start(plain[::-1], word[::-1])
    return Change(plain[: len(plain) - end], word[: len(word) - end])


def ending_of(step: Inflection) -> Ending:
    start = max(0, shared_start(step.lemma, step.word) - 1)
    return Ending(step.word[start:], step.lemma[start:], step.pieces[-1], word_class(step))


def word_class(step: Inflection) -> str:
    """The part of speech, as the letter that MorphyNet's derivations use."""
    name = step.features.partition(";")[0].partition("|")[0]
    return {"ADJ": "J", "ADV": "R"}.get(name, name[:1])


def stems_of(morphemes: tuple[str, ...]) -> list[str]:
    return [morpheme for morpheme in morphemes if "#" not in morpheme]
