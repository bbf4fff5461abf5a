"""Faults that users have reported against other tokenizers.

Those about the command line, downloads and PyTorch's stack are tested with those subjects.
"""

import itertools
import multiprocessing
import pickle
import tracemalloc

import dill
import pytest

from conftest import DATA, on_python, python, reloaded
from morphpiece import MorphPieceError, MorphTable, Tokenizer
from morphpiece.preprocess import preprocess
from morphpiece.table import workbench
from morphpiece.training import counting

AWKWARD = [
    "Şoför ÇİÇEĞİ ışığa koydu",
    "Straße STRASSE STRAẞE ΟΔΟΣ οδός IJssel",
    "I got A in planB",
    "pöydällä po\u0308yda\u0308lla\u0308",
    "  walked   home\t\r\n",
    "walked ... stopped , didn 't",
    " batting",
    "notes on <|endoftext|>",
    "am 3.\xa0Mai de# #ing C# # ▁",
    "walk\ud83ding",
    "käsissä",
    "a" * 20_000,
    "lar" * 7_000,
]


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_awkward_text_comes_back(eng, tur, tok, text):
    for tokenizer in (eng, tur, tok):
        ids = tokenizer.encode(text)
        assert tokenizer.decode(ids) == text and not set(ids) & set(
            tokenizer.special_tokens.values()
        )
        assert tokenizer.detokenize(" ".join(tokenizer.tokenize(text)).split()) == text


def test_turkish_capitals(tur):
    assert tur.analyze("KAPILARI").morphemes == tur.analyze("kapıları").morphemes
    assert tur.tokenize("İşçiler")[:2] == ["<cap>", tur.tokenize("işçiler")[0]]
    assert tur.encode_with_offsets("İzmirli İşçiler")[1][-1] == (12, 15)
    assert not any("\u0307" in word for word in tur._model.morphology.lookup.words.texts)


def test_a_single_capital_is_a_word_like_any_other(eng):
    assert eng.tokenize("I got A") == ["I", "got", "A"]


def test_marks_stay_with_their_letter(eng):
    assert eng.segment("किताबें ta\u0308ssa\u0308") == "किताबें ta\u0308ssa\u0308"


def test_decomposed_words_are_flagged_where_coverage_is_reported(small):
    from morphpiece.evaluation.scores import score_tokenizer
    from morphpiece.evaluation.subjects import our_subject

    with pytest.warns(UserWarning, match="NFC"):
        score_tokenizer(our_subject("", small), ["the cafe\u0301"])


def test_a_leading_space_is_a_token(tok):
    assert tok.tokenize(" batting") == ["▁", "bat", "#ing"]


def test_offsets(eng):
    def pieces(text):
        return [text[start:end] for start, end in eng.encode_with_offsets(text)[1]]

    assert pieces("stopped running") == ["stopp", "ed", "runn", "ing"]
    assert pieces("Unhappiness")[:3] == ["", "Un", "happi"]
    assert pieces("ä ⭢ walking")[-5:] == ["⭢", "⭢", "⭢", "walk", "ing"]


def test_a_stream_holds_a_word_back_until_it_is_settled(eng):
    stream = eng.decode_stream()
    pieces = [*map(stream.push, eng.encode("happiness tried hopping")), stream.finish()]
    assert pieces == ["", "", "happiness ", "", "tried ", "", "hopping"]


def test_a_stream_takes_a_prompt_that_ends_in_a_word():
    fin = Tokenizer.from_pretrained("fin-v1")
    ids = fin.encode("talossamme on")
    stream = fin.decode_stream(ids[:2])
    assert "".join(map(stream.push, ids[2:])) + stream.finish() == "mme on"


def test_a_stream_holds_a_bounded_word(tok):
    stream = tok.decode_stream()
    assert "".join(stream.push(tok.token_to_id("#ing")) for _ in range(100)).count("ing") > 60


def test_stray_affixes_decode(tok):
    assert tok.detokenize("#ing #ing de# # un#".split()) == "inging deun"


def peak_bytes(texts):
    tracemalloc.start()
    try:
        counting.count_corpus(texts, None, Tokenizer.train(["a"])._model.scanner, str)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_training_memory_follows_word_types():
    line = "talo talossa talosta\n" * 500
    assert peak_bytes(itertools.repeat(line, 100)) < peak_bytes([line]) + 200_000


