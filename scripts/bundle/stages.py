"""From a recipe to a table, and from the table to a tokenizer."""

import sys
from pathlib import Path

import morphpiece.table
from bundle import selection
from bundle.context import Workspace, digest
from bundle.counts import training_counts
from morphpiece.table.building.overrides import read_overrides
from morphpiece.table.table import MorphTable
from morphpiece.text.language import orthography


def build_table(context: Workspace, *, keep: bool = False) -> Path:
    """The table that ships. Beside it lie the uncut table and the rows that were dropped.

    With `keep`, a table from the same rows is not built again for a change in the library.
    """
    options = context.recipe.table
    sources = options.sources or context.recipe.sources
    files = [path for source in sources for path in context.source_files(source)]
    overrides = context.folder / "overrides.tsv"

    def make(folder: Path) -> None:
        full = MorphTable.build(
            files,
            language=context.language,
            frequencies=context.frequencies or None,
            overrides=overrides if overrides.exists() else None,
            inner_characters=options.inner_characters,
            dropped=folder / "dropped.tsv",
        )
        print(full.report, file=sys.stderr)
        full.save(folder / "full.db")
        always = read_overrides(overrides).entries if overrides.exists() else {}
        kept = selection.most_useful(
            full, entries=options.entries, stems=options.stems, always=always
        )
        table = MorphTable(kept, language=full.language, inner_characters=full.inner_characters)
        table.save(folder / "table.db")

    library = Path(morphpiece.table.__file__).parent
    code = [Path(selection.__file__), *library.rglob("*.py"), *library.rglob("*.toml")]
    key = digest([options, context.recipe.frequencies], [*files, overrides])
    version = digest("", code)
    return context.cached("table", key, make, version=version, any_version=keep) / "table.db"


def build_tokenizer(context: Workspace, table_path: Path) -> Path:
    from morphpiece.tokenizer import Tokenizer

    table = MorphTable.load(table_path)
    lines = [line for text in context.recipe.texts for line in context.lines(text)]
    upper = orthography(context.language).upper
    counts = training_counts(
        context.frequencies,
        lines,
        MorphTable.load(table_path.with_name("full.db")),
        fold=context.fold,
        capitalize=lambda word: upper(word[:1]) + word[1:],
        text_share=context.recipe.text_share,
        stand_in=context.recipe.stand_in,
    )
    tokenizer = Tokenizer.train(lines, counts=counts, table=table, **context.recipe.training)
    path = context.folder / f"{context.folder.name}.morphpiece"
    tokenizer.save(path)
    return path
