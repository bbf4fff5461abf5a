"""Measuring the tables of docs/evidence.md again, each with the command that stands above it."""

import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from morphpiece import MorphPieceError

_ROOT = Path(__file__).parents[2]
_PAGE = _ROOT / "docs/evidence.md"
_TABLE = r"(?:^\|.*\n)+"
_MEASURED = re.compile(rf"`scripts/measure ([^`]+)`:\n\n({_TABLE})", re.M)


def with_new_tables(page: str, output_of: Callable[[str], str | None]) -> str:
    """Each table becomes the first that its command prints. With no output, it stays."""

    def renewed(found: re.Match[str]) -> str:
        if (output := output_of(found[1])) is None:
            return found[0]
        if not (table := re.search(_TABLE, output, re.M)):
            raise MorphPieceError(f"scripts/measure {found[1]} printed no table")
        return found[0].removesuffix(found[2]) + table[0]

    return _MEASURED.sub(renewed, page)


def main(data: Path, parts: Sequence[str]) -> None:
    commands = [command for command, _ in _MEASURED.findall(_PAGE.read_text("utf-8"))]
    names = [command.split()[0] for command in commands]
    if unknown := set(parts) - set(names):
        choices = ", ".join(dict.fromkeys(names))
        raise MorphPieceError(f"there is no part {min(unknown)}; choose from {choices}")
    for command, name in zip(commands, names, strict=True):
        if parts and name not in parts:
            continue
        words = [str(data) if word == "DATA" else word for word in command.split()]
        done = subprocess.run(
            [_ROOT / "scripts/measure", *words], stdout=subprocess.PIPE, encoding="utf-8"
        )
        if done.returncode:
            raise MorphPieceError(f"scripts/measure {command} failed; its table is as it was")
        # Some take hours, so each is saved as it comes.
        page = with_new_tables(_PAGE.read_text("utf-8"), {command: done.stdout}.get)
        _PAGE.write_text(page, "utf-8")
