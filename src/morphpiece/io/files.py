"""Reading and replacing files, with errors that name the file."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from morphpiece.errors import MorphPieceError

StrPath = str | os.PathLike[str]

_MAX_LINKS = 40


def path_list(paths: StrPath | Iterable[StrPath] | None) -> list[StrPath]:
    """What an argument that takes one path or several was given."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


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
def writing(path: StrPath) -> Iterator[Path]:
    """Report an operating-system error inside the block as a failure to write `path`."""
    try:
        yield Path(path)
    except OSError as error:
        raise MorphPieceError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` once the block has written it whole.

    A pipe, a device or an open descriptor such as /dev/stdout is written to, never replaced.
    """
    check_writable(path)
    finishing = _pouring if _is_stream(Path(path)) else _renaming
    with writing(path) as target, finishing(target) as temporary:
        yield temporary


def replace_together(folder: StrPath, files: Mapping[str, bytes]) -> None:
    """Write every file into `folder` before any takes its place. A new folder appears whole."""
    import shutil

    check_writable_folder(folder)
    with writing(folder) as path:
        if path.is_dir():
            with ExitStack() as stack:
                for name, data in files.items():
                    temporary = stack.enter_context(replacing(path / name))
                    temporary.write_bytes(data)
                    _flush(temporary)
            return
        target = Path(os.path.realpath(path))
        temporary = _temporary_beside(target)
        temporary.mkdir(parents=True)
        try:
            replace_together(temporary, files)
            temporary.rename(target)
        finally:
            shutil.rmtree(temporary, ignore_errors=True)


def check_writable(path: StrPath) -> None:
    """Fail before long work, not after it."""
    with writing(path) as target:
        if target.is_dir():
            raise MorphPieceError(f"cannot write {path}: it is a folder; give a file name")
        folder = Path(os.path.realpath(target)).parent
        if not _is_stream(target) and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise MorphPieceError(f"cannot write {path}: its folder is missing or read-only")


def check_writable_folder(path: StrPath) -> None:
    with writing(path) as target:
        nearest = next(each for each in (target, *target.absolute().parents) if each.exists())
        if not nearest.is_dir():
            raise MorphPieceError(f"cannot write {path}: {nearest} is a file; name a folder")
        if not os.access(nearest, os.W_OK):
            raise MorphPieceError(f"cannot write {path}: the folder {nearest} is read-only")


def check_not_an_input(output: StrPath, inputs: Iterable[StrPath]) -> None:
    for path in inputs:
        if is_same_file(output, path):
            alias = "an input" if str(path) == str(output) else f"the input {path}"
            raise MorphPieceError(f"cannot write {output}: it is {alias}; choose another output")


def is_same_file(first: StrPath, second: StrPath) -> bool:
    """Under any spelling or link. Never for a pipe or a device, which writing cannot erase."""
    try:
        return Path(first).samefile(second) and Path(first).is_file()
    except (OSError, ValueError):
        return False


def _temporary_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp")


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _is_stream(target: Path) -> bool:
    return _descriptor(target) is not None or (target.exists() and not target.is_file())


def _descriptor(path: Path) -> int | None:
    """The number behind /dev/stdout or /dev/fd/3. Opening those anew would undo a shell's `>>`."""
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _pouring(target: Path) -> Iterator[Path]:
    """Through a real file, since SQLite and zip must seek."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        temporary = Path(folder, "output")
        temporary.touch()
        yield temporary
        descriptor = _descriptor(target)
        with (
            temporary.open("rb") as content,
            target.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as out,
        ):
            shutil.copyfileobj(content, out)


@contextmanager
def _renaming(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))  # replace a link's file, not the link
    old = target.stat() if target.exists() else None
    temporary = _temporary_beside(target)
    temporary.touch(0o600 if old else 0o666, exist_ok=False)
    try:
        yield temporary
        _flush(temporary)
        if old:
            _keep_permissions(old, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _keep_permissions(old: os.stat_result, new: Path) -> None:
    if os.name == "posix":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(new, owner, group)
    new.chmod(stat.S_IMODE(old.st_mode))
