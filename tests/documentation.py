"""Running a page's examples: `pycon` blocks as doctests, and the `$` lines of `console` blocks."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HEAVY_PAGES = [page for page in PAGES if page.stem in ("models", "recipes")]
SERVING = ROOT / "docs/serving.md"  # tests/heavy/test_consumers.py runs it

_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def _as_module(program):
    """An emulated Python has no commands of its own."""
    return f'"{sys.executable}" -m {program[1].replace("-", "_")} '


def run_examples(page, folder, monkeypatch):
    for name in ("data", "tests/fixtures"):
        shutil.copytree(ROOT / name, folder / name)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for kind, block in re.findall(r"```(pycon|console)\n(.*?)```", page.read_text("utf-8"), re.S):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=_FLAGS).run(test, clear_globs=False).failed
            names = test.globs
            continue
        for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
            command = command.replace("scripts/run", "morphpiece")
            if os.name != "posix" and not re.fullmatch(r"morphpiece [^'|$]*", command):
                pytest.skip("the rest of the page needs a POSIX shell")
            line = re.sub(r"(?:^|(?<=\| ))(morphpiece|sqlite-utils) ", _as_module, command)
            done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, f"{command}\n{done.stderr}"
            matches = doctest.OutputChecker().check_output(expected, done.stdout, _FLAGS)
            assert matches, f"{command}\n{done.stdout}"
