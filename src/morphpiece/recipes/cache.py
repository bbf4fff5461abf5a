"""Keeping what a stage has made until something that it depends on changes."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from morphpiece.io.files import StrPath, reading, writing


def digest(settings: object, files: Iterable[StrPath] = ()) -> str:
    """Of the settings' `repr` and the files' content."""
    total = hashlib.sha256(repr(settings).encode())
    for path in files:
        with reading(path), Path(path).open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def cached(folder: Path, key: str, make: Callable[[Path], None]) -> Path:
    """The folder, as `make` has filled it. A damaged or unfinished one is made again."""
    stamp = folder / ".key"

    def state() -> bytes:
        files = sorted(path for path in folder.iterdir() if path != stamp and path.is_file())
        return digest([key, [path.name for path in files]], files).encode()

    with writing(folder):
        if not stamp.is_file() or stamp.read_bytes() != state():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder)
            stamp.write_bytes(state())
    return folder
