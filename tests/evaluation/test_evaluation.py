import io
import json
import os
import sys
from html.parser import HTMLParser
from itertools import permutations

import pytest
import sentencepiece
from click.testing import CliRunner

from conftest import DATA
from morphpiece import MorphPieceError, MorphTable, Tokenizer
from morphpiece.cli import cli
from morphpiece.evaluation import baselines, measures
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.scores import score_analyzer, score_tokenizer
from morphpiece.evaluation.subjects import load_subject, our_subject

LINES = (DATA / "english.txt").read_text("utf-8").splitlines()


def test_morpheme_f1_counts_the_longest_common_subsequence_over_the_totals():
    lines = [
        (["un", "happy", "ness"], ["un#", "happi", "#ness"]),  # 2 of 3 and 3
        (["a", "b"], ["b", "a"]),  # 1 of 2 and 2: the order counts
        (["ice cream", "s"], ["ice", "creams"]),  # 1 of 3 and 2
    ]
    score = measures.morpheme_f1(lines)
    assert score == (4, 7, 8) and score.f1 == pytest.approx(100 * 8 / 15)


def test_boundary_f1_counts_inner_boundaries():
    score = measures.boundary_f1(
        [["un", "kind", "ness"]], lambda _: [(0, 0), (0, 2), (2, 5), (5, 10)]
    )
    assert score == (1, 2, 2)


def test_renyi_efficiency():
    assert measures.renyi_efficiency([5] * 4, 16) == pytest.approx(50)
    assert measures.renyi_efficiency([5], 16) == 0


def test_scores_of_a_tokenizer(small, write):
    golds = [
        write("batting\tbatt/ing\nraincoats\traincoat/s\n", "surface"),
        write("The cats walked\tthe cat @@s walk @@ed\n", "sentences"),
        write("1\tcats\tcat\tNOUN" + "\t_" * 6 + "\n2\twent\tgo\tVERB" + "\t_" * 6, "treebank"),
    ]
    scores = score_tokenizer(
        our_subject("", small), ["cats blogging ж"], list(map(read_gold, golds))
    )
    expected = {
        "fertility": 7 / 3,  # cat #s blog #ing, a space and two bytes
        "bytes_per_token": 16 / 7,
        "fst_share": 100 / 3,
        "byte_rate": 200 / 7,
        "round_trip_failures": 0,
        "boundary_f1:surface": 80,
        "morpheme_f1:sentences": 100,
        "stem_sharing:treebank": 50,
    }
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("word", "stem", "suffix"), [("लड़कों", "लड़क", "ों"), ("ספרים", "ספר", "ים")])
def test_words_of_a_script_without_case_are_counted(word, stem, suffix):
    table = MorphTable.from_entries({word: [stem, f"#{suffix}"]}, language="und")
    tokenizer = Tokenizer.train([word] * 9, table=table)
    scores = score_tokenizer(our_subject("", tokenizer), [f"{word} {word} {word} க Name"])
    assert (scores["table_share"], scores["split_share"]) == (75, 75)


def test_a_word_that_is_kept_whole_is_scored_as_whole(english_table, write):
    gold = read_gold(write("cats\tcat @@s\n"))
    for keep_whole, expected in ((0, 100), (1, 0)):
        tokenizer = Tokenizer.train(["cats cats"], table=english_table, keep_whole=keep_whole)
        scores = score_tokenizer(our_subject("", tokenizer), ["cats"], [gold])
        assert scores["split_share"] == scores["morpheme_f1:words.tsv"] == expected


def test_evaluate_and_compare_take_a_portable_folder(portable_folder, small_file, write, tmp_path):
    corpus, gold = str(DATA / "english.txt"), str(write("batting\tbatt/ing\n"))
    arguments = ["evaluate", corpus, "-m", str(portable_folder), "--gold", gold, "--json"]
    scores = json.loads(CliRunner().invoke(cli, arguments).stdout)
    assert (scores["vocab_size"], scores["round_trip_failures"]) == (500, 0)
    assert scores["boundary_f1:words.tsv"] > 0 and "table_share" not in scores
    for first, second in permutations([str(portable_folder), str(small_file)]):
        arguments = ["compare", corpus, "-m", first, "--with", second, "--gold", gold]
        arguments += ["--baselines=none", "--keep-whole=none", "-o", str(tmp_path / "page")]
        assert CliRunner().invoke(cli, arguments).exit_code == 0
        page = Page((tmp_path / "page").read_text("utf-8"))
        assert page.tags.count(("tr", {"class": "ours"})) == 2 and "words by table" in page.text


