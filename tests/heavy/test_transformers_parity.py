"""Our class and a byte-level fast tokenizer, put through the same calls."""

import copy
import inspect
import itertools
import pickle
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from byte_level import BERT, WORDS, byte_level
from hypothesis import given
from hypothesis import strategies as st
from transformers import AddedToken, AutoTokenizer, BatchEncoding

from morphpiece import MorphPieceError
from morphpiece.hf import MorphPieceTokenizer

IS_5_0 = transformers.__version__.startswith("5.0.")
SHORT, LONG = "the cat", "dog rain coat boat book home walk"
PROSE = "Unhappy farmers didn't meet  12 naïve cats,\n\n\t(well-known) 中文 🙂 ."
CHAT = (
    "{% for m in messages %}{{ m.role }}<|sep|>{% if m.role == 'bot' %}"
    "{% generation %}{{ m.content }}{% endgeneration %}{% else %}{{ m.content }}{% endif %}"
    "{{ eos_token }}{% endfor %}{% if add_generation_prompt %}bot<|sep|>{% endif %}"
)
TALK = [{"role": "man", "content": SHORT}, {"role": "bot", "content": "yes no"}]
COLUMNS = {
    f"return_{name}": True
    for name in ("token_type_ids", "special_tokens_mask", "offsets_mapping", "length")
}


@pytest.fixture
def both(eng):
    return pair_of(eng, **BERT, chat_template=CHAT)


def pair_of(tokenizer, **options):
    return MorphPieceTokenizer(tokenizer, **options), byte_level(
        tokenizer.special_tokens, **options
    )


def texts(tok, ids):
    """Ids, in any nesting, as the text of each without its space."""
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    return [texts(tok, each) for each in ids] if isinstance(ids, list) else tok.decode(ids).strip()


def plain(tok, value):
    """A result, with all that depends on the vocabulary taken out."""
    if isinstance(value, Mapping):
        is_ids = {"input_ids", "labels"}.__contains__
        return {
            key: (type(each), texts(tok, each)) if is_ids(key) else plain(tok, each)
            for key, each in value.items()
        }
    if hasattr(value, "tolist"):
        return str(value.dtype), plain(tok, value.tolist())
    if isinstance(value, list | tuple):
        return [plain(tok, each) for each in value]
    if isinstance(value, AddedToken):
        return value.__getstate__()
    if hasattr(value, "type_ids"):
        fields = "type_ids attention_mask special_tokens_mask offsets word_ids sequence_ids".split()
        return texts(tok, value.ids), {field: getattr(value, field) for field in fields}
    return value


def outcome(tok, action):
    try:
        return plain(tok, action(tok))
    except Exception:
        return "refused"


def assert_same(both, action):
    ours, theirs = both
    assert plain(ours, action(ours)) == plain(theirs, action(theirs))


def reloaded(tok, folder, **options):
    tok.save_pretrained(folder / type(tok).__name__)
    return AutoTokenizer.from_pretrained(folder / type(tok).__name__, **options)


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
def test_load_options_work_and_are_saved(eng, tmp_path, options):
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
        loaded = [reloaded(tok, tmp_path / "first", **options) for tok in pair_of(eng)]
        assert_same(loaded, state)
        assert_same([reloaded(tok, tmp_path / "second") for tok in loaded], state)
        assert state(MorphPieceTokenizer(eng, **options)) == state(loaded[0])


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
        {"sanitize_control_tokens": True},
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
