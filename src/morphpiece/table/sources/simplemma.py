"""The forms and lemmas of simplemma's dictionaries."""

from collections.abc import Iterator
from sys import intern

from morphpiece.io.progress import track
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Inflection
from morphpiece.table.sources.format import Noise, checked_word
from morphpiece.table.sources.frequencies import Frequencies
from morphpiece.table.sources.packaged import simplemma_lemmas

MOST_FORMS = 500_000


def simplemma_rows(
    name: str, report: BuildReport, frequencies: Frequencies | None
) -> Iterator[Inflection]:
    """Of a dictionary with over `MOST_FORMS` forms, frequencies keep those that are in use."""
    lemmas = simplemma_lemmas(name)
    in_use = frequencies.of if frequencies and len(lemmas) > MOST_FORMS else None
    for line, (word, lemma) in enumerate(track(lemmas.items(), f"Reading {name}", len(lemmas)), 1):
        try:
            if in_use and word != lemma and not in_use(word):
                raise Noise("not in the frequencies")
            row = Inflection(intern(checked_word(lemma)), checked_word(word), "", (), name, line)
        except Noise as noise:
            report.drop_line(name, line, str(noise), (lemma, word))
        else:
            yield row
    report.sources.append((name, "lemmas and forms", len(lemmas)))
