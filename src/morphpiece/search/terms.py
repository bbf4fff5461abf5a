"""The terms under which a text is indexed and searched for."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from morphpiece import bundled, load
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS, Role, role_of
from morphpiece.errors import MorphPieceError
from morphpiece.io import container
from morphpiece.io.files import StrPath
from morphpiece.io.forks import cached_property
from morphpiece.search.scanning import Find, Scanner, scanner_for
from morphpiece.search.stemmer import SUFFIX, Stemmer
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.respelling import Respeller
from morphpiece.spelling.rewriter import Rewriter, is_letters
from morphpiece.tokenizer import Tokenizer

_CACHED = 1 << 17
_SHORTEST_PIECE = 4
_SHORTEST_ASCII_START = 3  # two Korean syllables say much, but not two letters of a name
_PIECES = re.compile(r"[0-9]+|[^\x00-`{-\x7f]+")


class _Found(NamedTuple):
    terms: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]


class Terms:
    """A text's index terms. It never changes, so threads and forks can share one."""

    def __init__(self, source: StrPath | Tokenizer) -> None:
        """`source` is a language's name or code, a bundled name, a file or a tokenizer."""
        self._source: Tokenizer | Path
        if isinstance(source, Tokenizer):
            self._source, self._data = source, _stemmer_for(source, None)
        elif not isinstance(source, str | Path):
            raise MorphPieceError(
                f"Terms takes a language, a file or a Tokenizer, not {type(source).__name__}"
            )
        elif build := load.find(source, portable=False).build:
            # `stems` needs no tokenizer, and loading one takes longer than stemming a book.
            build = bundled.best_build_named(str(source)) or build
            self._source, self._data = bundled.build_file(build), _bundled_stemmer(build)
        else:
            self._source = Tokenizer.load(path := load.model_file(source))
            self._data = _stemmer_for(self._source, path.with_suffix(SUFFIX))
        self._stemmer = Stemmer.unpack(self._data, "the stemmer")

    def __call__(self, text: str) -> list[str]:
        """What to index, and what to search for. A word gives its stem, its roots and its start."""
        chunks = self._scanner.chunks.findall(_checked(text))
        return list(chain.from_iterable([found.terms for found in self._found(chunks)]))

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """The same terms, each with the start and the end of its word in `text`."""
        chunks = list(self._scanner.chunks.finditer(_checked(text)))
        return [
            (term, chunk.start() + start, chunk.start() + end)
            for chunk, found in zip(chunks, self._found([each[0] for each in chunks]), strict=True)
            for term, (start, end) in zip(*found, strict=True)
        ]

    def stems(self, words: Iterable[str]) -> list[str]:
        """Exactly one for each word, which its inflections share."""
        if isinstance(words, str | bytes):
            raise MorphPieceError("stems takes a list of words; call the Terms itself for a text")
        return self._stemmer.stems(words)

    @cached_property
    def fingerprint(self) -> str:
        """Equal fingerprints mean equal terms, so store it beside an index."""
        source = self._source
        own = container.stored_checksum(source) if isinstance(source, Path) else source.fingerprint
        return hashlib.sha256(f"{own} {container.checksum(self._data)}".encode()).hexdigest()

    def __repr__(self) -> str:
        source = self._source
        name = source.stem if isinstance(source, Path) else source.name
        return f"<Terms {name or self.fingerprint[:12]}>"

    def __deepcopy__(self, memo: object) -> "Terms":
        """scikit-learn copies its estimators, and each copy would load the tokenizer again."""
        return self

    def __getstate__(self) -> tuple[str | Tokenizer, bytes]:
        """A bundled name never moves, so it stands for its files."""
        source = self._source
        return (source.stem, b"") if isinstance(source, Path) else (source, self._data)

    def __setstate__(self, state: tuple[Any, bytes]) -> None:
        source, data = state
        self._source = bundled.build_file(source) if isinstance(source, str) else source
        self._data = data or _bundled_stemmer(source)
        self._stemmer = Stemmer.unpack(self._data, "the stemmer")

    def _found(self, chunks: list[str]) -> Iterable[_Found]:
        if max(map(len, chunks), default=0) <= MAX_WORD_CHARACTERS:
            return map(self._remembered, chunks)
        return (
            (self._remembered if len(chunk) <= MAX_WORD_CHARACTERS else self._in_chunk)(chunk)
            for chunk in chunks
        )

    @cached_property
    def _remembered(self) -> Callable[[str], _Found]:
        return lru_cache(_CACHED)(self._in_chunk)

    def _in_chunk(self, chunk: str) -> _Found:
        fold = self._respeller.fold
        (folded,) = fold([chunk])
        if folded and is_letters(folded):
            terms = self._of_word(folded)
            return _Found(tuple(terms), ((0, len(chunk)),) * len(terms))
        terms, spans = [], []
        for find, start, end in self._scanner.finds(chunk, folded):
            if part := fold([chunk[start:end]])[0]:
                own = self._of_word(part) if find is Find.WORD else [part]
                terms += own
                spans += [(start, end)] * len(own)
        return _Found(tuple(terms), tuple(spans))

    def _of_word(self, folded: str) -> list[str]:
        """A word that is its own root has that term twice, which ranks it above its derivatives."""
        stemmer = self._stemmer
        stem = stemmer.stems.of_folded(folded)
        pieces = [] if is_letters(folded) else self._pieces(folded, stem)
        roots = self._roots(stem) or self._roots(folded)
        if stem in stemmer.common:
            return [stem, *(roots if len(roots) > 1 else ()), *pieces]
        # The start joins what the morphology misses, such as the forms of a name.
        start = self._bare([stem])[0] if stemmer.bare_typing else stem
        letters = max(stemmer.start_letters, _SHORTEST_ASCII_START * start.isascii())
        start = start[:letters]
        is_useful = len(start) == letters or start != stem
        is_useful &= len(roots) < 2 and is_letters(stem)
        return [stem, *(roots or [stem]), *[start] * is_useful, *pieces]

    def _roots(self, folded: str) -> list[str]:
        reading = self._respeller.read_folded(folded) if is_letters(folded) else None
        names = reading.morphemes if reading else ()
        return list(filter(None, self.stems(name for name in names if role_of(name) is Role.STEM)))

    def _pieces(self, folded: str, stem: str) -> list[str]:
        """What else can be searched for in `O'Brien` or `10km`."""
        pieces = [each for each in _PIECES.findall(stem) if 1 < len(each) < len(stem)]
        # What was dropped as an ending may be a word, as in `nimi:arvo`.
        *others, last = _PIECES.findall(folded) or [""]
        if others and len(last) >= _SHORTEST_PIECE and last not in pieces and self._roots(last):
            pieces.append(last)
        return [each for each in self.stems(pieces) if each != stem]

    @cached_property
    def _scanner(self) -> Scanner:
        return scanner_for(self._stemmer.suffix_marks)

    @cached_property
    def _bare(self) -> Rewriter:
        return Rewriter(Folding())

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.load(self._source) if isinstance(self._source, Path) else self._source

    @cached_property
    def _respeller(self) -> Respeller:
        return Respeller(self._tokenizer._model, self._tokenizer._engine, self._stemmer.folding)


def _stemmer_for(tokenizer: Tokenizer, beside: Path | None) -> bytes:
    """The one that a recipe put beside it; or its language's; or one learned from its table."""
    if beside and beside.is_file():
        data = container.read_bytes(beside)
        if Stemmer.unpack(data, beside).tokenizer != tokenizer.fingerprint:
            raise MorphPieceError(
                f"{beside} belongs to another tokenizer; run the recipe again, or remove it"
            )
        return data
    if build := tokenizer.name or bundled.best_build_named("+".join(tokenizer.languages)):
        return _bundled_stemmer(build)
    from morphpiece.search.learning import learn_stemmer

    return learn_stemmer(tokenizer).pack()


def _bundled_stemmer(build: str) -> bytes:
    """A build from before there were stemmers has that of the build that its language names."""
    if not bundled.build_file(build, SUFFIX).is_file():
        build = bundled.best_build_named(build[:3]) or build
    return container.read_bytes(bundled.build_file(build, SUFFIX))


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected str to find terms in, not {type(text).__name__}")
    return text
