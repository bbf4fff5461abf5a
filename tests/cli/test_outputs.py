"""What every command that writes must do. New commands are found by walking the command line."""

import os
import shlex
import shutil
import stat
import subprocess
import sys
from itertools import count, permutations, product
from pathlib import Path
from unittest import mock

import click
import pytest
from click.testing import CliRunner

from conftest import DATA, FIXTURES, HAS_LINKS, command, needs_full_disk, needs_links, needs_posix
from morphpiece import MorphTable, Tokenizer
from morphpiece.bundled import bundled_path
from morphpiece.cli import cli
from morphpiece.cli.paths import Input, Output

NOT_FILES = """base_url baselines columns converter_options count_columns encoding end_of_text field
    inner_characters joint_mark keep_whole language normalize prefix_mark protect samples
    special_tokens suffix_mark text words bos_token eos_token pad_token"""


def walk(group=cli, names=()):
    for name in group.list_commands(None):
        found = group.get_command(None, name)
        if isinstance(found, click.Group):
            yield from walk(found, (*names, name))
        else:
            yield (*names, name), found


COMMANDS = dict(walk())
WRITERS = [name for name, c in COMMANDS.items() if any(type(p.type) is Output for p in c.params)]


def of_type(name, kind):
    return [param for param in COMMANDS[name].params if isinstance(param.type, kind)]


def refusal(name, values):
    """The output of the command, given `values` and a filler for whatever else it requires."""
    arguments = list(name)
    for param in COMMANDS[name].params:
        if param in values or param.required:
            filler = f"{param.name}.new" if isinstance(param.type, Output) else "english"
            value = str(values.get(param, filler))
            arguments += [value] if isinstance(param, click.Argument) else [param.opts[0], value]
    result = CliRunner().invoke(cli, arguments)
    assert result.exit_code == 1, arguments
    return result.output


def shell(line):
    line = line.replace("morphpiece ", f'"{sys.executable}" -m morphpiece ')
    return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=120)


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(FIXTURES / "table-v1.db", "t.db"))


@pytest.mark.parametrize("name", COMMANDS, ids=" ".join)
def test_every_name_of_a_file_is_declared_as_an_input_or_an_output(name):
    texts = {param.name for param in COMMANDS[name].params if param.type is click.STRING}
    assert texts <= set(NOT_FILES.split())


@pytest.mark.parametrize("name", WRITERS, ids=" ".join)
def test_no_command_writes_over_an_input(name, small_file):
    pairs = list(product(of_type(name, Input), of_type(name, Output)))
    assert pairs
    for at, (source, output) in enumerate(pairs):
        for number, path in enumerate(map(Path, output.type.files_of(f"out{at}"))):
            path.parent.mkdir(exist_ok=True)
            shutil.copy(small_file, path)
            soft, hard = Path(f"soft{at}.{number}"), Path(f"hard{at}.{number}")
            soft.symlink_to(path) if HAS_LINKS else soft.hardlink_to(path)
            hard.hardlink_to(path)
            for spelling in (path, path.absolute(), f"../{Path.cwd().name}/{path}", soft, hard):
                assert "input" in refusal(name, {source: spelling, output: f"out{at}"})
            assert path.read_bytes() == small_file.read_bytes()


@pytest.mark.parametrize("name", WRITERS, ids=" ".join)
def test_two_outputs_never_share_a_file(name):
    for first, second in permutations(of_type(name, Output), 2):
        assert "twice" in refusal(name, {first: "same", second: "./same"})


@pytest.mark.parametrize("corpus", ["corpus", "corpus/*.txt"])
def test_an_input_inside_a_folder_or_a_glob_is_safe(corpus):
    Path("corpus").mkdir()
    Path("corpus/a.txt").write_text("the cats")
    assert "input" in CliRunner().invoke(cli, ["train", corpus, "-o", "corpus/a.txt"]).output
    assert Path("corpus/a.txt").read_text() == "the cats"


@needs_links
def test_a_bundled_file_is_safe():
    Path("link").symlink_to(bundled_path("mon"))
    with pytest.raises(ValueError, match="input"):
        COMMANDS["table", "export"].make_context("export", ["mon", "-o", "link"])


