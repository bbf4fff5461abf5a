"""Reading, encoding and writing at once, a shard at a time."""

import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from morphpiece.batch import usable_cores
from morphpiece.corpus import DOCUMENTS, corpus_files, read_records
from morphpiece.errors import MorphPieceError
from morphpiece.preprocess import manifest as manifests
from morphpiece.preprocess.manifest import TOKENIZER, Manifest
from morphpiece.preprocess.shards import (
    FORMATS,
    choose_dtype,
    end_of_text_id,
    with_end_of_text,
    writing_shard,
)
from morphpiece.progress import track
from morphpiece.storage.files import StrPath
from morphpiece.tokenizer import Tokenizer

SHARD_TOKENS = 100_000_000

_BLOCK_CHARACTERS = 1 << 21
_CHARACTERS_PER_DOCUMENT = 64  # what holding one costs, so that empty ones fill a block too
_BLOCKS_AHEAD = 2


class _Place(NamedTuple):
    """How far the reading has come: a file, a record of it, and the bad records so far."""

    file: int = 0
    records: int = 0
    skipped: int = 0


class _Block(NamedTuple):
    ids: NDArray[Any]
    lengths: NDArray[Any]
    places: list[tuple[int, int, int]]
    """The place after each document."""


def preprocess(
    paths: StrPath | Iterable[StrPath],
    tokenizer: Tokenizer,
    folder: StrPath,
    *,
    format: str = "megatron",
    field: str = "text",
    document: str = "line",
    end_of_text: str = "<|endoftext|>",
    dtype: str | None = None,
    shard_tokens: int = SHARD_TOKENS,
    skip_bad_records: bool = False,
    threads: int | None = None,
) -> Manifest:
    """Write shards to `folder`, or go on with those that it has. Returns the manifest."""
    for name, value, known in (("format", format, FORMATS), ("document", document, DOCUMENTS)):
        if value not in known:
            raise MorphPieceError(f"{name} is {value!r}; choose from {', '.join(known)}")
    if shard_tokens < 1:
        raise MorphPieceError(f"shard_tokens is {shard_tokens}; give 1 or more")
    folder = Path(folder)
    job: Manifest = {
        "tokenizer": tokenizer.fingerprint,
        "format": format,
        "dtype": choose_dtype(tokenizer, format, dtype),
        "end_of_text": end_of_text_id(tokenizer, end_of_text),
        "field": field,
        "document": document,
        "shard_tokens": shard_tokens,
    }
    files = [path for path in corpus_files(paths) if not _is_output(path, folder)]
    with ThreadPoolExecutor(threads or usable_cores()) as pool:
        described = pool.map(manifests.described, files)
        job["input"] = list(track(described, "Checking the inputs", len(files)))
    with manifests.locked(folder):
        manifest = manifests.resumed(folder, job)
        if not manifest["complete"]:
            _Job(files, tokenizer, folder, manifest, skip_bad_records, threads).run()
    return manifest


def _is_output(path: Path, folder: Path) -> bool:
    """The output folder may lie inside an input folder."""
    is_ours = path.name in (manifests.MANIFEST, TOKENIZER) or path.match("shard-*.[bi][id][nx]")
    return is_ours and path.parent.resolve() == folder.resolve()


class _Job:
    def __init__(
        self,
        files: list[Path],
        tokenizer: Tokenizer,
        folder: Path,
        manifest: Manifest,
        skip_bad_records: bool,
        threads: int | None,
    ) -> None:
        self._files, self._tokenizer, self._folder = files, tokenizer, folder
        self._manifest, self._skip_bad_records, self._threads = manifest, skip_bad_records, threads
        shards = manifest["shards"]
        self._start = _Place(**shards[-1]["read"]) if shards else _Place()
        self._skipped = self._start.skipped

    def run(self) -> None:
        manifest = self._manifest
        with closing(self._blocks()) as encoded:
            blocks = iter(track(encoded, "Encoding"))
            block = next(blocks, None)
            if not block and not manifest["shards"]:
                raise MorphPieceError("the corpus is empty; give files with documents")
            manifests.save(self._folder, manifest)
            self._tokenizer.save(self._folder / TOKENIZER)
            while block:
                block = self._write_shard(chain([block], blocks))
                manifests.save(self._folder, manifest)
                block = block or next(blocks, None)
        manifest |= {"complete": True, "skipped": self._skipped}
        manifests.save(self._folder, manifest)

    def _write_shard(self, blocks: Iterator[_Block]) -> _Block | None:
        """It ends with the document that fills it. Returns what is left of that one's block."""
        manifest, rest = self._manifest, None
        path = self._folder / f"shard-{len(manifest['shards']):05}.bin"
        with writing_shard(path, manifest["format"], manifest["dtype"]) as shard:
            for ids, lengths, places in blocks:
                ends = lengths.cumsum()
                count = int(ends.searchsorted(manifest["shard_tokens"] - shard.tokens)) + 1
                count = min(count, len(ends))
                shard.add(ids[: ends[count - 1]], lengths[:count])
                if count < len(ends):
                    rest = _Block(ids[ends[count - 1] :], lengths[count:], places[count:])
                if shard.tokens >= manifest["shard_tokens"]:
                    break
        manifest["shards"].append(
            {
                "documents": shard.documents,
                "tokens": shard.tokens,
                "sha256": shard.checksums,
                "read": _Place(*places[count - 1])._asdict(),
            }
        )
        return rest

    def _blocks(self) -> Generator[_Block, None, None]:
        """The kernel encodes on every core, without the GIL, while this thread reads on."""
        with ThreadPoolExecutor(1) as pool:
            ahead: deque[Future[_Block]] = deque()
            for texts, places in self._texts():
                ahead.append(pool.submit(self._encode, texts, places))
                if len(ahead) > _BLOCKS_AHEAD:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def _encode(self, texts: list[str], places: list[tuple[int, int, int]]) -> _Block:
        batch = self._tokenizer.encode_batch(texts, threads=self._threads)
        manifest = self._manifest
        return _Block(*with_end_of_text(batch, manifest["end_of_text"], manifest["dtype"]), places)

    def _texts(self) -> Iterator[tuple[list[str], list[tuple[int, int, int]]]]:
        texts, places, size = [], [], 0
        options = {name: self._manifest[name] for name in ("field", "document")}
        for file, path in list(enumerate(self._files))[self._start.file :]:
            done = self._start.records if file == self._start.file else 0
            records = islice(enumerate(read_records(path, **options), 1), done, None)
            for number, (line, text, problem) in records:
                if problem:
                    self._report(f"{path}:{line}: {problem}")
                    continue
                texts.append(text)
                places.append((file, number, self._skipped))
                size += len(text) + _CHARACTERS_PER_DOCUMENT
                if size >= _BLOCK_CHARACTERS:
                    yield texts, places
                    texts, places, size = [], [], 0
        if texts:
            yield texts, places

    def _report(self, problem: str) -> None:
        if not self._skip_bad_records:
            raise MorphPieceError(f"{problem}, or pass --skip-bad-records")
        self._skipped += 1
        # Unlike `warn`, this does not remember each message.
        warnings.warn_explicit(f"skipped {problem}", UserWarning, __file__, 0)
