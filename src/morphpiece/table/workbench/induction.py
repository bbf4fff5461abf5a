"""A table from plain text, for a language that has no lexicon."""

from collections.abc import Iterable

from morphpiece.core.language import language_code
from morphpiece.core.morphemes import MAX_MORPHEMES, bare
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.io.progress import track
from morphpiece.table.building.stems import mark_stems
from morphpiece.table.entry import Entry
from morphpiece.table.grammar.endings import train_morfessor
from morphpiece.table.rows import Segmentation
from morphpiece.table.sources import read_rows
from morphpiece.table.table import MorphTable
from morphpiece.table.workbench.word_lists import count_words

TRAINING_TYPES = 10_000


def induce(
    texts: Iterable[str],
    *,
    language: str,
    annotations: StrPath | None = None,
    types: int = TRAINING_TYPES,
    seed: int = 0,
    inner_characters: str | None = None,
    encoding: str | None = None,
) -> MorphTable:
    """Train Morfessor on the most frequent `types` words, and split every word with it.

    `annotations` is a file of words whose pieces spell them. They guide it and stay as given.
    """
    code = language_code(language)
    if types < 1:
        raise MorphPieceError(f"types is {types}; give 1 or more")
    given = {} if annotations is None else _annotated(annotations, code, encoding)
    counts = dict(count_words(texts, code, inner_characters or ""))
    if not counts and not given:
        raise MorphPieceError("the corpus has only words of over 64 letters; give text with spaces")
    # Each word counts once: by their frequencies, common words would never be split.
    split = train_morfessor(
        dict.fromkeys([*list(counts)[:types], *given], 1),
        step="Training Morfessor",
        seed=seed,
        annotations={word: list(map(bare, row.pieces)) for word, row in given.items()},
    )
    rows = list(given.values())
    for word in track(counts, "Splitting words", len(counts)):
        if word not in given:
            pieces = split(word)
            pieces = pieces if len(pieces) <= MAX_MORPHEMES else (word,)
            rows.append(Segmentation(word, pieces, len(pieces) == 1, "morfessor", 0))
    total = max(1, sum(counts.values()))
    entries = (
        Entry(row.word, row.pieces, row.source, row.line or None, counts.get(row.word, 0) / total)
        for row in mark_stems(rows)
    )
    return MorphTable(entries, language=code, inner_characters=inner_characters)


def _annotated(path: StrPath, language: str, encoding: str | None) -> dict[str, Segmentation]:
    rows: dict[str, Segmentation] = {}
    for row in read_rows(path, language=language, encoding=encoding):
        if not isinstance(row, Segmentation) or "".join(map(bare, row.pieces)) != row.word:
            raise MorphPieceError(
                f"{row.source}:{row.line}: Morfessor needs pieces that spell {row.word!r} letter "
                "for letter; write the row like 'batting, batt+ing'"
            )
        rows.setdefault(row.word, row)
    return rows