def test_training_cuts_a_line_without_spaces():
    assert max(map(len, Tokenizer.train(["ACGTTGCAACGT" * 5_000]).vocab())) <= 82


@pytest.mark.parametrize("fallback", ["bpe", "unigram"])
def test_training_is_the_same_for_any_hash_seed_and_order(fallback):
    code = """if True:
        import sys
        from morphpiece import MorphTable, Tokenizer, read_corpus
        data, fallback, step = sys.argv[1:]
        table = MorphTable.build(f"{data}/english.tsv", language="eng")
        texts = list(read_corpus(f"{data}/english.txt"))[:: int(step)]
        print(Tokenizer.train(texts, table=table, vocab_size=600, fallback=fallback).fingerprint)
    """
    first = python(code, DATA, fallback, 1, PYTHONHASHSEED="1")
    assert first == python(code, DATA, fallback, -1, PYTHONHASHSEED="2", MORPHPIECE_ENGINE="python")


def test_tied_merges_go_by_code_point():
    names = list(Tokenizer.train(["zw yx wz xy"] * 2).vocab())
    assert [name for name in names if len(name) == 2 and name.isalpha()] == ["wz", "xy", "yx", "zw"]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_used_tokenizer_works_in_other_processes(small, method):
    expected = small.encode_batch(["walked home"] * 9_000, threads=2)[0].tolist()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(small.encode, ["walked home"]) == expected


def test_use_changes_no_pickle(small):
    fresh = reloaded(small)
    before = pickle.dumps(fresh)
    fresh.encode_with_offsets("new unseen words")
    assert pickle.dumps(fresh) == before
    assert dill.loads(dill.dumps(fresh)).encode("walking") == small.encode("walking")


def test_shards_widen_for_large_ids(write, tmp_path):
    specials = ["<|endoftext|>", *(f"<|{number}|>" for number in range(66_000))]
    tokenizer = Tokenizer.train(["talossa"], special_tokens=specials, vocab_size=70_000)
    for format, dtype in (("megatron", "int32"), ("bin", "uint32")):
        assert (
            preprocess(write("talossa", "a.txt"), tokenizer, tmp_path / format, format=format)[
                "dtype"
            ]
            == dtype
        )
    with pytest.raises(MorphPieceError, match="cannot be uint16"):
        preprocess(write("talossa", "a.txt"), tokenizer, tmp_path / "narrow", dtype="uint16")


def test_an_analysis_depends_on_no_earlier_call(tur):
    alone = reloaded(tur).encode("bilebilir")
    assert tur.encode("bilecek bilebilir")[-len(alone) :] == alone
    analyses = [tur.analyze(word) for word in "Zorblax kitapları okudu".split()]
    assert all(each.morphemes for each in analyses) and analyses[0].source == "fallback"


def test_a_suffix_is_recognised_on_an_unknown_name(tur):
    assert "".join(tur.tokenize("Zorblax'ın")).endswith(("#'ın", "'#ın"))
    assert "".join(tur.tokenize("Zorblax’tan")).endswith(("#’tan", "’#tan"))
    fin = Tokenizer.from_pretrained("fin-v1")
    assert "".join(fin.tokenize("EU:ssa")).endswith(("#:ssa", ":#ssa"))


def test_an_ambiguous_word_has_distinct_ranked_readings(tur):
    readings = [analysis.morphemes for analysis, _ in tur.explain("yazar").alternatives]
    assert len(set(readings)) == len(readings) > 1


def test_function_words_are_whole(eng):
    assert eng.tokenize("it is not as any other") == "it is not as any other".split()


def test_stray_spaces_make_no_morphemes(write):
    assert dict(MorphTable.build(write("cats \t cat @@s\n"), language="eng")) == {
        "cats": ("cat", "#s")
    }


def test_a_split_of_another_word_is_flagged_and_harmless(write):
    table = MorphTable.build(write("rowboat\tsail|boat\nsailboat\tsail|boat\n"), language="eng")
    assert workbench.lint(table)[0].word == "rowboat"
    tokenizer = Tokenizer.train(["sailboat"], table=table)
    for each in (tokenizer, on_python(tokenizer)):
        assert each.decode(each.encode("rowboat sailboat")) == "rowboat sailboat"


def test_derivations_alone_build_with_a_warning(write):
    table = MorphTable.build(write("dom\tdomek\tN\tN\tek\tsuffix\n"), language="pol")
    assert table["domek"] == ("dom", "#ek") and "no inflections" in table.report.warnings[0]
