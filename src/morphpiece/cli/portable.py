"""The commands that make a portable tokenizer, and take its model to llama.cpp."""

from pathlib import Path
from typing import Any

import click

from morphpiece import portable
from morphpiece.cli.options import (
    corpus_options,
    count_columns_option,
    load_tokenizer,
    whole_counts,
)
from morphpiece.cli.paths import CORPUS, INPUT, MODEL, Input, Output
from morphpiece.io.corpus import read_corpus
from morphpiece.io.files import reading
from morphpiece.io.opening import decoded, not_text
from morphpiece.io.progress import showing_progress
from morphpiece.portable.folder import FILES, output_folder
from morphpiece.portable.gguf import CONVERTER, convert
from morphpiece.portable.patterns import DIGIT_MODES


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=CORPUS, nargs=-1)
@click.option(
    "-m",
    "--model",
    "teachers",
    type=MODEL,
    multiple=True,
    required=True,
    metavar="MODEL",
    help="The teacher: a bundled language or a tokenizer file. Repeat it for several.",
)
@click.option(
    "-o",
    "--output",
    type=Output(
        lambda folder: [Path(folder, name) for name in FILES],
        lambda folder: output_folder(folder).check(),
    ),
    required=True,
    metavar="FOLDER",
    help="Where to save it.",
)
@click.option("--counts", type=INPUT, help="Words and their counts, one pair a line.")
@count_columns_option
@click.option("--vocab-size", type=int, default=32_000, help="The ids, special tokens included.")
@click.option("--strict", is_flag=True, help="Split frequent words too, which lengthens text.")
@click.option("--digits", type=click.Choice(DIGIT_MODES), default="single", help="How they group.")
@click.option(
    "--special-token",
    "special_tokens",
    multiple=True,
    metavar="NAME",
    help="Repeat it for each. They replace the default ones.",
)
@click.option("--eos-token", metavar="NAME", help="The special token that ends a text.")
@click.option("--bos-token", metavar="NAME", help="The special token that starts a text.")
@click.option("--pad-token", metavar="NAME", help="The special token that pads a batch.")
@click.option("--chat-template", type=INPUT, metavar="FILE", help="A Jinja template for chats.")
@corpus_options
def distil(
    corpus: tuple[str, ...],
    teachers: tuple[str, ...],
    output: str,
    counts: str | None,
    count_columns: str | None,
    special_tokens: tuple[str, ...],
    chat_template: str | None,
    field: str,
    document: str,
    encoding: str | None,
    **options: Any,
) -> None:
    """Make a portable tokenizer: a stock byte-level BPE that cuts words where a teacher does.

    With several teachers, any table wins over any analyzer, and otherwise the earlier one wins.

    Special tokens take the last ids. Unless you name others, <|endoftext|> starts and ends a text,
    or else <s> and </s> do, and <|pad|> pads.
    """
    if not corpus and not counts:
        raise click.UsageError("Give a corpus or --counts.")
    with showing_progress():
        distilled = portable.distil(
            read_corpus(corpus, field=field, document=document, encoding=encoding),
            teacher=[load_tokenizer(name) for name in teachers],
            counts=whole_counts(counts, encoding, count_columns) if counts else None,
            special_tokens=special_tokens or None,
            chat_template=_template(chat_template, encoding) if chat_template else None,
            **options,
        )
    distilled.save(output)
    size = distilled.vocab_size
    filled = "" if size == options["vocab_size"] else "; the corpus is too small for more"
    click.echo(f"Saved {size:,} ids to {output}{filled}.", err=True)
    if not distilled.info()["eos_token"]:
        click.echo("No token has the role of ending a text; name one with --eos-token.", err=True)


@click.command()
@click.argument("model", type=Input(lambda name: [name, *_model_files(name)]), metavar="FOLDER")
@click.argument("converter_options", nargs=-1, metavar="[-- OPTIONS]")
@click.option(
    "--llama-cpp",
    type=Input(lambda name: [name, Path(name, CONVERTER)]),
    required=True,
    metavar="FOLDER",
    help=f"llama.cpp's source, which has {CONVERTER}.",
)
@click.option(
    "-o", "--output", type=Output(kind="model"), required=True, help="The GGUF file to write."
)
def gguf(model: str, converter_options: tuple[str, ...], llama_cpp: str, output: str) -> None:
    """Convert a saved model that has a portable tokenizer, with llama.cpp's own converter.

    OPTIONS go to the converter, as in: -- --outtype f32
    """
    convert(model, llama_cpp, output, converter_options)
    click.echo(f"Wrote {output}.", err=True)


def _template(file: str, encoding: str | None) -> str:
    with reading(file) as path, path.open("rb") as stream:
        try:
            return decoded(stream, encoding, errors="strict").read()
        except UnicodeError as error:
            raise click.ClickException(f"{file}: {not_text(encoding or 'utf-8')}") from error


def _model_files(folder: str) -> list[Path]:
    return [path for path in Path(folder).glob("*") if path.suffix != ".gguf"]
