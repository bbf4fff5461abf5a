"""What translation toolkits need of `segment` and `detokenize`, against the real ones."""

import io
import re
import subprocess
import sys
from collections import Counter

import pytest
import sentencepiece
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from subword_nmt import apply_bpe, get_vocab

from conftest import DATA, needs_posix, train
from morphpiece import MorphPieceError, read_corpus
from morphpiece.cli import cli
from morphpiece.segmenting import protection
from morphpiece.segmenting.capping import read_piece_counts

LINES = list(read_corpus(DATA / "english.txt"))
TEXT = "\n".join(LINES)
BITS = [*"@ @@ @@ cats walked ten , {a}".split(), *"   \t\xa0\u3000\u2028\x85\x1c\r"]


def command(*arguments, stdin=b""):
    return CliRunner().invoke(cli, list(map(str, arguments)), stdin)


def through_fairseq(pieces, style):
    """Its dictionary splits a line at any white space, and `post_process` undoes the style."""
    line = " ".join(pieces.split())
    if style == "sentencepiece":
        return line.replace(" ", "").replace("▁", " ").strip()
    return (line + " ").replace("@@ ", "").rstrip()


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("Batting, (stopped)", "▁Batt ing , ▁( stopp ed )"),
        ("cat's 12cats...", "▁cat ' s ▁12 cat s ..."),
        ("a  b\r\n\nc", "▁a ▁ ▁b\r\n\n▁c"),
    ],
)
def test_the_sentencepiece_style_sets_punctuation_apart(tok, text, pieces):
    assert tok.segment(text, style="sentencepiece") == pieces


def test_sentencepiece_undoes_our_pieces_as_it_does_its_own(small):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES),
        character_coverage=1,
        model_writer=model,
        model_type="char",
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    for line in LINES:
        characters = list(small.segment(line, style="sentencepiece").replace(" ", ""))
        assert processor.decode_pieces(characters) == line
    for space in "\t\xa0\u2009\u3000\u2028▁":
        line = f"ten{space}cats"
        characters = list("".join(small.segment(line, style="sentencepiece").split()))
        assert processor.decode_pieces(characters) == processor.decode(processor.encode(line))


@given(
    st.lists(st.sampled_from(BITS), max_size=12).map("".join),
    st.sampled_from(["subword-nmt", "sentencepiece"]),
    st.sampled_from([{}, {"dropout": 0.5, "seed": 1}, {"vocabulary": {"@@@": 1, "▁@": 1}}]),
    st.sampled_from([(), r"\{a\}", r"@+\s*@*\w?"]),
)
def test_words_come_through_a_toolkit_whole_and_apart(small, text, style, options, protect):
    pieces = small.segment(text, style=style, protect=protect, **options)
    assert through_fairseq(pieces, style).split() == text.split()


@pytest.mark.parametrize("options", [{}, {"protect": r"@@ \w+@*"}, {"vocabulary": {"me@@": 1}}])
@needs_posix
def test_sed_gives_back_text_that_holds_the_mark(small, options):
    text = "mail me @@ home\nme@@\n@@@ @@@@ cats@@ x@@\t@ @\n@@ \nten\xa0cats @@\r\n"
    pieces = small.segment(text, style="subword-nmt", **options)
    sed = ["sed", "-E", "s/(@@ )|(@@ ?$)//g"]
    assert subprocess.run(sed, input=pieces.encode(), capture_output=True).stdout == text.encode()


def test_the_space_mark_in_the_input_is_a_space_and_is_reported(small_file):
    with pytest.warns(UserWarning, match="holds ▁, which stands for a space"):
        result = command("segment", "-m", small_file, "--style=sentencepiece", "the▁cats")
    assert result.stdout == "▁the ▁cat s\n"


def test_normalising_white_space_joins_no_lines(english_table):
    assert train(table=english_table, normalize="whitespace").segment("a  b\r\n\nc") == "a b\r\n\nc"


