"""The commands that look inside a tokenizer."""

import json
from collections.abc import Iterator

import click

from morphpiece import bundled
from morphpiece.analysis import Explanation
from morphpiece.cli.options import any_model_option, load_any_tokenizer, load_table, model_option
from morphpiece.cli.paths import MODEL
from morphpiece.table.table import MorphTable
from morphpiece.table.workbench.linting import source_rows
from morphpiece.tokenizer import Tokenizer


@click.command()
@click.argument("words", nargs=-1, required=True)
@model_option
@click.option(
    "--table", type=MODEL, help="The table that the tokenizer was trained on, to show source rows."
)
def explain(words: tuple[str, ...], tokenizer: Tokenizer, table: str | None) -> None:
    """Show how words are split: the route, the source and the alternatives."""
    rows = load_table(table) if table else None
    for word in (word for argument in words for word in argument.split()):
        click.echo(word)
        for label, value in _facts(tokenizer.explain(word), rows):
            click.echo(f"  {label:<13}{value}")


def _facts(explanation: Explanation, table: MorphTable | None) -> Iterator[tuple[str, str]]:
    analysis = explanation.analysis
    yield "tokens", " ".join(explanation.tokens)
    yield "morphemes", " ".join(analysis.morphemes)
    yield "route", analysis.source
    if explanation.entry is not None:
        source = explanation.entry_source
        yield "entry", f"{explanation.entry}, from {source}" if source else explanation.entry
        for at, row in enumerate(source_rows(table, explanation.entry) if table else ()):
            yield "" if at else "rows", row
    if explanation.note:
        yield "note", explanation.note
    for at, (alternative, cost) in enumerate(explanation.alternatives):
        yield "" if at else "alternatives", f"{' '.join(alternative.morphemes)}  (cost {cost:.1f})"


@click.command()
@any_model_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def info(model: str, as_json: bool) -> None:
    """Show a tokenizer's settings and sizes."""
    tokenizer = load_any_tokenizer(model)
    if as_json:
        click.echo(json.dumps(tokenizer.info(), ensure_ascii=False, indent=2))
        return
    for name, value in tokenizer.info().items():
        if isinstance(value, dict):
            value = ", ".join(f"{count} {kind}" for kind, count in value.items() if count)
        elif isinstance(value, list):
            value = " ".join(value) or None
        click.echo(f"{name:<16}{'none' if value is None else value}")


@click.command()
@any_model_option
def vocab(model: str) -> None:
    """List every id and its token."""
    tokenizer = load_any_tokenizer(model)
    click.echo("\n".join(f"{at}\t{token}" for token, at in tokenizer.vocab().items()))


@click.command()
@click.option("--newest", is_flag=True, help="List only each language's latest build.")
def languages(newest: bool) -> None:
    """List the bundled tokenizers, and mark the newest of each language."""
    latest = bundled.languages(newest=True)
    for name in bundled.languages(newest=newest):
        cells = name, bundled.english_name(name)
        click.echo("\t".join((*cells, "newest") if name in latest else cells))
