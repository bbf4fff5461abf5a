"""Options that several commands share."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from morphpiece.cli.paths import MODEL, is_bundled, names_a_file
from morphpiece.corpus import DOCUMENTS
from morphpiece.errors import MorphPieceError
from morphpiece.storage.container import read_bytes
from morphpiece.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morphpiece.portable import PortableTokenizer
    from morphpiece.table.table import MorphTable

Command = TypeVar("Command", bound=Callable[..., Any])


def load_tokenizer(name: str) -> Tokenizer:
    """A bundled language or a file."""
    _refuse_portable(name)
    return Tokenizer.load(name) if names_a_file(name) else Tokenizer.from_pretrained(name)


def load_any_tokenizer(name: str) -> "Tokenizer | PortableTokenizer":
    """Or a portable folder."""
    from morphpiece.portable import PortableTokenizer

    return PortableTokenizer.load(name) if _names_portable(name) else load_tokenizer(name)


def load_table(name: str) -> "MorphTable":
    """A bundled language or a file."""
    from morphpiece.table.table import MorphTable

    _refuse_portable(name)
    return MorphTable.load(name) if names_a_file(name) else MorphTable.from_pretrained(name)


def _names_portable(name: str) -> bool:
    path = Path(name)
    if path.name == "tokenizer.json":
        return not (path.is_file() and read_bytes(path).startswith((b"morphpiece", b"SQLite")))
    if not (path / "tokenizer.json").is_file():
        return False
    if not names_a_file(name) and is_bundled(name):
        warnings.warn(
            f"took {name} for the bundled one; write ./{name} for the folder", stacklevel=1
        )
        return False
    return True


def _refuse_portable(name: str) -> None:
    if _names_portable(name):
        raise MorphPieceError(
            f"{name} is a portable tokenizer, which holds no morphemes; give its teacher here, "
            "or run it with tokenizers, tiktoken or llama.cpp"
        )


def whole_counts(path: str, encoding: str | None, columns: str | None) -> dict[str, int]:
    """The file of `--counts`."""
    from morphpiece.table.readers.frequencies import word_counts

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
        default="eng",
        metavar="MODEL",
        help="A bundled name, a tokenizer file or a portable folder.",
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
