"""Which tokens imply a space after them. For separators the corpus decides."""

from collections import Counter
from collections.abc import Iterable

from morphpiece.core.fallback import encode_pieces
from morphpiece.core.pretokenize import WHITE_SPACE, Scanner
from morphpiece.core.vocabulary import (
    BEFORE_ANY,
    BEFORE_DIGITS,
    BEFORE_OPENING,
    BEFORE_WORD,
    Kind,
    Token,
    Vocabulary,
)
from morphpiece.training.counting import Counts
from morphpiece.training.floor import first_floor, is_tight

_AFTER_DIGITS = BEFORE_WORD | BEFORE_OPENING
_SPACED_KINDS = (Kind.STEM, Kind.SUFFIX, Kind.CONTINUATION, Kind.CLITIC, Kind.VARIANT, Kind.BYTE)
_LEAST_SPACED_SHARE = 0.05


def usual_spacing(tokens: Iterable[Token]) -> dict[Token, int]:
    return {token: _usual_follows(token) for token in tokens}


def _usual_follows(token: Token) -> int:
    if token.tied or token.text in WHITE_SPACE:
        return 0
    if token.kind is Kind.DIGITS or token.is_attached_digits:
        return _AFTER_DIGITS
    if _is_punctuation(token):
        return BEFORE_OPENING if is_tight(token) else BEFORE_ANY
    return BEFORE_ANY if token.kind in _SPACED_KINDS else 0


def _is_punctuation(token: Token) -> bool:
    return token.kind in (Kind.OPENING, Kind.SEPARATOR) and not token.is_attached_digits


def wanted_ties(counts: Counts) -> Counter[Token]:
    """How many tokens of glue or of space each tied or attached token would spare."""
    uses: Counter[tuple[Token, bool]] = Counter()
    for (unit, _, spaced), count in counts.spacing.items():
        uses[unit, spaced] += count
    spared, tight_floor = counts.glued_digits.copy(), _tight_floor()
    for unit in {unit for unit, _ in uses}:
        spaced_uses, tight_uses = uses[unit, True], uses[unit, False]
        if spaced_uses >= _LEAST_SPACED_SHARE * tight_uses:
            spared[unit.twin] = spaced_uses if unit in tight_floor else min(spaced_uses, tight_uses)
    return Counter({token: count for token, count in spared.items() if count > 1})


def learn_spacing(
    vocabulary: Vocabulary, scanner: Scanner, counts: Counts, elisions: Iterable[Token]
) -> dict[Token, int]:
    tokens = vocabulary.tokens
    follows = usual_spacing(tokens) | dict.fromkeys(elisions, 0)
    votes: Counter[tuple[Token, int]] = Counter()
    for (unit, before, spaced), count in counts.spacing.items():
        last = tokens[encode_pieces(vocabulary, scanner, unit)[-1]]
        votes[last, before] += count if spaced else -count
    tight_floor = _tight_floor()
    for token in filter(_is_punctuation, tokens):
        if token.tied:
            continue
        if token.twin in follows:
            follows[token] = BEFORE_ANY
        elif token not in tight_floor:
            for before in (BEFORE_WORD, BEFORE_DIGITS):
                if vote := votes[token, before] or votes[token, BEFORE_WORD]:
                    follows[token] = follows[token] & ~before | (before if vote > 0 else 0)
    return follows


def _tight_floor() -> set[Token]:
    """No corpus makes `x_y` or `f(x)` need glue: these imply a space only if they have a twin."""
    return {token for token in first_floor() if _is_punctuation(token) and is_tight(token)}
