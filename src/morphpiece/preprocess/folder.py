"""The output folder: which files in it are ours, its lock, and its copy of the tokenizer."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from morphpiece.errors import MorphPieceError
from morphpiece.io.auto_tokenizer import auto_tokenizer_files
from morphpiece.io.files import check_not_an_input, reading, replacing, writing
from morphpiece.load import TOKENIZER_FILE
from morphpiece.portable import PortableTokenizer
from morphpiece.preprocess.manifest import MANIFEST, Manifest
from morphpiece.preprocess.shards import AnyTokenizer

_SHARD = re.compile(r"shard-\d{5,}\.(bin|idx)")
_LOCK = ".lock"


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number:05}.bin"


def shard_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("shard-*") if _SHARD.fullmatch(path.name))


def tokenizer_files(tokenizer: AnyTokenizer, end_of_text: str) -> dict[str, bytes]:
    """With these, `AutoTokenizer` opens the folder."""
    if isinstance(tokenizer, PortableTokenizer):
        return tokenizer._files
    return {TOKENIZER_FILE: tokenizer._data, **auto_tokenizer_files(end_of_text)}


def without_outputs(files: Iterable[Path], folder: Path, copies: Iterable[str]) -> list[Path]:
    """The output folder may lie inside an input folder. But no input may be written over."""
    outputs = [folder / name for name in (MANIFEST, *copies)] + shard_files(folder)
    ours = {(folder.resolve(), path.name) for path in outputs if any(folder.glob("shard-*.bin"))}
    inputs = [path for path in files if (path.parent.resolve(), path.name) not in ours]
    by_real_name = {os.path.realpath(path): path for path in inputs}
    for output in outputs:
        if path := by_real_name.get(os.path.realpath(output)):
            check_not_an_input(output, [path])
    return inputs


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and keep a second job out of it. A killed job's lock goes with it."""
    with ExitStack() as stack:
        # Some network file systems have no locks.
        with writing(folder), suppress(NotImplementedError):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(folder / _LOCK, timeout=0))
            except Timeout:
                raise MorphPieceError(f"another job is writing to {folder}; wait for it") from None
        yield


def holds(path: Path, data: bytes) -> bool:
    with reading(path):
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def restore_copies(folder: Path, copies: Mapping[str, bytes], manifest: Manifest) -> None:
    """Write those that are missing or damaged. A user's own file of such a name stays."""
    ours = manifest.get("tokenizer_files", [TOKENIZER_FILE])
    for name, data in copies.items():
        if not (holds(folder / name, data) if name in ours else (folder / name).exists()):
            with replacing(folder / name, ours=True) as temporary:
                temporary.write_bytes(data)


def remove_leftovers(folder: Path, copies: Iterable[str], manifest: Manifest) -> None:
    """A killed job's temporary files, and the shards beyond the manifest's last."""
    starts = tuple(f".{name}" for name in ("shard-", MANIFEST, *copies))
    listed = {name for shard in manifest["shards"] for name in shard["sha256"]}
    with writing(folder):
        for path in folder.glob(".*.????????.tmp"):
            if path.name.startswith(starts):
                path.unlink()
        for path in shard_files(folder) if manifest["complete"] else ():
            if path.name not in listed:
                path.unlink()
