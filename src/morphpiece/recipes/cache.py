"""Keeping what a stage has made until something that it depends on changes."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import RECORD, OutputFolder, StrPath, checksum, writing

_STAMP = ".key"
_REMEDY = "move it away, or choose another folder"


def digest(settings: object, files: Iterable[StrPath] = ()) -> str:
    """Of the settings' `repr` and the files' content."""
    parts = [repr(settings), *(checksum(Path(path)) for path in files)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


@cache
def library_digest() -> str:
    package = Path(__file__).parents[1]
    return digest("", sorted([*package.rglob("*.py"), *package.glob("[ct]*/**/*.toml")]))


@dataclass(frozen=True)
class Stage:
    """A folder of the cache, and the files that it may hold."""

    folder: Path
    names: tuple[str, ...]

    def check(self, inputs: Iterable[StrPath] = ()) -> None:
        self._output().check(inputs)
        with writing(self.folder):
            is_ours = any((self.folder / name).exists() for name in (_STAMP, RECORD))
            if not is_ours and any(path.is_file() for path in self.folder.glob("*")):
                raise MorphPieceError(f"cannot write {self.folder}: no build made it; {_REMEDY}")

    def made(self, key: str, make: Callable[[Path], None]) -> list[Path]:
        """The files that `make` writes into the folder that it is given."""
        stamp = self.folder / _STAMP
        if not stamp.is_file() or stamp.read_bytes() != self._state(key, self.folder):
            self.check()
            with tempfile.TemporaryDirectory() as scratch:
                make(new := Path(scratch))
                files = {path.name: path for path in self._files(new)}
                self._output().write({**files, _STAMP: self._state(key, new)})
        return self._files(self.folder)

    def _files(self, folder: Path) -> list[Path]:
        return [folder / name for name in self.names if (folder / name).is_file()]

    def _state(self, key: str, folder: Path) -> bytes:
        files = self._files(folder)
        return digest([key, [path.name for path in files]], files).encode()

    def _output(self) -> OutputFolder:
        return OutputFolder(self.folder, (*self.names, _STAMP), self._is_from_release, _REMEDY)

    def _is_from_release(self, path: Path) -> bool:
        """Version 0.1 kept no record, only a stamp."""
        stamp = path.with_name(_STAMP)
        is_stamped = stamp.is_file() and stamp.stat().st_size == len(digest(""))
        return is_stamped and not path.with_name(RECORD).exists()
