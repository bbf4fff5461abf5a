"""What a job can keep of the work that its folder already holds, and what it may give up."""

import hashlib
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpiece.errors import MorphPieceError
from morphpiece.io.corpus import ABOUT
from morphpiece.io.files import checksum, reading
from morphpiece.io.progress import track
from morphpiece.preprocess import folder as folders
from morphpiece.preprocess.documents import CorpusReader, Place, add_to_digest, in_blocks
from morphpiece.preprocess.folder import FORMAT_VERSION, MANIFEST, Manifest, not_ours

ShardRecord = dict[str, Any]
Encode = Callable[[list[str]], NDArray[Any]]
"""From documents to their ids as a shard holds them."""

_OPTIONS = ("tokenizer", "format", "dtype", "end_of_text", "field", "document", "shard_tokens")
# Earlier releases split the rows of such files in other ways.
_SHEET = re.compile(r"(?i)\.[ct]sv(\.\w+)?$|\.txt\.(nd)?jsonl?$")


def resumed(
    folder: Path, job: Manifest, reader: CorpusReader, copies: Mapping[str, bytes], encode: Encode
) -> Manifest:
    """The folder's manifest, cut back to the shards that are still right, or a new one."""
    old = folders.load_manifest(folder)
    if old is None:
        _check_free_or_ours(folder, copies)
        return {"format_version": FORMAT_VERSION, **job, "complete": False, "shards": []}
    if changed := [key for key in _OPTIONS if old[key] != job[key]]:
        raise _another(folder, changed[0].replace("_", "-"))
    found = [_checksums(folder, shard, old["dtype"]) for shard in old["shards"]]
    is_whole = [shard["sha256"] == now for shard, now in zip(old["shards"], found, strict=True)]
    kept = old["shards"][: [*is_whole, False].index(False)]
    source = {"input": job["input"], "encoding": job["encoding"]}
    if old["complete"] and all(is_whole) and _is_same_source(old, job):
        return old
    if any(old.get(key) != value for key, value in source.items()):
        kept = _after_mending(folder, old, kept, job, reader)
        lost = [shard for at, shard in enumerate(old["shards"]) if is_whole[at]][len(kept) :]
        if not _is_same_corpus(folder, old, kept, lost, reader, encode):
            raise _another(folder, "input")
        old |= source
    elif any(_SHEET.search(file["name"]) for file in job["input"]):
        kept = list(_read_again(kept, reader, Place()))
    superseded = {name: digest for now in found[len(kept) :] for name, digest in now.items()}
    superseded = old.get("superseded", {}) | superseded
    return old | {"complete": False, "shards": kept, "superseded": superseded}


def place_after(shards: Sequence[ShardRecord]) -> Place:
    return Place(**shards[-1]["read"]) if shards else Place()


def _another(folder: Path, what: str) -> MorphPieceError:
    return MorphPieceError(
        f"{folder} was started with another {what}; give the same as before, or choose a new folder"
    )


def _is_same_source(old: Manifest, job: Manifest) -> bool:
    """Earlier releases also read a folder's README, and read twice a file that was named twice."""
    if old.get("encoding") != job["encoding"]:
        return False
    files = {(file["name"], file["sha256"]): file for file in old["input"]}.values()
    return job["input"] in (old["input"], [f for f in files if not ABOUT.fullmatch(f["name"])])


def _checksums(folder: Path, shard: ShardRecord, dtype: str) -> dict[str, str]:
    """Of its files as they are now. Damage adds no ids, and does not strike both files."""
    paths = [folder / name for name in shard["sha256"] if (folder / name).exists()]
    now = {path.name: checksum(path) for path in paths}
    changed = [path for path in paths if now[path.name] != shard["sha256"][path.name]]
    for path in changed:
        tokens = path.stat().st_size // np.dtype(dtype).itemsize if path.suffix == ".bin" else 0
        if tokens > shard["tokens"] or (tokens and len(changed) > 1):
            raise not_ours(path)
    return now


def _check_free_or_ours(folder: Path, copies: Mapping[str, bytes]) -> None:
    """With no sound manifest, the job starts again, and replaces shards only by the same bytes."""
    path = folder / MANIFEST
    same = [name for name, data in copies.items() if folders.holds(folder / name, data)]
    taken = [folder / name for name in copies if name not in same and (folder / name).exists()]
    if same and not taken and any(folder.glob("shard-00000.*")):
        warnings.warn(f"{path} is lost or damaged, so the job starts again", stacklevel=1)
    elif taken := [*taken, *([path] if path.exists() else []), *folders.shard_files(folder)]:
        raise not_ours(taken[0])


def _after_mending(
    folder: Path, old: Manifest, shards: list[ShardRecord], job: Manifest, reader: CorpusReader
) -> list[ShardRecord]:
    """The full shards, from the first on, whose documents are still the same."""
    if old["complete"] and not old.get("skipped"):
        raise _another(folder, "input")  # there was nothing to mend
    shards = [shard for shard in shards if shard["tokens"] >= job["shard_tokens"]]
    pairs = zip(old["input"], job["input"], strict=False)
    same_files = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    if old.get("encoding") != job["encoding"]:
        same_files = 0
    kept = [shard for shard in shards if shard["read"]["file"] < same_files]
    return kept + list(_read_again(shards[len(kept) :], reader, place_after(kept)))


def _read_again(
    shards: Sequence[ShardRecord], reader: CorpusReader, start: Place
) -> Iterator[ShardRecord]:
    documents = reader.documents(start)
    for shard in track(shards, "Checking the shards", len(shards)):
        digest, place = hashlib.sha256(), start
        for texts, places in in_blocks(islice(documents, shard["documents"])):
            add_to_digest(digest.update, texts)
            place = Place(*places[-1])
        if digest.hexdigest() != shard.get("text_sha256"):
            return
        yield shard | {"read": place._asdict()}


def _is_same_corpus(
    folder: Path,
    old: Manifest,
    kept: Sequence[ShardRecord],
    lost: Sequence[ShardRecord],
    reader: CorpusReader,
    encode: Encode,
) -> bool:
    """Whether the input still has the documents of the whole shards that would be `lost`.

    A finished job's must have them all, and no more besides than it skipped. That of a job that
    was stopped may have been corrected further, so half of the first such shard is enough.
    """

    def split(ids: NDArray[Any]) -> Iterator[bytes]:
        ends = np.flatnonzero(ids == old["end_of_text"]) + 1
        return (part.tobytes() for part in np.split(ids, ends)[:-1])

    def stored(shard: ShardRecord) -> Iterator[bytes]:
        with reading(folder / min(shard["sha256"])) as path:
            return split(np.fromfile(path, np.dtype(old["dtype"]).newbyteorder("<")))

    blocks = in_blocks(reader.documents(place_after(kept)))
    new = chain.from_iterable(split(encode(texts)) for texts, _ in blocks)
    if old["complete"]:
        most = sum(shard["documents"] for shard in old["shards"][len(kept) :]) + old.get(
            "skipped", 0
        )
        allowed = islice(new, most)
        has_all = all(document in allowed for shard in lost for document in stored(shard))
        deque(allowed, maxlen=0)
        return has_all and next(new, None) is None
    documents = set(map(hash, stored(lost[0]))) if lost else set()
    nearby = islice(new, 2 * lost[0]["documents"] if lost else 0)
    return 2 * len(documents.intersection(map(hash, nearby))) >= len(documents)
