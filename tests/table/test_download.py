from pathlib import Path

from conftest import pass_without_network


def test_downloading_from_a_mirror():
    pass_without_network(Path(__file__).with_name("downloading.py"))
