import bz2
import gzip
import lzma

import pyarrow
import pyarrow.parquet
import pytest
import zstandard

from morphpiece import MorphPieceError, read_corpus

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
        ("a.gz", gzip.compress(TEXT.encode())[:-6], "cannot unpack"),
        ("a.zst", zstandard.compress(TEXT.encode())[:-3], "cannot unpack"),
    ],
    ids=range(6),
)
def test_a_bad_record_is_named(write, name, content, cause):
    with pytest.raises(MorphPieceError, match=cause):
        list(read_corpus(write(content, name)))


def test_a_missing_file_fails_before_any_reading(tmp_path):
    with pytest.raises(MorphPieceError, match="no such file"):
        read_corpus(tmp_path / "absent*.txt")
