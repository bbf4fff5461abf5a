"""The command that writes index terms, or a dictionary of stems."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from morphpiece.cli.line_loop import by_words, each_line, line_options
from morphpiece.cli.options import corpus_options
from morphpiece.cli.paths import CORPUS, Input
from morphpiece.io.corpus import read_corpus
from morphpiece.load import find
from morphpiece.search import Terms, stem_dictionary
from morphpiece.search.dictionaries import SEPARATORS
from morphpiece.search.stemmer import SUFFIX

# `cats/dogs` is two words, but `3,5` and `24/7` are one each.
_BETWEEN_WORDS = re.compile(r"(?<!\d)[,/]|[,/](?!\d)")


def _model_files(name: str) -> list[Path]:
    path = find(name, portable=False).path
    return [path, path.with_suffix(SUFFIX)] if path.is_file() else []


@click.command()
@line_options
@click.option(
    "-m",
    "--model",
    type=Input(_model_files),
    required=True,
    metavar="MODEL",
    help="A language, such as finnish, or a tokenizer file.",
)
@click.option("--stems", is_flag=True, help="Print one stem for each word.")
@click.option(
    "--export",
    type=click.Choice(list(SEPARATORS)),
    help="Print a dictionary of stems for this engine instead.",
)
@click.option(
    "--corpus",
    type=CORPUS,
    multiple=True,
    help="Add its words to the dictionary. Repeat it for several.",
)
@corpus_options
def terms(
    text: tuple[str, ...],
    source: str | None,
    model: str,
    stems: bool,
    export: str | None,
    corpus: tuple[str, ...],
    **reading: Any,
) -> None:
    """Turn text into the terms that a search engine indexes."""
    if export and (text or source):
        raise click.UsageError("With --export, give each file of further words as --corpus FILE.")
    if corpus and not export:
        raise click.UsageError("--corpus goes with --export; for a file's terms, give -i FILE.")
    if not corpus and reading != {"field": "text", "document": "line", "encoding": None}:
        raise click.UsageError("--field, --document and --encoding go with --corpus.")
    terms_of = Terms(model)
    if export:
        texts = read_corpus(corpus, **reading) if corpus else ()
        sys.stdout.buffer.write(stem_dictionary(terms_of, export, texts=texts).encode())
        return

    def of_line(line: str) -> str:
        if not stems:
            return " ".join(terms_of(line))
        words = terms_of._scanner.chunks.findall(_BETWEEN_WORDS.sub(" ", line))
        return " ".join(filter(None, terms_of.stems(words)))

    convert = by_words(lambda lines: "\n".join(map(of_line, lines.split("\n"))))
    each_line(text, source, convert, in_blocks=True)
