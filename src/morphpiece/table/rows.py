"""What readers give and building takes: each format's rows come down to these three."""

from typing import NamedTuple


class Derivation(NamedTuple):
    """`word` is `parent` with one more affix, written `un#` or `#ness`."""

    parent: str
    word: str
    affix: str
    parent_pos: str
    word_pos: str
    source: str
    line: int


class Inflection(NamedTuple):
    """`word` is a form of `lemma`. `pieces` is empty where the source gives no boundaries."""

    lemma: str
    word: str
    features: str
    pieces: tuple[str, ...]
    source: str
    line: int


class Segmentation(NamedTuple):
    """`word` in full. Unless `marked`, the pieces do not say which of them are affixes."""

    word: str
    pieces: tuple[str, ...]
    marked: bool
    source: str
    line: int


Row = Derivation | Inflection | Segmentation
