import os
import shutil
import subprocess
import sys

from conftest import ROOT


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
