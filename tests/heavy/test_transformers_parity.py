"""Our class and a byte-level fast tokenizer, put through the same calls."""

import copy
import inspect
import itertools
import pickle
import warnings

import numpy as np
import pytest
import torch
from byte_level import BERT, WORDS
from hypothesis import given
from hypothesis import strategies as st
from parity import (
    CHAT,
    COLUMNS,
    IS_5_0,
    LONG,
    PROSE,
    SHORT,
    TALK,
    assert_same,
    outcome,
    pair_of,
    texts,
)
from transformers import AddedToken, BatchEncoding

from morphpiece import MorphPieceError


@pytest.fixture
def both(eng):
    return pair_of(eng, **BERT, chat_template=CHAT)


def public(value):
    return {name for name in dir(value) if not name.startswith("_")}


def with_tokens(tok, *tokens, **options):
    before = len(tok)
    return tok.add_tokens(list(tokens), **options), len(tok) - before, tok.tokenize("cat<a>")


def with_roles(tok, **roles):
    before = len(tok)
    tok.add_special_tokens(roles)
    return len(tok) - before, tok.special_tokens_map, texts(tok, tok.all_special_ids)


def message_ids(tok):
    return texts(tok, tok.encode_message_with_chat_template(TALK[1], TALK[:1]))


def parsed(tok):
    if IS_5_0:
        schema = {
            "type": "object",
            "x-regex": "(?P<content>.*)",
            "properties": {"content": {"type": "string"}},
        }
        return tok.parse_response(tok.encode(PROSE[:30], add_special_tokens=False), schema)
    ids = tok.encode("bot<|sep|>the cat sat<|endoftext|>", add_special_tokens=False)
    return tok.parse_response(ids[3:], RESPONSE, prefix=ids[:3])


def streamed(tok):
    parser = tok.get_response_parser(RESPONSE, prefix="bot<|sep|>")
    return parser.feed("the cat<|endoftext|>"), parser.finalize()


RESPONSE = {
    "start_anchor": "bot<|sep|>",
    "defaults": {"role": "bot"},
    "fields": {"content": {"close": "<|endoftext|>", "content": "text"}},
}
# Every public name of the fast class that is not a plain value is used here, or listed below.
USES = {
    "add_special_tokens": lambda tok: [
        with_roles(tok, pad_token="[PAD]", extra_special_tokens=["<a>", "<|spare0|>"]),
        with_roles(tok, unk_token="[UNK]"),
        texts(tok, tok.convert_tokens_to_ids(["no such token"])),
        with_roles(tok, pad_token="cat"),
        tok.decode(tok.encode("cat<a>dog"), skip_special_tokens=True),
    ],
    "add_tokens": lambda tok: [
        with_tokens(tok, "<a>", "<a>", ""),
        with_tokens(tok, "<a>"),
        with_tokens(tok, "<b>", special_tokens=True),
        tok.decode(tok.encode("cat<a><b>dog"), skip_special_tokens=True),
    ],
    "added_tokens_decoder": lambda tok: (
        tok.add_tokens(["<a>", AddedToken("<b>", lstrip=True)]),
        tok.add_tokens(["<c>"], special_tokens=True),
        list(tok.added_tokens_decoder.values()),
    ),
    "apply_chat_template": lambda tok: [
        tok.apply_chat_template(TALK, tokenize=False, add_generation_prompt=True),
        tok.apply_chat_template(TALK, continue_final_message=True),
        tok.apply_chat_template(TALK, return_assistant_tokens_mask=True),
        tok.apply_chat_template(
            [TALK, TALK * 2], padding=True, return_tensors="pt", return_assistant_tokens_mask=True
        ),
        tok.apply_chat_template(
            TALK, truncation=True, max_length=8, return_assistant_tokens_mask=True
        ),
    ],
    "batch_decode": lambda tok: [
        tok.batch_decode(tok([PROSE, SHORT], padding=True, return_tensors="pt").input_ids, skip)
        == [PROSE, SHORT]
        for skip in (True, False)
    ],
    "clean_up_tokenization": lambda tok: tok.clean_up_tokenization(PROSE),
    "convert_added_tokens": lambda tok: tok.convert_added_tokens([AddedToken("a")], save=True),
    "convert_ids_to_tokens": lambda tok: [
        tok.convert_ids_to_tokens(ids, skip)
        for ids in (1, [0, 1, 10**6], np.array([0, 1]), torch.tensor([1]), 10**6, [])
        for skip in (True, False)
    ],
    "convert_tokens_to_ids": lambda tok: [
        tok.convert_tokens_to_ids(tokens) for tokens in ("<|pad|>", ["<|pad|>", "no such"], [])
    ],
    "convert_tokens_to_string": lambda tok: [
        tok.convert_tokens_to_string(tokens)
        for tokens in (tok.tokenize(PROSE), [], ["Farmers", " met"], ["cat", "<|pad|>", "Zzxq"])
    ],
    "decode": lambda tok: [
        tok.decode(ids, skip_special_tokens=skip)
        for row in [tok.encode(PROSE)]
        for ids in (row, np.array(row), torch.tensor([row]), 1, [], tok(SHORT), [*row, 10**6])
        for skip in (True, False)
    ],
    "encode": lambda tok: [
        texts(tok, tok.encode(LONG, SHORT, **options))
        for options in (
            {},
            {"max_length": 6},
            {"return_tensors": "pt"},
            {"add_special_tokens": False},
        )
    ],
    "encode_message_with_chat_template": message_ids,
    "get_added_vocab": lambda tok: tok.get_added_vocab(),
    "get_chat_template": lambda tok: tok.get_chat_template(),
    "get_response_parser": streamed,
    "get_special_tokens_mask": lambda tok: tok.get_special_tokens_mask(
        tok.encode(SHORT), already_has_special_tokens=True
    ),
    "get_vocab": lambda tok: sorted(tok.get_vocab().values()) == list(range(len(tok))),
    "num_special_tokens_to_add": lambda tok: list(
        map(tok.num_special_tokens_to_add, (False, True))
    ),
    "pad": lambda tok: tok.pad([tok(SHORT), tok(LONG)], pad_to_multiple_of=4, return_tensors="pt"),
    "parse_response": parsed,
    "tokenize": lambda tok: [tok.tokenize("cat", "dog", special) for special in (True, False)],
    "vocab": lambda tok: (type(tok.vocab), tok.vocab == tok.get_vocab()),
    "vocab_size": lambda tok: (tok.add_tokens(["<a>"]), len(tok) - tok.vocab_size),
}
REFUSED = {
    "backend_tokenizer",
    "decoder",
    "model",
    "set_truncation_and_padding",
    "train_new_from_iterator",
    "update_post_processor",
}
SAVING = {"from_pretrained", "save_pretrained", "save_vocabulary", "save_chat_templates"}
SAVING |= {"convert_to_native_format", "push_to_hub", "register_for_auto_class"}
ABOUT_THE_BACKEND = {"backend", "init_kwargs", "vocab_files_names", "can_save_slow_tokenizer"}


