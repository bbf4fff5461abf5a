"""Our class and a byte-level fast tokenizer, given the same options and attributes."""

import warnings
from pathlib import Path

import pytest
from byte_level import BERT
from parity import (
    CHAT,
    LONG,
    SHORT,
    assert_same,
    outcome,
    pair_of,
    reloaded,
)
from transformers import AddedToken

from morphpiece import MorphPieceError
from morphpiece.hf import MorphPieceTokenizer


@pytest.fixture
def both(eng):
    return pair_of(eng, **BERT, chat_template=CHAT)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"add_bos_token": True},
        {"add_eos_token": True},
        {"add_bos_token": True, "add_eos_token": True, "bos_token": "<s>"},
        {"add_bos_token": False, "add_prefix_space": False, "use_fast": False},
        {"padding_side": "left", "truncation_side": "left", "model_max_length": 4},
        {"model_input_names": ["input_ids", "token_type_ids"]},
        {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": None},
        {"pad_token": "<|endoftext|>", "image_token": "<s>"},
        {"eos_token": AddedToken("<s>", lstrip=True, rstrip=True)},
        {"extra_special_tokens": ["<s>"]},
        {"additional_special_tokens": ["<s>"]},
        {"extra_special_tokens": {"image_token": "<s>"}},
        {"chat_template": CHAT},
        {"split_special_tokens": True},
        {"clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output": True},
    ],
    ids=lambda options: "+".join(options),
)
def test_load_options_work_and_are_saved(small, tmp_path, options):
    def state(tok):
        ids = tok.encode("cat <s> dog<|sep|> .")
        return [
            tok([SHORT, LONG], [LONG, SHORT], padding=True, truncation=True),
            tok([SHORT, LONG], padding=True, truncation=True, return_token_type_ids=True),
            tok.decode(ids),
            tok.decode(ids, skip_special_tokens=True),
            tok.special_tokens_map,
            tok.all_special_tokens,
            tok.chat_template,
            len(tok) - tok.vocab_size,
        ]

    with warnings.catch_warnings():
        warnings.filterwarnings("error", "MorphPieceTokenizer")
        loaded = [reloaded(tok, tmp_path / "first", **options) for tok in pair_of(small)]
        assert_same(loaded, state)
        assert_same([reloaded(tok, tmp_path / "second") for tok in loaded], state)
        assert state(MorphPieceTokenizer(small, **options)) == state(loaded[0])


def test_attributes_can_be_set(eng, tmp_path):
    both = pair_of(eng)
    for name, value in [
        ("add_bos_token", True),
        ("add_eos_token", True),
        ("add_bos_token", False),
        ("pad_token", "<|endoftext|>"),
        ("pad_token_id", 5),
        ("padding_side", "left"),
        ("model_max_length", 6),
        ("pad_token", None),
    ]:
        for tok in both:
            setattr(tok, name, value)
        assert_same(both, lambda tok, name=name: getattr(tok, name))
        ours, theirs = (
            outcome(tok, lambda tok: tok([SHORT, (LONG, SHORT)], padding=True, truncation=True))
            for tok in both
        )
        assert ours == theirs and (ours == "refused") == (value is None)


@pytest.mark.parametrize("options", [{}, {"legacy_format": False}, {"filename_prefix": "a"}])
def test_saving_names_its_files(both, tmp_path, options):
    for tok, folder in zip(both, (tmp_path / "ours", tmp_path / "theirs"), strict=True):
        assert set(map(Path, tok.save_pretrained(folder, **options))) == set(folder.iterdir())


@pytest.mark.parametrize(
    "option",
    [
        {"add_prefix_space": True},
        {"trim_offsets": False},
        {"do_lower_case": True},
        {"errors": "strict"},
        {"post_processor": "any"},
        {"tokenizer_file": "tokenizer.json"},
    ],
    ids=lambda option: "".join(option),
)
def test_an_unsupported_option_is_refused(eng, both, tmp_path, option):
    ours = both[0]
    for use in (
        lambda: MorphPieceTokenizer(eng, **option),
        lambda: reloaded(ours, tmp_path, **option),
        lambda: ours(SHORT, **option),
        lambda: ours.encode(SHORT, **option),
        lambda: ours.tokenize(SHORT, **option),
        lambda: ours.decode([1], **option),
    ):
        with pytest.raises(MorphPieceError, match=f"^{''.join(option)}.* is not supported; "):
            use()


def test_an_unknown_option_is_not_passed_over_in_silence(eng, both, tmp_path):
    for use in (lambda **o: MorphPieceTokenizer(eng, **o), lambda **o: both[0](SHORT, **o)):
        with pytest.warns(UserWarning, match="has no option paddding"):
            use(paddding=True)
    with pytest.raises(MorphPieceError, match="save_format"):
        both[0].save_pretrained(tmp_path, save_format="mistral")


def test_dropout_is_taken_by_a_call_or_by_the_class_and_is_not_saved(small, tmp_path):
    text = "Unhappiness <|sep|> of the raincoats, batting"
    plain, sampling = MorphPieceTokenizer(small), MorphPieceTokenizer(small, dropout=1, seed=3)
    row = plain(text, dropout=1, seed=3, return_offsets_mapping=True)
    assert row.input_ids == sampling.encode(text) != plain.encode(text)
    assert sampling.encode(text, dropout=0) == plain.encode(text)
    assert sampling.decode(row.input_ids) == text and row.tokens() == sampling.tokenize(text)
    assert [text[slice(*span)] for span in row.offset_mapping[-4:]] == ["b", "a", "tt", "ing"]
    assert row.word_ids()[-4:] == [row.word_ids()[-1]] * 4
    unseeded = plain([text * 9] * 2, dropout=0.5)
    assert unseeded.input_ids[0] != unseeded.input_ids[1] == unseeded[1].ids
    sampling.save_pretrained(tmp_path)
    assert MorphPieceTokenizer.from_pretrained(tmp_path).encode(text) == plain.encode(text)
    loaded = MorphPieceTokenizer.from_pretrained(tmp_path, dropout=1, seed=3)
    assert loaded.encode(text) == row.input_ids
