"""Decoding ids as they arrive, with the added tokens too."""

from collections.abc import Iterable, Sequence

from morphpiece.hf.codec import Codec


class SettledText:
    """What ids add to the text of `prompt`, given out once no later id can change it."""

    def __init__(self, codec: Codec, prompt: Sequence[int], skip_special: bool) -> None:
        self._codec, self._skip_special = codec, skip_special
        *earlier, (last, _) = codec.runs(codec.shown(prompt, skip_special))
        self._start(earlier[-1][1] if earlier else None, last)

    def push(self, ids: Iterable[int]) -> str:
        text = ""
        for run, at in self._codec.runs(self._codec.shown(ids, self._skip_special)):
            text += "".join(map(self._stream.push, run))
            if at is None:
                break
            if not self._skip_special and (stand_in := self._stand_in(at)):
                text += (self._stream.push(*stand_in) + self.finish())[:-1]
            text += self.finish() + self._codec.added_text(at, self._skip_special)
            self._start(at, [])
        return text

    def finish(self) -> str:
        return self._stream.finish()

    def _start(self, after: int | None, prompt: list[int]) -> None:
        self._stream = self._codec.tokenizer.decode_stream(
            self._stand_in(after) + prompt, skip_special=self._skip_special
        )

    def _stand_in(self, at: int | None) -> list[int]:
        is_mask = at is not None and at == self._codec.mask_id
        return [self._codec.stand_in.token_id] if is_mask and self._codec.stand_in else []


def text_after(codec: Codec, prompt: Sequence[int], ids: Iterable[int], skip_special: bool) -> str:
    stream = SettledText(codec, prompt, skip_special)
    return stream.push(ids) + stream.finish()
