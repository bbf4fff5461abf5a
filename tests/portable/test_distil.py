import json
import pickle
import random
import shutil
import sys
from collections import Counter
from itertools import islice, pairwise
from unittest import mock

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from conftest import DATA, FIXTURES, command, python, train
from morphpiece import MorphPieceError, MorphTable, Tokenizer
from morphpiece.portable import PortableTokenizer, distil, distillation
from morphpiece.portable.merges import MergeLearner
from morphpiece.portable.patterns import PATTERNS

LINES = (DATA / "english.txt").read_text("utf-8").splitlines()
AWKWARD = st.text(" \t\n\r\xa0\x1c'sSa1٣.(\u0301\u200c\0कि一゛ぁ", max_size=24)


def teacher_of(entries, language="eng", **options):
    table = MorphTable.from_entries(entries, language=language)
    return Tokenizer.train([" ".join(entries)], table=table, **options)


def pieces(portable, text):
    return [portable.decode([at]) for at in portable.encode(text)]


def test_a_worked_example():
    learner = MergeLearner([b"cats", b"its"])
    # A gap and c, a, t, s, then a gap and i, t, s: each gain is for joining to the byte before.
    list(learner.learn([0, 0, 3, 2, -9, 0, 0, 1, 4]))
    assert learner.tokens[256:] == [b"ca", b"cat", b"ts", b"its"]


@given(st.lists(st.text("ab", min_size=1, max_size=9).map(str.encode), max_size=6), st.randoms())
def test_the_learner_agrees_with_counting_afresh_at_every_step(words, chance):
    gains = [[chance.randint(-2, 5) for _ in range(len(word) + 1)] for word in words]
    learner = MergeLearner(words)
    flat = [gain for some in gains for gain in some]
    list(islice(learner.learn(flat), 2))
    list(learner.learn(flat))

    rows, merges = [[(byte, at + 1) for at, byte in enumerate(word)] for word in words], []
    while True:
        scores = Counter()
        for row, some in zip(rows, gains, strict=True):
            for (left, _), (right, place) in pairwise(row):
                scores[left, right] += some[place]
        if not +scores:
            break
        merges.append(min(scores, key=lambda pair: (-scores[pair], pair)))
        for row in rows:
            for at in range(len(row)):
                if tuple(token for token, _ in row[at : at + 2]) == merges[-1]:
                    row[at : at + 2] = [(255 + len(merges), row[at][1])]
    assert learner.merges == merges and len(set(learner.tokens)) == len(learner.tokens)


def test_only_frequent_words_are_joined_across_a_boundary(small):
    counts = {"cats": 1000, "walked": 1}
    default, strict = (distil(counts=counts, teacher=small, strict=flag) for flag in (False, True))
    assert pieces(default, " cats walked") == [" cats", " walk", "ed"]
    assert pieces(strict, " cats walked") == [" cat", "s", " walk", "ed"]
    assert pieces(default, "walked") == ["walk", "ed"]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("size", [259, 300, 500])
def test_the_size_is_exact_and_includes_the_special_tokens(small, size, strict):
    made = distil(
        LINES, teacher=small, vocab_size=size, strict=strict, special_tokens=["<a>", "<b>"]
    )
    assert made.vocab_size == size and made.special_tokens == {"<a>": size - 2, "<b>": size - 1}


def test_no_order_or_hash_seed_changes_the_result(small, small_file, portable):
    shuffled = random.Random(0).sample(LINES, len(LINES))
    with (
        mock.patch.object(distillation, "_HELD_CHUNKS", 3),
        mock.patch("morphpiece.training.counting._BLOCK_CHARACTERS", 5),
    ):
        again = distil(iter(shuffled), teacher=small, vocab_size=500)
    assert again.fingerprint == portable.fingerprint
    code = """if True:
        import sys
        sys.modules["tokenizers"] = None  # distilling needs no extra
        import morphpiece, morphpiece.portable
        texts, teacher = morphpiece.read_corpus(sys.argv[1]), morphpiece.Tokenizer.load(sys.argv[2])
        print(morphpiece.portable.distil(texts, teacher=teacher, vocab_size=500).fingerprint)
    """
    assert python(code, DATA / "english.txt", small_file, PYTHONHASHSEED="7") == again.fingerprint


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.llama_cpp_name)
@given(AWKWARD)
def test_counting_by_chunks_changes_no_pretoken(pattern, text):
    counts = Counter()
    for chunks in distillation._chunk_counts([text], None):
        distillation._add_pretokens(chunks, pattern, counts)
    whole = regex.findall(pattern.expression, text)
    assert counts == Counter(whole) and "".join(whole) == text


