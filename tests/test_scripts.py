import os
import re
import shutil
import subprocess
import sys
import tomllib
from itertools import chain

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from conftest import ROOT, needs_posix
from documentation import HEAVY_PAGES, PAGES, SERVING

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PROJECT = SETTINGS["project"]
EXTRAS = PROJECT["optional-dependencies"]


@needs_posix
def test_the_environment_is_built_again_when_a_compiler_appears(tmp_path):
    def state():
        script = f'. {ROOT}/scripts/environment; python="{sys.executable}"; build_state'
        command = [shutil.which("sh"), "-c", script, ROOT / "scripts/run"]
        return subprocess.check_output(command, env=os.environ | {"PATH": str(tmp_path)})

    for program in ("cat", "cksum", "dirname"):
        (tmp_path / program).symlink_to(shutil.which(program))
    without = state()
    assert state() == without
    (tmp_path / "gcc").symlink_to(shutil.which("true"))
    assert state() != without


def names_in(requirements):
    return {canonicalize_name(Requirement(each).name) for each in requirements} - {"morphpiece"}


def test_every_dependency_is_locked_and_to_no_registry():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(re.fullmatch(r"==[\w.]+", str(pin.specifier)) for pin in pins)
    wanted = names_in(chain(PROJECT["dependencies"], *EXTRAS.values()))
    assert wanted - {pin.name for pin in pins} == set(), "run scripts/lock"


def test_the_quick_tests_import_nothing_that_only_the_heavy_ones_install():
    """CI runs both in one environment, where that would go unseen."""
    heavy = names_in(chain(EXTRAS["test-all"], EXTRAS["hf"], EXTRAS["datatrove"]))
    modules = "|".join(name.removesuffix("-core").replace("-", "_") for name in heavy)
    importing = re.compile(rf"^(?:>>>)? *(?:from|import) (?:{modules}|morphpiece\.hf)\b", re.M)
    files = {*ROOT.glob("tests/*.py"), *ROOT.glob("tests/*/*.py")} - {
        *ROOT.glob("tests/heavy/*.py")
    }
    files |= {*PAGES} - {*HEAVY_PAGES, SERVING}
    assert [path.name for path in files if importing.search(path.read_text("utf-8"))] == []


def test_the_package_lists_every_file_of_the_kernel():
    """Otherwise an sdist lacks the file, and installs without the kernel."""
    (kernel,) = SETTINGS["tool"]["setuptools"]["ext-modules"]
    files = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("src/kernel/*.[ch]")}
    assert {*kernel["sources"], *kernel["depends"]} == files
