"""The mask token stands for a word, so the spaces around it are implied as a word's are.

The tokenizer knows nothing of this. The text on each side is encoded, and its ids are decoded,
next to a word of one letter that stands in for the mask and is then taken off again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import regex

from morphpiece.tokenizer import Tokenizer

_LETTER = regex.compile(r"[\p{L}\p{M}]")
# First the letters that are no word, since no suffix respells those.
_LIKELY_LETTERS = "qkbwjhfvzx"


@dataclass(frozen=True)
class StandIn:
    tokenizer: Tokenizer
    letter: str
    token_id: int

    @classmethod
    def find(cls, tokenizer: Tokenizer) -> "StandIn | None":
        names = map(tokenizer.id_to_token, range(tokenizer.vocab_size))
        for name in chain(_LIKELY_LETTERS, names):
            if len(name) == 1 and name.isalpha() and tokenizer.tokenize(name) == [name]:
                return cls(tokenizer, name, tokenizer.token_to_id(name))
        return None

    def can_lead(self, text: str) -> bool:
        """Not where the mask touches letters: it is then a part of their word."""
        if not text or _LETTER.match(text):
            return False
        return self.tokenizer.encode(self.letter + text.partition(" ")[0])[0] == self.token_id

    def can_trail(self, text: str) -> bool:
        if not text or _LETTER.match(text[-1]):
            return False
        return self.tokenizer.encode(text.rpartition(" ")[2] + self.letter)[-1] == self.token_id

    def decode(self, ids: Sequence[int], lead: bool, trail: bool, skip_special: bool) -> str:
        """The text of ids that have a mask before them (`lead`) or after them (`trail`)."""
        framed = [self.token_id] * lead + list(ids) + [self.token_id] * trail
        text = self.tokenizer.decode(framed, skip_special=skip_special)
        return text[lead : len(text) - trail]