def test_scores_of_an_analyzer(analyzer, write):
    gold = read_gold(write("zorbing\tzorb @@ing\n"))
    for guess, f1 in ((False, 0), (True, 100)):
        assert score_analyzer(analyzer, None, [gold], guess=guess)["morpheme_f1:words.tsv"] == f1


def test_a_lossy_baseline_shows_its_losses():
    scores = score_tokenizer(baselines.words(["a b"], 100), ["a z", "a b"])
    assert (scores["unknown_rate"], scores["round_trip_failures"]) == (25, 1)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_compare_writes_one_page_in_which_text_stays_text(small_file, write, tmp_path):
    import tokenizers

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES), model_writer=model, vocab_size=90, minloglevel=2
    )
    other = tokenizers.ByteLevelBPETokenizer()
    other.train_from_iterator(LINES, show_progress=False)
    attack = '<script>alert("x")</script> blogging cats'
    name = "&lt;i&gt;.model" if os.name == "nt" else "<i>.model"  # Windows allows no < in a name
    arguments = [
        *(
            "compare",
            write("\n".join(f"{line} {n}" for line in LINES for n in range(5)), "corpus.txt"),
        ),
        *("-m", small_file, "-o", tmp_path / "page.html", "--keep-whole", "0,30"),
        "--baselines=all",
        *(
            "--with",
            write(model.getvalue(), name),
            "--with",
            write(other.to_str(), "t.json"),
        ),
        *("--gold", write("batting\tbatt/ing\nwalked\twalk/ed\n"), "--sample", attack),
    ]
    result = CliRunner().invoke(cli, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    for expected in (
        attack,
        name,
        "t.json",
        "Morfessor",
        "WordPiece",
        "keep_whole=30",
        "portable, distilled",
    ):
        assert expected in page.text
    assert "Ġ" not in page.text
    names = {tag for tag, _ in page.tags}
    assert {"svg", "polyline"} <= names and not names & {"script", "i", "link", "img"}
    assert any("route table · english.tsv" in each.get("data-about", "") for _, each in page.tags)


def test_evaluate_prints_json(small_file):
    result = CliRunner().invoke(
        cli, ["evaluate", str(DATA / "english.txt"), "-m", str(small_file), "--json"]
    )
    assert json.loads(result.stdout)["round_trip_failures"] == 0


@pytest.mark.parametrize("row", ["cats\tcat/s", "cats\tcat @@s"])
def test_the_header_of_a_gold_file_is_no_word(write, row):
    assert read_gold(write(f"Word\tMorphemes\n{row}\n")).lines == [("cats", ["cat", "s"])]


def test_gold_files_of_one_name_are_both_scored(small_file, tmp_path):
    options = []
    for folder, row in (("right", "cats\tcat/s\n"), ("wrong", "cats\tca/ts\n")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "eng.tsv").write_text(row)
        options += ["--gold", str(tmp_path / folder / "eng.tsv")]
    result = CliRunner().invoke(cli, ["evaluate", "-m", str(small_file), "--json", *options])
    scores = json.loads(result.stdout)
    assert [scores[f"boundary_f1:{path}"] for path in options[1::2]] == [100, 0]


def test_what_cannot_be_scored_gets_one_line(small, write, monkeypatch):
    with pytest.raises(MorphPieceError, match="corpus is empty"):
        score_tokenizer(our_subject("", small), [" "])
    with pytest.raises(MorphPieceError, match="is no gold file"):
        read_gold(write("some plain prose\n"))
    for content in ("{broken", "no model", ""):
        with pytest.raises(MorphPieceError, match=r"^cannot load the tokenizer [^\n]+$"):
            load_subject(str(write(content)))
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(MorphPieceError, match=r"pip install 'morphpiece\[compare\]'"):
        baselines.wordpiece(LINES, 100)


def test_each_of_several_files_gets_a_row_beside_the_pooled_scores(small_file, write, tmp_path):
    contents = {"eng.txt": "cats walked\n", "rus.txt": "жж\n", "empty.txt": "\n"}
    paths = [write(text, name).as_posix() for name, text in contents.items()]

    def scores(*corpus):
        arguments = ["evaluate", *corpus, "-m", str(small_file), "--json"]
        return json.loads(CliRunner().invoke(cli, arguments).stdout)

    several, joined = scores(*paths), scores(str(write("".join(contents.values()), "all.txt")))
    assert list(rows := several.pop("files")) == paths[:2]
    assert several == joined
    assert {"vocab_size": joined["vocab_size"], **rows[paths[1]]} == scores(paths[1])

    lines = CliRunner().invoke(cli, ["evaluate", *paths, "-m", str(small_file)]).stdout.splitlines()
    assert lines[-1].split() == [paths[1], "4.00", "100.00", "0.00", "100.00", "0"]
    arguments = ["compare", *paths, "-m", str(small_file), "--baselines=none", "--keep-whole=none"]
    assert CliRunner().invoke(cli, [*arguments, "-o", str(tmp_path / "page")]).exit_code == 0
    assert Page((tmp_path / "page").read_text("utf-8")).tags.count(("tr", {"class": "file"})) == 2


@pytest.mark.parametrize("name", ["tokenizer.json", "."])
def test_any_tokenizer_json_can_be_the_one_that_is_scored(write, tmp_path, name):
    import tokenizers

    other = tokenizers.BertWordPieceTokenizer()
    other.train_from_iterator(LINES, show_progress=False)
    write(other.to_str(), "tokenizer.json")
    options = [str(DATA / "english.txt"), "-m", str(tmp_path / name)]
    scores = json.loads(CliRunner().invoke(cli, ["evaluate", *options, "--json"]).stdout)
    tokens = sum(len(other.encode(line, add_special_tokens=False).ids) for line in LINES)
    assert scores["fertility"] == tokens / sum(len(line.split()) for line in LINES)
    page = str(tmp_path / "page")
    result = CliRunner().invoke(cli, ["compare", *options, "--baselines=none", "-o", page])
    assert result.exit_code == 0, result.output


def invoke(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def test_compare_prints_what_evaluate_does_and_trains_nothing_slow(small_file, write, tmp_path):
    corpus = write("\n".join(f"{line} {n}" for line in LINES for n in range(5)), "corpus.txt")
    options = [corpus, "-m", small_file, "--gold", write("batting\tbatt/ing\ncats\tca/ts\n")]
    rows = invoke("compare", *options, "-o", tmp_path / "page").stdout.splitlines()
    assert [row.split("  ")[0] for row in rows] == [
        *("tokenizer", "morphpiece small.morphpiece", "byte-level BPE", "WordPiece", "Unigram"),
        *("characters", "whole words"),
    ]
    rows = invoke("compare", *options, "-o", tmp_path / "page", "--baselines=none").stdout
    scores = json.loads(invoke("evaluate", *options, "--json").stdout)
    cells = rows.splitlines()[1].split()
    assert (cells[3], cells[-1]) == (f"{scores['fertility']:.2f}", "50.00")


def test_the_pieces_of_other_tokenizers_are_shown_as_text():
    bpe = baselines.byte_level_bpe(["on vähän"] * 9, 300)
    for subject, text, expected in (
        (bpe, "on vähän\tж", ["on", "▁vähän", "<0x09>", "<0xD0>", "<0xB6>"]),
        (baselines.characters(["Ġä "], 9), "Ġä ", ["Ġ", "ä", "▁"]),
    ):
        assert list(map(subject.readable, subject.encode(text))) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate"], "Give either -m"),
        (["evaluate", "-m", "english", "--analyzer", "a.fst"], "Give either -m"),
        (["compare"], "Missing option '-m'"),
        (["evaluate", "-m", "finish"], "did you mean finnish"),
        (["compare", "-m", "finish"], "did you mean finnish"),
    ],
)
def test_no_language_is_chosen_in_silence(arguments, cause):
    result = invoke(*arguments, DATA / "english.txt")
    assert result.exit_code and cause in result.stderr


def test_an_analyzer_is_scored_with_no_tokenizer(analyzer, tmp_path):
    analyzer.save(tmp_path / "a.fst")
    result = invoke("evaluate", DATA / "english.txt", "--analyzer", tmp_path / "a.fst", "--json")
    assert json.loads(result.stdout) == score_analyzer(analyzer, LINES, [], guess=False)


def test_a_subject_has_the_names_that_a_model_has(small, portable, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "tokenizers", None)  # so that no name goes to the hub
    assert load_subject("Hindi").name == "hin"
    (tmp_path / "saved").mkdir()
    small.save("saved/tokenizer.morphpiece")
    assert load_subject("saved").ours.fingerprint == small.fingerprint
    portable.save("hindi")
    assert load_subject("./hindi").is_portable
    with pytest.raises(MorphPieceError, match="also a folder"):
        load_subject("hindi")
