"""Does morphology help a language model on your corpus? Train one GPT-2 with several tokenizers.

Each is scored in bits per byte on held-out text, which neither the model nor its tokenizer has
seen: once after equal steps, and once after as much text as the first arm reads in them. A finished
run is kept in the output folder, so the same command resumes. It needs the extra `test-all`.
"""

from pathlib import Path
from typing import Any

import click

from bench.experiments.arms import ARMS, ArmTrainer
from bench.experiments.curves import draw_curves
from bench.experiments.runs import runs_in
from bench.experiments.text import Corpus, Experiment
from bench.experiments.text_run import Settings
from morphpiece import MorphPieceError, read_corpus

_COUNT = click.IntRange(min=1)
_USUAL_ARMS = ("bpe", "morphpiece", "keep-whole")


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("paths", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--table", required=True, help="A bundled language or a table file.")
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--arm", "arms", type=click.Choice(ARMS), multiple=True, default=_USUAL_ARMS)
@click.option("--seeds", type=_COUNT, default=2, help="How many runs each tokenizer gets.")
@click.option("--keep-whole", type=_COUNT, default=2000, help="For the arm keep-whole.")
@click.option("--curves", type=click.Path(dir_okay=False, path_type=Path), help="A PNG to draw.")
@click.option("--jobs", type=_COUNT, default=1, help="How many runs go side by side.")
@click.option("--threads", type=_COUNT, default=1, help="For each run.")
@click.option("--field", default="text", help="The text's field in JSON lines or Parquet.")
@click.option("--vocab-size", type=_COUNT, default=Settings.vocab_size)
@click.option("--layers", type=_COUNT, default=Settings.layers)
@click.option("--width", type=_COUNT, default=Settings.width)
@click.option("--context", type=_COUNT, default=Settings.context)
@click.option("--batch-size", type=_COUNT, default=Settings.batch_size)
@click.option("--steps", type=_COUNT, default=Settings.steps)
@click.option("--learning-rate", default=Settings.learning_rate)
@click.option("--bfloat16", is_flag=True, help="Faster on a CPU that has it. A GPU always uses it.")
def main(
    paths: tuple[str, ...],
    table: str,
    output: Path,
    arms: tuple[str, ...],
    seeds: int,
    keep_whole: int,
    curves: Path | None,
    jobs: int,
    threads: int,
    field: str,
    **options: Any,
) -> None:
    settings = Settings(**options)
    try:
        corpus = Corpus.of(read_corpus(paths, field=field))
        trainer = ArmTrainer(corpus.training, table, settings.vocab_size, keep_whole)
        with runs_in(output, jobs, threads) as runs:
            trained = [trainer.train(name) for name in dict.fromkeys(arms)]
            experiment = Experiment(runs, corpus, trained, settings, seeds)
            print(experiment.report())
        if curves:
            draw_curves({Path(paths[0]).name: experiment.results()}, curves)
    except (MorphPieceError, OSError) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
