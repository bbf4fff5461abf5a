import os
import sys
import tomllib
from pathlib import Path

import pytest

from conftest import ROOT, pass_without_network

VLLM = ROOT / ".consumers" / "vllm"


def test_the_plugin_inside_vllm(tmp_path):
    """Importing vLLM changes torch and the environment, so those tests get a process."""
    if not VLLM.exists() and not os.environ.get("CI"):
        pytest.skip("run scripts/install-consumers first")
    # vLLM finds the entry point as pyproject.toml has it now, whatever is installed.
    group = "vllm.general_plugins"
    points = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"][group]
    info = tmp_path / "plugin-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\nmorphpiece = {points['morphpiece']}\n")
    path = os.pathsep.join([*sys.path, str(VLLM), str(tmp_path)])
    tests = Path(__file__).with_name("inside_vllm.py")
    pass_without_network(tests, PYTHONPATH=path, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path))
