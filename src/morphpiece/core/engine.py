"""What an engine does, and which one a model gets."""

import os
import re
import warnings
from array import array
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Protocol, TypeVar

from morphpiece.core.alignment import Span, align
from morphpiece.core.decoder import Decoder
from morphpiece.core.dropout import Dropout, Sampler
from morphpiece.core.encoder import Encoder
from morphpiece.core.ids import id_list
from morphpiece.core.model import Model
from morphpiece.core.offsets import find_spans
from morphpiece.core.pretokenize import DIGIT_MODES
from morphpiece.core.routing import Reading
from morphpiece.core.vocabulary import FALLBACKS
from morphpiece.errors import MorphPieceError
from morphpiece.io.forks import NO_FORK

_CACHE_MEGABYTES = 320
_Analysis = TypeVar("_Analysis")


class Engine(Protocol):
    name: str

    def encode(self, text: str | bytes, /) -> list[int]: ...

    def encode_batch(self, parts: Sequence[str | bytes | int], threads: int, /) -> tuple[Any, Any]:
        """Two buffers: the ids (32 bits), and where each part's ids end (64). An int is an id."""

    def sample(self, ids: Any, ends: Any, dropout: Dropout, /) -> tuple[Any, Any]:
        """Another encoding of each text. It takes and gives buffers like `encode_batch`'s."""

    def decode(self, ids: Any, skip_special: bool, /) -> bytes:
        """Of a list or an array. Raises IndexError or TypeError for what is not an id."""

    def spans(self, ids: list[int], start: int, /) -> list[Span]:
        """For the ids of a text whose first character has the offset `start`."""

    def analyze(self, word: str, kind: Callable[..., _Analysis], /) -> _Analysis | None:
        """`kind` is a dataclass of `morphemes`, `spans`, which tile the word, and `source`."""

    def read(self, word: str, /) -> tuple[tuple[str, ...], bool, str, int | None, int] | None:
        """The fields of a `Reading`."""


class WordMap(Protocol[_Analysis]):
    """The part of a dict that a cache needs. No value may lead back to it."""

    def get(self, word: str, /) -> _Analysis | None: ...

    def setdefault(self, word: str, value: _Analysis, /) -> _Analysis: ...

    def clear(self) -> None: ...


class PythonEngine:
    name = "python"

    def __init__(self, model: Model) -> None:
        model.check()
        self._model = model
        self._encoder = Encoder(model)

    def encode(self, text: str | bytes, /) -> list[int]:
        return self._encoder.encode(text)

    def encode_batch(self, parts: Sequence[str | bytes | int], threads: int, /) -> tuple[Any, Any]:
        ids, ends = array("I"), array("q")
        for part in parts:
            ids.extend([part] if isinstance(part, int) else self.encode(part))
            ends.append(len(ids))
        return ids, ends

    def sample(self, ids: Any, ends: Any, dropout: Dropout, /) -> tuple[Any, Any]:
        sampled, new_ends = array("I"), array("q")
        for position, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
            own = ids[start:end].tolist()
            sampled.extend(
                Sampler(self._model, dropout.chance, dropout.draws(position, own)).sample(own)
            )
            new_ends.append(len(sampled))
        return sampled, new_ends

    def decode(self, ids: Any, skip_special: bool, /) -> bytes:
        ids = id_list(ids)
        if min(ids, default=0) < 0:
            raise IndexError("negative id")
        decoder = Decoder(self._model, skip_special=skip_special)
        return b"".join(map(decoder.push, ids)) + decoder.finish()

    def read(self, word: str, /) -> Reading | None:
        return self._model.morphology.read(word)

    def spans(self, ids: list[int], start: int, /) -> list[Span]:
        return find_spans(self._model, ids, start)

    def analyze(self, word: str, kind: Callable[..., _Analysis], /) -> _Analysis | None:
        if reading := self.read(word):
            spans = align(reading.form, reading.morphemes)
            return kind(reading.morphemes, spans, "table" if reading.from_table else "fst")
        return None


def start_engine(model: Model) -> Engine:
    """Raises ValueError if the model's arrays contradict each other, or its samples."""
    engine = _start_kernel(model) if kernel_wanted() else PythonEngine(model)
    for text, ids in model.samples:
        if engine.encode(text) != ids or engine.decode(ids, False) != text.encode():
            raise ValueError(f"it no longer gives the ids that it stores for {text!r:.40}")
    return engine


def _start_kernel(model: Model) -> Engine:
    from morphpiece import _kernel

    searches = tuple(transducer.search for transducer in model.morphology.transducers)
    return _kernel.Engine(
        model.to_arrays(),
        searches,
        DIGIT_MODES.index(model.scanner.digits),
        FALLBACKS.index(model.vocabulary.fallback),
        len(model.morphology.lookup.source_names),
        os.environ.get("MORPHPIECE_SIMD", "").lower() != "off",
        cache_bytes(),
    )


def word_map(engine: Engine) -> WordMap[Any]:
    """The kernel's waits less on memory than a dict does."""
    if engine.name == "python":
        return {}
    from morphpiece import _kernel

    return _kernel.WordMap()


def kernel_wanted() -> bool:
    """Whether to run on the kernel: yes if it is built, unless MORPHPIECE_ENGINE says python."""
    choice = os.environ.get("MORPHPIECE_ENGINE", "").lower()
    if choice not in ("", "c", "python"):
        raise MorphPieceError(f"MORPHPIECE_ENGINE is {choice!r}; set it to c or python")
    if choice == "c" and not _kernel_built():
        raise MorphPieceError("MORPHPIECE_ENGINE is c, but the kernel is not built; reinstall")
    return choice != "python" and _kernel_built()


def cache_bytes() -> int:
    """The most that a tokenizer may spend on remembering words."""
    given = os.environ.get("MORPHPIECE_CACHE_MB") or str(_CACHE_MEGABYTES)
    if not re.fullmatch(r"[1-9]\d{0,5}", given):
        raise MorphPieceError(
            f"MORPHPIECE_CACHE_MB is {given!r}; set it to a whole number from 1 to 999999"
        )
    return int(given) * 10**6


@cache
def _kernel_built() -> bool:
    try:
        with NO_FORK:
            import morphpiece._kernel  # noqa: F401
    except ImportError as error:
        warnings.warn(
            f"morphpiece runs on its slow Python engine ({error}); "
            "install its wheel for this platform, or install gcc or clang and reinstall morphpiece",
            RuntimeWarning,
            stacklevel=2,
        )
        return False
    return True
