"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from morphpiece.cli.paths import MODEL, names_a_file
from morphpiece.corpus import DOCUMENTS
from morphpiece.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morphpiece.table.table import MorphTable

Command = TypeVar("Command", bound=Callable[..., Any])


def load_tokenizer(name: str) -> Tokenizer:
    """A bundled language or a file."""
    return Tokenizer.load(name) if names_a_file(name) else Tokenizer.from_pretrained(name)


def load_table(name: str) -> "MorphTable":
    """A bundled language or a file."""
    from morphpiece.table.table import MorphTable

    return MorphTable.load(name) if names_a_file(name) else MorphTable.from_pretrained(name)


def whole_counts(path: str, encoding: str | None) -> dict[str, int]:
    """The file of `--counts`."""
    from morphpiece.table.readers.counts import read_counts

    counts: dict[str, int] = {}
    for word, count in read_counts(path, encoding=encoding):
        if count != int(count):
            raise click.ClickException(
                f"{path}: {word!r} has the count {count}; give whole numbers"
            )
        counts[word] = counts.get(word, 0) + int(count)
    return counts


def model_option(command: Command) -> Command:
    """Passes `tokenizer`."""
    return click.option(
        "-m",
        "--model",
        "tokenizer",
        default="eng",
        show_default=True,
        type=MODEL,
        metavar="MODEL",
        callback=lambda _context, _option, name: load_tokenizer(name),
        help="A bundled language or a tokenizer file.",
    )(command)


def encoding_option(command: Command) -> Command:
    """Passes `encoding`, which holds for every text file that the command reads."""
    return click.option("--encoding", help="For text that is not Unicode, as in cp1252.")(command)


def corpus_options(command: Command) -> Command:
    """Passes `field`, `document` and `encoding`, for `read_corpus`."""
    field = click.option(
        "--field",
        default="text",
        show_default=True,
        help="The field or column that holds a record's text.",
    )
    document = click.option(
        "--document",
        type=click.Choice(DOCUMENTS),
        default="line",
        show_default=True,
        help="What is one document in a text file.",
    )
    return field(document(encoding_option(command)))
