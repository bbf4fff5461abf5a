import pytest

from documentation import HEAVY_PAGES, run_examples


@pytest.mark.parametrize("page", HEAVY_PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    run_examples(page, tmp_path, monkeypatch)
