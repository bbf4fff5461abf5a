import inspect
import shutil
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pooch
import pytest
from click.testing import CliRunner

from conftest import DATA, ROOT, command
from morphpiece import MorphPieceError, MorphTable, Tokenizer, recipes
from morphpiece.cli.build import build
from morphpiece.io.files import RECORD, checksum
from morphpiece.io.settings import checked
from morphpiece.recipes import stages
from morphpiece.recipes.packages import Pin
from morphpiece.recipes.recipe import Adapter, read_recipe
from morphpiece.recipes.workspace import Workspace
from morphpiece.search import Terms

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
    done = CliRunner().invoke(build, [str(recipe)])
    made = {Path(line).name: line for line in done.stdout.splitlines()}
    assert "rows read" in done.stderr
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
    (tmp_path / "build/.cache/tokenizer/tokenizer.morphpiece").unlink()
    assert run() == ["tokenizer"]
    assert Tokenizer.load(tmp_path / "build/tokenizer.morphpiece").tokenize("cats") == ["cats"]


def test_frequencies_alone_train_a_tokenizer_that_knows_capitals(recipe, write, tmp_path):
    write("word,count\nthe,900\ncats,50\n", "counts.csv")
    recipe.write_text(RECIPE.replace('texts.sample = "*.txt"', 'frequencies = "counts.csv"'))
    tokenizer = Tokenizer.load(recipes.build(recipe, until="tokenizer")[-1])
    assert tokenizer.tokenize("The cats.") == ["The", "cat", "#s", "."]


def test_code_runs_only_if_it_is_allowed(recipe, write, tmp_path):
    write(ADAPTER, "mine.py")
    recipe.write_text(RECIPE + 'sources.mine = { adapter = "mine:rows", word = "zorb" }')
    with pytest.raises(MorphPieceError, match="pass --allow-code"):
        recipes.build(recipe)
    assert not (tmp_path / "ran").exists()
    assert command("build", recipe, "--allow-code", "--until", "table").returncode == 0
    assert MorphTable.load(tmp_path / "build/table.db")["zorbs"] == ("zorb", "#s")


