"""Which tokens imply a space after them. For separators the corpus decides."""

from collections import Counter
from collections.abc import Iterable

from morphpiece.fallback import encode_pieces
from morphpiece.text.pretokenize import WHITE_SPACE
from morphpiece.training.counting import Counts
from morphpiece.vocabulary import (
    BEFORE_ANY,
    BEFORE_DIGITS,
    BEFORE_OPENING,
    BEFORE_WORD,
    Kind,
    Token,
    Vocabulary,
)

_FOLLOWS = {
    Kind.STEM: BEFORE_ANY,
    Kind.SUFFIX: BEFORE_ANY,
    Kind.CONTINUATION: BEFORE_ANY,
    Kind.CLITIC: BEFORE_ANY,
    Kind.VARIANT: BEFORE_ANY,
    Kind.BYTE: BEFORE_ANY,
    Kind.SEPARATOR: BEFORE_ANY,
    Kind.DIGITS: BEFORE_WORD | BEFORE_OPENING,
    Kind.OPENING: BEFORE_OPENING,
}


def usual_spacing(tokens: Iterable[Token]) -> dict[Token, int]:
    return {
        token: 0 if token.text in WHITE_SPACE else _FOLLOWS.get(token.kind, 0) for token in tokens
    }


def learn_spacing(vocabulary: Vocabulary, counts: Counts) -> dict[Token, int]:
    tokens = vocabulary.tokens
    follows = usual_spacing(tokens)
    votes: Counter[tuple[Token, int]] = Counter()
    for (unit, before, spaced), count in counts.spacing.items():
        last = tokens[encode_pieces(vocabulary, unit)[-1]]
        votes[last, before] += count if spaced else -count
    for token in tokens:
        if token.kind in (Kind.OPENING, Kind.SEPARATOR):
            for before in (BEFORE_WORD, BEFORE_DIGITS):
                if vote := votes[token, before] or votes[token, BEFORE_WORD]:
                    follows[token] = follows[token] & ~before | (before if vote > 0 else 0)
    return follows
