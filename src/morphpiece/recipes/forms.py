"""Choosing among a dictionary's lemmas and forms, as the keys of a recipe's source ask."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Inflection, Row
from morphpiece.table.sources.frequencies import Frequencies

# So many forms of a lemma are enough to show its word class.
_TELLING_FORMS = 3
_LONG_S = "ſ"  # in old spellings, which fold to the frequencies of today's


def frequent_forms(
    rows: Iterable[Row],
    used: Frequencies,
    is_word: Callable[[str], object],
    report: BuildReport,
    *,
    rare_lemmas: bool = False,
) -> Iterator[Row]:
    """Of the unsplit forms, those in `used`, and with `rare_lemmas` a few of each other lemma.

    Millions may be left out, so the report counts them and does not list them.
    """
    seen, left_out = set(), 0
    rare: defaultdict[str, list[Inflection]] = defaultdict(list)
    for row in rows:
        if not isinstance(row, Inflection) or row.pieces:
            yield row
            continue
        lemma, word = row.lemma, row.word
        is_used = used.of(word)
        if (is_used or rare_lemmas) and _is_plain(lemma, word) and is_word(lemma):
            if is_used:
                seen.add(lemma)
                yield row
                continue
            if not lemma.istitle() and len(rare[lemma]) < _TELLING_FORMS and is_word(word):
                rare[lemma].append(row)
        left_out += 1
    for lemma in sorted(rare.keys() - seen):
        left_out -= len(rare[lemma])
        yield from rare[lemma]
    if left_out:
        report.dropped["not a frequent word"] += left_out


def unprefixed(rows: Iterable[Row], report: BuildReport) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, Inflection) and any(piece[-1] == "#" for piece in row.pieces):
            report.drop(row, "has a prefix")
        else:
            yield row


def relemmatised(rows: Iterable[Row], lemmas: Mapping[str, str]) -> Iterator[Row]:
    """For a dictionary that lists one lexeme under several headwords."""
    inflecting = {lemma for word, lemma in lemmas.items() if word != lemma}
    for row in rows:
        if isinstance(row, Inflection) and row.lemma not in inflecting:
            yield row._replace(lemma=lemmas.get(row.lemma, row.lemma))
        else:
            yield row


def _is_plain(lemma: str, word: str) -> bool:
    """Both in lower case or both with one capital, unlike an abbreviation."""
    rest = lemma[1:] + word[1:]
    return (
        rest == rest.lower() and lemma.islower() == word.islower() and _LONG_S not in lemma + word
    )
