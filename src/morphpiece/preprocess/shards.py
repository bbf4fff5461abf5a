"""Writing one shard: flat ids, and for Megatron an index of its documents."""

import hashlib
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from morphpiece.batch import Batch
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import replacing
from morphpiece.portable import PortableTokenizer
from morphpiece.tokenizer import Tokenizer

AnyTokenizer = Tokenizer | PortableTokenizer

FORMATS = ("megatron", "bin")
DTYPES = ("uint16", "int32", "uint32")

_MEGATRON_MAGIC = b"MMIDIDX\0\0"
_MEGATRON_DTYPES = {"uint16": 8, "int32": 4}
_BLOCK_BYTES = 1 << 20


def choose_dtype(tokenizer: AnyTokenizer, format: str, wanted: str | None) -> str:
    allowed = list(_MEGATRON_DTYPES) if format == "megatron" else ["uint16", "uint32", "int32"]
    fitting = [name for name in allowed if np.iinfo(name).max >= tokenizer.vocab_size - 1]
    if wanted is not None and wanted not in fitting:
        raise MorphPieceError(
            f"{format} shards of {tokenizer.vocab_size:,} ids cannot be {wanted}; use {fitting[0]}"
        )
    return wanted or fitting[0]


def end_of_text_id(tokenizer: AnyTokenizer, name: str) -> int:
    if name not in tokenizer.special_tokens:
        known = ", ".join(tokenizer.special_tokens) or "it has none, so train it with one"
        raise MorphPieceError(f"{name} is not a special token of this tokenizer; name one: {known}")
    return tokenizer.special_tokens[name]


def with_end_of_text(
    batch: Batch, end_of_text: int, dtype: str
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The documents' ids end to end, in little-endian order, and each one's length."""
    ids = batch.ids.astype(np.dtype(dtype).newbyteorder("<"))
    return np.insert(ids, batch.starts[1:], end_of_text), np.diff(batch.starts) + 1


class ShardWriter:
    def __init__(self, ids: IO[bytes], lengths: IO[bytes]) -> None:
        self._ids, self._lengths = ids, lengths
        self.digest = hashlib.sha256()
        self.documents = self.tokens = 0
        self.checksums: dict[str, str] = {}

    def add(self, ids: NDArray[Any], lengths: NDArray[Any]) -> None:
        if len(lengths) and lengths.max() >> 31:
            raise MorphPieceError("a document has over 2^31 tokens; cut it up with --document")
        self._ids.write(ids.data)
        self.digest.update(ids.data)
        self._lengths.write(lengths.astype("<i4").data)
        self.documents += len(lengths)
        self.tokens += len(ids)

    def index(self, dtype: str) -> Iterator[bytes]:
        """Megatron's: a header, each sequence's length, its place, and where documents start."""
        count = self.documents
        yield _MEGATRON_MAGIC + struct.pack("<QBQQ", 1, _MEGATRON_DTYPES[dtype], count, count + 1)
        yield from self._length_blocks()
        place = 0
        for block in self._length_blocks():
            sizes = np.frombuffer(block, "<i4").astype(np.int64) * np.dtype(dtype).itemsize
            yield (place + sizes.cumsum() - sizes).astype("<i8").tobytes()
            place += int(sizes.sum())
        for start in range(0, count + 1, _BLOCK_BYTES):
            yield np.arange(start, min(count + 1, start + _BLOCK_BYTES), dtype="<i8").tobytes()

    def _length_blocks(self) -> Iterator[bytes]:
        self._lengths.seek(0)
        return iter(lambda: self._lengths.read(_BLOCK_BYTES), b"")


@contextmanager
def writing_shard(path: Path, format: str, dtype: str) -> Iterator[ShardWriter]:
    """`path` is the .bin file. It appears, with its index, only when the block has ended well."""
    with replacing(path, ours=True) as temporary, ExitStack() as stack:
        lengths = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
        writer = ShardWriter(stack.enter_context(temporary.open("wb")), lengths)
        yield writer
        writer.checksums[path.name] = writer.digest.hexdigest()
        if format == "megatron":
            digest = hashlib.sha256()
            with replacing(path.with_suffix(".idx"), ours=True) as index, index.open("wb") as file:
                for block in writer.index(dtype):
                    file.write(block)
                    digest.update(block)
            writer.checksums[path.with_suffix(".idx").name] = digest.hexdigest()
