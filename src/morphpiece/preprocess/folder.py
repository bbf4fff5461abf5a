"""The output folder: its manifest, its lock, its copy of the tokenizer, and what in it is ours."""

import errno
import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import Annotated, Any

import msgspec
from filelock import FileLock, SoftFileLock, Timeout

from morphpiece.errors import MorphPieceError
from morphpiece.io import container
from morphpiece.io.auto_tokenizer import auto_tokenizer_files
from morphpiece.io.files import (
    PARTIAL,
    check_not_an_input,
    checksum,
    making_folder,
    reading,
    replacing,
    writing,
)
from morphpiece.load import TOKENIZER_FILE
from morphpiece.portable import PortableTokenizer
from morphpiece.portable.folder import CONFIG, TOKENIZER, config_file, output_folder, stored_config
from morphpiece.preprocess.shards import AnyTokenizer

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Manifest = dict[str, Any]

_SHARD = r"shard-\d{5,}\.(bin|idx)"
_LOCK = ".morphpiece.lock"
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)
_Count = Annotated[int, msgspec.Meta(ge=0)]
_Checksums = dict[Annotated[str, msgspec.Meta(pattern=f"^{_SHARD}$")], str]


class _Input(msgspec.Struct):
    name: str
    bytes: int
    sha256: str


class _Place(msgspec.Struct, forbid_unknown_fields=True):
    file: _Count
    records: _Count
    skipped: _Count


class _Shard(msgspec.Struct):
    documents: _Count
    tokens: _Count
    sha256: Annotated[_Checksums, msgspec.Meta(min_length=1)]
    read: _Place
    text_sha256: str = ""


class _Manifest(msgspec.Struct):
    """The shape of the file. Callers get it as plain data."""

    format_version: Annotated[int, msgspec.Meta(ge=1)]
    tokenizer: str
    format: str
    dtype: str
    end_of_text: int
    field: str
    document: str
    shard_tokens: int
    input: list[_Input]
    complete: bool
    shards: list[_Shard]
    encoding: str | None = None
    tokenizer_files: list[str] = []
    superseded: _Checksums = {}
    documents: _Count = 0
    tokens: _Count = 0
    skipped: _Count = 0
    checksum: str = ""


def not_ours(path: Path) -> MorphPieceError:
    return MorphPieceError(f"{path} is not from this job; move it away, or choose a new folder")


def described(path: Path) -> dict[str, Any]:
    """An input is known by its bytes, so it may be moved or copied between runs."""
    if not path.is_file():
        raise MorphPieceError(
            f"{path} is no regular file, so a job could not resume; save it first"
        )
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": checksum(path)}


def save_manifest(folder: Path, manifest: Manifest) -> None:
    for total in ("documents", "tokens"):
        manifest[total] = sum(shard[total] for shard in manifest["shards"])
    manifest["checksum"] = _own_checksum(manifest)
    with replacing(folder / MANIFEST, ours=True) as temporary:
        temporary.write_bytes(json.dumps(manifest, indent=2, sort_keys=True).encode() + b"\n")


def load_manifest(folder: Path) -> Manifest | None:
    """None if it is missing or damaged. Another program's, or an edited one, is refused."""
    with reading(folder / MANIFEST) as path:
        data = path.read_bytes() if path.exists() else b""
    try:
        manifest: Manifest = json.loads(data)
    except (ValueError, RecursionError):
        return None
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if not isinstance(version, int) or "shards" not in manifest:
        raise not_ours(path)
    is_intact = manifest.get("checksum") in (None, _own_checksum(manifest))
    if version > FORMAT_VERSION:
        raise MorphPieceError(f"{path} has a newer format; upgrade morphpiece")
    if manifest.keys() - set(_Manifest.__struct_fields__):
        raise MorphPieceError(f"{path} has been edited; move it away, or choose a new folder")
    try:
        msgspec.convert(manifest, _Manifest)
    except msgspec.ValidationError:
        return None
    return manifest if is_intact else None


def _own_checksum(manifest: Manifest) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number:05}.bin"


def shard_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("shard-*") if re.fullmatch(_SHARD, path.name))


def is_started(folder: Path) -> bool:
    return bool(shard_files(folder) or load_manifest(folder))


