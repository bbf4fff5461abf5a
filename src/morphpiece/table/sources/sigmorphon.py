"""SIGMORPHON 2022: a word or a sentence, and its pieces joined by ` @@`."""

from contextlib import suppress

from morphpiece.table.rows import Segmentation
from morphpiece.table.sources.format import Cells, Format, Noise, Origin, checked_word, unmarked_row


def _segmentations(cells: Cells, origin: Origin) -> list[Segmentation]:
    words = cells[0].split()
    if len(words) < 2:
        return [unmarked_row(checked_word(cells[0]), cells[1].replace("@@", " ").split(), origin)]
    splits = cells[1].replace(" @@", "@@").split()
    rows = []
    if len(splits) == len(words):
        for word, split in zip(words, splits, strict=True):
            with suppress(Noise):  # a sentence's punctuation and numbers
                if pieces := split.replace("@@", " ").split():
                    rows.append(unmarked_row(checked_word(word), pieces, origin))
    if not rows:
        raise Noise("several words")
    return rows


SIGMORPHON = Format(
    "sigmorphon", "SIGMORPHON segmentations", 2, _segmentations, lambda cells: "@@" in cells[1]
)
