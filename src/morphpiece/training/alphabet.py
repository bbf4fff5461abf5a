"""The tokens that keep text from becoming bytes: the floor, characters and clusters."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from string import ascii_letters, digits, punctuation

from morphpiece.core.hangul import has_syllable
from morphpiece.core.pretokenize import Scanner, Unit, continued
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

_STEM_COUNT = 2
_LONGEST_LETTER = 4  # code points; a longer cluster is no one character, and may spell a secret
_USUAL_SHARE = 1e-4
_KOREAN_SHARE = 0.01
_INITIALS, _VOWELS, _FINALS = range(0x1100, 0x1113), range(0x1161, 0x1176), range(0x11A8, 0x11C3)
_WORD_KINDS = (Kind.STEM, Kind.CONTINUATION)
_BLOCK_BITS = 7  # a script of India fills one block of 128 code points


def first_floor() -> Iterator[Token]:
    """What keeps punctuation and white space from becoming bytes, whatever the corpus."""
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


def count_characters(units: Counter[Unit], stems: Iterable[Token]) -> Counter[Token]:
    """The characters of the corpus, and those that the table's stems need."""
    firsts: Counter[tuple[Kind, str]] = Counter()
    rests: defaultdict[tuple[Kind, int], list[str]] = defaultdict(list)
    for (kind, text, _), count in _counted(units, stems):
        firsts[kind, text[0]] += count
        rests[continued(kind), count].append(text[1:])
    for (kind, count), texts in rests.items():
        for character, times in Counter("".join(texts)).items():
            firsts[kind, character] += count * times
    return Counter({Token(*token): count for token, count in firsts.items()})


def capitals(characters: Counter[Token]) -> list[Token]:
    """Those of the usual letters, for the acronyms and headings that a list of words lacks."""
    letters: Counter[str] = Counter()
    for token, count in sorted(characters.items()):
        capital = token.text.upper()
        if not capital.isascii() and capital != token.text == capital.lower():
            letters[capital] += count
    least = _USUAL_SHARE * characters.total()
    usual = (letter for letter, count in letters.most_common() if count >= least)
    return [Token(kind, letter) for letter in usual for kind in _WORD_KINDS]


def digit_sets(characters: Counter[Token]) -> list[Token]:
    """All ten digits of each script that has shown one, for a list of words has few numbers."""
    seen = (token.text for token in characters if token.text.isdecimal())
    zeros = {ord(digit) - int(digit) for digit in seen if not digit.isascii()}
    return [
        Token(kind, chr(zero + value))
        for zero in sorted(zeros)
        for value in range(10)
        for kind in (Kind.OPENING, Kind.SEPARATOR)
    ]


def jamo(characters: Counter[Token]) -> list[Token]:
    """The letters of decomposed Hangul, as macOS writes it, if the corpus is Korean in part."""
    syllables = sum(count for token, count in characters.items() if has_syllable(token.text))
    if syllables <= _KOREAN_SHARE * characters.total():
        return []
    inner = (Token(Kind.CONTINUATION, chr(code)) for code in chain(_INITIALS, _VOWELS, _FINALS))
    return [*inner, *(Token(Kind.STEM, chr(code)) for code in _INITIALS)]


def count_clusters(
    scanner: Scanner, units: Counter[Unit], stems: Iterable[Token]
) -> Counter[Token]:
    """Likewise for the characters that have marks on them."""
    clusters: Counter[Token] = Counter()
    for (kind, text, _), count in _counted(units, stems):
        if not text.isascii() and len(edges := scanner.cluster_edges(text)) <= len(text):
            for start, end in pairwise(edges):
                if end - start > 1:
                    clusters[Token(continued(kind) if start else kind, text[start:end])] += count
    return Counter({c: n for c, n in clusters.items() if n > 1 or len(c.text) <= _LONGEST_LETTER})


def likely_clusters(clusters: Counter[Token]) -> list[Token]:
    """Each letter that bears marks with each run of them in its script, the likeliest first."""
    letters: Counter[str] = Counter()
    marks: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for kind, text, _ in clusters:
        if kind in _WORD_KINDS and _block(text) == _block(text[1]):
            letters[text[0]] += 1
            marks[_block(text)][text[1:]] += 1
    # What was seen in one place in a word is likeliest to be seen in the other.
    seen = {token.text for token in clusters}
    likelihood = {
        Token(kind, letter + mark): (letter + mark in seen, count * times)
        for letter, count in letters.items()
        for mark, times in marks[_block(letter)].items()
        for kind in _WORD_KINDS
    }
    return sorted(sorted(likelihood), key=likelihood.__getitem__, reverse=True)


def precomposed(clusters: Counter[Token]) -> list[Token]:
    """The clusters as keyboards spell them, with letters such as U+095B that NFC takes apart."""
    letters = {
        apart: letter
        for block in {_block(token.text) for token in clusters}
        for letter in map(chr, range(block << _BLOCK_BITS, block + 1 << _BLOCK_BITS))
        if len(apart := unicodedata.normalize("NFC", letter)) == 2 and letter.isalpha()
    }
    return [
        Token(kind, letters[text[:2]] + text[2:])
        for (kind, text, _), _ in clusters.most_common()
        if text[:2] in letters
    ]


def _block(text: str) -> int:
    return ord(text[0]) >> _BLOCK_BITS


def _counted(units: Counter[Unit], stems: Iterable[Token]) -> Iterator[tuple[Unit, int]]:
    counted = chain(units.items(), ((stem, _STEM_COUNT) for stem in stems))
    return ((unit, count) for unit, count in counted if unit.kind is not Kind.CLITIC)
