"""From a corpus to training shards: reading, encoding and writing at once, a shard at a time."""

import hashlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from morphpiece.batch import usable_cores
from morphpiece.errors import MorphPieceError
from morphpiece.io.corpus import DOCUMENTS, corpus_files
from morphpiece.io.files import StrPath, together, write_files
from morphpiece.io.progress import track
from morphpiece.portable import PortableTokenizer
from morphpiece.preprocess import folder as folders
from morphpiece.preprocess.documents import (
    CorpusReader,
    Place,
    PlaceAfter,
    add_to_digest,
    in_blocks,
    size_of,
)
from morphpiece.preprocess.folder import Manifest
from morphpiece.preprocess.resuming import place_after, resumed
from morphpiece.preprocess.shards import (
    FORMATS,
    AnyTokenizer,
    choose_dtype,
    end_of_text_id,
    with_end_of_text,
    writing_shard,
)

__all__ = ["preprocess"]

SHARD_TOKENS = 100_000_000

_CHARACTERS_AHEAD = 1 << 24  # the first blocks are slow, since their words are new


class _Block(NamedTuple):
    ids: NDArray[Any]
    lengths: NDArray[Any]
    texts: list[str]
    places: list[PlaceAfter]


def preprocess(
    paths: StrPath | Iterable[StrPath],
    tokenizer: AnyTokenizer,
    folder: StrPath,
    *,
    format: str = "megatron",
    field: str = "text",
    document: str = "line",
    encoding: str | None = None,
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
    options = {"field": field, "document": document, "encoding": encoding}
    copies = folders.tokenizer_files(tokenizer, end_of_text)
    settings: Manifest = {
        "tokenizer": tokenizer.fingerprint,
        "tokenizer_files": sorted(copies),
        "format": format,
        "dtype": choose_dtype(tokenizer, format, dtype),
        "end_of_text": end_of_text_id(tokenizer, end_of_text),
        "shard_tokens": shard_tokens,
        **options,
    }
    files = folders.without_outputs(corpus_files(paths), folder, copies)
    with ThreadPoolExecutor(threads or usable_cores()) as pool:
        described = pool.map(folders.described, files)
        settings["input"] = list(track(described, "Checking the inputs", len(files)))
    only_unicode = isinstance(tokenizer, PortableTokenizer)
    reader = CorpusReader(
        files, options, skip_bad_records=skip_bad_records, only_unicode=only_unicode
    )
    job = _Job(folder, tokenizer, reader, settings, threads)
    with folders.locked(folder):
        manifest = resumed(folder, settings, reader, copies, job.ids_of)
        wanted = folders.copies_to_write(folder, tokenizer, copies, manifest)
        folders.remove_temporaries(folder, copies)
        if not manifest["complete"]:
            job.run(manifest, wanted)
        elif wanted:
            write_files(folder, wanted)
    return manifest


@dataclass(frozen=True)
class _Job:
    folder: Path
    tokenizer: AnyTokenizer
    reader: CorpusReader
    settings: Manifest
    threads: int | None

    def run(self, manifest: Manifest, copies: dict[str, bytes]) -> None:
        """Each shard appears with the manifest that lists it, and the first with the copies."""
        with closing(self._blocks(place_after(manifest["shards"]))) as encoded:
            blocks = iter(track(encoded, "Encoding"))
            block = next(blocks, None)
            if not block and not manifest["shards"]:
                raise MorphPieceError("the corpus is empty; give files with documents")
            while block:
                with together():
                    write_files(self.folder, copies)
                    block = self._write_shard(chain([block], blocks), manifest)
                    folders.save_manifest(self.folder, manifest)
                block, copies = block or next(blocks, None), {}
        removed = dict.fromkeys(folders.superseded_files(self.folder, manifest))
        manifest |= {"complete": True, "skipped": self.reader.skipped}
        manifest.pop("superseded", None)
        with together():
            write_files(self.folder, {**removed, **copies})
            folders.save_manifest(self.folder, manifest)

    def ids_of(self, texts: list[str]) -> NDArray[Any]:
        return self._encode(texts, []).ids

    def _write_shard(self, blocks: Iterator[_Block], manifest: Manifest) -> _Block | None:
        """It ends with the document that fills it. Returns what is left of that one's block."""
        rest, text_digest = None, hashlib.sha256()
        path = folders.shard_path(self.folder, len(manifest["shards"]))
        with writing_shard(path, manifest["format"], manifest["dtype"]) as shard:
            for ids, lengths, texts, places in blocks:
                ends = lengths.cumsum()
                count = int(ends.searchsorted(manifest["shard_tokens"] - shard.tokens)) + 1
                count = min(count, len(ends))
                end = ends[count - 1]
                shard.add(ids[:end], lengths[:count])
                add_to_digest(text_digest.update, texts[:count])
                if count < len(ends):
                    rest = _Block(ids[end:], lengths[count:], texts[count:], places[count:])
                if shard.tokens >= manifest["shard_tokens"]:
                    break
        folders.check_may_replace(self.folder, shard.checksums, manifest)
        manifest["shards"].append(
            {
                "documents": shard.documents,
                "tokens": shard.tokens,
                "sha256": shard.checksums,
                "text_sha256": text_digest.hexdigest(),
                "read": Place(*places[count - 1])._asdict(),
            }
        )
        return rest

    def _blocks(self, start: Place) -> Generator[_Block, None, None]:
        """The kernel encodes on every core, without the GIL, while this thread reads on."""
        with ThreadPoolExecutor(1) as pool:
            ahead: deque[tuple[Future[_Block], int]] = deque()
            try:
                for texts, places in in_blocks(self.reader.documents(start)):
                    ahead.append((pool.submit(self._encode, texts, places), size_of(texts)))
                    while len(ahead) > 1 and sum(size for _, size in ahead) > _CHARACTERS_AHEAD:
                        yield ahead.popleft()[0].result()
            except MorphPieceError:
                yield from (block.result() for block, _ in ahead)  # they may fill a shard
                raise
            else:
                yield from (block.result() for block, _ in ahead)
            finally:
                pool.shutdown(cancel_futures=True)

    def _encode(self, texts: list[str], places: list[PlaceAfter]) -> _Block:
        batch = self.tokenizer.encode_batch(texts, threads=self.threads)
        ids, lengths = with_end_of_text(batch, self.settings["end_of_text"], self.settings["dtype"])
        return _Block(ids, lengths, texts, places)
