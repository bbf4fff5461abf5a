"""The commands that build and curate tables."""

import sys
import warnings
from typing import Any

import click

from morphpiece.analyzer import Analyzer
from morphpiece.cli.options import corpus_options, count_columns_option, encoding_option, load_table
from morphpiece.cli.paths import CORPUS, INPUT, MODEL, Input, Output, expanded
from morphpiece.io.corpus import read_corpus
from morphpiece.io.files import StrPath, check_output, together
from morphpiece.io.progress import showing_progress
from morphpiece.io.sheets import check_is_no_sheet, tsv_line
from morphpiece.table import workbench
from morphpiece.table.grammar.reading import grammar_file
from morphpiece.table.sources import FORMAT_NAMES
from morphpiece.table.sources.packaged import package_of
from morphpiece.table.sources.sources import source_files
from morphpiece.table.table import MorphTable
from morphpiece.table.workbench.exporting import exported_rows
from morphpiece.table.workbench.induction import TRAINING_TYPES
from morphpiece.table.workbench.morphynet import BASE_URL, TIMEOUT_SECONDS


def _check_table_output(path: StrPath) -> None:
    check_is_no_sheet(path)
    check_output(path, "table")


def _source_files(name: str) -> list[StrPath]:
    return [file for source in expanded(name) for file in source_files(source)]


_language = click.option("-l", "--language", required=True, help="An ISO 639 code, such as eng.")
_output = click.option(
    "-o",
    "--output",
    type=Output(check=_check_table_output),
    required=True,
    metavar="TABLE",
    help="Where to save it.",
)
_inner_characters = click.option(
    "--inner-characters", metavar="TEXT", help="What else than letters may stand inside a word."
)


@click.group(context_settings={"show_default": True})
def table() -> None:
    """Build, check and curate tables. TABLE is a table file or a bundled language."""


@table.command()
@click.argument("sources", type=Input(_source_files), nargs=-1, required=True)
@_language
@_output
@click.option(
    "--frequencies", type=INPUT, metavar="FILE", help="Words and their counts, or wordfreq:LANG."
)
@count_columns_option
@click.option(
    "--overrides", type=INPUT, multiple=True, metavar="FILE", help="Corrections, which always win."
)
@click.option(
    "--grammar",
    type=Input(lambda name: [grammar_file(name)]),
    help="A bundled language or a TOML file. Without it, one is learned.",
)
@click.option(
    "--save-grammar", type=Output(kind="grammar"), help="Write the grammar here, to correct it."
)
@click.option("--max-entries", type=click.IntRange(1), help="Keep only the most useful words.")
@click.option("--format", type=click.Choice(FORMAT_NAMES), help="In place of the guess.")
@click.option("--columns", help="As in word=A,segmentation=C or lemma=2,form=1.")
@encoding_option
@_inner_characters
@click.option("--skip-bad-rows", is_flag=True, help="Drop a broken row, and go on.")
@click.option(
    "--dropped",
    type=Output(kind="report"),
    metavar="FILE",
    help="List the dropped rows, with file and line.",
)
def build(sources: tuple[str, ...], output: str, **options: Any) -> None:
    """Build a table from word lists, treebanks, other tables and bundled languages.

    A source may also be Hunspell's .dic file, simplemma:LANG, or an analyzer's output.

    Segmentations may be joined by a space, +, |, / or -. A row with a mark of doubt or age, as in
    *lurked, is dropped. Of a Hunspell dictionary that makes over 300,000 forms, those that the
    frequencies list are kept, or else the shortest. An analyzer's output may come from lt-proc,
    lt-expand, flookup, or HFST's lookup, proc and fst2strings, but not from Constraint Grammar.
    """
    with showing_progress(), together():
        built = MorphTable.build([each for name in sources for each in expanded(name)], **options)
        built.save(output)
    click.echo(f"{built.report}\nSaved {len(built):,} entries to {output}.", err=True)


@table.command()
@click.argument("name", type=MODEL, metavar="TABLE")
@click.option(
    "-o",
    "--output",
    type=Output(kind="sheet"),
    metavar="FILE",
    help="A .tsv, .csv or .xlsx file to write.",
)
def export(name: str, output: str | None) -> None:
    """Print each word and its morphemes, sorted."""
    if output:
        workbench.export(load_table(name), output)
    else:
        sys.stdout.writelines(map(tsv_line, exported_rows(load_table(name))))


