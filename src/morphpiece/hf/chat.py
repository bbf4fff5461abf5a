"""The mask over an assistant's replies. transformers finds their tokens by their characters."""

from collections.abc import Sequence
from typing import Any

from transformers import BatchEncoding

from morphpiece.hf.codec import Codec
from morphpiece.hf.encoding import Encoding


class EncodingForMask(BatchEncoding):
    """A reply can start or end in an implied space, which then goes with the token after it."""

    def char_to_token(self, row: int, character: int) -> int:  # type: ignore[override]
        found = super().char_to_token(row, character)
        return super().char_to_token(row, character + 1) if found is None else found


def with_whole_replies(codec: Codec, encoded: BatchEncoding) -> BatchEncoding:
    """Add the tokens that have no characters of their own, such as `<cap>`, to the masks."""
    rows: Any = encoded.encodings
    masks = encoded["assistant_masks"]
    is_one_row = not any(hasattr(mask, "__len__") for mask in masks[:1])
    for row, mask in zip(rows, [masks] if is_one_row else masks, strict=True):
        for token, owner in _owners(codec, row):
            mask[token] = mask[owner]
    return BatchEncoding(encoded.data, rows, n_sequences=encoded.n_sequences)


def _owners(codec: Codec, row: Encoding) -> Sequence[tuple[int, int]]:
    """Each such token, and the neighbour that it goes with. A neighbour's own pair is earlier."""
    ids, spans = row.ids, row.offsets
    text = [at for at, sequence in enumerate(row.sequence_ids) if sequence is not None]
    empty = {at for at in text if spans[at][0] == spans[at][1]}
    opening = {at for at in empty if codec.opens_word(ids[at])}
    closing = (at for at in text[1:] if at in empty or spans[at] == spans[at - 1])
    return [
        *((at, at + 1) for at in reversed(text[:-1]) if at in opening),
        *((at, at - 1) for at in closing if at not in opening),
    ]
