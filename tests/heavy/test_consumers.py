"""A portable tokenizer in the real programs that train and serve models."""

import json
import os
import random
import shutil

import jsonschema
import pytest

import consumers
from conftest import DATA, ROOT, command
from consumers import llama_cpp
from documentation import SERVING, run_examples
from morphpiece.portable import PortableTokenizer, distil
from morphpiece.portable.patterns import PATTERNS

PROSE = [
    *(DATA / "english.txt").read_text("utf-8").splitlines(),
    *(DATA / "turkish.txt").read_text("utf-8").splitlines(),
    "Taloissamme ei ole 12345 kissaa , eikä n't . İstanbul'da",
    "Фотографы говорили: «Καλημέρα» 中文 ぁ 😀",
]
MARKED = ["किताबें मेज़ पर हैं।", "தமிழில் ta\u0308ssa\u0308"]
CODE = [(ROOT / name).read_text("utf-8") for name in ("src/kernel/trie.c", "tests/conftest.py")]
# llama.cpp's build 9222 does not count ~ as a symbol, which matters in one of the patterns.
_PARTS = [*" \t\n\r\xa0'sSt1٣.(,_\u200cक一゛ぁ😀İ\u2028€", "'re", "  ", "\u0301", "ि"]
_CHANCE = random.Random(0)
AWKWARD = ["".join(_CHANCE.choices(_PARTS, k=_CHANCE.randint(1, 12))) for _ in range(300)]


@pytest.fixture(scope="module", autouse=True)
def installed():
    if not (llama_cpp.INSTALLED / "installed").exists():
        assert "CI" not in os.environ, "CI must run these tests"
        pytest.skip("run scripts/install-consumers first")


@pytest.fixture(scope="module", params=PATTERNS, ids=lambda pattern: pattern.llama_cpp_name)
def folder(request, small, tmp_path_factory):
    """Distilled on the texts that it is tried on, so that merges cross wherever a pattern errs."""
    pattern, folder = request.param, tmp_path_factory.mktemp("portable")
    texts = [*PROSE, *CODE, *MARKED * 9, *AWKWARD]
    if not pattern.keeps_marks:
        texts = [text for text in texts if not {"\u0301", "\u0308", "ि"} & set(text)]
    distil(texts * 2, teacher=small, vocab_size=4000, digits=pattern.digits).save(folder)
    stored = json.loads((folder / "tokenizer.json").read_bytes())
    assert stored["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"] == pattern.expression
    llama_cpp.add_untrained_model(folder)
    return folder


@pytest.mark.parametrize("consumer", consumers.CONSUMERS)
def test_every_program_gives_the_same_ids_and_the_text_back(folder, consumer):
    code = [text.replace("~", "") for text in CODE] if consumer == "llama.cpp" else CODE
    texts, ours = ["", *PROSE, *MARKED, *code, *AWKWARD], PortableTokenizer.load(folder)
    assert consumers.round_trips(consumer, folder, texts) == [(ours.encode(t), t) for t in texts]


def test_streamed_decoding_gives_the_text(portable_folder):
    texts = [*PROSE, *MARKED]
    assert consumers.in_python("streamed", portable_folder, texts) == texts


@pytest.fixture(scope="module")
def hindi(small):
    return distil([*PROSE, *MARKED * 9], teacher=small, vocab_size=900)


@pytest.mark.parametrize("trust", [None, True])
@pytest.mark.parametrize(
    "model_type", [None, "gpt2", "mistral", "qwen2", "qwen3", "qwen3_5", "phi3", "jamba"]
)
def test_a_model_beside_it_changes_no_id(hindi, tmp_path, monkeypatch, model_type, trust):
    from transformers import AutoTokenizer

    monkeypatch.setattr("builtins.input", pytest.fail)
    first, second = tmp_path / "first", tmp_path / "second"
    hindi.save(first)
    second.mkdir()
    for folder in (first, second) if model_type else ():
        (folder / "config.json").write_text(json.dumps({"model_type": model_type}))
    loaded = AutoTokenizer.from_pretrained(first, trust_remote_code=trust)
    loaded.save_pretrained(second)
    texts = [*PROSE, *MARKED]
    for tokenizer in (loaded, AutoTokenizer.from_pretrained(second)):
        assert tokenizer(texts).input_ids == hindi.encode_batch(texts).tolist()
        assert len(tokenizer) == hindi.vocab_size


