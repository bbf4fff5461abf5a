"""The files of a portable tokenizer: roles, the chat template, and what saving may replace."""

import doctest
import json
import shutil

import pytest
from click.testing import CliRunner

from conftest import DATA, FIXTURES, ROOT
from morphpiece import MorphPieceError
from morphpiece.cli import cli
from morphpiece.portable import PortableTokenizer, distil
from morphpiece.portable.gguf import convert

START, END, PAD = CHAT = ["<|im_start|>", "<|im_end|>", "<pad>"]
TEMPLATE = "{% for m in messages %}<|im_start|>{{ m.content }} ä<|im_end|>\n{% endfor %}"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def roles(tokenizer):
    return [tokenizer.info()[f"{role}_token"] for role in ("bos", "eos", "pad")]


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["<|endoftext|>", "<|endoftext|>", "<|pad|>"]),
        ({"eos_token": "<|sep|>"}, ["<|endoftext|>", "<|sep|>", "<|pad|>"]),
        ({"special_tokens": ["</s>", "<s>"]}, ["<s>", "</s>", None]),
        ({"special_tokens": CHAT}, [None, None, None]),
        ({"special_tokens": CHAT, "eos_token": END, "pad_token": PAD}, [None, END, PAD]),
    ],
)
def test_roles_go_by_name_and_never_by_order(small, options, expected):
    assert roles(distil(["the cats"], teacher=small, **options)) == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"eos_token": END}, "eos_token is '<.im_end.>'; list it among the special tokens"),
        ({"pad_token": ""}, "pad_token is ''"),
        ({"chat_template": "chat.jinja"}, "is no Jinja"),
        ({"chat_template": json.dumps({"chat_template": TEMPLATE}, indent=1)}, "is no Jinja"),
    ],
)
def test_a_bad_role_or_template_is_refused_before_any_text_is_read(small, options, cause):
    with pytest.raises(MorphPieceError, match=cause):
        distil(map(pytest.fail, ["read"]), teacher=small, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_flags_name_the_roles_and_the_template(small_file, tmp_path, encoding):
    (tmp_path / "chat.jinja").write_text(TEMPLATE, encoding, newline="\r\n")
    flags = [f"--special-token={name}" for name in CHAT]
    flags += [DATA / "english.txt", "-m", small_file, "-o", tmp_path / "out", "--vocab-size=300"]
    assert "name one with --eos-token" in run("distil", *flags).output
    flags += ["--bos-token", START, "--eos-token", END, "--pad-token", PAD]
    assert run("distil", *flags, "--chat-template", tmp_path / "chat.jinja").exit_code == 0
    assert roles(PortableTokenizer.load(tmp_path / "out")) == CHAT
    config = json.loads((tmp_path / "out/tokenizer_config.json").read_bytes())
    assert config["chat_template"] == TEMPLATE


def add_a_template(folder):
    config = json.loads((path := folder / "tokenizer_config.json").read_bytes())
    path.write_text(json.dumps(config | {"chat_template": TEMPLATE}))


def leave_only_the_json(folder):
    for path in folder.iterdir():
        if path.name != "tokenizer.json":
            path.unlink()


@pytest.fixture(params=["with a record", "without a record"])
def earlier(request, small, tmp_path):
    if request.param == "with a record":
        distil(["a a"], teacher=small, chat_template="{{ messages }}").save(tmp_path / "out")
    else:
        shutil.copytree(FIXTURES / "portable-v1", tmp_path / "out")
    return tmp_path / "out"


def test_saving_replaces_an_earlier_save_and_no_other_file(portable, earlier):
    (earlier / "notes.txt").write_text("mine")
    portable.save(earlier)
    assert PortableTokenizer.load(earlier).info() == portable.info()
    assert (earlier / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "change",
    [
        add_a_template,
        leave_only_the_json,
        lambda folder: (folder / "chat_template.jinja").write_text(TEMPLATE),
        lambda folder: (folder / "config.json").write_text("{}"),
    ],
)
def test_a_model_s_tokenizer_or_an_edited_one_is_never_replaced(
    portable, small_file, earlier, change
):
    change(earlier)
    before = contents(earlier)
    with pytest.raises(MorphPieceError, match="cannot write"):
        portable.save(earlier)
    done = run("distil", DATA / "english.txt", "-m", small_file, "-o", earlier)
    assert done.exit_code == 1 and "cannot write" in done.output
    assert contents(earlier) == before


def test_a_model_that_has_no_tokenizer_takes_one(portable, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    portable.save(tmp_path)
    portable.save(tmp_path)
    assert PortableTokenizer.load(tmp_path).fingerprint == portable.fingerprint


def test_the_manual_s_recipe_for_tiktoken_reads_a_new_vocabulary(
    small, portable, tmp_path, monkeypatch
):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "cache"))
    section = (ROOT / "docs/serving.md").read_text("utf-8").partition("## tiktoken")[2]
    examples = doctest.DocTestParser().get_examples(section.partition("\n## ")[0])
    names = {}
    for example in examples:
        if example.source.startswith(("import ", "from ", "def ")):
            exec(example.source, names)
    for made in (distil(["a a"], teacher=small, vocab_size=280), portable):
        made.save(tmp_path / "out")
        encoding = names["load_encoding"](tmp_path / "out")
        assert encoding.encode("the cats walked") == made.encode("the cats walked")


CONVERTER = """
import pathlib, sys
class ModelBase: pass
def main():
    output = pathlib.Path(sys.argv[-1])
    output.with_name(output.stem + "-00001-of-00002.gguf").write_text("GGUF")
    sys.exit(int(sys.argv[2]))
"""


@pytest.mark.parametrize(("status", "cause"), [("0", "did not write one file"), ("1", "failed")])
def test_a_conversion_that_fails_leaves_nothing(portable, tmp_path, status, cause):
    portable.save(tmp_path)
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "convert_hf_to_gguf.py").write_text(CONVERTER)
    (tmp_path / "model.gguf").write_text("GGUF, old")
    before = contents(tmp_path)
    with pytest.raises(MorphPieceError, match=cause):
        convert(tmp_path, tmp_path, tmp_path / "model.gguf", [status])
    assert contents(tmp_path) == before


def test_a_model_with_no_end_of_text_is_not_converted(small, tmp_path):
    distil(["a a"], teacher=small, special_tokens=CHAT).save(tmp_path)
    for name in ("config.json", "convert_hf_to_gguf.py"):
        (tmp_path / name).touch()
    with pytest.raises(MorphPieceError, match="has no eos_token"):
        convert(tmp_path, tmp_path, tmp_path / "model.gguf", [])