def test_every_teacher_teaches_and_a_table_wins_over_an_analyzer(small):
    other = teacher_of({"talossa": "talo #ssa", "reblogging": "reb #logging"}, "fin")
    made = distil(["talossa walked reblogging"], teacher=[small, other], strict=True)
    assert small.analyze("reblogging").source == "fst"
    assert pieces(made, " talossa walked") == [" talo", "ssa", " walk", "ed"]
    assert pieces(made, " reblogging")[0] == " reb"


@pytest.mark.parametrize("digits", ["single", "l2r"])
def test_marks_stay_in_their_words_where_the_teacher_or_the_corpus_has_them(small, digits):
    hindi = teacher_of({"किताबें": "किताब #ें"}, "hin")
    made = distil(["a 12345"] * 2, teacher=hindi, digits=digits)
    assert pieces(made, " किताबें") == [" किताब", "ें"]
    assert pieces(made, "12345") == (list("12345") if digits == "single" else ["123", "45"])
    assert pieces(distil(["a தமிழில்"] * 2, teacher=small, digits=digits), " தமிழில்") == [" தமிழில்"]


@given(st.text())
def test_it_is_lossless(portable, text):
    assert portable.decode(portable.encode(text)) == text


def test_text_stays_text_in_one_call_and_in_a_batch(portable):
    texts = ["a <|endoftext|>", "", "the cats"]
    assert portable.special_tokens["<|endoftext|>"] not in portable.encode(texts[0])
    for threads in (None, 1):
        batch = portable.encode_batch(texts, threads=threads)
        assert batch.tolist() == list(map(portable.encode, texts))


@given(st.lists(st.integers(0, 499)), st.booleans())
def test_any_ids_decode_as_in_the_tokenizers_library(portable, ids, skip):
    expected = portable._library.decode(ids, skip_special_tokens=skip)
    assert portable.decode(ids, skip_special=skip) == expected
    assert portable.detokenize(map(portable.id_to_token, ids), skip_special=skip) == expected


def test_admitted_special_tokens_are_read_as_the_tokenizers_library_reads_them(
    portable, portable_folder
):
    from tokenizers import Tokenizer as Library

    library = Library.from_file(str(portable_folder / "tokenizer.json"))
    text = "the cäts <|pad|> walked<|endoftext|>"
    expected = library.encode(text)
    assert portable.encode_with_offsets(text, allow_special=True) == (
        expected.ids,
        expected.offsets,
    )
    assert portable.encode_batch([text], allow_special=True).tolist() == [expected.ids]
    assert portable.vocab() == library.get_vocab()
    tokens = portable.tokenize(text, allow_special=["<|pad|>"])
    assert "<|pad|>" in tokens and "<|endoftext|>" not in tokens


def test_what_is_no_token_is_refused_or_kept_as_a_word(portable):
    tokens = [*portable.tokenize("the"), "<unk>", *portable.tokenize(" cats")]
    assert portable.detokenize(tokens, keep_unknown=True) == "the <unk> cats"
    with pytest.raises(MorphPieceError, match="'<unk>' is not a token"):
        portable.detokenize(tokens)


def test_it_loads_and_pickles(portable, portable_folder):
    loaded = map(PortableTokenizer.load, (portable_folder, portable_folder / "tokenizer.json"))
    for copy in (*loaded, pickle.loads(pickle.dumps(portable))):
        assert copy.fingerprint == portable.fingerprint
        assert copy.tokenize("the cats") == portable.tokenize("the cats")


