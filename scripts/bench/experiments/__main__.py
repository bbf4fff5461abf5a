"""Train the models of docs/evidence.md, and print their tables as Markdown.

A finished run is kept, so the same command resumes.
"""

import os
from pathlib import Path

import click

from bench.experiments import addition
from bench.experiments.arms import NGRAM_ARMS, ArmTrainer
from bench.experiments.curves import draw_curves
from bench.experiments.runs import Runs, runs_in
from bench.experiments.text import Corpus, Experiment, summary
from bench.experiments.text_run import Settings
from morphpiece import MorphPieceError, read_corpus

_ROOT = Path(__file__).parents[3]
_SMALL = Settings(layers=2, width=64, batch_size=8, steps=2000, learning_rate=5e-3)
_LARGE = Settings(layers=4, width=192, batch_size=8, steps=3600, learning_rate=2e-3)
_CONTROLS = ("bpe", "unigram", "no-table", "strict", "portable", "morphpiece")
_PARTS = {
    "eng": ("English", "eng", _SMALL, _CONTROLS + NGRAM_ARMS),
    "hun": ("Hungarian", "hun", _SMALL, _CONTROLS + NGRAM_ARMS),
    "tur": ("Turkish", "tur", _SMALL, _CONTROLS),
    "large": ("English, larger", "eng", _LARGE, ("bpe", "portable", "morphpiece")),
}
_COUNT = click.IntRange(min=1)
_seeds_option = click.option("--seeds", type=_COUNT, default=2, help="Runs for each tokenizer.")


@click.group(help=__doc__, context_settings={"show_default": True})
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default=_ROOT / "build" / "experiments",
    help="The folder for finished runs and the picture.",
)
@click.option("--jobs", type=_COUNT, default=os.cpu_count(), help="How many runs go side by side.")
@click.pass_context
def main(context: click.Context, output: Path, jobs: int) -> None:
    context.obj = context.with_resource(runs_in(output, jobs))


@main.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", type=click.Choice(list(_PARTS)), nargs=-1)
@_seeds_option
@click.pass_obj
def language_model(runs: Runs, data: Path, parts: tuple[str, ...], seeds: int) -> None:
    """Train the same GPT-2 on DATA/text with each tokenizer, and draw language-model.png."""
    experiments = {}
    try:
        for title, language, settings, arms in (_PARTS[part] for part in parts or _PARTS):
            corpus = Corpus.of(read_corpus([data / "text" / f"{language}.txt.gz"]))
            trainer = ArmTrainer(corpus.training, f"{language}-v2", settings.vocab_size)
            experiments[title] = Experiment(runs, corpus, map(trainer.train, arms), settings, seeds)
    except (MorphPieceError, OSError) as error:
        raise click.ClickException(str(error)) from error
    print(f"{summary(experiments)}\n")
    for title, experiment in experiments.items():
        print(f"### {title}\n\n{experiment.report()}\n", flush=True)
    results = {title: experiment.results() for title, experiment in experiments.items()}
    draw_curves(results, runs.folder / "language-model.png")


@main.command()
@_seeds_option
@click.pass_obj
def arithmetic(runs: Runs, seeds: int) -> None:
    """Train the same GPT-2 on addition with each value of `digits`."""
    print(addition.report(runs, addition.Settings(), seeds))


if __name__ == "__main__":
    main(prog_name="scripts/measure experiments")
