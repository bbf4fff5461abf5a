"""Reading and writing files, with errors that name the file, and the rule that nothing is lost.

An output never replaces an input or a redirected stream. A file that the user names replaces only
an earlier output of its kind. In a folder, we touch only what an earlier run of ours put there and
nobody has edited since. Several outputs appear together or not at all.
"""

import errno
import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from morphpiece.errors import MorphPieceError

StrPath = str | os.PathLike[str]

RECORD = "morphpiece.sha256"
"""In an output folder, the checksums of the files that we wrote, as `sha256sum` prints them."""
PARTIAL = ".partial"
"""The suffix of the folder in which an output is written until it is whole."""
STREAMS = ("standard input", "standard output", "standard error")

# How each kind of output starts.
_KINDS = {
    "tokenizer": rb'morphpiece\r\n(?!.{8}\{"kind": "analyzer")',
    "analyzer": rb'morphpiece\r\n.{8}\{"kind": "analyzer"',
    "table": rb"SQLite format 3\0",
    "model": rb"GGUF",
    "page": rb"\s*<!doctype html>.{0,200}default-src 'none'",
    "grammar": rb"# A grammar that morphpiece ",
    "transducer": rb"0\t[\d.e-]+(\n|\t@0@\t@0@\t)|@0@\t0\n",
    "vocabulary": rb"(?:[^ \n]+ \d+\n){8}|(?:[^ \n]+ \d+\n)*\Z",
    "report": rb"(?:\xef\xbb\xbf)?file[\t,]line[\t,]reason[\t,]row\r?\n",
    "sheet": rb"[^\t\n \0]+\t[^\t\n]+\n|\xef\xbb\xbf[^\n ]+,[^\n]+\n|PK\x03\x04.{26}docProps/",
}
_TELLING_BYTES = 1 << 13
_NEW_TABLE_CHANGES = 4  # SQLite counts transactions in its header, and saving a table takes four
_MAX_LINKS = 40
_WINDOWS = os.name == "nt"
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)  # in seconds


class _Change(NamedTuple):
    target: Path
    new: Path | None
    """None removes the target."""
    old: Path
    """Where the target is kept until every change has been made."""


class _Pending(NamedTuple):
    changes: list[_Change]
    cleanup: ExitStack


_pending: ContextVar[_Pending | None] = ContextVar("pending", default=None)


def path_list(paths: StrPath | Iterable[StrPath] | None) -> list[StrPath]:
    """What an argument that takes one path or several was given."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def matching(pattern: StrPath, folder: Path | None = None) -> list[str]:
    """The names that a glob fits, in the same order on every system."""
    import glob

    names = glob.glob(os.fspath(pattern), root_dir=folder, recursive=True)  # noqa: PTH207
    return sorted(names, key=lambda name: name.replace(os.sep, "/"))


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader of our output has gone, which Windows calls an invalid argument."""
    is_invalid = error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (_WINDOWS and is_invalid)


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