def test_an_adapter_may_give_the_stemmer_its_lemmas(recipe, write):
    write('def pairs(workspace):\n    yield "stroll", "walking"\n', "cited.py")
    recipe.write_text(RECIPE + 'lemmas.adapter = "cited:pairs"')
    with pytest.raises(MorphPieceError, match=r"lemmas runs .* pass --allow-code"):
        recipes.build(recipe)
    *_, tokenizer, _ = recipes.build(recipe, allow_code=True)
    assert Terms(tokenizer).stems(["walking"]) == ["stroll"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("700", "700\nlemmas.path = 'english.tsv'", "lemmas: give"),
        ('language = "eng"', "", "language: this is missing"),
        ("training.vocab_size", "training.vocab", r"training\.vocab: .*vocab_size"),
        ("700", '"many"', r"training\.vocab_size: "),
        ("english.tsv", "missing.tsv", r"sources\.words: there is no file missing\.tsv"),
        ('"english.tsv"', '{ path = "english.tsv", colums = "" }', r"sources\.words\.colums: "),
        ('"english.tsv"', '{ path = "english.tsv", frequent = true }', r"sources.* needs freq"),
        ('"overrides.tsv"', f'"{"x" * 300}"', "overrides: .* is no path"),
        ("700", "700\ntext_share = nan", "text_share: give a number"),
        ("700", "700\nword_list = 'english.txt'", "word_list: it needs"),
        pytest.param("700", "[" * 5_000, "its brackets are nested too deeply", id="brackets"),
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


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(recipe, message):
    before = files_in(recipe.parent)
    with pytest.raises(MorphPieceError, match=message):
        recipes.build(recipe, allow_code=True)
    assert files_in(recipe.parent) == before


@pytest.mark.parametrize(
    "name",
    [
        *stages.OUTPUTS,
        ".cache/table/notes.txt",
        ".cache/table/table.db",
        ".cache/tokenizer/notes.txt",
        ".cache/sources/mine/mine.rows.tsv",
    ],
)
def test_a_file_that_no_build_made_is_left_alone(recipe, write, tmp_path, name):
    write(ADAPTER, "mine.py")
    recipe.write_text(RECIPE + 'sources.mine = { adapter = "mine:rows", word = "zorb" }')
    (own := tmp_path / "build" / name).parent.mkdir(parents=True)
    own.write_text("my own\n")
    assert_refused(recipe, "cannot write")


@pytest.mark.parametrize("name", ["table.db", ".cache/table/table.db"])
def test_an_edited_table_is_kept(recipe, tmp_path, name):
    recipes.build(recipe, until="table")
    with closing(sqlite3.connect(tmp_path / "build" / name)) as database, database:
        database.execute("update entries set morphemes = 'cats' where word = 'cats'")
    assert_refused(recipe, "has been edited" + ".*overrides" * (name == "table.db"))


def test_a_file_put_into_the_cache_outlives_a_new_build(recipe, write, tmp_path):
    recipes.build(recipe, until="table")
    (own := tmp_path / "build/.cache/table/notes.txt").write_text("my own")
    write("cats\n", "overrides.tsv")
    assert MorphTable.load(recipes.build(recipe, until="table")[0])["cats"] == ("cats",)
    assert own.read_text() == "my own"


def test_a_folder_that_has_no_record_is_built_again_unless_it_was_edited(recipe, write, tmp_path):
    recipes.build(recipe, until="table")
    for record in list(tmp_path.rglob(RECORD)):
        record.unlink()
    (tmp_path / "build/.cache/table/.key").write_text("0" * 64)
    report = (tmp_path / "build/report.txt").read_bytes()
    (tmp_path / "build/report.txt").write_bytes(report + b"my note")
    write("cats\n", "overrides.tsv")
    assert_refused(recipe, r"report\.txt")
    (tmp_path / "build/report.txt").write_bytes(report)
    recipe.write_text(RECIPE.replace("700", "1"))
    with pytest.raises(MorphPieceError, match="vocab_size"):  # after the cache has changed
        recipes.build(recipe)
    assert MorphTable.load(recipes.build(recipe, until="table")[0])["cats"] == ("cats",)


def test_a_failed_stage_leaves_the_earlier_outputs(recipe, write, tmp_path):
    made = recipes.build(recipe)
    before = [path.read_bytes() for path in made]
    write("cats\n", "overrides.tsv")
    recipe.write_text(RECIPE.replace("700", "1"))
    with pytest.raises(MorphPieceError, match="vocab_size"):
        recipes.build(recipe)
    assert [path.read_bytes() for path in made] == before


@pytest.fixture
def chosen(write, tmp_path):
    write("word,count\nhouses,9\nrehouses,5\nnato,5\nmice,4\n", "counts.csv")
    write("letters = 'a-z'\nslots.plural = 's'\nclasses.noun.orders = 'plural?'", "grammar.toml")
    write("SFX S Y 1\nSFX S 0 s .\nPFX R Y 1\nPFX R 0 re .\n", "a.aff")
    write("4\nhouse/SR\nyurt/S\nNATO\nmice\n", "a.dic")
    write("lemma\tform\nmouse\tmice\n", "lemmas.tsv")

    def words(keys):
        head = 'language = "eng"\ngrammar = "grammar.toml"\nfrequencies = "counts.csv"\n'
        path = write(f'{head}[sources.words]\npath = "a.dic"\n{keys}', "recipe.toml")
        table = MorphTable.load(recipes.build(path, until="table")[0])
        rows = Workspace(read_recipe(path), tmp_path / "build/.cache").rows()
        pairs = {f"{row.lemma}:{row.word}" for row in rows}
        assert table["houses"] == ("house", "#s")
        return pairs

    return words


def test_a_source_is_cut_down_as_its_keys_say(chosen):
    assert {"yurt:yurts", "NATO:NATO", "house:rehouses"} < chosen("")
    keys = "frequent = true\nprefixed = false\n"
    assert chosen(keys) == {"house:houses", "mice:mice"}
    assert chosen(keys + "lemmas_from = 'lemmas.tsv'") == {"house:houses", "mouse:mice"}
    assert chosen(keys + "rare_lemmas = true") - chosen(keys) == {"yurt:yurt", "yurt:yurts"}


@pytest.fixture
def packaged(recipe, tmp_path, monkeypatch):
    """A recipe whose source is in a wheel, which the real pip finds in a folder."""
    with ZipFile(wheel := tmp_path / "words-1.0-py3-none-any.whl", "w") as archive:
        archive.writestr("words/list.tsv", "zorbs\tzorb #s\n")
        archive.writestr("words-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        metadata = "Metadata-Version: 2.1\nName: words\nVersion: 1.0\n"
        archive.writestr("words-1.0.dist-info/METADATA", metadata)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")

    def pinned(sha256=None, version="1.0"):
        pin = f'registry = "pypi", version = "{version}", sha256 = "{sha256 or checksum(wheel)}"'
        source = 'sources.more = { package = "words", path = "*/list.tsv" }'
        recipe.write_text(f"{RECIPE}{source}\npackages.words = {{ {pin} }}")
        return recipe

    return pinned


def test_a_source_is_taken_from_a_pinned_package(packaged, tmp_path):
    with pytest.raises(MorphPieceError, match=r"fetches the package words; .*--allow-code"):
        recipes.build(packaged())
    with pytest.raises(MorphPieceError, match=r"packages\.words\.version: "):
        recipes.build(packaged(version="--help"), allow_code=True)
    with pytest.raises(MorphPieceError, match="does not have the pinned sha256"):
        recipes.build(packaged(sha256="0" * 64), allow_code=True)
    assert not files_in(tmp_path / "cache")
    table = MorphTable.load(recipes.build(packaged(), until="table", allow_code=True)[0])
    assert table["zorbs"] == ("zorb", "#s")


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("morphtables/*/recipe.toml")), ids=lambda path: path.parent.name
)
def test_a_bundled_recipe_pins_its_packages_and_fits_its_adapters(path):
    recipe = read_recipe(path)
    assert recipe.language == path.parent.name
    checked(recipe.packages, dict[str, Pin], path)
    for given in (each.given for each in [*recipe.ingredients, recipe.lemma_adapter] if each):
        if isinstance(given, Adapter):
            module, name = given.function.split(":")
            inspect.signature(getattr(import_module(module), name)).bind(None, **given.options)
        package = given.options.get("package") if isinstance(given, Adapter) else given.package
        assert package in (None, *recipe.packages)
