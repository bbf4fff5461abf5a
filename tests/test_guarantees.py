"""What holds for any text and any ids, under every setting and on both engines."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import DATA, FIXTURES, on_python, reloaded, train
from morphpiece import MorphTable, Tokenizer

FRAGMENTS = [
    *"walk un re ing ed s bat batt happi ness travel led rain coat Walk UN ING Zor blax".split(),
    *"ev ler de İ I ı ß ẞ ǅ é 中文 😀 \ufe0f ٣ 0 12345 ' ’ 's · . , ( - # ## ▁ < \\".split(),
    *(
        " ",
        " ",
        " ",
        "  ",
        "\n",
        "\r\n",
        "\t",
        "\xa0",
        "\u2028",
        "\0",
        "\u0301",
        "\ud83d",
        "\udc80",
    ),
    *"l' L’ d qu _ :// कि ताब ें ि \u200c \u200d".split(),
    "कि" * 38,
    *("<|endoftext|>", "<cap>", "a" * 79, " " * 80, "9" * 81, "-" * 70),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=14).map("".join)
odd_bytes = st.sampled_from([b"\xed\xa0\x80", b"\xc0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82"])
byte_strings = st.lists(
    texts.map(lambda text: text.encode(errors="surrogatepass")) | odd_bytes | st.binary(max_size=4),
    max_size=4,
).map(b"".join)

SETTINGS = {
    "default": {},
    "wordpiece": {"fallback": "wordpiece", "digits": "learned", "vocab_size": 500},
    "unigram": {"fallback": "unigram", "digits": "r2l", "vocab_size": 1700, "keep_whole": 20},
    "plain": {"table": None, "digits": "l2r", "vocab_size": 1600},
    "cramped": {"vocab_size": 330, "analyzer": None},
    "joint": {},
    **{path.stem: None for path in sorted(FIXTURES.glob("*.morphpiece"))},
}


@pytest.fixture(scope="module", params=SETTINGS)
def pair(request, english_table):
    if SETTINGS[request.param] is None:
        tokenizer = Tokenizer.load(FIXTURES / f"{request.param}.morphpiece")
        return tokenizer, on_python(tokenizer)
    table = english_table
    if request.param == "joint":
        table = [
            MorphTable.build(DATA / "turkish.csv", language="tur", inner_characters="·"),
            table,
        ]
    tokenizer = train(**{"table": table} | SETTINGS[request.param])
    return tokenizer, on_python(tokenizer)


@given(texts)
def test_text_comes_back_and_the_engines_agree(pair, text):
    kernel, python = pair
    ids = kernel.encode(text)
    assert python.encode(text) == ids == kernel.encode(text)
    assert kernel.decode(ids) == python.decode(ids) == text


@given(byte_strings)
def test_bytes_come_back_and_the_engines_agree(pair, data):
    kernel, python = pair
    ids = kernel.encode(data)
    assert python.encode(data) == ids
    assert kernel.decode_bytes(ids) == python.decode_bytes(ids) == data


@given(texts | byte_strings, st.sampled_from([0.1, 0.5, 1]), st.integers(-(2**70), 2**70))
def test_dropout_loses_nothing_and_the_engines_agree(pair, text, dropout, seed):
    kernel, python = pair
    ids = kernel.encode(text, dropout=dropout, seed=seed)
    assert python.encode(text, dropout=dropout, seed=seed) == ids
    for engine in pair:
        assert (engine.decode if isinstance(text, str) else engine.decode_bytes)(ids) == text


@given(texts, st.sampled_from([0, 0.5]), st.booleans())
def test_the_styles_for_translation_can_be_undone(small, text, dropout, is_capped):
    options = {"dropout": dropout, "protect": [r"walk\W+\w", "1"]}
    options["vocabulary"] = {"▁un": 1, "ing": 1, "re@@": 1} if is_capped else None
    assert small.segment(text, style="subword-nmt", **options).replace("@@ ", "") == text
    text = text.replace("▁", "")
    text = re.sub(r"[^\S\r\n]|\r(?!\n)", " ", text)
    lines = small.segment(text, style="sentencepiece", **options).split("\n")
    undone = (line.replace(" ", "").replace("▁", " ").removeprefix(" ") for line in lines)
    assert "\n".join(undone) == text


@given(st.data())
def test_any_ids_decode_alike_everywhere(pair, data):
    kernel, python = pair
    names = kernel.vocab()
    likely = [at for name, at in names.items() if "#" in name[:1] + name[-1] or name[1:2] in "acg"]
    any_id = st.sampled_from(likely) | st.integers(0, kernel.vocab_size - 1)
    ids = data.draw(st.lists(any_id, max_size=12)) * data.draw(st.sampled_from([1, 1, 40]))
    stream = kernel.decode_stream()
    assert kernel.decode_bytes(ids) == python.decode_bytes(ids)
    assert "".join(map(stream.push, ids)) + stream.finish() == kernel.decode(ids)


@given(texts)
def test_printed_tokens_survive_a_text_file(pair, text):
    tokenizer = pair[0]
    assert tokenizer.detokenize(" ".join(tokenizer.tokenize(text)).split()) == text


@given(texts, st.sampled_from(["walking", "Zorblax", "42", "(x"]))
def test_a_prompt_keeps_its_ids(pair, text, word):
    tokenizer, prompt = pair[0], text.rstrip()
    ids = tokenizer.encode(prompt)
    assert tokenizer.encode(f"{prompt} {word}")[: len(ids)] == ids


@given(texts)
def test_offsets_are_in_order_and_cover_all_but_spaces(pair, text):
    ids, spans = pair[0].encode_with_offsets(text)
    assert ids == pair[0].encode(text) and len(spans) == len(ids)
    assert pair[1].encode_with_offsets(text) == (ids, spans)
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert [start for start, _ in spans] == sorted(start for start, _ in spans)
    covered = {at for span in spans for at in range(*span)}
    assert {text[at] for at in range(len(text)) if at not in covered} <= {" "}


@given(texts)
def test_the_engines_analyse_alike(pair, text):
    assert pair[0].analyze(text) == pair[1].analyze(text)
    assert pair[0].segment(text, style="surface") == pair[1].segment(text, style="surface")


@pytest.fixture(scope="module")
def scalar(small):
    return reloaded(small, MORPHPIECE_SIMD="off")


@given(st.lists(texts | byte_strings, max_size=5))
def test_batches_and_the_scalar_scanner_give_the_same_ids(small, scalar, batch):
    expected = list(map(small.encode, batch))
    assert small.encode_batch(batch).tolist() == scalar.encode_batch(batch).tolist() == expected


def test_every_byte_is_or_is_not_white_space_in_each_scanner(small, scalar):
    data = b"".join(b"a%cb" % byte for byte in range(256))
    assert small.encode(data) == scalar.encode(data) == on_python(small).encode(data)


@pytest.mark.parametrize("widest", ["é", "\u07ff", "\u0800", "\u8000", "\udc80", "😀"])
def test_each_scanner_converts_a_character_at_every_place(small, scalar, widest):
    oracle = on_python(small)
    for place in range(40):
        text = "aä\x7f\x80 b"[place % 3 :].join(
            ["c" * place, widest, widest * (place % 4), "d" * 20]
        )
        assert small.encode(text) == scalar.encode(text) == oracle.encode(text)


@pytest.mark.parametrize("gap", [" ", "  ", "\n", " \n", "\n ", "\n" * 80 + " ", " \0"])
def test_each_scanner_finds_white_space_at_the_edges_of_its_blocks(small, scalar, gap):
    oracle = on_python(small)
    for start in [
        "",
        *("a" * size for size in range(60, 66)),
        *("a " * n + "a" for n in range(380, 420)),
    ]:
        for text in (start + gap, start + gap + "cat"):
            assert small.encode(text) == scalar.encode(text) == oracle.encode(text)


def test_token_names_are_unique_and_have_no_white_space(pair):
    names = list(pair[0].vocab())
    assert len(names) == pair[0].vocab_size and " ".join(names).split() == names


def test_a_morpheme_has_one_id_in_every_word(tok):
    stem = tok.token_to_id("compress")
    for text in ("compress", "to compress", "(decompress)", "Compressing", "DECOMPRESSED"):
        assert stem in tok.encode(text)
