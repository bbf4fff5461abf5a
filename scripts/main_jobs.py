"""Do the main jobs in a new folder, so that what two platforms leave there can be compared.

Usage: main_jobs.py FOLDER [BUNDLED NAME ...]. With no names, it checks every bundled tokenizer.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from morphpiece import Tokenizer
from morphpiece.cli import main as run_command
from morphpiece.search import Terms

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"

RECIPE = b"""language = "fin"
grammar = "data/finnish.toml"
sources.forms = "data/fin*.tsv"
"""
COMMANDS = """\
table build data/tur*.csv -l tur -o türkçe.db --dropped dropped.tsv
table build data/english.tsv -l sco -o english.db --save-grammar grammar.toml
table export türkçe.db -o türkçe.csv
table export english.db
analyzer train english.db -o english.fst
analyzer export english.fst -o english.att
train corpus --table türkçe.db -o own.morphpiece
train corpus --table türkçe.db -o own.morphpiece
vocab -m own.morphpiece
explain -m own.morphpiece gözlüklerde
segment -m own.morphpiece -i data/turkish.txt
preprocess corpus -m own.morphpiece -o shards --shard-tokens 200
preprocess corpus -m own.morphpiece -o shards --shard-tokens 200
distil corpus -m own.morphpiece -o portable
build recipe.toml --until table
terms -m turkish -i data/turkish.txt
compare data/english.txt -m eng-v2 --baselines none --keep-whole none -o page.html
"""


def check_fixtures(names: list[str]) -> None:
    """Also prints the ids of other languages' texts, which no fixture has."""
    for path in FIXTURES.glob("ids-v*.json"):
        expected = json.loads(path.read_bytes())
        for fallback in expected.keys() & {"bpe", "wordpiece", "unigram"}:
            saved = Tokenizer.load(FIXTURES / f"{fallback}{path.stem[3:]}.morphpiece")
            assert saved.encode(expected["text"]) == expected[fallback], (path, fallback)
    pins = json.loads((FIXTURES / "bundled.json").read_bytes())
    terms = json.loads((FIXTURES / "terms.json").read_bytes())
    texts = [pin["text"] for pin in pins.values()]
    for name in names or pins:
        pin, build = pins[name], name if "-" in name else f"{name}-v1"
        tokenizer = Tokenizer.from_pretrained(build)
        assert (tokenizer.engine, tokenizer.fingerprint) == ("c", pin["fingerprint"]), name
        assert " ".join(tokenizer.tokenize(pin["text"])) == pin["tokens"], name
        ids = [tokenizer.encode(text) for text in texts]
        assert list(map(tokenizer.decode, ids)) == texts, name
        assert tokenizer.encode_batch(texts * 50, threads=3).tolist() == ids * 50, name
        assert " ".join(Terms(build)(pin["text"])) == terms[name]["terms"], name
        print(name, ids)


def in_new_process(*arguments: str, given: bytes = b"") -> bytes:
    command = [sys.executable, "-m", "morphpiece", *arguments, "-m", "own.morphpiece"]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def check_streams() -> None:
    """Windows would change line ends, stop at Ctrl-Z, and expand what looks like a file's name."""
    text = "* ~ %PATH% $HOME ığdır 😀".encode()
    ids = in_new_process("encode", *text.decode().split())
    lines = b"a\r\nb\x1a\xff\n"
    ids += in_new_process("encode", given=lines)
    assert in_new_process("decode", given=ids) == text + b"\n" + lines


def run_commands() -> None:
    """In this process, since starting one takes seconds in an emulator."""
    shutil.copytree(ROOT / "data", "data", copy_function=shutil.copyfile)
    Path("recipe.toml").write_bytes(RECIPE)
    Path("corpus").mkdir()
    shutil.copyfile("data/turkish.txt", "corpus/Z.txt")  # Windows would sort it last
    shutil.copyfile("data/english.txt", "corpus/a.txt")
    for line in COMMANDS.splitlines():
        sys.argv[1:] = shlex.split(line)
        try:
            run_command()
        except SystemExit as end:
            assert not end.code, line


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    Path(folder).mkdir()
    os.chdir(folder)
    run_commands()
    check_streams()
    check_fixtures(names)
