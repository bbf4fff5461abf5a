"""From a recipe to a table, and from the table to a tokenizer."""

import shutil
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from morphpiece.core.language import orthography
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import (
    StrPath,
    check_not_an_input,
    check_writable_folder,
    replacing,
)
from morphpiece.io.progress import without_collecting
from morphpiece.recipes.cache import cached, digest
from morphpiece.recipes.recipe import Recipe, read_recipe
from morphpiece.recipes.workspace import Workspace, files_of
from morphpiece.table.building.overrides import read_overrides
from morphpiece.table.building.plan import Plan
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.report import BuildReport, reporting
from morphpiece.table.rows import Row
from morphpiece.table.sources.listing import ReadOptions
from morphpiece.table.sources.sources import names_bundled_table, source_rows
from morphpiece.table.table import MorphTable, built_table, cut_down
from morphpiece.tokenizer import Tokenizer
from morphpiece.training.cased_counts import training_counts

STAGES = ("sources", "table", "tokenizer")
TABLE, TOKENIZER, REPORT, DROPPED = "table.db", "tokenizer.morphpiece", "report.txt", "dropped.tsv"
LEARNED_GRAMMAR = "learned-grammar.toml"
OUTPUTS = (TABLE, TOKENIZER, REPORT, DROPPED, LEARNED_GRAMMAR)

_UNCUT = "uncut.db"


def build(
    recipe: StrPath,
    folder: StrPath | None = None,
    *,
    until: str = "tokenizer",
    allow_code: bool = False,
) -> list[Path]:
    """Run a recipe, and give the files made. `folder` is by default `build`, beside the recipe.

    A stage runs only if something that it depends on has changed.
    """
    if until not in STAGES:
        raise MorphPieceError(f"until is {until!r}; choose from {', '.join(STAGES)}")
    read = read_recipe(recipe)
    if not allow_code and (coded := [each for each in read.ingredients if each.adapter]):
        raise MorphPieceError(
            f"{read.path}: {coded[0].place} runs the Python function {coded[0].adapter}; "
            "if you trust it, pass --allow-code"
        )
    output = read.path.parent / "build" if folder is None else Path(folder)
    workspace = Workspace(read, output / ".cache")
    _check_outputs(read, output, workspace.cache)
    if read.grammar:
        read_grammar(read.grammar)
    with without_collecting():
        sources = [path for name in read.sources for path in workspace.source_paths(name)]
        if until == "sources":
            return [path for path in sources if isinstance(path, Path)]
        tables = _stage(workspace, "table", _table_key(workspace), _make_table)
        made = list(_published(tables, output))
        if until == "tokenizer":
            key = _tokenizer_key(workspace, tables)
            made += _published(_stage(workspace, "tokenizer", key, _make_tokenizer), output)
    return made


def _check_outputs(recipe: Recipe, folder: Path, cache: Path) -> None:
    check_writable_folder(folder)
    inputs: list[StrPath] = [recipe.path, *recipe.overrides, *filter(None, [recipe.grammar])]
    inputs += [path for each in recipe.ingredients for path in files_of(each)]
    # A grammar is only written where the recipe gives none.
    names = [name for name in OUTPUTS if name != LEARNED_GRAMMAR or not recipe.grammar]
    for path in [*(folder / name for name in names), *cache.rglob("*")]:
        check_not_an_input(path, inputs)


def _stage(
    workspace: Workspace, name: str, key: str, make: Callable[[Workspace, Path], None]
) -> Path:
    return cached(workspace.cache / name, key + _library(), lambda to: make(workspace, to))


@cache
def _library() -> str:
    package = Path(__file__).parents[1]
    return digest("", sorted([*package.rglob("*.py"), *package.glob("t*/**/*.toml")]))


def _published(stage: Path, folder: Path) -> Iterator[Path]:
    for name in OUTPUTS:
        if (stage / name).exists():
            with replacing(folder / name) as temporary:
                shutil.copyfile(stage / name, temporary)
            yield folder / name


def _table_key(workspace: Workspace) -> str:
    recipe = workspace.recipe
    settings = recipe.language, recipe.entries, recipe.inner_characters, bool(recipe.grammar)
    files: list[StrPath] = [*recipe.overrides, *filter(None, [recipe.grammar])]
    return digest([settings, list(map(workspace.key, recipe.ingredients))], files)


def _make_table(workspace: Workspace, folder: Path) -> None:
    recipe = workspace.recipe
    overrides = read_overrides(recipe.overrides)
    plan = Plan.of(
        recipe.language,
        workspace.frequencies,
        overrides,
        grammar=read_grammar(recipe.grammar) if recipe.grammar else None,
        texts=workspace.lines(),
    )
    with reporting(folder / DROPPED) as report:
        uncut = built_table(_rows(workspace, report), report, plan, recipe.inner_characters)
    uncut.save(folder / _UNCUT)
    cut_down(uncut, recipe.entries, always=overrides.entries).save(folder / TABLE)
    (folder / REPORT).write_text(f"{report}\n", "utf-8")
    if report.grammar and not recipe.grammar:
        (folder / LEARNED_GRAMMAR).write_text(report.grammar, "utf-8")


def _rows(workspace: Workspace, report: BuildReport) -> Iterator[Row]:
    """Bundled tables come last, so that a user's own rows win."""
    sources = workspace.recipe.sources
    paths = [(path, sources[name]) for name in sources for path in workspace.source_paths(name)]
    for path, source in sorted(paths, key=lambda each: names_bundled_table(each[0])):
        options = ReadOptions(workspace.language, **({} if source.adapter else source.options))
        yield from source_rows(path, report, options, workspace.frequencies)


def _tokenizer_key(workspace: Workspace, tables: Path) -> str:
    recipe = workspace.recipe
    return digest([recipe.training, recipe.text_share, recipe.stand_in], [tables / ".key"])


def _make_tokenizer(workspace: Workspace, folder: Path) -> None:
    recipe, frequencies, tables = workspace.recipe, workspace.frequencies, folder.with_name("table")
    if not frequencies and not recipe.texts:
        raise MorphPieceError(
            f"{recipe.path}: a tokenizer needs frequencies or [texts]; add either, "
            "or pass --until table"
        )
    counts = None
    if frequencies:
        counts = training_counts(
            frequencies.shares,
            workspace.lines(),
            MorphTable.load(tables / _UNCUT),
            fold=frequencies.fold,
            capitalize=orthography(recipe.language).capitalized,
            text_share=recipe.text_share if recipe.texts else 0.0,
            stand_in=recipe.stand_in,
        )
    table = MorphTable.load(tables / TABLE)
    trained = Tokenizer.train(workspace.lines(), counts=counts, table=table, **recipe.training)
    trained.save(folder / TOKENIZER)
