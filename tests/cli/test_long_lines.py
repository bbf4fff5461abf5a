"""The line loop: long lines, archives, marks, and portable folders."""

import io
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from conftest import DATA, needs_full_disk, train
from morphpiece.cli import cli, line_loop, lines

BITS = [
    *(b" ", b" ", b" ", b"  ", b"\t", b"\r", b"the", b"Cats", b"batting", b"(", b".", b"'s"),
    *(b"1234", b"\xff", b"<|endoftext|>", b"a" * 210, b" the cats ", b" walked "),
    *map(str.encode, "\xa0\u3000¨\u0301Σ語ქ▁"),
]
TEXT = (DATA / "english.txt").read_bytes()


def run(name, model, *options, stdin=b""):
    return CliRunner().invoke(cli, [name, "-m", *map(str, (model, *options))], stdin)


def printed(*arguments, **options):
    result = run(*arguments, **options)
    assert result.exit_code == 0, result.output
    return result.stdout_bytes


@pytest.fixture(scope="module")
def normalizing(english_table):
    return train(table=english_table, normalize="nfkc lower whitespace")


@given(st.lists(st.sampled_from(BITS), max_size=40), st.integers(5, 20), st.booleans())
def test_a_line_in_parts_gives_what_the_whole_does(
    small, normalizing, portable, bits, size, special
):
    line = b"".join(bits)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(line_loop, "PART_BYTES", size)
        parts = list(line_loop._LongLine(line[:1], io.BytesIO(line[1:])))
        assert b"".join(parts) == line
        for tok in (small, normalizing):
            ids = [at for ids in lines._id_runs(tok, parts, special) for at in ids]
            assert ids == tok.encode(line, allow_special=special)
    for tok in (small, normalizing):
        for style in ("canonical", "subword-nmt", "sentencepiece"):
            convert = line_loop.by_words(lambda text: tok.segment(text, style=style))  # noqa: B023
            assert b"".join(convert(parts)) == b"".join(convert([line]))
    if b"\xff" not in line:
        ids = [at for ids in lines._id_runs(portable, parts, special) for at in ids]
        assert ids == portable.encode(line.decode(), allow_special=special)


@given(st.data(), st.integers(1, 6), st.booleans())
def test_any_tokens_in_parts_are_spelled_as_the_whole(small, portable, data, size, is_portable):
    tok = portable if is_portable else small
    names = list(tok.vocab())
    common = tok.tokenize("Unhappy RAINCOATS, travelled 語 (ж)")
    tokens = data.draw(
        st.lists(st.sampled_from(names) | st.sampled_from([*common, "<unk>"]), min_size=9)
    )
    parts = [" ".join(["", *tokens[at : at + size]]).encode() for at in range(0, len(tokens), size)]

    def spell(some):
        return tok.detokenize(some, keep_unknown=True).encode(errors="replace")

    assert b"".join(lines._decoded(tok, parts, spell, tok.vocab().get)) == spell(tokens)


@pytest.mark.parametrize("model", ["small_file", "portable_folder"])
@pytest.mark.parametrize("names", [["encode", "decode"], ["tokenize", "detokenize"]], ids=" ".join)
def test_each_command_gives_the_same_in_parts(request, monkeypatch, model, names):
    model, text = request.getfixturevalue(model), TEXT + "ж\t語 \r\n\n no end".encode()
    given = text
    for name in names:
        whole = printed(name, model, stdin=given)
        with monkeypatch.context() as patch:
            patch.setattr(line_loop, "PART_BYTES", 7)
            assert printed(name, model, stdin=given) == whole
        given = whole
    assert given == text


