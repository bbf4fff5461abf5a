"""Print the figures that the docs report, as Markdown.

DATA is a folder of public data; docs/evidence.md says what it holds. PARTS narrow a measurement
down to some of its languages or sections. `scripts/measure experiments --help` lists the
measurements that train models, and `evidence` writes all the tables into that page.
"""

from importlib import import_module
from pathlib import Path

import click

from morphpiece import MorphPieceError

_MODULES = {path.stem for path in Path(__file__).parent.glob("[a-z]*.py")}
_SHARED = {"common", "long_text", "plain_job", "speed_worker"}


@click.command(help=__doc__)
@click.argument("what", type=click.Choice(sorted(_MODULES - _SHARED)))
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1)
def main(what: str, data: Path, parts: tuple[str, ...]) -> None:
    try:
        import_module(f"bench.{what}").main(data, parts)
    except MorphPieceError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main(prog_name="scripts/measure")