def test_a_saved_folder_keeps_its_ids():
    loaded = PortableTokenizer.load(FIXTURES / "portable-v1")
    assert loaded.encode("the cats walked") == [116, 282, 261, 265, 115, 279, 285, 256]


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_failed_save_changes_nothing(portable, tmp_path, exists, writes):
    if exists:
        shutil.copytree(FIXTURES / "portable-v1", tmp_path / "out")
    before = sorted(tmp_path.rglob("*"))
    full = mock.patch("os.fsync", side_effect=[None] * writes + [OSError(28, "No space left")])
    with full, pytest.raises(MorphPieceError, match="cannot write .*No space left"):
        portable.save(tmp_path / "out")
    assert sorted(tmp_path.rglob("*")) == before
    assert not exists or PortableTokenizer.load(tmp_path / "out").vocab_size != portable.vocab_size


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"vocab_size": 200}, "too small; give more than 269"),
        ({"vocab_size": "many"}, "whole number"),
        ({"texts": []}, "corpus is empty"),
        ({"texts": "the cats"}, "one string"),
        ({"texts": {"cats": 1}}, "as counts="),
        ({"texts": [b"the cats"]}, "give str"),
        ({"texts": ["", " \n"]}, "corpus is empty"),
        ({"texts": None, "counts": {"cats": 0}}, "corpus is empty"),
        ({"counts": {"cats": -1}}, "whole number"),
        ({"teacher": "eng"}, "not str"),
        ({"teacher": []}, "no teacher"),
        ({"digits": "r2l"}, "choose from single, l2r"),
        ({"special_tokens": ["a"]}, "also an ordinary token"),
        ({"special_tokens": ["ed"]}, "also an ordinary token"),
        ({"special_tokens": ["<é>"]}, "garble"),
    ],
)
def test_bad_options_are_refused(small, options, cause):
    with pytest.raises(MorphPieceError, match=cause):
        distil(**{"texts": LINES, "teacher": small} | options)


def test_a_teacher_needs_morphology():
    for teacher in (train(), teacher_of({"cat": "cat"})):
        with pytest.raises(MorphPieceError, match="no morphology"):
            distil(LINES, teacher=teacher)


def test_what_cannot_run_gets_one_line(portable, portable_folder, write, monkeypatch):
    with pytest.raises(MorphPieceError, match="lone surrogate"):
        portable.encode("\ud83d")
    with pytest.raises(MorphPieceError, match="id 600 is out of range"):
        portable.decode([600])
    for content in (b"", b"[]", (portable_folder / "tokenizer.json").read_bytes()[:-1]):
        with pytest.raises(MorphPieceError, match="damaged or no byte-level BPE"):
            PortableTokenizer.load(write(content, "tokenizer.json"))
    monkeypatch.setattr("tokenizers.__version__", "1.0.0")
    with pytest.raises(MorphPieceError, match=r"not 1\.0\.0; install morphpiece\[portable\]"):
        PortableTokenizer.load(portable_folder).encode("a")
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(MorphPieceError, match=r"morphpiece\[portable\]"):
        PortableTokenizer.load(portable_folder).encode("a")


def test_the_command_mirrors_the_library(small, small_file, write, tmp_path):
    options = ["--vocab-size=500", "--strict", "--digits=l2r", "--special-token=</s>"]
    options += ["--counts", write("zorb\t90\n"), "-m", small_file, "-o", tmp_path / "a/b"]
    assert command("distil", DATA / "english.txt", *options).returncode == 0
    expected = distil(
        LINES,
        teacher=small,
        counts={"zorb": 90},
        vocab_size=500,
        strict=True,
        digits="l2r",
        special_tokens=["</s>"],
    )
    assert PortableTokenizer.load(tmp_path / "a/b").fingerprint == expected.fingerprint
    assert json.loads((tmp_path / "a/b/tokenizer_config.json").read_text())["eos_token"] == "</s>"


@pytest.mark.parametrize("arguments", ["explain a -m", "table stats", "distil a.txt -o out -m"])
def test_where_morphemes_are_needed_one_line_says_so(portable_folder, monkeypatch, arguments):
    monkeypatch.chdir(portable_folder.parent)
    done = command(*arguments.replace("a.txt", str(DATA / "english.txt")).split(), "portable")
    assert b"is a portable tokenizer" in done.stderr and done.stderr.count(b"\n") == 1