def test_the_whole_public_surface_is_covered(both):
    ours, theirs = both
    assert public(theirs) - public(ours) == REFUSED
    for name in public(theirs) - REFUSED - SAVING - ABOUT_THE_BACKEND - USES.keys():
        assert not callable(getattr(theirs, name)), name
        assert getattr(ours, name) == getattr(theirs, name), name
    for name in public(theirs) - REFUSED - {"save_pretrained"}:
        if inspect.ismethod(getattr(theirs, name)):
            names = [inspect.signature(getattr(tok, name)).parameters for tok in both]
            takes_any = any(each.kind is each.VAR_KEYWORD for each in names[0].values())
            assert takes_any or list(names[0]) == list(names[1]), name


@pytest.mark.parametrize("name", USES)
def test_a_method_does_the_same(both, name):
    if hasattr(both[1], name):
        assert_same(both, USES[name])


@pytest.mark.parametrize("name", sorted(REFUSED))
def test_what_is_missing_names_a_remedy(both, name):
    with pytest.raises(AttributeError, match=f"has no {name}; "):
        getattr(both[0], name)


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))]
)
def test_copies(both, again):
    assert_same(both, lambda tok: (tok.add_tokens(["<a>"]), again(tok)("cat<a>"), bool(tok)))
    assert_same(both, lambda tok: again(tok(LONG, truncation=True, max_length=5))[0].overflowing)


INPUTS = [
    (LONG,),
    ("",),
    (SHORT, ""),
    ("", SHORT),
    (SHORT, LONG),
    (LONG, SHORT),
    (LONG, LONG),
    ([SHORT, LONG, ""],),
    ((SHORT, LONG),),
    ([SHORT, LONG], [LONG, ""]),
    ([(SHORT, LONG), (SHORT, SHORT)],),
    ("cat<|sep|>dog<|pad|>",),
    ([SHORT], SHORT),
    ([SHORT], [SHORT, LONG]),
    (7,),
    (None,),
    ([SHORT, None],),
    (b"cat",),
]
PADDINGS = [
    {},
    {"padding": True},
    {"padding": True, "pad_to_multiple_of": 5, "padding_side": "left", "return_tensors": "pt"},
    {"padding": "max_length", "return_tensors": "np", "return_attention_mask": False},
]
CUTS = [
    {},
    *({"truncation": way, "max_length": 10} for way in (True, "only_first", "only_second")),
    {"max_length": 5},
    {"truncation": True, "max_length": 10, "return_overflowing_tokens": True},
    {"truncation": "only_first", "max_length": 10, "return_overflowing_tokens": True, "stride": 1},
    {"truncation": "only_second", "max_length": 10, "return_overflowing_tokens": True, "stride": 2},
]


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("special", [True, False])
def test_calls(both, side, special):
    for tok in both:
        tok.truncation_side, tok.model_max_length = side, 20
    for inputs, padding, cut, columns in itertools.product(INPUTS, PADDINGS, CUTS, (COLUMNS, {})):
        options = {"add_special_tokens": special, **padding, **cut, **columns}

        def call(tok, inputs=inputs, options=options):
            batch = tok(*inputs, **options)
            return batch, list(batch.encodings), batch[0].overflowing

        with warnings.catch_warnings(action="ignore"):
            assert outcome(both[0], call) == outcome(both[1], call), (inputs, options)


