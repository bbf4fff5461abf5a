"""A tokenizer for SQLite's FTS5, in the shape that APSW registers, and queries for it."""

import re
from collections.abc import Callable, Iterator

from morphpiece.errors import MorphPieceError
from morphpiece.search.terms import Terms
from morphpiece.search.words import Words, as_typed
from morphpiece.spelling.rewriter import Rewriter

Token = tuple[int, int, *tuple[str, ...]]
"""A word's place in bytes, and the terms that share its position."""
Tokenize = Callable[[bytes, int, str | None], Iterator[Token]]

_QUERY, _PREFIX = 1, 2  # FTS5_TOKENIZE_QUERY and FTS5_TOKENIZE_PREFIX
# Half a word has no stem, so `librari*` is matched with words as written. No term has this mark.
_WRITTEN = " "
_JOINTS = {"all": '" "', "any": '" OR "', "phrase": " "}
# NUL would end the query, and SQLite cannot be given half of a surrogate pair.
_BETWEEN_SPACES = re.compile(r"[^\s\0\ud800-\udfff]+")


def fts5_tokenizer(terms: Terms) -> Callable[[object, list[str]], Tokenize]:
    """For `register_fts5_tokenizer`. A query's stems are matched with a text's stems and roots."""
    words_in = Words(terms)
    fold = Rewriter(terms._stemmer.folding)

    def tokenize(utf8: bytes, flags: int, locale: str | None) -> Iterator[Token]:
        text = utf8.decode(errors="surrogateescape")
        words = words_in(text)
        written = fold(text[word.start : word.end] for word in words)
        done = end = 0
        for word, spelling in zip(words, written, strict=True):
            start = end + _size(text[done : word.start])
            done, end = word.end, start + _size(text[word.start : word.end])
            if not flags & _QUERY:
                indexed = (*word.terms, *(_WRITTEN + each for each in as_typed(terms, [spelling])))
                yield start, end, *indexed
            elif flags & _PREFIX and word is words[-1]:
                yield start, end, _WRITTEN + spelling
            else:
                yield start, end, word.stem

    def factory(connection: object, arguments: list[str]) -> Tokenize:
        if arguments:
            raise MorphPieceError(f"this tokenizer takes no arguments; remove {arguments[0]!r}")
        return tokenize

    return factory


def fts5_query(text: str, *, match: str = "all") -> str:
    """For MATCH: "all" of the words, "any" of them, or the "phrase". None of `text` is syntax."""
    if match not in _JOINTS:
        raise MorphPieceError(f"match is {match!r}; give one of {', '.join(_JOINTS)}")
    words = _BETWEEN_SPACES.findall(text.replace('"', '""'))
    return f'"{_JOINTS[match].join(words)}"'


def _size(text: str) -> int:
    return len(text.encode(errors="surrogateescape"))
