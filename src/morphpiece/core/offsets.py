"""Which characters of the text each token stands for, in Python. It needs only the ids."""

from collections.abc import Iterable, Iterator

from morphpiece.core.alignment import Span, align
from morphpiece.core.decoder import WORD_KINDS, Word
from morphpiece.core.hangul import has_syllable
from morphpiece.core.model import Model
from morphpiece.core.normalize import Normalizer
from morphpiece.core.vocabulary import TAKES, Kind, Token, Vocabulary


def find_spans(model: Model, ids: list[int], at: int) -> list[Span]:
    """`ids` are those of a text whose first character has the offset `at`."""
    vocabulary, follows = model.vocabulary, 0
    spans: list[Span] = []
    for group, word in _groups(vocabulary, ids):
        tokens = [vocabulary.tokens[token_id] for token_id in group]
        at += bool(follows & TAKES[tokens[0].kind])
        follows = vocabulary.follows[group[-1]]
        if len(word.morphemes) > 1:
            form = model.morphology.spell(tuple(word.morphemes), word.variant)
            spans += _split_word_spans(tokens, form, word.morphemes, at)
        else:
            for token in tokens:
                if token.kind is Kind.BYTE and token.data[0] & 0xC0 == 0x80:
                    spans.append(spans[-1])  # a character's bytes share its span
                else:
                    spans.append((at, at := at + len(token.text) * (token.kind <= Kind.BYTE)))
        at = spans[-1][1]
    return spans


def _groups(vocabulary: Vocabulary, ids: list[int]) -> Iterator[tuple[list[int], Word]]:
    """The ids of each word together, and every other id alone."""
    group: list[int] = []
    word = Word()
    for token_id in ids:
        token = vocabulary.tokens[token_id]
        if group and not word.takes(token):
            yield group, word
            group, word = [], Word()
        group.append(token_id)
        if word.morphemes or token.kind in WORD_KINDS:
            word.add(token)
    if group:
        yield group, word


def _split_word_spans(
    tokens: list[Token], form: str, morphemes: list[str], first: int
) -> Iterator[Span]:
    ends = (end for _, end in align(form, morphemes))
    start, at, end = 0, 0, next(ends)
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        before, start = start, at
        if following is not None and following.kind is Kind.CONTINUATION:
            at = min(at + len(token.text), end)
        elif token.kind in WORD_KINDS:
            at, end = end, next(ends, end)
        if before < start == at and token.kind is Kind.SUFFIX and has_syllable(form[at - 1]):
            start -= 1  # an ending inside a Hangul syllable shares its span
        yield first + start, first + at


def original_spans(normalizer: Normalizer, text: str, spans: list[Span], at: int) -> Iterator[Span]:
    """From spans in the normalised text to those in `text`, which starts at `at`."""
    origins = [*normalizer.origins(text), (len(text), len(text))]
    for first, last in spans:
        start = origins[first][0]
        yield at + start, at + (origins[last - 1][1] if last > first else start)


def sampled_spans(
    vocabulary: Vocabulary, plain: Iterable[tuple[int, Span]], sampled: Iterable[int]
) -> Iterator[Span]:
    """The spans of ids that dropout gave. The pieces of a token share its span among them."""
    pieces = iter(sampled)
    for token_id, (start, end) in plain:
        if (piece := next(pieces)) != token_id:
            left = len(vocabulary.tokens[token_id].text)
            while left := left - (length := len(vocabulary.tokens[piece].text)):
                yield start, min(start + length, end)
                start, piece = min(start + length, end), next(pieces)
        yield start, end