def test_a_portable_folder_gives_the_ids_of_the_tokenizers_library(portable_folder):
    import tokenizers

    theirs = tokenizers.Tokenizer.from_file(str(portable_folder / "tokenizer.json"))
    text = "The väli<|endoftext|> cats"
    expected = theirs.encode(text, add_special_tokens=False)
    for name, fields in (("encode", expected.ids), ("tokenize", expected.tokens)):
        got = printed(name, portable_folder, "--allow-special", text)
        assert got.decode().split() == list(map(str, fields))
    assert b"<|endoftext|>" not in printed("tokenize", portable_folder, text)
    plain = printed("decode", portable_folder, "--skip-special", expected.ids)
    assert plain.decode() == "The väli cats\n"
    assert "has no dropout" in run("encode", portable_folder, "--dropout=0.1", "a").stderr
    assert "input:2: a portable" in run("encode", portable_folder, stdin=b"a\n\xff").stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("encode", b"The unhappy cats, "),
        ("segment", b"The unhappy cats, "),
        ("decode", b"300 301 "),
        ("detokenize", b"cat #s "),
    ],
)
def test_memory_does_not_grow_with_a_line(small_file, write, monkeypatch, name, words):
    monkeypatch.setattr(line_loop, "PART_BYTES", 512)
    peaks = []

    class Sink(io.RawIOBase):
        def writable(self):
            return True

        def write(self, data):
            peaks[-1] = max(peaks[-1], tracemalloc.get_traced_memory()[0])
            return len(data)

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BufferedWriter(Sink())))
    for size in (20_000, 20_000, 250_000):
        arguments = [name, "-m", str(small_file), "-i", str(write(words * (size // len(words))))]
        peaks.append(0)
        tracemalloc.start()
        try:
            cli.main(arguments, standalone_mode=False)
        finally:
            tracemalloc.stop()
    assert 0 < peaks[2] < peaks[1] + 150_000


@pytest.mark.parametrize(
    ("arguments", "word", "cause"),
    [
        (["encode"], b"a", "with no space between two words"),
        (["segment"], b"a\t", "with no space between two words"),
        (["decode"], b"1", "with no space between two words"),
        (["encode", "--dropout=0.1"], b"a ", "with --dropout, a line may have 1 MiB"),
        (["segment", "--protect=b"], b"a ", "with --protect, a line may have 1 MiB"),
    ],
)
def test_what_must_be_held_is_refused_at_a_limit(small_file, monkeypatch, arguments, word, cause):
    monkeypatch.setattr(line_loop, "MAX_HELD_BYTES", 1 << 20)
    stdin = io.BytesIO(b"1\n" + word * (4 << 20))
    result = run(arguments[0], small_file, *arguments[1:], stdin=stdin)
    assert result.exit_code == 1 and "standard input:2: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("name", "line"), [("segment", "cats"), ("encode", "cats"), ("detokenize", "cat #s")]
)
def test_the_files_of_an_archive_keep_their_lines(small_file, tmp_path, name, line):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for member, text in {"a": line, "b": "", "c": f"{line}\n", "d": line}.items():
            archive.writestr(member, text)
    expected = printed(name, small_file, stdin=f"{line}\n{line}\n{line}")
    assert printed(name, small_file, "-i", tmp_path / "two.zip") == expected


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["segment"], "cats"),
        (["segment", "--style=sentencepiece", "--protect=^c"], "cats"),
        (["detokenize"], "cat #s"),
        (["decode"], "300"),
    ],
)
def test_a_byte_order_mark_is_no_text(small_file, write, arguments, line):
    name, *options = arguments
    expected = printed(name, small_file, *options, stdin=f"{line}\n" * 2)
    joined = f"\ufeff{line}\n" * 2
    assert printed(name, small_file, *options, stdin=joined) == expected
    assert printed(name, small_file, *options, "-i", write(joined)) == expected
    assert "UTF-16" in run(name, small_file, *options, stdin=line.encode("utf-16")).stderr
    assert "is a PDF file" in run(name, small_file, *options, "-i", write("%PDF-1.7")).stderr


def test_encoding_keeps_a_byte_order_mark(small_file):
    text = "\ufeffcats\n".encode()
    assert printed("decode", small_file, stdin=printed("encode", small_file, stdin=text)) == text


@needs_full_disk
@pytest.mark.parametrize(("name", "lines"), [("encode", 1), ("segment", 20_000)])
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
    monkeypatch.setattr(line_loop, "PART_BYTES", size)
    result = printed("segment", small_file, "--style", style, stdin="\n".join(texts)).decode()
    assert result.split("\n") == [small.segment(text, style=style) for text in texts]


@pytest.mark.parametrize("path", [[], ["table"], ["analyzer"]])
def test_help_shows_whole_summaries(path):
    shown = " ".join(CliRunner().invoke(cli, [*path, "--help"], terminal_width=60).stdout.split())
    group = cli.get_command(None, path[0]) if path else cli
    for name in group.list_commands(None):
        summary = group.get_command(None, name).help.partition("\n\n")[0]
        assert " ".join(summary.split()) in shown
