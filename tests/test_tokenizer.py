import copy
import pickle

import numpy as np
import pytest

from conftest import python, train
from morphpiece import Analysis, MorphPieceError, Tokenizer


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("batting", "bat #ing"),
        ("unhappy cats", "un# happy cat #s"),
        ("raincoats", "rain # coat #s"),
        ("Walked WALKED", "<cap> walk #ed <caps> walk #ed"),
        ("traveled travelled", "travel #ed travel #ed <alt>"),
        ("blogging", "blog #ing"),
        ("home, the 12", "home , the 1 2"),
        ("cat's", "cat #'s"),
        ("1cat", "1## cat"),
    ],
)
def test_tokens(tok, text, tokens):
    assert tok.detokenize(tok.tokenize(text)) == text
    assert tok.tokenize(text) == tokens.split()


def test_analyze_names_the_route_and_the_spans(tok):
    spans = ((0, 2), (2, 6), (6, 10))
    assert tok.analyze("Unkindness") == Analysis(("un#", "kind", "#ness"), spans, "table")
    assert tok.analyze("blogging") == Analysis(("blog", "#ing"), ((0, 5), (5, 8)), "fst")
    assert tok.analyze("Zorblax") == Analysis(("Zorblax",), ((0, 7),), "fallback")
    assert tok.analyze("zorbing", guess=True).morphemes == ("zorb", "#ing")


def test_without_an_analyzer_unlisted_words_fall_back(english_table):
    assert train(table=english_table, analyzer=None).analyze("blogging").source == "fallback"


def test_explain_gives_the_source_and_the_alternatives(tok):
    explanation = tok.explain("Batting")
    assert (explanation.entry, explanation.entry_source) == ("batting", "english.tsv")
    assert explanation.alternatives[0][0].morphemes == ("bat", "#ing")


def test_special_tokens_are_text_unless_admitted(tok):
    text, special = "a<|endoftext|>the<|pad|>", tok.special_tokens
    assert not set(tok.encode(text)) & set(special.values())
    both = tok.encode(text, allow_special=True)
    assert [at for at in both if at in special.values()] == [0, 1]
    assert tok.encode(text, allow_special={"<|pad|>"}).count(0) == 0
    assert tok.encode_batch([text, "", text.encode()], allow_special=True).tolist() == [
        both,
        [],
        both,
    ]
    assert tok.encode_with_offsets(text, allow_special=True)[1][1] == (1, 14)
    assert (tok.decode(both), tok.decode(both, skip_special=True)) == (text, "athe")
    with pytest.raises(MorphPieceError, match="not one of the special tokens"):
        tok.encode(text, allow_special={"<s>"})


def test_a_batch_is_one_flat_array(tok):
    batch = tok.encode_batch(iter(["cats", "", "the dog"]))
    assert batch.ids.dtype == np.uint32 and len(batch) == 3
    assert batch[-1].tolist() == tok.encode("the dog") and batch[1].size == 0
    assert len(tok.encode_batch([])) == 0


@pytest.mark.parametrize("part", [slice(1), slice(1, None), slice(None, None, -2), slice(2, 1)])
def test_a_slice_of_a_batch_is_a_batch(small, part):
    batch = small.encode_batch(["cats", "", "the dog"])
    assert batch[part].tolist() == batch.tolist()[part] and batch[part].ids.dtype == np.uint32


def test_ids_may_be_any_row_of_integers(tok):
    ids = tok.encode("the cats")
    for given in (tuple(ids), iter(ids), np.array(ids, np.uint16), list(np.array(ids))):
        assert tok.decode(given) == "the cats"


@pytest.mark.parametrize("bad", [-1, 10**6, 10**30, 1.5, "cat", None])
def test_a_bad_id_is_named(tok, bad):
    with pytest.raises(MorphPieceError, match=str(bad)):
        tok.decode([20, bad])


@pytest.mark.parametrize(
    "call",
    [
        lambda tok: tok.encode_batch("text"),
        lambda tok: tok.encode_batch(["text"], threads=0),
        lambda tok: tok.decode("text"),
        lambda tok: tok.detokenize("cat #s"),
        lambda tok: tok.token_to_id("no such token"),
        lambda tok: tok.segment("text", style="other"),
        lambda tok: Tokenizer.from_pretrained("klingon"),
    ],
)
def test_misuse_gets_one_line(tok, call):
    with pytest.raises(MorphPieceError, match=r"^[^\n]+$"):
        call(tok)


def test_copies_are_the_same_tokenizer(small, small_file):
    for other in (
        Tokenizer.load(small_file),
        copy.deepcopy(small),
        pickle.loads(pickle.dumps(small)),
    ):
        assert (other.fingerprint, other.vocab()) == (small.fingerprint, small.vocab())


def test_a_stream_gives_only_what_is_new(tok):
    def streamed(prompt, tokens):
        stream = tok.decode_stream(prompt)
        return "".join(stream.push(tok.token_to_id(token)) for token in tokens) + stream.finish()

    assert streamed(tok.encode("the bat"), ["#ing", "cat"]) == "ting cat"
    assert streamed(tok.encode("carry"), ["#ed"]) == "ed"
    assert streamed(tok.encode("中")[:2], ["<0xAD>"]) == "中"


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("canonical", "bat #ing , rain # coat #s Zorblax"),
        ("surface", "Batt #ing , rain # coat #s Zorblax"),
        ("subword-nmt", "Batt@@ ing, rain@@ coat@@ s Zorblax"),
    ],
)
def test_segment(tok, style, expected):
    assert tok.segment("Batting, raincoats Zorblax", style=style) == expected


def test_encoding_imports_nothing_heavy(small_file):
    code = "import sys, morphpiece; morphpiece.Tokenizer.load(sys.argv[1]).encode('a')"
    code += "; print(*sys.modules)"
    heavy = {"morphpiece.training", "sqlite_utils", "rich", "torch", "transformers", "numpy"}
    heavy |= {"filelock", "jinja2", "urllib3", "xopen"}
    assert heavy.isdisjoint(python(code, small_file).split())


def test_preprocessing_imports_nothing_that_builds():
    modules = python("import sys, morphpiece.cli.preprocess; print(*sys.modules)").split()
    assert {"morphpiece.training", "morphpiece.table.table", "sqlite_utils"}.isdisjoint(modules)


def test_without_the_kernel_it_warns_once_and_works(small, small_file):
    code = """if True:
        import sys, warnings
        sys.modules["morphpiece._kernel"] = None
        from morphpiece import Tokenizer
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            tok, _ = Tokenizer.load(sys.argv[1]), Tokenizer.load(sys.argv[1])
        print(len(caught), tok.engine, tok.encode("cats"))
    """
    assert python(code, small_file, MORPHPIECE_ENGINE="") == f"1 python {small.encode('cats')}"


@pytest.mark.parametrize("dtype", ["i2", "u2", "i4", "u4", "i8", "u8", ">i4"])
def test_an_array_decodes_as_its_list_does(tok, dtype):
    text = "The cats were batting."
    ids = np.array(tok.encode(text), dtype)
    assert tok.decode(ids) == tok.decode(np.repeat(ids, 2)[::2]) == text
    assert tok.decode(ids[::-1]) == tok.decode(ids.tolist()[::-1])
    for wrong in (tok.vocab_size, -1):
        with pytest.raises(MorphPieceError, match="id"):
            tok.decode(np.array([wrong]).astype(dtype))
