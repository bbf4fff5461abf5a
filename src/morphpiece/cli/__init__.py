"""The `morphpiece` command. It mirrors the library."""

import io
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import is_closed_pipe

# A command's module is imported only when it runs, so that `encode` starts quickly.
_COMMANDS = {
    "tokenize": "lines",
    "detokenize": "lines",
    "encode": "lines",
    "decode": "lines",
    "segment": "segment",
    "terms": "terms",
    "explain": "model",
    "info": "model",
    "vocab": "model",
    "languages": "model",
    "train": "train",
    "build": "build",
    "distil": "portable",
    "gguf": "portable",
    "table": "table",
    "analyzer": "analyzer",
    "preprocess": "preprocess",
    "evaluate": "evaluation",
    "compare": "evaluation",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"morphpiece.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        _keep_summaries_whole(command)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MorphPieceError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="morphpiece", prog_name="morphpiece")
def cli() -> None:
    """A lossless tokenizer that splits words into morphemes."""


def main() -> None:
    """Run the command. A user's mistake gets one line, and a closed pipe none."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, signal.SIGTERM)
        if signal.getsignal(number) is signal.SIG_DFL:  # unfinished outputs are then removed
            signal.signal(number, signal.default_int_handler)
    try:
        # On Windows, click would take a * or a ~ in the user's text for a file's name.
        status = cli.main(prog_name="morphpiece", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "morphpiece"
        status = _fail(f"{error.format_message()} See '{command} --help'.", error.exit_code)
    except click.ClickException as error:
        status = _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except MemoryError:
        status = _fail("out of memory", 1)
    except OSError as error:
        # Python flushes the output again as it exits, which would fail the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # The library names the files that it fails on, so what is left is standard output.
        cause = str(error) if error.filename else f"cannot write standard output: {error.strerror}"
        status = 1 if is_closed_pipe(error) else _fail(cause, 1)
    sys.exit(status if isinstance(status, int) else 0)


def _keep_summaries_whole(command: click.Command) -> None:
    """In a list of commands, click wraps a summary that it is given, but cuts one that it makes."""
    command.short_help = " ".join((command.help or "").partition("\n\n")[0].split())
    for each in getattr(command, "commands", {}).values():
        _keep_summaries_whole(each)


def _fail(message: str, status: int) -> int:
    click.echo("Error: " + " ".join(line.strip() for line in message.splitlines()), err=True)
    return status