def test_a_pattern_that_backtracks_is_given_up(small, monkeypatch):
    monkeypatch.setattr(protection, "SECONDS", 0.05)
    with pytest.raises(MorphPieceError, match=r"cannot protect '\(a\|aa\)\+\$': it backtracks"):
        small.segment("a" * 80 + "!", protect="(a|aa)+$")


@pytest.mark.parametrize(
    "pattern",
    [r"%{s}", r"{\w+}", r"\N{PERCENT SIGN}\{?s{1,2}", re.compile("CATS", re.I), r"(?a)\w{3}"],
)
def test_a_pattern_means_what_it_does_to_re(pattern):
    line = "cats %{s} %ss {name} äöüä x"
    spans = protection.split_at_spans(line, protection.checked_patterns(pattern))[1::2]
    assert spans == re.findall(pattern, line) != []


@pytest.mark.parametrize(
    ("style", "pieces"),
    [
        ("canonical", "walk #ed {cats} , <b> cat #s </b> at http://cats.org/walked"),
        ("subword-nmt", "walk@@ ed {cats}@@ , <b>@@ cat@@ s@@ </b> at http://cats.org/walked"),
        ("sentencepiece", "▁walk ed ▁{cats} , ▁<b> cat s </b> ▁at ▁http://cats.org/walked"),
    ],
)
def test_a_protected_span_is_one_piece(small, style, pieces):
    text, protect = "walked {cats}, <b>cats</b> at http://cats.org/walked", [r"\{\w+\}", "</?b>"]
    assert small.segment(text, style=style, protect=[*protect, re.compile(r"http\S+")]) == pieces


def test_neither_a_cap_nor_dropout_cuts_a_protected_span(small):
    options = {"style": "sentencepiece", "vocabulary": {"a": 1}, "dropout": 1}
    assert small.segment("New York's", protect=["New York", "York'"], **options) == "▁New▁York' s"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"protect": ["{(name}"]}, r"cannot protect '\{\(name\}': it is no regular expression"),
        ({"protect": ["x*"]}, "matches empty text"),
        ({"protect": ["(x{9999}){9999}"]}, "repeats over 100,000 times"),
        ({"protect": [b"x"]}, "give a pattern as str"),
        ({"threshold": 5}, "needs a vocabulary"),
        ({"vocabulary": ["cat"]}, "give a mapping"),
        ({"vocabulary": {"cat": 1}}, "choose the style subword-nmt or sentencepiece"),
        ({"dropout": 0.1}, "choose the style subword-nmt or sentencepiece"),
    ],
)
def test_a_bad_option_is_named(small, options, cause):
    with pytest.raises(MorphPieceError, match=cause):
        small.segment("cats", **options)


@pytest.mark.parametrize(("style", "mark"), [("subword-nmt", "@@"), ("sentencepiece", "")])
@pytest.mark.parametrize("dropout", [0, 0.5])
def test_no_piece_is_under_the_threshold_but_single_characters(small, style, mark, dropout):
    counts = Counter(small.segment(TEXT, style=style).split())
    options = {"style": style, "vocabulary": counts, "threshold": 2, "dropout": dropout, "seed": 0}
    pieces = small.segment(f"{TEXT} Zorblaxing 2024?!", **options).split()
    assert {len(piece.removesuffix(mark)) for piece in pieces if counts[piece] < 2} == {1}
    assert any(len(piece.removesuffix(mark)) > 2 for piece in pieces)


def test_a_rare_piece_takes_the_fewest_parts_that_are_allowed(small):
    counts = {"rain@@": 9, "co@@": 9, "coa@@": 1, "at@@": 5, "s": 9}
    options = {"style": "subword-nmt", "vocabulary": counts}
    assert small.segment("raincoats", threshold=5, **options) == "rain@@ co@@ at@@ s"


