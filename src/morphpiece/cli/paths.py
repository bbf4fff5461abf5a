"""The types of the arguments that name files. They keep every command from writing over an input.

Each value is compared with the others as it is parsed, so a clash is refused before any work.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

import click

from morphpiece.errors import MorphPieceError
from morphpiece.io.corpus import corpus_files
from morphpiece.io.files import (
    STREAMS,
    StrPath,
    check_not_an_input,
    check_output,
    is_same_file,
    matching,
    real_name,
)
from morphpiece.load import find

FilesOf = Callable[[str], Iterable[StrPath]]


@dataclass
class _Declared:
    inputs: list[tuple[FilesOf, str]] = field(default_factory=list)
    outputs: list[StrPath] = field(default_factory=list)

    @classmethod
    def of(cls, ctx: click.Context | None) -> "_Declared":
        return ctx.meta.setdefault(__name__, cls()) if ctx else cls()


class Input(click.ParamType):  # type: ignore[type-arg]  # generic only in the latest click
    """A name that is read. `files_of` gives the files behind it."""

    name = "file"

    def __init__(self, files_of: FilesOf = lambda name: [name]) -> None:
        self._files_of = files_of

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        check_not_printed_to(value)
        if any(map(_is_file, (1, 2))):
            for path in self._files_of(value):
                check_not_printed_to(path)
        declared = _Declared.of(ctx)
        declared.inputs.append((self._files_of, value))
        for output in declared.outputs:
            check_not_an_input(output, self._files_of(value))
        return value


class Output(click.ParamType):  # type: ignore[type-arg]  # generic only in the latest click
    """A name that is written. `files_of` gives the files that it stands for.

    `kind`, such as "tokenizer" or "table", refuses a file of another kind before the work.
    A folder has a `check` of its own.
    """

    name = "file"

    def __init__(
        self,
        files_of: FilesOf = lambda name: [name],
        check: Callable[[StrPath], None] | None = None,
        kind: str | None = None,
    ) -> None:
        self.files_of, self._check, self._kind = files_of, check, kind

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        declared = _Declared.of(ctx)
        for path in self.files_of(value):
            for files_of, name in declared.inputs:
                check_not_an_input(path, files_of(name))
            if any(_would_be_one_file(path, other) for other in declared.outputs):
                raise MorphPieceError(f"cannot write {path} twice; give each output its own name")
            declared.outputs.append(path)
        _after_parsing(ctx, lambda: self._check_replaceable(value))
        return value

    def _check_replaceable(self, name: str) -> None:
        if self._check:
            self._check(name)
        else:
            for path in self.files_of(name):
                check_output(path, self._kind)


def _after_parsing(ctx: click.Context | None, check: Callable[[], None]) -> None:
    """So that an input is named as one, and nobody is told to remove it. click has no such hook."""
    if ctx is None or (run := ctx.command.callback) is None:
        check()
        return

    def checked_run(**values: object) -> object:
        check()
        return run(**values)

    ctx.command = copy(ctx.command)
    ctx.command.callback = checked_run


def check_not_printed_to(name: StrPath) -> None:
    """The shell's `>> name` would make a command write to what it reads. "-" is standard input."""
    printed = [number for number in (1, 2) if is_same_file(number, 0 if name == "-" else name)]
    if 2 in printed and os.fstat(2).st_size:  # the refusal itself must not be added to it
        os.dup2(os.open(os.devnull, os.O_WRONLY) if 1 in printed else 1, 2)
    if printed:
        raise MorphPieceError(
            f"{STREAMS[printed[0]]} goes to a file that is also an input; choose another output"
        )


def _is_file(descriptor: int) -> bool:
    return is_same_file(descriptor, descriptor)


def _would_be_one_file(first: StrPath, second: StrPath) -> bool:
    if Path(first).exists():
        return is_same_file(first, second)
    return real_name(first) == real_name(second)


def expanded(name: str) -> list[str]:
    """The files that a pattern fits, since the shells of Windows leave that to the program."""
    return [name] if os.path.lexists(name) else matching(name) or [name]


def _corpus_files(name: str) -> Iterable[StrPath]:
    with suppress(MorphPieceError):  # reading it will say what is wrong
        return corpus_files(name)
    return []


INPUT = Input()
CORPUS = Input(_corpus_files)
MODEL = Input(lambda name: find(name, portable=False).files)
"""A tokenizer or a table: a bundled language, a file or a portable folder."""
