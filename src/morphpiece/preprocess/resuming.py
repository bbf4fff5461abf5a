"""What a job can keep of the work that its folder already holds."""

import hashlib
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import reading
from morphpiece.io.progress import track
from morphpiece.preprocess import manifest as manifests
from morphpiece.preprocess.documents import CorpusReader, Place, add_to_digest, in_blocks
from morphpiece.preprocess.folder import holds, shard_files, shard_path
from morphpiece.preprocess.manifest import MANIFEST, Manifest

ShardRecord = dict[str, Any]

_OPTIONS = ("tokenizer", "format", "dtype", "end_of_text", "field", "document", "shard_tokens")
# Jobs whose manifests have no checksum took each line of such files whole.
_ONCE_RAW = re.compile(r"(?i)\.[ct]sv(\.\w+)?$|\.txt\.(nd)?jsonl?$")


def resumed(
    folder: Path,
    job: Manifest,
    reader: CorpusReader,
    copies: Mapping[str, bytes],
    first_ids: Callable[[], bytes],
) -> Manifest:
    """The folder's manifest, cut back to the shards that are still right, or a new one."""
    manifest = manifests.load(folder)
    if manifest is None:
        _check_free_or_ours(folder, copies, first_ids)
        return manifests.started(job)
    if changed := [key for key in _OPTIONS if manifest.get(key) != job[key]]:
        raise _another(folder, changed[0].replace("_", "-"))
    shards = list(takewhile(lambda shard: _is_whole(folder, shard), manifest["shards"]))
    source = {"input": job["input"], "encoding": job["encoding"]}
    if any(manifest.get(key) != value for key, value in source.items()):
        shards = _after_mending(folder, manifest, shards, job, reader)
        return manifest | source | {"complete": False, "shards": shards}
    if manifest["complete"] and len(shards) == len(manifest["shards"]):
        return manifest
    if "checksum" not in manifest and any(_ONCE_RAW.search(file["name"]) for file in job["input"]):
        warnings.warn(f"{folder} has raw rows for documents, so the job starts again", stacklevel=1)
        return manifests.started(job)
    return manifest | {"complete": False, "shards": shards}


def place_after(shards: Sequence[ShardRecord]) -> Place:
    return Place(**shards[-1]["read"]) if shards else Place()


def _another(folder: Path, what: str) -> MorphPieceError:
    return MorphPieceError(
        f"{folder} was started with another {what}; give the same as before, or choose a new folder"
    )


def _is_whole(folder: Path, shard: ShardRecord) -> bool:
    return all(
        (folder / name).is_file() and manifests.checksum(folder / name) == digest
        for name, digest in shard["sha256"].items()
    )


def _check_free_or_ours(
    folder: Path, copies: Mapping[str, bytes], first_ids: Callable[[], bytes]
) -> None:
    """With no sound manifest, files are written over only if they show that they are this job's."""
    path, first = folder / MANIFEST, shard_path(folder, 0)
    if first.is_file():
        start = first_ids()
        with reading(first), first.open("rb") as file:
            is_ours = bool(start) and file.read(len(start)) == start
        if is_ours and any(holds(folder / name, data) for name, data in copies.items()):
            warnings.warn(f"{path} is lost or damaged, so the job starts again", stacklevel=1)
            return
    others = [
        folder / name
        for name, data in copies.items()
        if (folder / name).exists() and not holds(folder / name, data)
    ]
    if taken := [*([path] if path.exists() else []), *shard_files(folder), *others]:
        raise MorphPieceError(f"{taken[0]} is not from this job; choose a new folder")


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
    kept += _read_again(shards[len(kept) :], reader, place_after(kept))
    names, new_names = ([file["name"] for file in each["input"]] for each in (old, job))
    if old["shards"] and not kept and names != new_names:
        raise _another(folder, "input")
    return kept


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
