"""The output folder's record of what was asked for and what is done."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.storage.files import reading, replacing

FORMAT_VERSION = 1
MANIFEST, TOKENIZER = "manifest.json", "tokenizer.morphpiece"

Manifest = dict[str, Any]


def checksum(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def described(path: Path) -> dict[str, Any]:
    """An input is known by its bytes, so it may be moved or copied between runs."""
    if not path.is_file():
        raise MorphPieceError(
            f"{path} is no regular file, so a job could not resume; save it first"
        )
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": checksum(path)}


def save(folder: Path, manifest: Manifest) -> None:
    manifest["documents"] = sum(shard["documents"] for shard in manifest["shards"])
    manifest["tokens"] = sum(shard["tokens"] for shard in manifest["shards"])
    with replacing(folder / MANIFEST) as temporary:
        temporary.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def resumed(folder: Path, job: Manifest) -> Manifest:
    """The folder's manifest, cut back to the shards that are whole, or a new one."""
    for leftover in folder.glob(".*.????????.tmp"):
        if leftover.name.startswith((".shard-", f".{MANIFEST}", f".{TOKENIZER}")):
            leftover.unlink()
    path = folder / MANIFEST
    if not path.exists():
        if (folder / TOKENIZER).exists() or any(folder.glob("shard-*")):
            raise MorphPieceError(
                f"{folder} has shards or a tokenizer already; choose a new folder"
            )
        return {"format_version": FORMAT_VERSION, **job, "complete": False, "shards": []}
    try:
        with reading(path):
            manifest: Manifest = json.loads(path.read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise MorphPieceError(f"{path} has a newer format; upgrade morphpiece")
        if changed := [key for key in job if manifest[key] != job[key]]:
            raise MorphPieceError(
                f"{folder} was started with another {changed[0].replace('_', '-')}; "
                "give the same as before, or choose a new folder"
            )
        shards = manifest["shards"]
        broken = (at for at, shard in enumerate(shards) if not _is_whole(folder, shard))
        if (first := next(broken, None)) is not None:
            manifest |= {"complete": False, "shards": shards[:first]}
    except MorphPieceError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MorphPieceError(f"{path} is damaged or not ours; choose a new folder") from error
    return manifest


def _is_whole(folder: Path, shard: dict[str, Any]) -> bool:
    return all(
        (folder / name).is_file() and checksum(folder / name) == digest
        for name, digest in shard["sha256"].items()
    )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and keep a second job out of it. A killed job's lock goes with it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MorphPieceError(f"cannot make the folder {folder}: {error.strerror}") from error
    if os.name != "posix":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise MorphPieceError(f"another job is writing to {folder}; wait for it") from None
        except OSError:
            pass  # some network file systems have no locks
        yield
    finally:
        os.close(descriptor)