def test_vocabularies_pass_between_subword_nmt_and_us(small, small_file, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    options = ("segment", "-m", small_file, "--style", "subword-nmt")
    text = f'{TEXT} # " "a" 12 12 word count\n'
    segmented = command(*options, "--write-vocabulary", ours, stdin=text.encode()).stdout
    with theirs.open("w", encoding="utf-8", newline="") as file:
        get_vocab.get_vocab(io.StringIO(segmented), file)
    assert ours.read_bytes() == theirs.read_bytes()
    allowed = apply_bpe.read_vocabulary(io.StringIO(ours.read_text("utf-8")), 2)
    done = command(*options, "--vocabulary", theirs, "--threshold", 2, stdin=text.encode())
    capped = done.stdout
    assert "12" in capped.split() and capped.replace("@@ ", "") == text
    assert all(piece in allowed or len(piece.removesuffix("@@")) == 1 for piece in capped.split())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("gap", "end"), [(" ", "\n"), ("\t", "\r\n"), ("  ", " \n\n")])
def test_counts_are_read_however_they_are_saved(write, encoding, gap, end):
    counts = dict.fromkeys(["word", "#", '"', '"a"', "'=", "12", "---", "\ufffd", "a\u0301,b"], 7)
    text = "".join(f"{piece}{gap}{count}{end}" for piece, count in counts.items())
    assert dict(read_piece_counts(write(f"{text}a\tb 2\n\t 1\n".encode(encoding)))) == counts


def test_a_bad_line_of_a_vocabulary_is_named(small, write):
    with pytest.raises(MorphPieceError, match="vocabulary:2: 'cats' is no piece and count"):
        small.segment("a", style="subword-nmt", vocabulary=write("a 1\ncats\n", "vocabulary"))


@pytest.mark.parametrize("style", ["subword-nmt", "sentencepiece"])
@pytest.mark.parametrize("counted", ["subword-nmt", "sentencepiece", "canonical", "words"])
def test_counts_of_another_style_are_refused(small, small_file, write, style, counted):
    text = f"{TEXT} {' '.join(map(str, range(100)))}"
    counts = Counter((text if counted == "words" else small.segment(text, style=counted)).split())
    path = write("".join(f"{piece} {count}\n" for piece, count in sorted(counts.items())))
    result = command("segment", "-m", small_file, "--style", style, "--vocabulary", path, "cats")
    if counted == style:
        assert result.stdout == small.segment("cats\n", style=style)
    else:
        assert not result.stdout and f"not of the style {style}" in result.stderr
        with pytest.raises(MorphPieceError, match="not of the style"):
            small.segment("cats", style=style, vocabulary=counts)


@pytest.mark.parametrize(("stream", "mode"), [("stdin", "rb"), ("stdout", "ab")])
def test_counts_never_replace_a_redirected_file(small_file, write, stream, mode):
    path = write("cats 1\n", "c.txt")
    arguments = ["-m", "morphpiece", "segment", "-m", small_file, "--write-vocabulary", path]
    with path.open(mode) as file:
        streams = {"stdin": subprocess.DEVNULL, stream: file, "stderr": subprocess.PIPE}
        done = subprocess.run([sys.executable, *arguments], **streams)
    assert b"cannot write" in done.stderr and path.read_text() == "cats 1\n"


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("the <unk> walk #ed .", "the <unk> walked."),
        ("<unk> <unk> , ▁( <unk> )", "<unk> <unk>, (<unk>)"),
        ("un# <unk> #s <cap> <unk>", "un<unk>s <unk>"),
    ],
)
def test_an_unknown_token_may_stand_for_a_word(tok, tokens, text):
    assert tok.detokenize(tokens.split(), keep_unknown=True) == text
    with pytest.raises(MorphPieceError, match="'<unk>' is not a token"):
        tok.detokenize(tokens.split())


def test_a_models_output_comes_back_line_for_line(small_file):
    output = b"cat <unk>\n\n#ing \\n <0xFF> <0x0A> cat\n\xff\n"
    done = command("detokenize", "-m", small_file, "--keep-unknown", stdin=output)
    assert done.stdout.split("\n") == ["cat <unk>", "", "ing \ufffd cat", "\ufffd", ""]
