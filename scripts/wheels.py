"""Build a wheel for each platform on one machine, with Zig's C compiler.

setuptools packs everything but the kernel, once. Each wheel is that, plus a kernel and its tags.
"""

import argparse
import base64
import hashlib
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
ABI = "cp311-abi3"
MAX_BYTES = 95_000_000  # PyPI takes 100 MB


class Platform(NamedTuple):
    target: str
    """Zig's name for it, with the oldest glibc or macOS that the tag promises."""
    tag: str


PLATFORMS = {
    "linux-x86_64": Platform("x86_64-linux-gnu.2.17", "manylinux2014_x86_64.manylinux_2_17_x86_64"),
    "linux-arm64": Platform(
        "aarch64-linux-gnu.2.17", "manylinux2014_aarch64.manylinux_2_17_aarch64"
    ),
    "macos-x86_64": Platform("x86_64-macos.11.0", "macosx_11_0_x86_64"),
    "macos-arm64": Platform("aarch64-macos.11.0", "macosx_11_0_arm64"),
    "windows-x86_64": Platform("x86_64-windows-gnu", "win_amd64"),
}

# Python's headers are the same everywhere but for this one, of which the stable ABI needs little.
PYCONFIG = """\
#pragma once
#include <sys/types.h>
#define HAVE_SSIZE_T 1
#define HAVE_WCHAR_H 1
#define SIZEOF_INT __SIZEOF_INT__
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG __SIZEOF_LONG_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__
#ifdef _WIN32
#define MS_WINDOWS 1
#define HAVE_DECLSPEC_DLL 1
#define Py_ENABLE_SHARED 1
#endif
"""


def zig(*arguments: str | Path) -> None:
    if subprocess.run([sys.executable, "-m", "ziglang", *arguments]).returncode:
        sys.exit(f"zig {arguments[0]} failed.")


def portable_headers(scratch: Path) -> Path:
    headers = Path(shutil.copytree(sysconfig.get_path("include"), scratch / "include"))
    (headers / "pyconfig.h").write_text(PYCONFIG, "ascii")
    return headers


def import_library(headers: Path) -> Path:
    """Windows must be told which DLL has Python's names. Only those that we use are kept."""
    text = " ".join(path.read_text("utf-8") for path in headers.glob("*.h"))
    names = sorted(set(re.findall(r"\b_?Py\w+", text)))
    listing, library = headers / "python3.def", headers / "python3.lib"
    listing.write_text("\n".join(["LIBRARY python3.dll", "EXPORTS", *names]), "ascii")
    zig("dlltool", "-m", "i386:x86-64", "-d", listing, "-l", library)
    return library


def compiled_kernel(platform: Platform, headers: Path) -> Path:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    (module,) = settings["tool"]["setuptools"]["ext-modules"]
    kernel = headers.with_name("_kernel.abi3.so")
    linking: list[str | Path] = []
    if "windows" in platform.target:
        kernel, linking = kernel.with_name("_kernel.pyd"), [import_library(headers)]
    elif "macos" in platform.target:
        linking = ["-undefined", "dynamic_lookup"]
    zig(
        *("cc", "-target", platform.target, "-mcpu=baseline", "-shared", "-s"),
        *("-Wall", "-Wextra", "-Werror", *module["extra-compile-args"], "-isystem", headers),
        *(ROOT / source for source in module["sources"]),
        *(*linking, "-o", kernel),
    )
    return kernel


def plain_wheel(scratch: Path) -> Path:
    """From a copy of the files that git tracks, so that nothing of an earlier build gets in."""
    source = scratch / "source"
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT).decode().split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), tracked):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, source / name)
    for path in source.glob("src/kernel/*.c"):  # the kernel is optional, so it is then left out
        path.unlink()
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", str(scratch)]
    done = subprocess.run(
        [*build, "--config-setting=--build-option=--compression=stored", source],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return next(scratch.glob("*.whl"))


class Wheel(NamedTuple):
    """An archive that lacks only what differs by platform, so that it is compressed just once."""

    archive: Path
    release: str
    record: str

    @classmethod
    def repacked(cls, plain: Path, level: int) -> "Wheel":
        archive, record = plain.with_suffix(".zip"), ""
        with zipfile.ZipFile(plain) as old, zipfile.ZipFile(archive, "w") as new:
            for name in old.namelist():
                if not name.endswith((".dist-info/WHEEL", ".dist-info/RECORD")):
                    record += _add(new, name, old.read(name), level)
        return cls(archive, "-".join(plain.name.split("-")[:2]), record)

    def completed(self, platform: Platform, kernel: Path, folder: Path) -> Path:
        tags = "".join(f"Tag: {ABI}-{tag}\n" for tag in platform.tag.split("."))
        about = f"Wheel-Version: 1.0\nGenerator: morphpiece\nRoot-Is-Purelib: false\n{tags}"
        info = f"{self.release}.dist-info"
        path = folder / f"{self.release}-{ABI}-{platform.tag}.whl"
        with zipfile.ZipFile(shutil.copyfile(self.archive, path), "a") as wheel:
            record = self.record + _add(wheel, f"morphpiece/{kernel.name}", kernel.read_bytes())
            record += _add(wheel, f"{info}/WHEEL", about.encode())
            _add(wheel, f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode())
        return path


def _add(wheel: zipfile.ZipFile, name: str, data: bytes, level: int = 6) -> str:
    """Returns the file's line of the RECORD."""
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o100644 << 16
    wheel.writestr(member, data, zipfile.ZIP_DEFLATED if level else zipfile.ZIP_STORED, level)
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def main() -> None:
    parser = argparse.ArgumentParser("build-wheels", description=__doc__)
    parser.add_argument("platforms", nargs="*", help=f"some of {', '.join(PLATFORMS)}; or all")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument("--uncompressed", action="store_true", help="quicker, for a test")
    given = parser.parse_args()
    if unknown := set(given.platforms) - set(PLATFORMS):
        parser.error(f"no platform {min(unknown)}; choose from {', '.join(PLATFORMS)}")
    given.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        headers = portable_headers(Path(scratch))
        wheel = Wheel.repacked(plain_wheel(Path(scratch)), 0 if given.uncompressed else 6)
        for name in given.platforms or PLATFORMS:
            platform = PLATFORMS[name]
            path = wheel.completed(platform, compiled_kernel(platform, headers), given.output)
            size = path.stat().st_size
            print(f"{name}\t{path}\t{size:,} bytes")
            if size >= MAX_BYTES and not given.uncompressed:
                sys.exit(f"A wheel must stay under {MAX_BYTES:,} bytes.")


if __name__ == "__main__":
    main()