@pytest.mark.parametrize(
    "line",
    [
        "encode -m english -i in/a.txt >> in/a.txt",
        # On Windows, the shell itself refuses this one.
        pytest.param("encode -m english < in/a.txt >> in/a.txt", marks=needs_posix),
        "encode -m english -i in/a.txt 2>> in/a.txt",
        "table missing t.db in >> in/a.txt",
        "segment -m english --write-vocabulary in/a.txt < in/a.txt",
        "segment -m english --write-vocabulary in/a.txt cats >> in/a.txt",
    ],
)
def test_a_redirected_stream_is_a_file_too(line):
    Path("in").mkdir()
    Path("in/a.txt").write_bytes(b"cats 2\n")
    done = shell(f"morphpiece {line}")
    assert done.returncode == 1 and "is also" in done.stderr + done.stdout
    assert Path("in/a.txt").read_text() == "cats 2\n"


@pytest.mark.parametrize("name", sorted(set(WRITERS) - {("build",), ("distil",)}), ids=" ".join)
def test_no_command_writes_over_a_users_own_file(name):
    for at, output in enumerate(of_type(name, Output)):
        for number in range(len(list(output.type.files_of("out")))):
            given = f"out{at}.{number}"
            path = Path(list(output.type.files_of(given))[number])
            path.parent.mkdir(exist_ok=True)
            path.write_text('{"notes": "my own"}\n')
            assert path.name in refusal(name, {output: given})
            assert path.read_text() == '{"notes": "my own"}\n'


@pytest.mark.parametrize("output", ["/dev/stdout >> log", "/dev/fd/3 3>> log", "link >> log"])
@needs_posix
def test_a_descriptor_is_appended_to(output):
    Path("log").write_text("kept\n")
    Path("link").symlink_to("/dev/stdout")
    assert shell(f"morphpiece table export t.db -o {output}").returncode == 0
    assert Path("log").read_bytes() == b"kept\n" + command("table", "export", "t.db").stdout


@needs_posix
def test_a_table_goes_through_a_pipe(table):
    os.mkfifo("pipe")
    with subprocess.Popen("cat pipe > copy.db", shell=True):
        MorphTable.load(table).save("pipe")
    assert Path("pipe").is_fifo() and MorphTable.load("copy.db") == MorphTable.load(table)


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o775])
@needs_posix
def test_replacing_a_file_keeps_its_permissions_and_its_link(small, mode):
    old = Path(shutil.copy(FIXTURES / "bpe-v1.morphpiece", "old"))
    old.chmod(mode)
    Path("link").symlink_to(old)
    small.save("link")
    assert stat.S_IMODE(old.stat().st_mode) == mode and Path("link").is_symlink()
    assert Tokenizer.load(old).fingerprint == small.fingerprint


@pytest.mark.parametrize(
    "line",
    [
        "vocab -m english > /dev/full",
        "info -m english > /dev/full",
        "table export t.db > /dev/full",
        "table export t.db -o /dev/full",
        f"table build {shlex.quote(str(DATA / 'english.tsv'))} -l eng -o /dev/full",
    ],
)
@needs_full_disk
def test_an_error_in_writing_says_so(line):
    done = shell(f"morphpiece {line}")
    assert done.returncode == 1 and "Error: cannot write" in done.stderr
    assert "No space left" in done.stderr and "Traceback" not in done.stderr


def tree():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


SEVERAL_OUTPUTS = [
    "table build data/finnish.tsv -l fin -o out --dropped d.tsv --save-grammar g.toml",
    f"analyzer export {FIXTURES / 'analyzer-v1.fst'} -o out",
    f"distil data/english.txt -m {FIXTURES / 'bpe-v2.morphpiece'} --vocab-size 300 -o out",
]


@pytest.mark.parametrize("line", SEVERAL_OUTPUTS, ids=lambda line: line.split()[0])
def test_an_interrupted_command_writes_nothing_and_runs_again(line):
    shutil.copytree(DATA, "data")
    before, replace, calls = tree(), os.replace, count()

    def interrupted(*paths):
        replace(*paths)
        if next(calls) == 1:
            raise KeyboardInterrupt

    with mock.patch("os.replace", interrupted):
        assert CliRunner().invoke(cli, line.split()).exit_code == 1
    assert tree() == before
    for _ in range(2):
        assert CliRunner().invoke(cli, line.split()).exit_code == 0
