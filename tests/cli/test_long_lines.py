import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from conftest import DATA, train
from morphpiece.cli import cli, lines, long_lines

BITS = [
    *(b" ", b" ", b" ", b"  ", b"\t", b"\r", b"the", b"Cats", b"batting", b"(", b".", b"'s"),
    *(b"1234", b"\xff", b"<|endoftext|>", b"a" * 210, *map(str.encode, "\xa0\u3000¨\u0301Σ語")),
]


@pytest.fixture(scope="module")
def normalizing():
    return train(normalize="nfkc lower whitespace")


@given(st.lists(st.sampled_from(BITS), max_size=40), st.integers(1, 12), st.booleans())
def test_a_line_in_parts_has_the_ids_of_the_whole(small, normalizing, bits, size, special):
    line = b"".join(bits)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(long_lines, "PART_BYTES", size)
        assert b"".join(long_lines.parts(line)) == line
        for tok in (small, normalizing):
            ids = [at for run in long_lines.id_runs(tok, line, special) for at in run]
            assert ids == tok.encode(line, allow_special=special)


@pytest.mark.parametrize(
    "names", [["encode", "decode"], ["tokenize", "detokenize"], ["segment"]], ids=" ".join
)
def test_each_command_gives_the_same_in_parts(small_file, monkeypatch, names):
    text = (DATA / "english.txt").read_bytes()
    for name in names:
        whole = CliRunner().invoke(cli, [name, "-m", str(small_file)], text)
        with monkeypatch.context() as patch:
            patch.setattr(long_lines, "PART_BYTES", 7)
            cut = CliRunner().invoke(cli, [name, "-m", str(small_file)], text)
        assert whole.exit_code == 0 and cut.stdout_bytes == whole.stdout_bytes
        text = whole.stdout_bytes


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("name", ["encode", "segment"])
@pytest.mark.parametrize("lines", [1, 20_000])
def test_a_full_disk_is_an_error_in_writing(small_file, write, name, lines):
    arguments = [name, "-m", small_file, "-i", write("the cats\n" * lines)]
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run(
            [sys.executable, "-m", "morphpiece", *arguments], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1
    assert done.stderr == b"Error: cannot write standard output: No space left on device\n"


@pytest.mark.parametrize("size", [1, 7, 64])
@pytest.mark.parametrize("style", ["sentencepiece", "subword-nmt"])
def test_segment_gives_the_same_in_blocks_of_lines(small, small_file, monkeypatch, size, style):
    texts = ["The cats", "", "", " batting  (cats)\r", "\r", "walked " * 12, "", "no line end"]
    monkeypatch.setattr(lines, "_BLOCK_BYTES", size)
    arguments = ["segment", "-m", str(small_file), "--style", style]
    printed = CliRunner().invoke(cli, arguments, "\n".join(texts)).stdout_bytes.decode()
    assert printed.split("\n") == [small.segment(text, style=style) for text in texts]
