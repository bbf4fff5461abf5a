"""What translation toolkits need of `segment` and `detokenize`, against the real ones."""

import io
import re
from collections import Counter

import pytest
import sentencepiece
from subword_nmt import apply_bpe, get_vocab

from conftest import DATA, command
from morphpiece import MorphPieceError, read_corpus
from morphpiece.cli import long_lines

LINES = list(read_corpus(DATA / "english.txt"))
TEXT = "\n".join(LINES)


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


def test_sentencepiece_undoes_our_pieces(small):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(small.segment(TEXT, style="sentencepiece").split()),
        model_writer=model,
        model_type="char",
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    for line in LINES:
        characters = list(small.segment(line, style="sentencepiece").replace(" ", ""))
        assert processor.decode_pieces(characters) == line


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
    text = f'{TEXT} # " 12 12\n'
    segmented = command(*options, "--write-vocabulary", ours, stdin=text.encode()).stdout.decode()
    with theirs.open("w", encoding="utf-8") as file:
        get_vocab.get_vocab(io.StringIO(segmented), file)
    assert ours.read_bytes() == theirs.read_bytes()
    allowed = apply_bpe.read_vocabulary(io.StringIO(ours.read_text("utf-8")), 2)
    done = command(*options, "--vocabulary", theirs, "--threshold", 2, stdin=text.encode())
    capped = done.stdout.decode()
    assert "12" in capped.split() and capped.replace("@@ ", "") == text
    assert all(piece in allowed or len(piece.removesuffix("@@")) == 1 for piece in capped.split())


def test_a_bad_line_of_a_vocabulary_is_named(small, write):
    with pytest.raises(MorphPieceError, match="vocabulary:2: 'cats' is no piece and count"):
        small.segment("a", style="subword-nmt", vocabulary=write("a 1\ncats\n", "vocabulary"))


@pytest.mark.parametrize("style", ["canonical", "subword-nmt", "sentencepiece"])
def test_a_long_line_is_segmented_as_if_whole(small, monkeypatch, style):
    monkeypatch.setattr(long_lines, "PART_BYTES", 7)
    line = "  ".join(LINES) + " ä ö \xa0 中 文 "
    parts = [
        small.segment(part.decode(), style=style) for part in long_lines.at_spaces(line.encode())
    ]
    assert len(parts) > 9 and " ".join(parts) == small.segment(line, style=style)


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
    assert done.stdout.decode().split("\n") == ["cat <unk>", "", "ing \ufffd cat", "\ufffd", ""]
