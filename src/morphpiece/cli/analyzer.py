"""The commands that make analyzers and exchange them with OpenFst."""

import click

from morphpiece.analyzer import Analyzer
from morphpiece.analyzer.att import read_machine
from morphpiece.analyzer.att_import import Marks, import_machine
from morphpiece.cli.options import encoding_option, load_table
from morphpiece.cli.paths import INPUT, MODEL, Output
from morphpiece.core.language import language_code
from morphpiece.io.progress import showing_progress

_output = click.option(
    "-o",
    "--output",
    type=Output(kind="analyzer"),
    required=True,
    metavar="FILE",
    help="Where to save it.",
)


@click.group(context_settings={"show_default": True})
def analyzer() -> None:
    """Train, import and export finite-state analyzers."""


@analyzer.command()
@click.argument("table", type=MODEL)
@_output
def train(table: str, output: str) -> None:
    """Learn an analyzer from a table file or a bundled language."""
    with showing_progress():
        Analyzer.train(load_table(table)).save(output)


@analyzer.command("import")
@click.argument("path", type=INPUT, metavar="ATT_FILE")
@click.option("-l", "--language", required=True, help="An ISO 639 code, such as eng.")
@click.option("--suffix-mark", multiple=True, default=["+"], help="It stands before a suffix.")
@click.option("--prefix-mark", multiple=True, help="It stands after a prefix.")
@click.option("--joint-mark", multiple=True, default=["#"], help="It stands between two stems.")
@encoding_option
@_output
def import_att(
    path: str,
    language: str,
    suffix_mark: tuple[str, ...],
    prefix_mark: tuple[str, ...],
    joint_mark: tuple[str, ...],
    encoding: str | None,
    output: str,
) -> None:
    """Read AT&T text from foma, HFST or pynini. Repeat a mark's option for several symbols.

    The transducer may run either way: the side that has the marks is the lexical one. A tag such
    as +Noun is dropped, unless it is named as a suffix mark.

    Paths with wildcards or spaces, and loops within one morpheme, are left out and counted. Flag
    diacritics and negative weights are refused, and so is a transducer whose morphemes take over
    5,000,000 steps to list.
    """
    code, marks = language_code(language), Marks.of(suffix_mark, prefix_mark, joint_mark)
    imported = import_machine(read_machine(path, encoding), marks, path)
    Analyzer(imported.transducer, code).save(output)
    click.echo(f"{'' if imported.is_whole else 'Warning: '}{imported.summary}.", err=True)


@analyzer.command()
@click.argument("path", type=INPUT, metavar="ANALYZER")
@click.option(
    "-o",
    "--output",
    type=Output(lambda name: [name, f"{name}.syms"], kind="transducer"),
    required=True,
    help="Where to write it.",
)
def export(path: str, output: str) -> None:
    """Write AT&T text, and beside it the symbol table FILE.syms.

    It leads from characters to whole morphemes, with tropical weights.
    """
    Analyzer.load(path).to_att(output)