def test_a_bad_side_or_stride_is_refused(both):
    cut = {"truncation": True, "max_length": 5, "return_overflowing_tokens": True}
    for tok in both:
        assert outcome(tok, lambda tok: tok(LONG, padding=True, padding_side="up")) == "refused"
        assert outcome(tok, lambda tok: tok(LONG, **cut, stride=-1)) == "refused"
        tok.truncation_side = "up"
        assert outcome(tok, lambda tok: tok(LONG, **cut)) == "refused"


def test_targets_and_words(both):
    assert_same(both, lambda tok: tok(SHORT, text_target=LONG, max_length=5, max_target_length=4))
    for inputs in [(WORDS,), (WORDS, WORDS[:2]), ([WORDS, [], ["cat", "", "dog"]],), ([],)]:
        assert_same(
            both, lambda t, i=inputs: t(*i, is_split_into_words=True, **COLUMNS).encodings[:]
        )


def test_the_surface_of_encodings(both):
    ours, theirs = (tok(SHORT, LONG) for tok in both)
    assert type(ours) is BatchEncoding and public(theirs[0]) <= public(ours[0])
    assert ours[0].words == ours[0].word_ids and ours.n_sequences == theirs.n_sequences
    for name in ("merge", "pad", "set_sequence_id", "truncate"):
        with pytest.raises(MorphPieceError, match="cannot be changed"):
            getattr(ours[0], name)(1)


@pytest.mark.parametrize(
    "name",
    [name for name in dir(BatchEncoding) if "_to_" in name][:2]
    + [name for name in dir(BatchEncoding) if name.startswith(("token_to", "word_to"))],
)
@pytest.mark.parametrize("inputs", [(LONG,), (SHORT, LONG)])
def test_lookups(both, name, inputs):
    more = [()] if name.startswith("token") else [(0,), (1,)][: len(inputs)]
    for at, sequence in itertools.product(range(40), more):

        def look_up(tok, at=at, sequence=sequence):
            batch = tok(*inputs, padding="max_length", max_length=14)
            return getattr(batch, name)(0, at, *sequence)

        assert outcome(both[0], look_up) == outcome(both[1], look_up), (at, sequence)


def test_changing_a_result_leaves_its_encoding_alone(both):
    def change(tok, **options):
        batch = tok(SHORT, add_special_tokens=False, **options)
        for column in (*batch.values(), batch.word_ids(), batch[0].ids):
            column.clear()
        return batch[0]

    assert_same(both, change)
    assert_same(both, lambda tok: change(tok, return_offsets_mapping=True))


@pytest.mark.parametrize(
    "text",
    ["the cat\n\ndog  rain ", "cat<|sep|> dog <|pad|>", "Unhappy farmers, (12) 中文!", " a\tb"],
)
def test_words_are_numbered_alike(both, text):
    def words(tok):
        batch = tok(text)
        assert [word is None for word in batch.word_ids()] == batch[0].special_tokens_mask
        return [
            text[slice(*batch.word_to_chars(word))].strip()
            for word in dict.fromkeys(batch.word_ids()[1:-1])
        ], batch.word_ids()[-2]

    assert_same(both, words)


FLAGS = st.fixed_dictionaries(
    dict.fromkeys(("lstrip", "rstrip", "single_word", "special"), st.booleans())
)


@given(st.lists(st.sampled_from(["cat", " ", "\n", "<a>", "<a>b", ".", "<|sep|>", "É"])), FLAGS)
def test_added_tokens_are_found_alike(eng, parts, flags):
    def round_trips(tok):
        tok.add_tokens([AddedToken("<a>", normalized=False, **flags)])
        tok.add_tokens([AddedToken("<a>b", normalized=False, **flags)])
        ids = tok.encode("".join(parts))
        return [tok.decode(ids, skip) for skip in (True, False)]

    assert_same(pair_of(eng), round_trips)
