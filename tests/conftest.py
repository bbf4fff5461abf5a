import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from morphpiece import Analyzer, MorphTable, Tokenizer, read_corpus
from morphpiece.portable import distil

ROOT = Path(__file__).parent.parent
DATA, FIXTURES = ROOT / "data", ROOT / "tests" / "fixtures"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _can_make_links():
    """Windows lets only some users, and wine only pretends to."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        Path(folder, "link").symlink_to("file")
        return Path(folder, "link").is_symlink()
    return False


HAS_LINKS = _can_make_links()
needs_links = pytest.mark.skipif(not HAS_LINKS, reason="needs symbolic links")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's devices, modes or shell")
needs_full_disk = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")


def pytest_addoption(parser):
    parser.addoption("--heavy", action="store_true", help="run tests/heavy too")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name == "heavy" and not config.getoption("heavy") else None


def reloaded(value, **environment):
    with mock.patch.dict(os.environ, environment):
        return pickle.loads(pickle.dumps(value))


def on_python(value):
    """The same tokenizer or analyzer, on the Python engine."""
    return reloaded(value, MORPHPIECE_ENGINE="python")


def train(**options):
    options.setdefault("vocab_size", 800)
    return Tokenizer.train(read_corpus(DATA / "english.txt"), **options)


def command(*arguments, stdin=b"", **environment):
    """Run `morphpiece` in a new process."""
    return subprocess.run(
        [sys.executable, "-m", "morphpiece", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | environment,
    )


def python(code, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def pass_without_network(tests, **environment):
    """Run a file of tests that start servers, in a process whose only network is its loopback."""
    private = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.call([*private, "true"]):
        assert "CI" not in os.environ, "CI must run this test"
        pytest.skip("needs Linux's unshare, and ip")
    done = subprocess.run(
        [*private, sys.executable, "-m", "pytest", "--heavy", "-q", "--tb=short", tests],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def english_table():
    return MorphTable.build(DATA / "english.tsv", language="eng")


@pytest.fixture(scope="session")
def analyzer(english_table):
    return Analyzer.train(english_table)


@pytest.fixture(scope="session")
def small(english_table):
    return train(table=english_table)


@pytest.fixture(scope="session", params=["default", "python"])
def tok(request, small):
    """The small tokenizer, on each engine."""
    return on_python(small) if request.param == "python" else small


@pytest.fixture(scope="session")
def small_file(small, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "small.morphpiece"
    small.save(path)
    return path


@pytest.fixture(scope="session")
def portable(small):
    return distil(read_corpus(DATA / "english.txt"), teacher=small, vocab_size=500)


@pytest.fixture(scope="session")
def portable_folder(portable, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "portable"
    portable.save(folder)
    return folder


@pytest.fixture(scope="session")
def eng():
    return Tokenizer.from_pretrained("eng-v1")


@pytest.fixture(scope="session")
def tur():
    return Tokenizer.from_pretrained("tur-v1")


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="words.tsv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
