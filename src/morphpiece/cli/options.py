"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from morphpiece.corpus import DOCUMENTS
from morphpiece.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morphpiece.table.table import MorphTable

Command = TypeVar("Command", bound=Callable[..., Any])


def load_tokenizer(name: str) -> Tokenizer:
    """A bundled language or a file."""
    return Tokenizer.load(name) if _is_file(name) else Tokenizer.from_pretrained(name)


def load_table(name: str) -> "MorphTable":
    """A bundled language or a file."""
    from morphpiece.table.table import MorphTable

    return MorphTable.load(name) if _is_file(name) else MorphTable.from_pretrained(name)


def _is_file(name: str) -> bool:
    return Path(name).is_file() or not name.replace("-", "").isalnum()


def model_option(command: Command) -> Command:
    """Passes `tokenizer`."""
    return click.option(
        "-m",
        "--model",
        "tokenizer",
        default="eng",
        show_default=True,
        metavar="MODEL",
        callback=lambda _context, _option, name: load_tokenizer(name),
        help="A bundled language or a tokenizer file.",
    )(command)


def corpus_options(command: Command) -> Command:
    """Passes `field` and `document`, for `read_corpus`."""
    field = click.option(
        "--field",
        default="text",
        show_default=True,
        help="Where a JSON Lines or Parquet record has its text.",
    )
    document = click.option(
        "--document",
        type=click.Choice(DOCUMENTS),
        default="line",
        show_default=True,
        help="What is one document in a text file.",
    )
    return field(document(command))
