"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from morphpiece.cli.paths import MODEL
from morphpiece.io.corpus import DOCUMENTS
from morphpiece.load import find, model_file
from morphpiece.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morphpiece.portable import PortableTokenizer
    from morphpiece.table.table import MorphTable

Command = TypeVar("Command", bound=Callable[..., Any])


def load_tokenizer(name: str) -> Tokenizer:
    return Tokenizer.load(model_file(name))


def load_any_tokenizer(name: str) -> "Tokenizer | PortableTokenizer":
    if (found := find(name)).kind != "portable":
        return load_tokenizer(name)
    from morphpiece.portable import PortableTokenizer

    return PortableTokenizer.load(found.path)


def load_table(name: str) -> "MorphTable":
    from morphpiece.table.table import MorphTable

    if find(name, portable=False).build:
        return MorphTable.from_pretrained(name)
    return MorphTable.load(model_file(name))


def whole_counts(path: str, encoding: str | None, columns: str | None) -> dict[str, int]:
    """The file of `--counts`."""
    from morphpiece.table.sources.frequencies import word_counts

    counts: dict[str, int] = {}
    for word, count in word_counts(path, encoding=encoding, columns=columns):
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
        required=True,
        type=MODEL,
        metavar="MODEL",
        callback=lambda _context, _option, name: load_tokenizer(name),
        help="A language, such as finnish, or a tokenizer file.",
    )(command)


def encoding_option(command: Command) -> Command:
    """Passes `encoding`, which holds for every text file that the command reads."""
    return click.option("--encoding", help="For text that is not Unicode, as in cp1252.")(command)


def count_columns_option(command: Command) -> Command:
    """Passes `count_columns`."""
    text = "Where a file of counts has them, as in word=2,count=3."
    return click.option("--count-columns", metavar="COLUMNS", help=text)(command)


def any_model_option(command: Command) -> Command:
    """Passes `model`, a name for `load_any_tokenizer`."""
    return click.option(
        "-m",
        "--model",
        type=MODEL,
        required=True,
        metavar="MODEL",
        help="A language, such as finnish, a tokenizer file or a portable folder.",
    )(command)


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
