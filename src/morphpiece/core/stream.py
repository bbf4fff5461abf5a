"""Decoding ids as they arrive."""

import codecs
from collections.abc import Iterable

from morphpiece.core.decoder import Decoder
from morphpiece.core.ids import checked_id
from morphpiece.core.model import Model
from morphpiece.core.vocabulary import Kind

_SURROGATE_BYTES = (range(0xED, 0xEE), range(0xA0, 0xC0), range(0x80, 0xC0))


class DecodeStream:
    """Holds back a word or a partial character until it is settled, and never retracts."""

    def __init__(self, model: Model, prompt_ids: Iterable[int], skip_special: bool) -> None:
        self._tokens = model.vocabulary.tokens
        self._decoder = Decoder(model, skip_special=skip_special)
        self._utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._escaped: bytes | None = None
        for token_id in prompt_ids:
            self.push(token_id)
        self._decoder.count_as_shown()

    def push(self, token_id: int) -> str:
        """The text that this id settles, which may be none."""
        token_id = checked_id(token_id, len(self._tokens))
        kind = self._tokens[token_id].kind
        data = self._decoder.push(token_id)
        escaped, self._escaped = self._escaped, b"" if kind is Kind.SURROGATE else None
        if escaped is not None and kind is Kind.BYTE and data[0] in _SURROGATE_BYTES[len(escaped)]:
            if len(escaped) == 2:
                surrogate = (escaped + data).decode(errors="surrogatepass")
                return self._utf8.decode(b"", final=True) + surrogate
            self._escaped = escaped + data
            return ""
        return self._utf8.decode((escaped or b"") + data)

    def finish(self) -> str:
        """All that is still held back."""
        escaped, self._escaped = self._escaped or b"", None
        return self._utf8.decode(escaped + self._decoder.finish(), final=True)
