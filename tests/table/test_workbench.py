import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import openpyxl
import pytest

from conftest import command
from morphpiece import MorphPieceError, MorphTable
from morphpiece.table import workbench
from morphpiece.table.workbench import morphynet as downloading

ODD = {"=A1": "=A1", "');DROP": "');DROP", "raincoat": "rain coat", "cats": "cat #s", "nan": "nan"}


def table_of(entries):
    return MorphTable.from_entries(entries, language="eng")


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
def test_an_export_builds_the_same_table(english_table, tmp_path, suffix):
    for table in (english_table, table_of(ODD), table_of({"raincoat": "rain coat"})):
        workbench.export(table, tmp_path / f"export{suffix}")
        assert dict(MorphTable.build(tmp_path / f"export{suffix}", language="eng")) == dict(table)


def test_no_word_becomes_a_formula(tmp_path):
    workbench.export(table_of(ODD), tmp_path / "out.csv")
    workbench.export(table_of(ODD), tmp_path / "out.xlsx")
    assert "'=A1,'=A1" in (tmp_path / "out.csv").read_text("utf-8")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}


def test_lint():
    entries = {"rowboat": "sail boat", "traveled": "travel #ed", "travelled": "travel #ed"}
    found = workbench.lint(table_of(entries | {"warmth": "warm #th"}))
    assert [(each.kind, each.word) for each in found] == [
        ("misspelled", "rowboat"),
        ("collision", "travelled"),
        ("one-off affix", "warmth"),
    ]


def test_missing_words_come_as_overrides(english_table, write):
    proposals = workbench.missing(["Cats blogging, blogging zorbs"], english_table)
    assert [(each.word, each.guessed) for each in proposals] == [
        ("blogging", False),
        ("zorbs", True),
    ]
    overrides = write("\n".join(map(str, proposals)), "overrides.tsv")
    table = MorphTable.build(write("cats\tcat #s\n"), language="eng", overrides=overrides)
    assert (table["blogging"], table["zorbs"]) == (("blog", "#ing"), ("zorb", "#s"))


def test_stats_and_diff():
    old, new = table_of({"cat": "cat", "cats": "cats"}), table_of({"cats": "cat #s", "dog": "dog"})
    assert [tuple(each) for each in workbench.diff(old, new)] == [
        ("cat", ("cat",), None),
        ("cats", ("cats",), ("cat", "#s")),
        ("dog", None, ("dog",)),
    ]
    stats = workbench.stats(new)
    assert (stats.entries, stats.roots, stats.suffixes) == (2, 1, {"#s": 1})


def test_a_bundled_table_is_extended_with_own_terms(write):
    table = MorphTable.build(["mon", write("гэрээ\tгэр #ээ\nзорбууд\tзорб #ууд\n")], language="mon")
    assert table["зорбууд"] == ("зорб", "#ууд") and table.entry("гэрээ").source == "words.tsv"
    assert len(table) > 10_000


ROW = b"dom\tdomek\tN\tN\tek\tsuffix\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback that gives the answers in its list, and then the file."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(downloading, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloading, "_PAUSES_SECONDS", (0, 0, 0))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            answer = server.answers.pop(0) if server.answers else 200
            if answer == "silence":
                threading.Event().wait(0.3)
                return
            self.send_response(200 if answer == "cut" else answer)
            self.send_header("Content-Length", len(ROW))
            self.end_headers()
            self.wfile.write(ROW[:5] if answer == "cut" else ROW)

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
    [(["cut"] * 4, "ended after 5"), ([404], "404"), (["silence"] * 4, "timed out")],
)
def test_a_failed_download_leaves_no_file(mirror, tmp_path, answers, cause):
    mirror.answers += answers
    with pytest.raises(MorphPieceError, match=cause):
        workbench.download("pol", base_url=mirror.url, timeout=0.05 if "silence" in answers else 9)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_download_warns_where_there_are_no_inflections(mirror, tmp_path):
    done = command("table", "download", "pol", "--base-url", mirror.url, HOME=str(tmp_path))
    assert b"no inflections" in done.stderr and done.stdout.endswith(b"pol.derivational.v1.tsv\n")
