"""The command behind scripts/build-bundled."""

from pathlib import Path

import click

from bundle.context import Workspace
from bundle.recipe import read_recipe
from bundle.stages import build_table, build_tokenizer
from morphpiece.errors import MorphPieceError
from morphpiece.progress import showing_progress, without_collecting

ROOT = Path(__file__).resolve().parents[2]


@click.command()
@click.argument("languages", nargs=-1, required=True)
@click.option(
    "--until",
    type=click.Choice(["sources", "table", "tokenizer"]),
    default="tokenizer",
    help="The last stage to run.",
)
@click.option(
    "--keep-table", is_flag=True, help="Do not build a table again for a change in the library."
)
def main(languages: tuple[str, ...], until: str, keep_table: bool) -> None:
    """Rebuild bundled tokenizers from their recipes, and print the files made."""
    try:
        for language in languages:
            context = Workspace(read_recipe(ROOT / "morphtables" / language), ROOT / ".cache")
            with showing_progress(), without_collecting():
                made = _build(context, until, keep_table)
            print(*made, sep="\n")
    except MorphPieceError as error:
        raise click.ClickException(str(error)) from error


def _build(context: Workspace, until: str, keep_table: bool) -> list[Path]:
    if until == "sources":
        return [path for name in context.recipe.sources for path in context.source_files(name)]
    table = build_table(context, keep=keep_table)
    return [table] if until == "table" else [table, build_tokenizer(context, table)]


if __name__ == "__main__":
    main(prog_name="scripts/build-bundled")
