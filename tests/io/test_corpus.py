import bz2
import csv
import gzip
import lzma
import random
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
import zstandard

from conftest import needs_links
from morphpiece import MorphPieceError, read_corpus
from morphpiece.io import corpus

TEXT = "one\u2028still one\ntwö\n\nthree\n"
LINES = ["one\u2028still one", "twö", "three"]


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n").rstrip(),
        TEXT.encode("utf-16"),
        *(pack(TEXT.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress)),
        zstandard.compress(TEXT[:9].encode()) + zstandard.compress(TEXT[9:].encode()),
        "".join(f'{{"id": 1, "text": "{line}"}}\n\n' for line in LINES),
    ],
    ids=range(8),
)
def test_a_file_is_read_by_its_content(write, content):
    assert list(read_corpus(write(content, "corpus"))) == LINES


def test_what_counts_as_a_document(write):
    path = write("a\nb\n\nc\n", "corpus.txt")
    assert list(read_corpus(path, document="paragraph")) == ["a\nb", "c"]
    assert list(read_corpus(path, document="file")) == ["a\nb\n\nc"]


def test_parquet_folders_and_globs(write, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"body": ["x", "y"]}), tmp_path / "b.parquet")
    write('{"body": "w"}', "a.jsonl")
    write("hidden", ".DS_Store")
    assert list(read_corpus(tmp_path, field="body")) == ["w", "x", "y"]
    assert list(read_corpus(tmp_path / "*.parquet", field="body")) == ["x", "y"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "a.jsonl:2: this is not JSON"),
        ("a.jsonl", '{"body": "a"}', r"a.jsonl:1: .*\['body'\] with --field"),
        ("a.jsonl", '{"text": null}', "a.jsonl:1: .*not text"),
        ("a.txt", b"fine\ncaf\xe9\n", "a.txt:2: this is not UTF-8"),
        ("a.txt", "one\rtwo\r", "old Macs"),
        ("a.txt", '{"text": "a"}\n', "name it .jsonl"),
        ("a.csv", "id,type,body\n1,text,Hello there\n2,text,Good day\n", "'id', 'type', 'body'"),
        ("a.csv", "id,type,body\na,text,Hello there\nb,text,Good day\n", "'id', 'type', 'body'"),
        ("a.csv", "1,text,Hello there\n2,text,Good day\n", "no column is headed 'text'"),
        ("a.csv", "id\n1\n2\n", r"no column is headed 'text'.*\['id'\]"),
        ("a.csv", "a,text,Hello\nb,text,Bye\n", "'text' is a value"),
        ("a.csv", "text,text\na,b\n", "two columns"),
        ("a.csv", 'id,text\n1,"open\n2,b\n', "a.csv:2: a quote is not closed"),
        ("a.csv", "id,text\n1,a, b\n", "a.csv:2: the row has 3 cells"),
        ("a.gz", gzip.compress(TEXT.encode())[:-6], "cannot unpack"),
        ("a.zst", zstandard.compress(TEXT.encode())[:-3], "cannot unpack"),
    ],
    ids=range(16),
)
def test_a_bad_record_is_named(write, name, content, cause):
    with pytest.raises(MorphPieceError, match=cause):
        list(read_corpus(write(content, name)))


def test_a_missing_file_fails_before_any_reading(tmp_path):
    with pytest.raises(MorphPieceError, match="no such file"):
        read_corpus(tmp_path / "absent*.txt")


SENTENCES = ["The cat sat.", "The dog ran.", "A bird sang."]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "top", "row", "field"),
    [
        ("a.tsv", "", "{}\t{}\n", "2"),
        ("a.txt", "", "{}\t{}\n", "2"),
        ("a.csv", "", "{},{}\n", "2"),
        ("a.csv", "", "{1}\n", "1"),
        ("a.csv", ",0\n", "{},{}\n", "0"),
        ("a.tsv", "id\ttext\n", '{}\t"{}"\n', "text"),
        ("a.txt", "id\ttext\n", "{}\t{}\r\n", "text"),
        ("a.txt", "id, text\n", "{}, {}\n", "text"),
        ("a.csv", "id, Text\n", "{}, {}\n", "text"),
        ("a.csv", "sep=;\nMy corpus;\n;\nid;text\n", "{};{}\n", "text"),
        ("a.csv", "id|text\n", "{}|{}\nid|text\n", "text"),
        ("a.csv", "```csv\nid,text\n", "{},{}\n```\n", "text"),
    ],
)
def test_a_column_by_its_heading_or_its_number(write, name, top, row, field):
    content = top + "".join(row.format(*pair) for pair in enumerate(SENTENCES, 1))
    assert list(read_corpus(write(content, name), field=field)) == SENTENCES