def checksum(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def together() -> Iterator[None]:
    """What the block writes appears when it has ended well, and otherwise not at all."""
    with _gathering():
        yield


@contextmanager
def replacing(path: StrPath, *, ours: bool = False) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` once the block has written it whole.

    With `ours`, the caller knows that what is there may go. A pipe, a device or an open descriptor
    such as /dev/stdout is written to, never replaced.
    """
    check_writable(path)
    with writing(path) as given:
        if _is_stream(given):
            with _pouring(given) as temporary:
                yield temporary
            return
        target = Path(os.path.realpath(path))  # replace a link's file, not the link
        with _gathering() as pending:
            folder = pending.cleanup.enter_context(_partial_folder(target))
            temporary, old = folder / target.name, target.stat() if target.exists() else None
            temporary.touch(0o600 if old else 0o666)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            if not ours:
                _check_may_replace(given, temporary)
            if old:
                _keep_permissions(old, temporary)
            pending.changes.append(_Change(target, temporary, folder / folder.name))


@contextmanager
def making_folder(folder: Path) -> Iterator[None]:
    """A folder that this had to make goes again if the block leaves it empty."""
    check_writable_folder(folder)
    with ExitStack() as cleanup:
        with writing(folder):
            for each in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
                each.mkdir(exist_ok=True)
                cleanup.callback(_remove_if_empty, each)
        yield


def write_files(folder: StrPath, files: Mapping[str, bytes | Path | None]) -> None:
    """Write or copy them all or none, over whatever is there. None removes a file."""
    import shutil

    with writing(folder) as path, _gathering() as pending:
        pending.cleanup.enter_context(making_folder(path))
        for name, content in files.items():
            if content is None:
                aside = pending.cleanup.enter_context(_partial_folder(path / name))
                pending.changes.append(_Change(path / name, None, aside / aside.name))
                continue
            with replacing(path / name, ours=True) as temporary:
                if isinstance(content, bytes):
                    temporary.write_bytes(content)
                else:
                    shutil.copyfile(content, temporary)


class OutputFolder(NamedTuple):
    """A folder in which a job writes `names`, and keeps a record of what it wrote."""

    path: Path
    names: tuple[str, ...]
    is_unrecorded_output: Callable[[Path], bool] = lambda path: False
    """Whether a file is as a run that kept no record left it."""
    remedy: str = "move it away, or choose another folder"

    def check(self, inputs: Iterable[StrPath] = ()) -> None:
        """Fail before long work, not after it."""
        check_writable_folder(self.path)
        inputs = list(inputs)
        for name in self.names:
            check_not_an_input(self.path / name, inputs)
        self._checked_record({})

    def write(self, files: Mapping[str, bytes | Path]) -> None:
        """All or none. An earlier run's file of another of the `names` is removed."""
        digests = {
            name: hashlib.sha256(data).hexdigest() if isinstance(data, bytes) else checksum(data)
            for name, data in files.items()
        }
        record = self._checked_record(digests)
        stale = [name for name in self.names if name not in files and (self.path / name).exists()]
        record = {name: record[name] for name in record if name not in stale} | digests
        lines = "".join(f"{record[name]}  {name}\n" for name in sorted(record))
        write_files(self.path, {**dict.fromkeys(stale), **files, RECORD: lines.encode()})

    def _checked_record(self, coming: Mapping[str, str]) -> dict[str, str]:
        with reading(self.path / RECORD) as path:
            lines = path.read_text("utf-8", "replace").splitlines() if path.exists() else []
        record = {line[66:]: line[:64] for line in lines}
        if not all(re.fullmatch("[0-9a-f]{64}  .+", line) for line in lines):
            raise _refusal(path, "it is damaged, or not ours", self.remedy)
        for name in (*self.names, *coming):
            if not os.path.lexists(path := self.path / name):
                continue
            _check_not_redirected(path)
            if path.is_symlink() or not path.is_file():
                raise _refusal(path, "it is a link, or no ordinary file", self.remedy)
            is_known = checksum(path) in (record.get(name), coming.get(name))
            if not is_known and not self.is_unrecorded_output(path):
                cause = "it has been edited" if name in record else "no earlier run left it so"
                raise _refusal(path, cause, self.remedy)
        return record


def check_output(path: StrPath, kind: str | None = None, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse before long work what `replacing` would refuse after it. `kind` is one of `_KINDS`."""
    check_not_an_input(path, inputs)
    check_writable(path)
    if not _is_stream(Path(path)):
        _check_kind(Path(path), {kind} if kind else set(_KINDS))


def check_writable(path: StrPath) -> None:
    with writing(path) as target:
        if target.is_dir():
            raise _refusal(path, "it is a folder", "give a file name")
        if _is_stream(target):
            return
        _check_not_redirected(path)
        if _WINDOWS and target.exists() and not os.access(target, os.W_OK):
            raise _refusal(path, "it is read-only")  # which there forbids replacing it
        folder = Path(os.path.realpath(target)).parent
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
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


def is_same_file(first: StrPath | int, second: StrPath | int) -> bool:
    """Under any spelling, link or descriptor. Never a pipe or a device, which keeps nothing."""
    try:
        one, other = os.stat(first), os.stat(second)  # noqa: PTH116  (a Path is no descriptor)
    except (OSError, ValueError):
        return False
    if not (os.path.samestat(one, other) and stat.S_ISREG(one.st_mode)):
        return False
    if one.st_ino:
        return True
    if isinstance(first, int) or isinstance(second, int):  # some network drives number no file
        return first == second
    return real_name(first) == real_name(second)


def real_name(path: StrPath) -> str:
    """The same for every spelling of a path, whether or not the file exists."""
    return os.path.normcase(os.path.realpath(path))


def _refusal(path: StrPath, cause: str, remedy: str = "choose another output") -> MorphPieceError:
    return MorphPieceError(f"cannot write {path}: {cause}; {remedy}")


def _check_not_redirected(path: StrPath) -> None:
    for descriptor, stream in enumerate(STREAMS):
        if is_same_file(path, descriptor):
            raise _refusal(path, f"it is also {stream}")


def _start_of(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(_TELLING_BYTES)


def _kinds_of(start: bytes) -> set[str]:
    return {kind for kind, pattern in _KINDS.items() if re.match(pattern, start, re.DOTALL)}


def _is_sorted(sheet: bytes) -> bool:
    """As an export is, and a lexicon that a person keeps seldom is."""
    separator = b"," if sheet.startswith(b"\xef\xbb\xbf") else b"\t"
    rows = sheet.removeprefix(b"\xef\xbb\xbf").split(b"\n")[:-1]
    words = [row.partition(separator)[0] for row in rows if not row.startswith((b"'", b'"'))]
    return sheet.startswith(b"PK\x03") or words == sorted(words)


def _check_kind(path: Path, kinds: set[str]) -> None:
    if not path.exists() or not (start := _start_of(path)):
        return
    remedy = "choose another output, or remove it first"
    shared = kinds & _kinds_of(start)
    if not shared or (shared == {"sheet"} and not _is_sorted(start)):
        raise _refusal(path, "it holds something else than an earlier output of this kind", remedy)
    if "table" in shared and (
        int.from_bytes(start[24:28]) != _NEW_TABLE_CHANGES or b"morphemes" not in start
    ):
        raise _refusal(path, "it has been edited", f"keep such edits as overrides, and {remedy}")


def _check_may_replace(path: Path, new: Path) -> None:
    if not path.exists() or not path.stat().st_size:
        return
    if path.stat().st_size == new.stat().st_size and checksum(path) == checksum(new):
        return
    _check_kind(path, kinds := _kinds_of(_start_of(new)))
    if "grammar" in kinds:  # it is written to be corrected
        raise _refusal(path, "it may hold your corrections", "remove it first, or use --grammar")


@contextmanager
def _gathering() -> Iterator[_Pending]:
    if pending := _pending.get():
        yield pending
        return
    with ExitStack() as cleanup:
        pending = _Pending([], cleanup)
        cleanup.callback(_pending.reset, _pending.set(pending))
        yield pending
        _commit(pending.changes)


def _commit(changes: list[_Change]) -> None:
    with ExitStack() as undo:
        for target, new, old in changes:
            with writing(target):
                if len(changes) > 1 and not target.exists():
                    undo.callback(target.unlink, missing_ok=True)
                elif len(changes) > 1 or new is None:
                    undo.callback(_put_back, old, target)
                    try:
                        old.hardlink_to(target)  # so that the name is never missing
                    except OSError:
                        _rename(target, old)
                if new:
                    _rename(new, target)
                else:
                    target.unlink(missing_ok=True)
        undo.pop_all()


def _rename(old: Path, new: Path) -> None:
    """Windows refuses while either is open, as a new file briefly is in a virus scanner."""
    for pause in (*_PAUSES, None):
        try:
            old.replace(new)
            return
        except PermissionError as error:
            if not _WINDOWS:
                raise
            if pause is None:
                cause = "it is open in a program, or protected; close it there"
                raise PermissionError(error.errno, cause) from error
            time.sleep(pause)


def _put_back(old: Path, target: Path) -> None:
    with suppress(FileNotFoundError):
        _rename(old, target)


@contextmanager
def _partial_folder(target: Path) -> Iterator[Path]:
    """A folder, so that whatever a writer puts beside its file goes with it."""
    import shutil

    folder = target.with_name(f"{target.name[:50]}.{os.urandom(4).hex()}{PARTIAL}")
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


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


def _keep_permissions(old: os.stat_result, new: Path) -> None:
    if os.name == "posix":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(new, owner, group)
    new.chmod(stat.S_IMODE(old.st_mode))