def without_outputs(files: Iterable[Path], folder: Path, copies: Mapping[str, bytes]) -> list[Path]:
    """The output folder may lie inside an input folder. But no input may be written over."""
    outputs = [folder / name for name in (MANIFEST, *copies)] + shard_files(folder)
    place = folder.resolve()
    ours = {place / name for name, data in copies.items() if holds(folder / name, data)}
    ours |= {place / path.name for path in outputs} if is_started(folder) else set()
    inputs = [path for path in files if path.parent.resolve() / path.name not in ours]
    by_real_name = {path.resolve(): path for path in inputs}
    for output in outputs:
        if path := by_real_name.get(output.resolve()):
            check_not_an_input(output, [path])
    return inputs


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and keep a second job out of it."""
    with making_folder(folder), ExitStack() as stack:
        with writing(folder):
            try:
                _acquire(folder / _LOCK, stack)
            except Timeout as error:
                raise MorphPieceError(
                    f"another job is writing to {folder}; wait for it, "
                    f"or remove {error.lock_file} if that job is dead"
                ) from None
        yield


def _acquire(path: Path, stack: ExitStack) -> None:
    """The system's lock ends with a killed job. Where there is none, a file marks the folder."""
    try:
        stack.enter_context(FileLock(path, timeout=0))
    except (NotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise
        stack.enter_context(SoftFileLock(f"{path}.held", timeout=0))
    stack.callback(_remove_lock_file, path)


def _remove_lock_file(path: Path) -> None:
    with suppress(OSError):  # on Windows it is still open, and filelock removes it
        if not path.stat().st_size:  # else it is filelock's own mark
            path.unlink()


def tokenizer_files(tokenizer: AnyTokenizer, end_of_text: str) -> dict[str, bytes]:
    """With these, `AutoTokenizer` opens the folder, and knows what ends a document."""
    if not isinstance(tokenizer, PortableTokenizer):
        return {TOKENIZER_FILE: tokenizer._data, **auto_tokenizer_files(end_of_text)}
    config = stored_config(tokenizer._files, "the tokenizer")
    if config.get("eos_token") == end_of_text:
        return tokenizer._files
    if config.get("bos_token") in (None, config.get("eos_token")):
        config["bos_token"] = end_of_text
    config = {"tokenizer_class": "PreTrainedTokenizerFast", **config, "eos_token": end_of_text}
    return tokenizer._files | {CONFIG: config_file(config)}


def holds(path: Path, data: bytes) -> bool:
    with reading(path):
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def copies_to_write(
    folder: Path, tokenizer: AnyTokenizer, copies: Mapping[str, bytes], manifest: Manifest
) -> dict[str, bytes]:
    """Those that are missing or damaged. Settings that a user has edited stay as they are."""
    listed = manifest.get("tokenizer_files", [TOKENIZER_FILE])
    wanted = {}
    for name, data in copies.items():
        with reading(folder / name) as path:
            found = path.read_bytes() if path.exists() else None
        if found == data or (found is not None and name not in listed):
            continue
        if path.is_symlink():
            raise not_ours(path)
        if found is None or _is_damaged(found, data) or _is_uncorrected(path, tokenizer):
            wanted[name] = data
        elif path.stem == "tokenizer":  # it would not give the shards' ids
            raise not_ours(path)
        else:
            warnings.warn(f"{path} differs, and stays; delete it to get a new copy", stacklevel=1)
    return wanted


def _is_uncorrected(path: Path, tokenizer: AnyTokenizer) -> bool:
    """Earlier releases copied a portable tokenizer's roles, whatever ended the documents."""
    if path.name != CONFIG or not isinstance(tokenizer, PortableTokenizer):
        return False
    is_as_distilled = output_folder(path.parent, tokenizer._files[TOKENIZER]).is_unrecorded_output
    return holds(path, tokenizer._files.get(CONFIG, b"")) or is_as_distilled(path)


def _is_damaged(found: bytes, data: bytes) -> bool:
    if data.startswith(container.MAGIC):  # nobody edits that by hand
        return hashlib.sha256(found[:-32]).hexdigest() != container.checksum(found)
    return data.startswith(found)


def check_may_replace(folder: Path, checksums: Mapping[str, str], manifest: Manifest) -> None:
    """A new shard replaces only one that the manifest has given up, or the same bytes."""
    for name, digest in checksums.items():
        path = folder / name
        known = (digest, manifest.get("superseded", {}).get(name))
        if path.is_symlink() or (path.exists() and checksum(path) not in known):
            raise not_ours(path)


def superseded_files(folder: Path, manifest: Manifest) -> list[str]:
    """The shards that were given up, and that no new one has replaced."""
    listed = {name for shard in manifest["shards"] for name in shard["sha256"]}
    return [
        name
        for name, digest in manifest.get("superseded", {}).items()
        if name not in listed and (folder / name).is_file() and checksum(folder / name) == digest
    ]


def remove_temporaries(folder: Path, copies: Iterable[str]) -> None:
    """A killed job's. Earlier releases hid them."""
    names = "|".join([_SHARD, *map(re.escape, (MANIFEST, *copies))])
    with writing(folder):
        for path in folder.iterdir():
            if re.fullmatch(rf"({names})\.[0-9a-f]{{8}}{PARTIAL}", path.name):
                rmtree(path)
            elif re.fullmatch(rf"\.({names})\.[0-9a-f]{{8}}\.tmp", path.name):
                path.unlink()