@pytest.mark.parametrize("content", ["id,body\n1,Hello there\n", "id,body\n1,Hello\n2,Bye\n"])
def test_a_header_is_no_document_of_a_numbered_column(write, content):
    with pytest.raises(MorphPieceError, match="a.csv:1: .*heading or data.*'body'"):
        list(read_corpus(write(content, "a.csv"), field="2"))


@pytest.mark.parametrize("name", ["a.txt", "a"])
def test_prose_with_commas_is_no_sheet(write, name):
    lines = ["Call, text, or write.", "Sleep, eat, repeat.", "Well, they say, no."]
    assert list(read_corpus(write("\n".join(lines), name))) == lines


def test_tsv_need_not_quote(write):
    texts = ['"No," he said.', '"It spans', 'two rows."', 'A 5" disk']
    content = "id\ttext\n" + "".join(f"{at}\t{text}\n" for at, text in enumerate(texts))
    assert list(read_corpus(write(content, "a.tsv"))) == texts


@pytest.mark.parametrize(("name", "mark"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
def test_cells_come_back_as_the_csv_module_wrote_them(tmp_path, name, mark):
    draw = random.Random(0)
    texts = ["".join(draw.choices('ab ",;|#\n`-', k=draw.randrange(12))) for _ in range(3000)]
    with (tmp_path / name).open("w", newline="") as file:
        csv.writer(file, delimiter=mark).writerows([("id", "text"), *enumerate(texts)])
    assert list(read_corpus(tmp_path / name)) == list(filter(str.strip, texts))


def test_a_readme_is_left_out_unless_it_is_named(write, tmp_path):
    readme = write("About this corpus", "README.md")
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("LICENSE", "MIT")
        archive.writestr("b.txt", "two")
    write("one", "a.txt")
    with pytest.warns(UserWarning, match="left out") as said:
        assert list(read_corpus(tmp_path)) == ["one", "two"]
    assert "README.md" in str(said[0].message) and "LICENSE" in str(said[1].message)
    assert list(read_corpus(readme)) == ["About this corpus"]


def test_a_parquet_folder_may_have_its_metadata(tmp_path):
    table = pyarrow.table({"text": ["x"]})
    pyarrow.parquet.write_table(table, tmp_path / "part-0.parquet")
    for name in ("_metadata", "_common_metadata"):
        pyarrow.parquet.write_metadata(table.schema, tmp_path / name)
    assert list(read_corpus(tmp_path)) == list(read_corpus(tmp_path / "*")) == ["x"]


@needs_links
def test_a_file_is_read_once(write, tmp_path):
    path = write("one", "a.txt")
    (tmp_path / "link.txt").symlink_to(path)
    assert list(read_corpus([path, tmp_path / "*.txt", tmp_path])) == ["one"]


@pytest.mark.parametrize(
    ("name", "content", "document"),
    [
        ("a.txt", "a" * 21, "line"),
        ("a.jsonl", '{"text": "' + "a" * 21 + '"}', "line"),
        ("a.csv", "text\n" + "a" * 21, "line"),
        ("a.txt", "a\n" * 11, "paragraph"),
        ("a.txt", "a\n" * 11, "file"),
    ],
)
def test_a_document_past_the_limit_is_refused(write, monkeypatch, name, content, document):
    monkeypatch.setattr(corpus, "MAX_DOCUMENT_CHARACTERS", 20)
    with pytest.raises(MorphPieceError, match="over 20 characters"):
        list(read_corpus(write(content, name), document=document))
    assert list(read_corpus(write("a" * 20 + "\r\n", "b.txt"), document=document)) == ["a" * 20]
