"""How `segment` writes the pieces of a chunk."""

from dataclasses import dataclass

from morphpiece.errors import MorphPieceError


@dataclass(frozen=True)
class Style:
    name: str
    before: str = ""
    """Stands before a chunk's first piece, in place of the space."""
    inner: str = ""
    """Stands after each piece but a chunk's last."""

    @property
    def mark(self) -> str:
        """What undoing the style takes out. Empty if the style cannot be undone."""
        return self.before or (self.inner and self.inner + " ")

    def check_cuts_morphemes(self, option: str) -> None:
        if not self.mark:
            raise MorphPieceError(
                f"{option} cuts inside morphemes, which the style {self.name} cannot show; "
                "choose the style subword-nmt or sentencepiece"
            )

    def joined(self, pieces: list[str]) -> str:
        return self.before + (self.inner + " ").join(pieces)


CANONICAL, SURFACE = Style("canonical"), Style("surface")
SUBWORD_NMT, SENTENCEPIECE = Style("subword-nmt", inner="@@"), Style("sentencepiece", before="▁")
STYLES = {style.name: style for style in (CANONICAL, SURFACE, SUBWORD_NMT, SENTENCEPIECE)}


def style_named(name: str) -> Style:
    if not isinstance(name, str) or name not in STYLES:
        raise MorphPieceError(f"style is {name!r}; choose from {', '.join(STYLES)}")
    return STYLES[name]
