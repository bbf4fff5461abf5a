"""Ids to bytes, in Python, one id at a time. Any sequence of ids decodes."""

from dataclasses import dataclass, field

from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_MORPHEMES, MAX_WORD_BYTES, Role, bare, marked
from morphpiece.core.vocabulary import TAKES, Kind, Token

WORD_KINDS = frozenset({Kind.STEM, Kind.PREFIX, Kind.SUFFIX, Kind.CONTINUATION})

# What may come next in a word, by the kind of its last token.
_AFTER_MORPHEME = frozenset({Kind.SUFFIX, Kind.JOINT, Kind.VARIANT})
NEXT_IN_WORD = {
    Kind.STEM: _AFTER_MORPHEME | {Kind.CONTINUATION},
    Kind.CONTINUATION: _AFTER_MORPHEME | {Kind.CONTINUATION},
    Kind.SUFFIX: _AFTER_MORPHEME,
    Kind.PREFIX: frozenset({Kind.STEM, Kind.PREFIX, Kind.SUFFIX}),
    Kind.JOINT: frozenset({Kind.STEM, Kind.PREFIX, Kind.SUFFIX}),
    Kind.VARIANT: frozenset({Kind.VARIANT}),
}


@dataclass
class Word:
    """The tokens of one word, held until its end settles how it is spelled."""

    case: int | None = None
    morphemes: list[str] = field(default_factory=list)
    variant: int = 0
    size: int = 0
    last: Kind | None = None

    def takes(self, token: Token) -> bool:
        if self.last is None or token.kind not in NEXT_IN_WORD[self.last]:
            return False
        return token.kind not in WORD_KINDS or (
            self.size + len(token.data) <= MAX_WORD_BYTES
            and (token.kind is Kind.CONTINUATION or len(self.morphemes) < MAX_MORPHEMES)
        )

    def add(self, token: Token) -> None:
        if token.kind is Kind.VARIANT:
            self.variant += 1
        elif token.kind is Kind.CONTINUATION:
            self.morphemes[-1:] = ["".join(self.morphemes[-1:]) + token.text]
        elif token.kind is not Kind.JOINT:
            self.morphemes.append(marked(token.text, Role(token.kind)))
        if token.kind in WORD_KINDS:
            self.size += len(token.data)
        self.last = token.kind


class Decoder:
    def __init__(self, model: Model, *, skip_special: bool = False) -> None:
        self._vocabulary = model.vocabulary
        self._morphology = model.morphology
        self._skip_special = skip_special
        self._word = Word()
        self._follows = 0
        self._shown = ""
        self._shown_letters = 0

    def push(self, token_id: int) -> bytes:
        """The bytes that this id settles."""
        token = self._vocabulary.tokens[token_id]
        if self._word.takes(token):
            self._word.add(token)
            if token.kind in WORD_KINDS:
                self._follows = self._vocabulary.follows[token_id]
            return b""
        if token.kind in (Kind.JOINT, Kind.VARIANT):
            return b""

        case = None if self._word.morphemes else self._word.case
        settled = self.finish()
        if token.kind is Kind.CASE:
            self._word.case = self._vocabulary.case_ids.index(token_id)
        elif token.kind is Kind.NO_SPACE:
            self._follows = 0
        elif token.kind is not Kind.SURROGATE:
            if self._follows & TAKES[token.kind]:
                settled += b" "
            self._follows = self._vocabulary.follows[token_id]
            if token.kind in WORD_KINDS:
                self._word.case = case if TAKES[token.kind] else None
                self._word.add(token)
            elif not (token.kind is Kind.SPECIAL and self._skip_special):
                settled += token.data
        return settled

    def finish(self) -> bytes:
        """The word that is held back."""
        if self._word.last is None:
            self._word.case = None
            return b""
        text = self._spelled()
        if text.startswith(self._shown):
            text = text[len(self._shown) :]
        else:
            text = self._joined()[self._shown_letters :]
        self._word, self._shown, self._shown_letters = Word(), "", 0
        return text.encode(errors="surrogateescape")

    def count_as_shown(self) -> None:
        """The reader has the held word as it is spelled now, so it can only grow from here."""
        self._shown, self._shown_letters = self._spelled(), len(self._joined())

    def _spelled(self) -> str:
        word = self._word
        form = self._morphology.spell(tuple(word.morphemes), word.variant)
        return self._morphology.recase(form, word.case)

    def _joined(self) -> str:
        return self._morphology.recase("".join(map(bare, self._word.morphemes)), self._word.case)
