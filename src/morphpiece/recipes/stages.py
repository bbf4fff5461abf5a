"""From a recipe to a table, from the table to a tokenizer, and from that to a stemmer."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from morphpiece.core.language import orthography
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import RECORD, OutputFolder, StrPath, checksum
from morphpiece.io.progress import without_collecting
from morphpiece.io.settings import mistake
from morphpiece.recipes.cache import Stage, digest
from morphpiece.recipes.recipe import Adapter, Recipe, read_recipe
from morphpiece.recipes.workspace import Workspace
from morphpiece.search.learning import learn_stemmer
from morphpiece.search.stemmer import SUFFIX, Stemmer
from morphpiece.table.building.overrides import read_overrides
from morphpiece.table.clitics import NO_CLITICS
from morphpiece.table.grammar.reading import clitic_grammar, read_grammar
from morphpiece.table.rows import Inflection, Row
from morphpiece.table.sources.packaged import package_of, simplemma_lemmas
from morphpiece.table.sources.sources import read_rows, source_files
from morphpiece.table.table import MorphTable, cut_down
from morphpiece.tokenizer import Tokenizer
from morphpiece.training.cased_counts import training_counts

STAGES = ("sources", "table", "tokenizer", "terms")
TABLE, TOKENIZER, REPORT, DROPPED = "table.db", "tokenizer.morphpiece", "report.txt", "dropped.tsv"
LEARNED_GRAMMAR = "learned-grammar.toml"
TERMS = str(Path(TOKENIZER).with_suffix(SUFFIX))
OUTPUTS = (TABLE, REPORT, DROPPED, LEARNED_GRAMMAR, TOKENIZER, TERMS)

# The words of the table before it was cut down, which show the case of rare words.
_WORDS = "words.txt"
_REMEDY = "move it away or choose another folder; `overrides` keeps corrections of a table"


def build(
    recipe: StrPath,
    folder: StrPath | None = None,
    *,
    until: str = "terms",
    allow_code: bool = False,
) -> list[Path]:
    """Run a recipe, and give the files made. `folder` is by default `build`, beside the recipe.

    A stage runs only if something that it depends on has changed.
    """
    if until not in STAGES:
        raise MorphPieceError(f"until is {until!r}; choose from {', '.join(STAGES)}")
    read = read_recipe(recipe)
    _check_runnable(read, until, allow_code)
    folder = read.path.parent / "build" if folder is None else Path(folder)
    workspace = Workspace(read, folder / ".cache")
    tables = Stage(workspace.cache / "table", (TABLE, REPORT, DROPPED, LEARNED_GRAMMAR, _WORDS))
    tokenizers = Stage(workspace.cache / "tokenizer", (TOKENIZER,))
    stemmers = Stage(workspace.cache / "terms", (TERMS,))
    stages = [tables, tokenizers, stemmers][: STAGES.index(until)]
    output = _checked_output(workspace, folder, stages)
    with without_collecting():
        if until == "sources":
            return [source for source in workspace.sources() if isinstance(source, Path)]
        key = digest([read.table, workspace.key(read.ingredients)], read.overrides)
        made = tables.made(key, partial(_make_table, workspace))
        if tokenizers in stages:
            key = digest([key, read.training, read.text_share, read.stand_in])
            made += tokenizers.made(key, partial(_make_tokenizer, workspace, tables.folder))
        if stemmers in stages:
            key = digest(
                [key, read.lemmas, workspace.key([read.lemma_adapter])], _lemma_files(read)
            )
            made += stemmers.made(key, partial(_make_stemmer, workspace, tokenizers.folder))
    files = {path.name: path for path in made if path.name in output.names}
    output.write(files)
    return [folder / name for name in files]


def stemmer_for(workspace: Workspace, tokenizer: Tokenizer) -> Stemmer:
    recipe = workspace.recipe
    grammar = read_grammar(recipe.grammar) if recipe.grammar else clitic_grammar(recipe.language)
    pairs, shares = _forms_and_lemmas(workspace), workspace.frequencies.shares
    return learn_stemmer(tokenizer, pairs, shares, grammar.clitics if grammar else NO_CLITICS)


def _check_runnable(recipe: Recipe, until: str, allow_code: bool) -> None:
    if until in ("tokenizer", "terms") and not (recipe.frequencies or recipe.texts):
        cause = "a tokenizer needs frequencies or [texts]; add either, or pass --until table"
        raise mistake(recipe.path, "", cause)
    if recipe.grammar:
        read_grammar(recipe.grammar)
    for each in () if allow_code else filter(None, [*recipe.ingredients, recipe.lemma_adapter]):
        if isinstance(each.given, Adapter):
            deed = f"runs the Python function {each.given.function}"
        elif each.given.package:  # pip may run its setup.py
            deed = f"fetches the package {each.given.package}"
        else:
            continue
        raise mistake(recipe.path, "", f"{each.place} {deed}; if you trust it, pass --allow-code")


def _checked_output(workspace: Workspace, folder: Path, stages: list[Stage]) -> OutputFolder:
    """Refuses before any work to touch an input, or a file that is not as a build left it."""
    recipe = workspace.recipe
    inputs: list[StrPath] = [recipe.path, *recipe.overrides, *filter(None, [recipe.grammar])]
    inputs += _lemma_files(recipe)
    inputs += [path for each in recipe.ingredients for path in workspace.files(each)]
    cached = {name: stage.folder / name for stage in stages for name in stage.names}
    cached.pop(_WORDS, None)
    if recipe.grammar:  # it may be the one that an earlier run learned
        cached.pop(LEARNED_GRAMMAR, None)
    # Version 0.1 kept no record, but each of its outputs is a copy of a file in the cache.
    copies = {name: checksum(path) for name, path in cached.items() if path.is_file()}
    output = OutputFolder(
        folder, tuple(cached), lambda path: checksum(path) == copies.get(path.name), _REMEDY
    )
    output.check(inputs)
    adapted = (each.place for each in recipe.ingredients if isinstance(each.given, Adapter))
    for stage in (*stages, *map(workspace.stage, adapted)):
        stage.check(inputs)
    present = {name: folder / name for name in output.names if (folder / name).exists()}
    if present and not (folder / RECORD).exists():
        output.write(present)  # record them while the cache still vouches for them
    return output


def _make_table(workspace: Workspace, folder: Path) -> None:
    recipe = workspace.recipe
    uncut = MorphTable.build(
        workspace.sources(),
        language=recipe.language,
        frequencies=workspace.frequencies,
        texts=workspace.lines(),
        grammar=recipe.grammar,
        overrides=recipe.overrides,
        inner_characters=recipe.table.inner_characters,
        dropped=folder / DROPPED,
    )
    table = cut_down(uncut, recipe.table.entries, always=read_overrides(recipe.overrides).entries)
    table.save(folder / TABLE)
    (folder / _WORDS).write_bytes("\n".join(uncut).encode())
    (folder / REPORT).write_bytes(f"{table.report}\n".encode())
    if table.report and table.report.grammar and not recipe.grammar:
        (folder / LEARNED_GRAMMAR).write_bytes(table.report.grammar.encode())


def _make_tokenizer(workspace: Workspace, tables: Path, folder: Path) -> None:
    recipe, counts = workspace.recipe, None
    if frequencies := workspace.frequencies:
        counts = training_counts(
            frequencies.shares,
            workspace.lines(),
            (tables / _WORDS).read_text("utf-8").split("\n"),
            fold=frequencies.fold,
            capitalize=orthography(recipe.language).capitalized,
            text_share=recipe.text_share if recipe.texts else 0.0,
            stand_in=recipe.stand_in,
        )
    table = MorphTable.load(tables / TABLE)
    trained = Tokenizer.train(workspace.lines(), counts=counts, table=table, **recipe.training)
    trained.save(folder / TOKENIZER)


def _make_stemmer(workspace: Workspace, tokenizers: Path, folder: Path) -> None:
    stemmer = stemmer_for(workspace, Tokenizer.load(tokenizers / TOKENIZER))
    (folder / TERMS).write_bytes(stemmer.pack())


def _forms_and_lemmas(workspace: Workspace) -> Iterator[tuple[str, str]]:
    def among(rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
        return ((row.word, row.lemma) for row in rows if isinstance(row, Inflection))

    yield from workspace.adapted_lemmas()
    if not (workspace.recipe.lemmas or workspace.recipe.lemma_adapter):
        yield from among(workspace.rows())
    for name in workspace.recipe.lemmas:
        if package_of(name) == "simplemma":  # millions of forms, which need not become rows
            yield from simplemma_lemmas(name).items()
        else:
            yield from among(read_rows(name, language=workspace.language))


def _lemma_files(recipe: Recipe) -> list[StrPath]:
    return [file for name in recipe.lemmas for file in source_files(name)]
