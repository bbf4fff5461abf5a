"""Dictionaries of lemmas and forms in many languages, which the recipe's grammar splits.

simplemma has one lemma for each word. A second dictionary adds words, and other readings of words.
"""

import gzip
import importlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from bundle.choices import fold, frequent
from bundle.packages import make_importable, package_folder
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.rows import Inflection
from morphpiece.table.sources import read_rows
from morphpiece.table.sources.frequencies import Frequencies

Pairs = Iterator[tuple[str, str]]
"""Lemmas and forms."""

# So many forms of a lemma are enough to show its word class.
_TELLING_FORMS = 3
_LONG_S = "ſ"  # in old spellings, which fold to the frequencies of today's


def simplemma(context: Workspace, *, code: str, rare_lemmas: bool = False) -> Pairs:
    """As the source `simplemma:LANG`, but of a pinned version and only the frequent words.

    Where the frequencies are few, `rare_lemmas` adds the stems that they lack.
    """
    pairs = ((lemma, word) for word, lemma in simplemma_lemmas(context, code).items())
    return _listed(context, pairs, rare_lemmas)


def hunspell(context: Workspace, *, package: str, name: str, mended_by: str = "") -> Pairs:
    """The frequent words that a dictionary makes without prefixes.

    If it lists one lexeme under several headwords, simplemma's `mended_by` gives their lemma.
    """
    first = simplemma_lemmas(context, mended_by) if mended_by else {}
    lemmas = {lemma for word, lemma in first.items() if word != lemma}
    rows = _hunspell_rows(context, package, name)
    pairs = (
        (row.lemma if row.lemma in lemmas else first.get(row.lemma, row.lemma), row.word)
        for row in rows
        if not row.pieces
    )
    return _listed(context, pairs)


def hunspell_prefixes(context: Workspace, *, package: str, name: str) -> Iterator[Inflection]:
    """The words that `hunspell` leaves out, split as the dictionary's rules say."""
    return (row for row in _hunspell_rows(context, package, name) if row.pieces)


def _hunspell_rows(context: Workspace, package: str, name: str) -> Iterator[Inflection]:
    path = package_folder(context, package) / "usr" / "share" / "hunspell" / f"{name}.dic"
    used = Frequencies(frequent(context), context.language)
    rows = read_rows(path, language=context.language, frequencies=used)
    return (row for row in rows if isinstance(row, Inflection))


def spacy(context: Workspace, *, tables: str) -> Pairs:
    """The tables of spacy-lookups-data that match a pattern. Only some state a licence."""
    folder = package_folder(context, "spacy-lookups-data") / "spacy_lookups_data" / "data"

    def pairs(table: Mapping[str, object]) -> Pairs:
        for word, value in table.items():
            if isinstance(value, dict):  # a table for each part of speech
                yield from pairs(value)
            else:
                lemmas = value if isinstance(value, list) else [value]
                yield from ((str(lemma), word) for lemma in lemmas)

    paths = sorted(folder.glob(f"{tables}.json.gz"))
    found = (
        pair for path in paths for pair in pairs(json.loads(gzip.decompress(path.read_bytes())))
    )
    return _listed(context, found)


def simplemma_lemmas(context: Workspace, code: str) -> dict[str, str]:
    make_importable(context, "simplemma")
    dictionaries = importlib.import_module("simplemma.strategies.dictionaries")
    return dict(dictionaries.DefaultDictionaryFactory().get_dictionary(code).items())


def in_use(context: Workspace, pairs: Iterable[tuple[str, str]], rare_lemmas: bool) -> Pairs:
    is_word = read_grammar(context.folder / "grammar.toml").word.fullmatch
    used, seen = frequent(context), set()
    rare: defaultdict[str, list[str]] = defaultdict(list)
    for lemma, word in pairs:
        is_used = fold(context, word) in used
        if (is_used or rare_lemmas) and _is_plain(lemma, word) and is_word(lemma):
            if is_used:
                seen.add(lemma)
                yield lemma, word
            elif not lemma.istitle() and len(rare[lemma]) < _TELLING_FORMS and is_word(word):
                rare[lemma].append(word)
    for lemma in sorted(rare.keys() - seen):
        yield from ((lemma, word) for word in rare[lemma])


def _listed(
    context: Workspace, pairs: Iterable[tuple[str, str]], rare_lemmas: bool = False
) -> Pairs:
    yield "lemma", "form"
    yield from dict.fromkeys(in_use(context, pairs, rare_lemmas))


def _is_plain(lemma: str, word: str) -> bool:
    """Both in lower case or both with one capital, unlike an abbreviation."""
    rest = lemma[1:] + word[1:]
    return (
        rest == rest.lower() and lemma.islower() == word.islower() and _LONG_S not in lemma + word
    )
