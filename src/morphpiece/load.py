"""What a name stands for: a bundled tokenizer, a file or a folder. Nothing else decides that."""

from pathlib import Path
from typing import Literal, NamedTuple

from morphpiece import bundled
from morphpiece.errors import MorphPieceError
from morphpiece.io import container
from morphpiece.io.files import StrPath, reading

# Not tokenizer.json, which transformers would hand to its Rust backend.
TOKENIZER_FILE = "tokenizer.morphpiece"
PORTABLE_FILE = "tokenizer.json"

Kind = Literal["tokenizer", "table", "portable", "other", "missing"]


class Found(NamedTuple):
    kind: Kind
    """Any tokenizer.json counts as portable, and any file of our own format as a tokenizer."""
    path: Path
    """Of a folder, the tokenizer's file in it."""
    build: str | None = None
    """Which bundled one it is."""

    @property
    def files(self) -> list[Path]:
        """What loading it reads."""
        if self.kind == "portable":
            return [self.path, *self.path.parent.glob("tokenizer*")]
        return [self.path]


def find(name: StrPath, *, portable: bool = True) -> Found:
    """A file comes before a bundled name. A name that fits a tokenizer's folder too is refused.

    Without `portable`, a portable folder is of no use, and so no rival to a bundled name.
    """
    found = _on_disk(Path(name))
    build = bundled.build_named(name) if isinstance(name, str) else None
    if build is None or Path(name).is_file():
        return found
    path = bundled.build_file(build)
    if (found.kind == "portable" and portable) or (
        found.kind == "tokenizer"
        and container.stored_checksum(found.path) != container.stored_checksum(path)
    ):
        other = f"{build}-v1" if "-" not in build else build
        other = bundled.english_name(build).lower() if other == name else other
        way_out = f"{other} for the bundled one" if bundled.build_named(other) == build else ""
        raise MorphPieceError(
            f"{name} is a bundled name, and also a folder here; write ./{name} for the folder, "
            f"or {way_out or 'rename the folder'}"
        )
    return Found("tokenizer", path, build)


def model_file(name: StrPath) -> Path:
    """The file of the tokenizer or the table that has this name, for a job that needs morphemes."""
    found = find(name, portable=False)
    if found.build:
        return bundled.bundled_path(str(name))
    refuse_portable(name)
    if found.kind == "missing" and isinstance(name, str) and name.replace("-", "").isalnum():
        raise bundled.unknown_name(name)
    return found.path


def refuse_portable(path: StrPath) -> None:
    if _on_disk(Path(path)).kind == "portable":
        raise MorphPieceError(
            f"{path} is a portable tokenizer, which holds no morphemes; give its teacher here, or "
            "open it with morphpiece.portable.PortableTokenizer.load or transformers' AutoTokenizer"
        )


def _on_disk(path: Path) -> Found:
    with reading(path):
        if path.is_dir():
            inside = (path / TOKENIZER_FILE, path / PORTABLE_FILE)
            return next((_on_disk(each) for each in inside if each.is_file()), Found("other", path))
        if not path.is_file():  # a pipe can be read only once
            return Found("other" if path.exists() else "missing", path)
        with path.open("rb") as file:
            start = file.read(len(container.SQLITE_MAGIC))
    if start.startswith(container.MAGIC):
        return Found("tokenizer", path)
    if start == container.SQLITE_MAGIC:
        return Found("table", path)
    return Found("portable" if path.name == PORTABLE_FILE else "other", path)
