"""MorphemePiece's lookup: `un##` is a prefix, `##ing` a suffix, and `##` a joint."""

from morphpiece.core.morphemes import bare
from morphpiece.table.rows import Segmentation
from morphpiece.table.sources.format import Cells, Format, Noise, Origin, checked_word, marked_row


def _segmentation(cells: Cells, origin: Origin) -> list[Segmentation]:
    word = checked_word(cells[0])
    morphemes = [piece.replace("##", "#") for piece in cells[1].split() if piece != "##"]
    if not morphemes or morphemes[0].startswith("#"):
        raise Noise("no stem")
    if morphemes[-1].endswith("#"):
        morphemes[-1] = bare(morphemes[-1])
    # A linking element is marked on both sides there, and is a suffix here.
    morphemes = [piece.rstrip("#") if piece.startswith("#") else piece for piece in morphemes]
    return [marked_row(word, morphemes, origin)]


MORPHEMEPIECE = Format(
    "morphemepiece", "MorphemePiece lookup", 2, _segmentation, lambda cells: "##" in cells[1]
)
