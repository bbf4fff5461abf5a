from collections.abc import Sequence
from typing import Any

from morphpiece.engines.chance import Dropout
from morphpiece.fst.transducer import Search
from morphpiece.storage.arrays import Arrays
from morphpiece.text.alignment import Span

class Engine:
    name: str
    def __init__(
        self,
        arrays: Arrays,
        searches: tuple[Search, ...],
        digits: int,
        fallback: int,
        sources: int,
        simd: bool,
        /,
    ) -> None: ...
    def encode(self, text: str | bytes, /) -> list[int]: ...
    def encode_batch(
        self, parts: Sequence[str | bytes | int], threads: int, /
    ) -> tuple[Any, Any]: ...
    def sample(self, ids: Any, ends: Any, dropout: Dropout, /) -> tuple[Any, Any]: ...
    def decode(self, ids: list[int], skip_special: bool, /) -> bytes: ...
    def read(self, word: str, /) -> tuple[tuple[str, ...], bool, str, int | None, int] | None: ...

class Transducer:
    def __init__(self, arrays: Arrays, search: Search, /) -> None: ...
    def analyze(self, word: str, /) -> tuple[tuple[str, ...], tuple[Span, ...]] | None: ...
