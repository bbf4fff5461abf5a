"""From encoded texts to rows: truncation and its overflow."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from morphpiece.errors import MorphPieceError
from morphpiece.hf.encoding import Encoding, Piece, Source
from morphpiece.hf.templates import Template


@dataclass(frozen=True)
class Truncation:
    strategy: str
    max_length: int
    stride: int
    side: str
    overflow: bool

    def windows(self, lengths: Sequence[int], room: int) -> list[tuple[range, ...]]:
        """The stretch of each text in each row. The first row is the truncated one."""
        kept = self._kept(lengths, room)
        first, *rest = product(*map(self._windows, lengths, kept))
        # `tokenizers` puts last the rows in which only the second text moves on.
        return [first, *sorted(rest, key=lambda row: row[0] == first[0])]

    def _kept(self, lengths: Sequence[int], room: int) -> list[int]:
        kept = list(lengths)
        if len(kept) == 2 and self.strategy == "longest_first":
            shorter = int(kept[1] < kept[0])
            kept[shorter] = min(kept[shorter], max(0, room) // 2)
            kept[1 - shorter] = room - kept[shorter]
            return kept
        cut = int(self.strategy == "only_second")
        if cut < len(kept):
            kept[cut] -= sum(lengths) - room
        if cut == len(kept) or kept[cut] < (len(kept) > 1):
            raise MorphPieceError(
                f"{self.strategy} cannot cut this to {self.max_length} tokens; raise max_length"
            )
        return kept

    def _windows(self, length: int, size: int) -> list[range]:
        size = max(0, size)
        starts = range(1)
        if self.overflow and length > size:
            if not 0 <= self.stride < size:
                raise MorphPieceError(f"stride is {self.stride}; give less than {size}, from 0 up")
            starts = range(0, length - self.stride, size - self.stride)
        if self.side == "left":
            return [range(max(0, length - start - size), length - start) for start in starts]
        return [range(start, min(length, start + size)) for start in starts]


def rows_of(
    sources: Sequence[Source], template: Template, truncation: Truncation | None
) -> list[Encoding]:
    lengths = [len(source.ids) for source in sources]
    room = truncation.max_length - len(template) + len(sources) if truncation else 0
    if truncation and sum(lengths) > room:
        windows = truncation.windows(lengths, room)
    else:
        windows = [tuple(map(range, lengths))]

    def filled(piece: Piece, window: tuple[range, ...]) -> Piece:
        if piece.sequence is None:
            return piece
        start, end = window[piece.sequence].start, window[piece.sequence].stop
        return Piece(sources[piece.sequence].ids[start:end], piece.type_id, piece.sequence, start)

    return [Encoding(sources, [filled(piece, window) for piece in template]) for window in windows]
