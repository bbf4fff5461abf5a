import inspect
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from conftest import DATA, ROOT, command
from morphpiece import MorphPieceError, MorphTable, Tokenizer, languages, recipes
from morphpiece.recipes import stages
from morphpiece.recipes.recipe import read_recipe

RECIPE = """\
language = "eng"
overrides = "overrides.tsv"
sources.words = "english.tsv"
texts.sample = "*.txt"
training.vocab_size = 700
"""
ADAPTER = """\
def rows(workspace, *, word):
    (workspace.folder / "ran").touch()
    yield f"{word}s", f"{word} #s"
"""


@pytest.fixture
def recipe(write, tmp_path):
    for name in ("english.tsv", "english.txt"):
        shutil.copy(DATA / name, tmp_path)
    write("walked\n", "overrides.tsv")
    return write(RECIPE, "recipe.toml")


@pytest.fixture
def stages_run(monkeypatch):
    run = []
    for name in ("table", "tokenizer"):
        stock = getattr(stages, f"_make_{name}")

        def make(*arguments, name=name, stock=stock):
            run.append(name)
            stock(*arguments)

        monkeypatch.setattr(stages, f"_make_{name}", make)
    return run


def test_a_recipe_builds_what_the_library_does(recipe, tmp_path):
    done = command("build", recipe)
    made = {Path(line).name: line for line in done.stdout.decode().splitlines()}
    assert b"rows read" in done.stderr
    overrides = tmp_path / "overrides.tsv"
    table = MorphTable.build(DATA / "english.tsv", language="eng", overrides=overrides)
    assert MorphTable.load(made["table.db"]) == table
    tokenizer = Tokenizer.load(made["tokenizer.morphpiece"])
    assert tokenizer.tokenize("cats walked") == ["cat", "#s", "walked"]


def test_a_stage_runs_again_only_if_it_must(recipe, stages_run, tmp_path):
    def run(**options):
        stages_run.clear()
        recipes.build(recipe, **options)
        return stages_run

    assert run(until="table") == ["table"]
    assert run() == ["tokenizer"]
    assert run() == []
    recipe.write_text(RECIPE.replace("700", "650"))
    assert run() == ["tokenizer"]
    (tmp_path / "overrides.tsv").write_text("cats\n")
    assert run() == ["table", "tokenizer"]
    (tmp_path / "build/.cache/tokenizer/tokenizer.morphpiece").write_text("damaged")
    assert run() == ["tokenizer"]
    assert Tokenizer.load(tmp_path / "build/tokenizer.morphpiece").tokenize("cats") == ["cats"]


def test_frequencies_alone_train_a_tokenizer_that_knows_capitals(recipe, write, tmp_path):
    write("word,count\nthe,900\ncats,50\n", "counts.csv")
    recipe.write_text(RECIPE.replace('texts.sample = "*.txt"', 'frequencies = "counts.csv"'))
    tokenizer = Tokenizer.load(recipes.build(recipe)[-1])
    assert tokenizer.tokenize("The cats.") == ["The", "cat", "#s", "."]


def test_code_runs_only_if_it_is_allowed(recipe, write, tmp_path):
    write(ADAPTER, "mine.py")
    recipe.write_text(RECIPE + 'sources.mine = { adapter = "mine:rows", word = "zorb" }')
    assert b"pass --allow-code" in command("build", recipe).stderr
    assert not (tmp_path / "ran").exists()
    assert command("build", recipe, "--allow-code", "--until", "table").returncode == 0
    assert MorphTable.load(tmp_path / "build/table.db")["zorbs"] == ("zorb", "#s")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('language = "eng"', "", "language: this is missing"),
        ("training.vocab_size", "training.vocab", r"training\.vocab: .*vocab_size"),
        ("700", '"many"', r"training\.vocab_size: "),
        ("english.tsv", "missing.tsv", r"sources\.words: there is no file missing\.tsv"),
        ('texts.sample = "*.txt"', "", "a tokenizer needs frequencies or"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(recipe, old, new, message):
    recipe.write_text(RECIPE.replace(old, new))
    with pytest.raises(MorphPieceError, match=rf"recipe\.toml: {message}"):
        recipes.build(recipe)


def test_no_file_that_a_recipe_names_is_written_over(recipe, write, tmp_path):
    write("walked\n", "dropped.tsv")
    recipe.write_text(RECIPE.replace("overrides.tsv", "dropped.tsv"))
    with pytest.raises(MorphPieceError, match="input"):
        recipes.build(recipe, tmp_path)
    assert (tmp_path / "dropped.tsv").read_text() == "walked\n"


@pytest.mark.parametrize("language", sorted({name[:3] for name in languages()}))
def test_a_bundled_recipe_names_adapters_that_take_its_options(language):
    recipe = read_recipe(ROOT / "morphtables" / language)
    assert recipe.language == language
    for each in filter(lambda each: each.adapter, recipe.ingredients):
        module, name = each.adapter.split(":")
        inspect.signature(getattr(import_module(module), name)).bind(None, **each.options)
