"""Marks that a lexicon has and running text lacks, such as those of tone and stress."""

import tomllib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from importlib.resources import files

from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Inflection, Row
from morphpiece.table.sources.frequencies import Frequencies

# A mark is unwritten if this many words are in use without it, and a twentieth as many with it.
_LEAST_WORDS = 3
_MOST_MARKED_SHARE = 0.05


def remove_unwritten_marks(
    rows: list[Row], language: str, frequencies: Frequencies, report: BuildReport
) -> dict[str, str]:
    """Respell the rows in place. Gives the words that may yet be met with their marks, respelled.

    Frequencies show which marks are written. Where they do not, the language's custom decides.
    """
    words = {row.word for row in rows if not row.word.isascii()}
    letters = {letter for letter in set("".join(words)) if _marks_of(letter)}
    customary, alphabet = _custom(language)
    marked, bare = _in_use(words, letters - alphabet, frequencies)
    seen = {mark for mark in bare if bare[mark] >= _LEAST_WORDS}
    shown = {mark for mark in seen if marked[mark] <= _MOST_MARKED_SHARE * bare[mark]}
    presumed = {mark for mark in customary - seen if not marked[mark]}
    every = set("".join(text for row in rows for text in _texts(row) if not text.isascii()))
    respelling = _without(shown | presumed, every - alphabet)
    if not respelling:
        return {}
    respelled = {word: new for word in words if (new := _respelled(word, respelling)) != word}
    rows[:] = (_respelled_row(row, respelling) for row in rows)
    if respelled:
        example = min(respelled)
        report.warn(
            f"took marks that running text lacks off {len(respelled):,} words "
            f"({example} is {respelled[example]}); frequencies that have the marks keep them"
        )
    return {word: new for word, new in respelled.items() if presumed & _marks_of(word)}


def _custom(language: str) -> tuple[set[str], set[str]]:
    """The marks that the language leaves out, and the letters that keep theirs."""
    text = files("morphpiece.table.sources").joinpath("unwritten_marks.toml").read_text("utf-8")
    for group in tomllib.loads(text)["group"]:
        if language in group["languages"].split():
            letters = group.get("letters", "")
            return set(group["marks"]), set(letters + letters.upper())
    return set(), set()


def _in_use(
    words: Iterable[str], letters: Collection[str], frequencies: Frequencies
) -> tuple[Counter[str], Counter[str]]:
    """For each mark, how many of the words that have it are in use with it, and only without."""
    marked: Counter[str] = Counter()
    bare: Counter[str] = Counter()
    marks = {letter: _marks_of(letter) for letter in letters}
    respellings = {mark: _without({mark}, letters) for each in marks.values() for mark in each}
    for word in words if frequencies else ():
        own = {mark for letter in marks.keys() & word for mark in marks[letter]}
        if frequencies.of(word):
            marked.update(own)
        else:
            bare.update(m for m in own if frequencies.of(_respelled(word, respellings[m])))
    return marked, bare


def _marks_of(text: str) -> set[str]:
    return set(filter(unicodedata.combining, unicodedata.normalize("NFD", text)))


def _without(marks: set[str], letters: Iterable[str]) -> dict[int, str]:
    return {
        ord(letter): "".join(c for c in unicodedata.normalize("NFD", letter) if c not in marks)
        for letter in letters
        if marks & _marks_of(letter)
    }


def _respelled(text: str, respelling: dict[int, str]) -> str:
    """A morpheme that is nothing but a mark keeps it."""
    new = unicodedata.normalize("NFC", text.translate(respelling))
    return new if new.strip("#") else text


def _texts(row: Row) -> Sequence[str]:
    if isinstance(row, Derivation):
        return row.word, row.parent
    return (row.word, row.lemma) if isinstance(row, Inflection) else (row.word,)


def _respelled_row(row: Row, respelling: dict[int, str]) -> Row:
    def respelled(text: str) -> str:
        return _respelled(text, respelling)

    word = respelled(row.word)
    if isinstance(row, Derivation):
        return row._replace(word=word, parent=respelled(row.parent), affix=respelled(row.affix))
    pieces = tuple(map(respelled, row.pieces))
    if isinstance(row, Inflection):
        return row._replace(word=word, lemma=respelled(row.lemma), pieces=pieces)
    return row._replace(word=word, pieces=pieces)