def test_transformers_takes_the_roles_and_the_chat_template(small, tmp_path):
    from transformers import AutoTokenizer

    made = distil(
        PROSE,
        teacher=small,
        special_tokens=["<|im_start|>", "<|im_end|>", "<pad>"],
        eos_token="<|im_end|>",
        pad_token="<pad>",
        chat_template="{% for m in messages %}<|im_start|>{{ m.content }}<|im_end|>{% endfor %}",
    )
    made.save(tmp_path / "ours")
    AutoTokenizer.from_pretrained(tmp_path / "ours").save_pretrained(tmp_path / "theirs")
    PortableTokenizer.load(tmp_path / "theirs").save(tmp_path / "again")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "again")
    assert tokenizer.special_tokens_map == {"eos_token": "<|im_end|>", "pad_token": "<pad>"}
    ids = tokenizer.apply_chat_template([{"role": "user", "content": "cats"}])["input_ids"]
    assert ids == made.encode("<|im_start|>cats<|im_end|>", allow_special=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folder in which the manual's page has been followed from start to end."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "llama.cpp").symlink_to(llama_cpp.SOURCE)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{llama_cpp.PROGRAMS}")
        run_examples(SERVING, folder, monkeypatch)
    return folder


def test_llama_cpp_generates_what_transformers_does(trained):
    prompts = [" ".join(line.split()[:3]) for line in PROSE[:8]]
    requests = [{"prompt": prompt, "tokens": 16} for prompt in prompts]
    expected = consumers.in_python("greedy", trained / "model", requests)
    greedy = {"n_predict": 16, "temperature": 0, "return_tokens": True, "cache_prompt": False}
    with llama_cpp.serving(trained / "model.gguf") as ask:
        assert [ask("completion", prompt=text, **greedy)["tokens"] for text in prompts] == expected
    assert len({at for ids in expected for at in ids}) > 20


def test_generation_under_a_schema_parses_and_validates(trained):
    fields = {"sana": {"type": "string", "maxLength": 12}, "ikä": {"enum": [1, 23, "yö"]}}
    schema = {"properties": fields, "required": list(fields), "additionalProperties": False}
    schema["type"] = "object"
    requests = [{"schema": schema, "seed": seed} for seed in range(10)]
    texts = consumers.in_python("constrained", trained / "model", requests)
    with llama_cpp.serving(trained / "model.gguf") as ask:
        texts.append(ask("completion", prompt="The", json_schema=schema, seed=0)["content"])
    for text in texts:
        jsonschema.validate(json.loads(text), schema)
    assert len(set(texts)) > 5


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda model: (model / "config.json").unlink(), b"has no config.json"),
        (lambda model: (model / "tokenizer.json").unlink(), b"has no tokenizer.json"),
        (lambda model: (model / "tokenizer.json").write_text("{}"), b"not as `distil` writes it"),
        (lambda model: (model / "model.safetensors").write_text(""), b"its own message is above"),
    ],
)
def test_a_failed_conversion_names_its_cause_and_keeps_the_old_file(
    trained, tmp_path, damage, cause
):
    damage(shutil.copytree(trained / "model", tmp_path / "model"))
    (output := tmp_path / "old.gguf").write_text("GGUF, old")
    done = command("gguf", tmp_path / "model", "--llama-cpp", llama_cpp.SOURCE, "-o", output)
    assert done.returncode and cause in done.stderr.splitlines()[-1]
    assert output.read_text() == "GGUF, old"
