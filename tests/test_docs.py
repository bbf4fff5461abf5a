import re

import click
import pytest

import morphpiece
from bench.evidence import with_new_tables
from conftest import DATA, ROOT
from documentation import HEAVY_PAGES, PAGES, SERVING, run_examples
from morphpiece.cli import cli
from morphpiece.table import workbench

MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


@pytest.mark.parametrize("page", sorted({*PAGES} - {*HEAVY_PAGES, SERVING}), ids=lambda p: p.name)
def test_examples(page, tmp_path, monkeypatch):
    run_examples(page, tmp_path, monkeypatch)


def test_every_page_that_the_source_names_exists():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("scripts/**/*.py"), ROOT / "CHANGELOG.md"]
    files += [path for end in ("toml", "tsv", "md") for path in ROOT.glob(f"morphtables/*/*.{end}")]
    named = {
        name for path in files for name in re.findall(r"docs/\w+\.md", path.read_text("utf-8"))
    }
    assert named and {name for name in named if not (ROOT / name).exists()} == set()


def test_a_measured_table_takes_the_place_of_the_old_one():
    page = "See `scripts/measure a DATA`:\n\n| old |\n|---|\n\nOther text.\n\n| kept |\n"
    new = with_new_tables(page, lambda command: f"Note\n\n| {command} |\n|---|\n\n| second |\n")
    assert new == page.replace("| old |", "| a DATA |")


def test_every_table_of_evidence_has_its_command():
    page = (ROOT / "docs/evidence.md").read_text("utf-8").partition("\n## Data")[0]
    assert set(re.findall(r"^\|.*", with_new_tables(page, lambda _: "| new |\n"), re.M)) == {
        "| new |"
    }


def test_every_toml_example_is_a_sample_file():
    samples = {path.read_text("utf-8") for path in DATA.glob("*.toml")}
    assert set(re.findall(r"```toml\n(.*?)```", MANUAL, re.S)) <= samples


def test_the_readmes_table_of_words_is_true():
    rows = re.findall(r"^\| (\w+) \| (`.*?`) \| `Ġ", MANUAL, re.M)
    tokenizer = morphpiece.Tokenizer.from_pretrained("eng-v2")
    assert len(rows) == 5
    for word, tokens in rows:
        assert tokenizer.tokenize(word) == re.findall(r"`(.*?)`", tokens)


def test_the_docs_name_exactly_what_is_exported():
    sentence = re.search(r"`morphpiece` exports (.*?)\.", MANUAL, re.S)[1]
    assert sorted(re.findall(r"`(\w+)`", sentence)) == morphpiece.__all__
    assert all(getattr(morphpiece, name) for name in morphpiece.__all__)


def test_every_public_method_is_documented():
    classes = (morphpiece.Tokenizer, morphpiece.MorphTable, morphpiece.Analyzer)
    names = {name for each in classes for name in vars(each) if name[0] != "_"}
    assert {
        name for name in {*names, *workbench.__all__} if not re.search(rf"[`.]{name}\b", MANUAL)
    } == set()


def test_every_command_is_documented():
    for name in cli.list_commands(None):
        command = cli.get_command(None, name)
        inner = command.commands if isinstance(command, click.Group) else [""]
        for full in (f"{name} {each}".strip() for each in inner):
            assert f"`{full}`" in MANUAL


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", each.replace(" ", "-")) for each in headings]
