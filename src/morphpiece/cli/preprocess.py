"""The command that turns a corpus into training shards."""

from pathlib import Path
from typing import Any

import click

from morphpiece.cli.options import any_model_option, corpus_options, load_any_tokenizer
from morphpiece.cli.paths import CORPUS, Output
from morphpiece.io.files import check_writable_folder
from morphpiece.io.progress import showing_progress
from morphpiece.preprocess import SHARD_TOKENS
from morphpiece.preprocess import preprocess as write_shards
from morphpiece.preprocess.folder import MANIFEST, is_started
from morphpiece.preprocess.shards import DTYPES, FORMATS


def _written_over(folder: str) -> list[Path]:
    """Once a job has started, it tells its own files from its inputs itself."""
    return [] if is_started(Path(folder)) else [Path(folder, MANIFEST)]


@click.command(context_settings={"show_default": True})
@click.argument("inputs", type=CORPUS, nargs=-1, required=True)
@any_model_option
@click.option(
    "-o",
    "--output",
    type=Output(_written_over, check_writable_folder),
    required=True,
    metavar="DIR",
    help="The folder for the shards.",
)
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    default="megatron",
    help="Megatron's .bin and .idx, or flat .bin as nanoGPT reads it.",
)
@click.option("--end-of-text", default="<|endoftext|>", help="The token after each document.")
@click.option("--dtype", type=click.Choice(DTYPES), help="By default, the narrowest that fits.")
@click.option("--shard-tokens", default=SHARD_TOKENS, help="A shard ends when it has so many.")
@click.option("--skip-bad-records", is_flag=True, help="Report a bad record, and go on.")
@click.option("--threads", type=click.IntRange(1), help="By default, one for each core.")
@corpus_options
def preprocess(inputs: tuple[str, ...], model: str, output: str, **options: Any) -> None:
    """Turn text, JSON Lines and Parquet into training shards. Run it again to resume.

    A shard ends with the document that fills it, and a document must fit in memory. Only one job
    at a time can use a folder.

    A second run first reads every input for its checksum. It makes a missing or damaged file
    again, with the shards after it, and after a bad record is mended it keeps the shards whose
    documents are the same. It leaves other files and an edited tokenizer_config.json alone.

    It refuses another tokenizer or option. It refuses changed input if the job was finished, or if
    the first changed shard would lose most of its documents.
    """
    with showing_progress():
        manifest = write_shards(inputs, load_any_tokenizer(model), output, **options)
    skipped = f"; {manifest['skipped']:,} bad records skipped" if manifest["skipped"] else ""
    click.echo(
        f"{output} holds {manifest['documents']:,} documents and {manifest['tokens']:,} tokens "
        f"in {len(manifest['shards']):,} shards{skipped}.",
        err=True,
    )
