"""Stems as a list of words, for the engines that run no Python.

Such an engine lowers a word's case, looks it up, and leaves it alone if it is not listed.
"""

import re
from collections.abc import Iterable, Iterator

from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.errors import MorphPieceError
from morphpiece.search.terms import Terms
from morphpiece.search.words import checked_terms
from morphpiece.spelling.rewriter import Rewriter

SEPARATORS = {"elasticsearch": " => ", "opensearch": " => ", "solr": "\t", "postgresql": " "}

# Of ASCII, only what no engine reads as syntax: `#`, `,`, `=>`, `*` and spaces are.
_IS_LISTABLE = re.compile(
    rf"""(?:[a-z0-9'":._-]|[^\x00-\xa0\s\ud800-\udfff\ufeff]){{1,{MAX_WORD_CHARACTERS}}}"""
).fullmatch
# Lucene keeps `l'homme` and `EU:n` whole, and PostgreSQL does not.
_PARTS = re.compile(r"[^\x00-/:-@\[-`{-\x7f’]+")
_JOINED_PARTS = re.compile(r"[^-‐‑,/@+]+")
# Java and the C library lower letter by letter, which differs from Python in these two.
_ALONE = str.maketrans("İΣ", "iσ")


def stem_dictionary(terms: Terms, engine: str, *, texts: Iterable[str] = ()) -> str:
    """The file that gives `engine` the stems of the table's words, and of the words of `texts`."""
    checked_terms(terms)
    if engine not in SEPARATORS:
        raise MorphPieceError(f"unknown engine {engine!r}; give one of {', '.join(SEPARATORS)}")
    if isinstance(texts, str | bytes):
        raise MorphPieceError("texts is one string; give a list of texts, or read_corpus(path)")
    stems = _stems_by_spelling(terms, _words(terms, texts))
    return "".join(
        f"{word}{SEPARATORS[engine]}{stem}\n"
        for word, stem in sorted(stems.items())
        if _IS_LISTABLE(word) and _IS_LISTABLE(stem)
    )


def _words(terms: Terms, texts: Iterable[str]) -> list[str]:
    """The commonest come first."""
    chunks: set[str] = set()
    for text in texts:
        chunks.update(terms._scanner.chunks.findall(text))
    found = {
        word for chunk in chunks for cut in (_PARTS, _JOINED_PARTS) for word in cut.findall(chunk)
    }
    lookup = terms._tokenizer._model.morphology.lookup
    rows = sorted(range(len(lookup.words)), key=lookup.frequency_of, reverse=True)
    words = [*map(lookup.words.texts.__getitem__, rows), *sorted(found)]
    return [word for word in words if len(word) <= MAX_WORD_CHARACTERS and not word.isdecimal()]


def _stems_by_spelling(terms: Terms, words: list[str]) -> dict[str, str]:
    fold = Rewriter(terms._stemmer.folding)
    stems, folded = terms.stems(words), fold(words)
    # The form with no ending may be missing: `Blümchens` gives `bluemchen`, and so must `Blümchen`.
    bases = list(_bases(words, folded, stems, fold))
    # Lowered, Turkish `KIR` is `kir`, which is another word. The earliest claim holds.
    claims: list[Iterable[tuple[str, str]]] = [
        ((word, stem) for word, stem in zip(words, stems, strict=True) if word.islower()),
        zip(words, stems, strict=True),
        zip(folded, stems, strict=True),
        zip(stems, stems, strict=True),
        zip(bases, terms.stems(bases), strict=True),
    ]
    for respell in (str.capitalize, str.upper, lambda word: word.replace("'", "’")):
        claims.append(zip(map(respell, words), stems, strict=True))
    listed: dict[str, str] = {}
    for claim in claims:
        for word, stem in claim:
            listed.setdefault(word.translate(_ALONE).lower(), stem)
    return listed


def _bases(words: list[str], folded: list[str], stems: list[str], fold: Rewriter) -> Iterator[str]:
    """Each stem in the spelling of its word, where that is not the folded one."""
    for word, plain, stem in zip(words, folded, stems, strict=True):
        if plain not in (stem, word.lower()):
            starts = [word[:end] for end in range(len(word), -1, -1)]
            pairs = zip(starts, fold(starts), strict=True)
            yield next(start + stem[len(own) :] for start, own in pairs if stem.startswith(own))
