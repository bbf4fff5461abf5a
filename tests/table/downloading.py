import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from conftest import command
from morphpiece import MorphPieceError
from morphpiece.table import workbench

ROW = b"dom\tdomek\tN\tN\tek\tsuffix\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback that gives the answers in its list, and then the file."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            answer = server.answers.pop(0) if server.answers else 200
            if answer == "silence":
                threading.Event().wait(0.3)
                return
            self.send_response(200 if answer in ("cut", "page") else answer)
            self.send_header("Content-Length", len(ROW))
            self.end_headers()
            self.wfile.write({"cut": ROW[:5], "page": b"<html>".ljust(len(ROW))}.get(answer, ROW))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_download_retries_knows_the_odd_names_and_caches(mirror):
    mirror.answers += [503, "cut"]
    paths = workbench.download("hu", base_url=mirror.url)
    assert workbench.download("hun", base_url=mirror.url) == paths
    assert [path.read_bytes() for path in paths] == [ROW, ROW]
    assert mirror.asked[2:] == [
        "/hun/hun.derivational.v1.tsv",
        "/hun/hu.inflectional.segmentation.v1.tsv",
    ]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (["cut"] * 4, "5 bytes read"),
        ([404] * 4, "404"),
        (["page"], "web page"),
        (["silence"] * 4, "timed out"),
    ],
)
def test_a_failed_download_leaves_no_file(mirror, tmp_path, answers, cause):
    mirror.answers += answers
    with pytest.raises(MorphPieceError, match=cause):
        workbench.download("pol", base_url=mirror.url, timeout=0.05 if "silence" in answers else 9)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_download_warns_where_there_are_no_inflections(mirror, tmp_path):
    done = command("table", "download", "pol", "--base-url", mirror.url, HOME=str(tmp_path))
    assert b"no inflections" in done.stderr and done.stdout.endswith(b"pol.derivational.v1.tsv\n")


def test_a_cached_file_that_has_changed_is_fetched_again(mirror):
    [path] = workbench.download("pol", base_url=mirror.url)
    path.write_bytes(ROW[:5])
    assert workbench.download("pol", base_url=mirror.url) == [path] and path.read_bytes() == ROW


def test_the_environments_proxy_is_used(mirror, monkeypatch):
    monkeypatch.setenv("http_proxy", mirror.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    workbench.download("pol", base_url=mirror.url)
    assert mirror.asked == [f"{mirror.url}/pol/pol.derivational.v1.tsv"]
