"""Reading and replacing files, with errors that name the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morphpiece.errors import MorphPieceError

StrPath = str | os.PathLike[str]


@contextmanager
def reading(path: StrPath) -> Iterator[Path]:
    """Report an operating-system error inside the block as a failure to read `path`."""
    try:
        yield Path(path)
    except BrokenPipeError:
        raise  # only writing gives this
    except OSError as error:
        raise MorphPieceError(f"cannot read {path}: {error.strerror or error}") from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` once the block has written it whole."""
    target = Path(path)
    check_writable(path)
    try:
        if target.exists() and not target.is_file():
            yield target  # a pipe or a device is written to, never replaced
            return
        target = target.resolve()  # replace a link's file, not the link
        temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        temporary.touch(exist_ok=False)
        try:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise MorphPieceError(f"cannot write {path}: {error.strerror or error}") from error


def check_writable(path: StrPath) -> None:
    """Fail before long work, not after it."""
    target = Path(path)
    if target.is_dir():
        raise MorphPieceError(f"cannot write {path}: it is a folder; give a file name")
    if not target.exists() and not os.access(target.resolve().parent, os.W_OK):
        raise MorphPieceError(f"cannot write {path}: its folder is missing or read-only")
