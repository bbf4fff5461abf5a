"""The output folder's record of what was asked for and what is done."""

import hashlib
import json
from pathlib import Path
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import reading, replacing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Manifest = dict[str, Any]

_SHARD_KEYS = {"documents", "tokens", "sha256", "read"}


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


def started(job: Manifest) -> Manifest:
    return {"format_version": FORMAT_VERSION, **job, "complete": False, "shards": []}


def save(folder: Path, manifest: Manifest) -> None:
    for total in ("documents", "tokens"):
        manifest[total] = sum(shard[total] for shard in manifest["shards"])
    manifest["checksum"] = _own_checksum(manifest)
    with replacing(folder / MANIFEST, ours=True) as temporary:
        temporary.write_text(json.dumps(manifest, indent=2, sort_keys=True) + "\n", "utf-8")


def load(folder: Path) -> Manifest | None:
    """None if it is missing or damaged, or is another program's."""
    path = folder / MANIFEST
    if not path.exists():
        return None
    with reading(path):
        data = path.read_bytes()
    try:
        manifest: Manifest = json.loads(data)
        is_newer = manifest["format_version"] > FORMAT_VERSION
        is_whole = (
            manifest["format_version"] >= 1
            and manifest.keys() >= {"tokenizer", "input", "complete"}
            and all(shard.keys() >= _SHARD_KEYS for shard in manifest["shards"])
            and manifest.get("checksum") in (None, _own_checksum(manifest))
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if is_newer:
        raise MorphPieceError(f"{path} has a newer format; upgrade morphpiece")
    return manifest if is_whole else None


def _own_checksum(manifest: Manifest) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
