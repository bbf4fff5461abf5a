"""Registry packages, pinned by version and hash, fetched with each registry's own client."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from morphpiece.errors import MorphPieceError
from morphpiece.recipes.workspace import Workspace

_CACHE = Path(__file__).resolve().parents[2] / ".cache" / "packages"
_PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


@dataclass(frozen=True)
class Package:
    name: str
    registry: Literal["pypi", "debian", "npm"]
    version: str
    sha256: str
    platform: str = ""
    """Which of a release's wheels is meant, where it has one for each platform."""


def pin(context: Workspace, name: str) -> Package:
    if name not in context.recipe.packages:
        raise MorphPieceError(f"{context.recipe.path} pins no package {name}; add it")
    return Package(name, **context.recipe.packages[name])


def package_folder(context: Workspace, name: str) -> Path:
    """The folder with a pinned package's files, fetched on first use."""
    return _unpacked(pin(context, name), _CACHE)


def make_importable(context: Workspace, *names: str) -> None:
    """Put pinned packages on the import path. Name their dependencies too."""
    folders = (str(package_folder(context, name)) for name in names)
    sys.path[:0] = [folder for folder in folders if folder not in sys.path]


def _unpacked(package: Package, cache: Path) -> Path:
    folder = cache / f"{package.name.replace('/', '-')}-{package.sha256[:12]}"
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            archive = _download(package, Path(scratch))
            _verify(package, archive)
            _unpack(package, archive, Path(scratch, "files"))
            if not folder.is_dir():  # another build may have fetched it meanwhile
                Path(scratch, "files").rename(folder)
    return folder


def _download(package: Package, folder: Path) -> Path:
    name, version = package.name, package.version
    wheel = ["--platform", package.platform, "--python-version", "3.11"] if package.platform else []
    commands = {
        "pypi": [*_PIP, "download", "--no-deps", *wheel, f"{name}=={version}"],
        "debian": ["apt-get", "download", f"{name}={version}"],
        "npm": ["npm", "pack", f"{name}@{version}"],
    }
    _run(package, commands[package.registry], folder)
    (archive,) = folder.iterdir()
    return archive


def _verify(package: Package, archive: Path) -> None:
    with archive.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != package.sha256:
        raise MorphPieceError(
            f"{archive.name} has the sha256 {found}, not the pinned {package.sha256!r}; "
            "check the package before you change the pin"
        )


def _unpack(package: Package, archive: Path, folder: Path) -> None:
    if archive.suffix == ".whl":
        shutil.unpack_archive(archive, folder, "zip")
    elif package.registry == "npm":
        shutil.unpack_archive(archive, folder, "gztar", filter="data")
    elif package.registry == "debian":
        _run(package, ["dpkg-deb", "--extract", archive.name, folder.name], archive.parent)
    else:
        command = [*_PIP, "install", "--no-deps", "--target", folder.name, archive.name]
        _run(package, command, archive.parent)


def _run(package: Package, command: list[str], folder: Path) -> None:
    if not shutil.which(command[0]):
        raise MorphPieceError(f"fetching {package.name} needs {command[0]}; install it")
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise MorphPieceError(f"cannot fetch {package.name} {package.version}: {cause}")