@table.command()
@click.argument("corpus", type=CORPUS, nargs=-1, required=True)
@_language
@_output
@click.option("--annotations", type=INPUT, metavar="FILE", help="A few words that you have split.")
@click.option("--types", default=TRAINING_TYPES, help="How many frequent words to train on.")
@click.option("--seed", default=0, help="The same seed gives the same table.")
@_inner_characters
@corpus_options
def induce(
    corpus: tuple[str, ...],
    output: str,
    field: str,
    document: str,
    encoding: str | None,
    **options: Any,
) -> None:
    """Learn a table from plain text, with Morfessor."""
    with showing_progress():
        induced = workbench.induce(
            read_corpus(corpus, field=field, document=document, encoding=encoding),
            encoding=encoding,
            **options,
        )
        induced.save(output)
    click.echo(f"Saved {len(induced):,} entries to {output}.", err=True)


@table.command()
@click.argument("corpus", type=CORPUS, nargs=-1, required=True)
@_language
@click.option("--limit", type=click.IntRange(0), help="How many words to list.")
@click.option("--counts", is_flag=True, help="Print each word's count too, for --frequencies.")
@click.option("--capitalised", is_flag=True, help="Add each word with a capital, to find names.")
@_inner_characters
@corpus_options
def words(
    corpus: tuple[str, ...],
    counts: bool,
    field: str,
    document: str,
    encoding: str | None,
    **options: Any,
) -> None:
    """List the words of a corpus or of wordfreq:LANG, the commonest first."""
    is_packaged = len(corpus) == 1 and package_of(corpus[0])
    with showing_progress(sys.stderr.isatty()):
        listed = workbench.words(
            corpus[0]
            if is_packaged
            else read_corpus(corpus, field=field, document=document, encoding=encoding),
            **options,
        )
    rows = ((word, str(count))[: 1 + counts] for word, count in listed.items())
    sys.stdout.writelines(map(tsv_line, rows))


@table.command()
@click.argument("language")
@click.option("--base-url", default=BASE_URL, help="A mirror of MorphyNet's repository.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=TIMEOUT_SECONDS,
    help="Seconds to wait for an answer.",
)
def download(language: str, base_url: str, timeout: float) -> None:
    """Fetch MorphyNet's files into the cache, and print their paths.

    It takes those of commit 378144f6. It has been run only against a local mirror.
    """
    with showing_progress():
        paths = workbench.download(language, base_url=base_url, timeout=timeout)
    if len(paths) == 1:
        warnings.warn(f"MorphyNet has no inflections for {language}; add UniMorph's", stacklevel=1)
    click.echo("\n".join(map(str, paths)))


@table.command()
@click.argument("name", type=MODEL, metavar="TABLE")
@click.option("--strict", is_flag=True, help="Exit with status 1 if anything is found.")
def lint(name: str, strict: bool) -> None:
    """Find splits that do not spell their word, collisions and one-off affixes."""
    findings = workbench.lint(load_table(name))
    sys.stdout.writelines(f"{finding}\n" for finding in findings)
    click.echo(f"{len(findings):,} found.", err=True)
    if strict and findings:
        raise click.exceptions.Exit(1)


@table.command()
@click.argument("corpus", type=CORPUS, nargs=-1, required=True)
@click.option(
    "--table", "name", type=MODEL, required=True, metavar="TABLE", help="The table to check."
)
@click.option(
    "--analyzer", type=INPUT, metavar="FILE", help="Take the proposals from this analyzer."
)
@click.option("--limit", type=click.IntRange(0), default=100, help="How many words to list.")
@corpus_options
def missing(
    corpus: tuple[str, ...],
    name: str,
    analyzer: str | None,
    limit: int,
    field: str,
    document: str,
    encoding: str | None,
) -> None:
    """List the commonest words that a table lacks, as lines of an overrides file."""
    with showing_progress(sys.stderr.isatty()):
        proposals = workbench.missing(
            read_corpus(corpus, field=field, document=document, encoding=encoding),
            load_table(name),
            analyzer=Analyzer.load(analyzer) if analyzer else None,
            limit=limit,
        )
    sys.stdout.writelines(f"{proposal}\n" for proposal in proposals)


@table.command()
@click.argument("name", type=MODEL, metavar="TABLE")
def stats(name: str) -> None:
    """Count a table's entries, morphemes and sources."""
    click.echo(workbench.stats(load_table(name)))


@table.command()
@click.argument("old", type=MODEL)
@click.argument("new", type=MODEL)
def diff(old: str, new: str) -> None:
    """Show the entries that differ: - for the old table's, + for the new one's."""
    for word, before, after in workbench.diff(load_table(old), load_table(new)):
        for sign, morphemes in (("-", before), ("+", after)):
            if morphemes:
                click.echo(f"{sign} {word}\t{' '.join(morphemes)}")
