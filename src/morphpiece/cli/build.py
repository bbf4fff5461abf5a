"""The command that runs a recipe."""

from pathlib import Path

import click

from morphpiece import recipes
from morphpiece.cli.paths import INPUT, Output
from morphpiece.io.files import check_writable_folder
from morphpiece.io.progress import showing_progress
from morphpiece.recipes.stages import OUTPUTS, REPORT, STAGES


@click.command(context_settings={"show_default": True})
@click.argument("recipe", type=INPUT)
@click.option(
    "-o",
    "--output",
    type=Output(lambda folder: [Path(folder, name) for name in OUTPUTS], check_writable_folder),
    metavar="FOLDER",
    help="Where to write. By default it is the folder `build`, beside the recipe.",
)
@click.option("--until", type=click.Choice(STAGES), default=STAGES[-1], help="The last stage.")
@click.option("--allow-code", is_flag=True, help="Let the recipe run its Python adapters.")
def build(recipe: str, output: str | None, until: str, allow_code: bool) -> None:
    """Build a table and a tokenizer as a TOML file says, and print the files made."""
    with showing_progress():
        made = recipes.build(recipe, output, until=until, allow_code=allow_code)
    for path in made:
        if path.name == REPORT:
            click.echo(path.read_text("utf-8"), err=True, nl=False)
    click.echo("".join(f"{path}\n" for path in made), nl=False)
