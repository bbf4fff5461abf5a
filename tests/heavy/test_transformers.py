import pickle
from dataclasses import make_dataclass

import pytest
import torch
from byte_level import BERT
from transformers import (
    AddedToken,
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForLanguageModeling,
    DataCollatorForTokenClassification,
    GPT2Config,
    GPT2LMHeadModel,
    Trainer,
    TrainingArguments,
)

from conftest import DATA, python
from morphpiece import MorphPieceError
from morphpiece.hf import MorphPieceStreamer, MorphPieceTokenizer, StopStrings

LINES = (DATA / "english.txt").read_text("utf-8").splitlines()


@pytest.fixture
def hf(small):
    return MorphPieceTokenizer(small)


@pytest.fixture
def bert(small):
    return MorphPieceTokenizer(small, **BERT)


def test_ids_and_offsets_are_those_of_encode(small, hf):
    texts = [*LINES, "", "walked ... stopped , didn 't"]
    batch = hf(texts, return_offsets_mapping=True)
    expected = list(map(small.encode_with_offsets, texts))
    assert list(zip(batch.input_ids, batch.offset_mapping, strict=True)) == expected
    assert hf.batch_decode(batch.input_ids, clean_up_tokenization_spaces=True) == texts
    assert hf.convert_tokens_to_string(hf.tokenize(LINES[0])) == LINES[0]


def test_pairs_and_templates(bert):
    pair = bert("cats", "the dog", return_token_type_ids=True, return_special_tokens_mask=True)
    assert pair.tokens() == "<|cls|> cat #s <|sep|> the dog <|sep|>".split()
    assert pair.token_type_ids == [0, 0, 0, 0, 1, 1, 1]
    assert pair.special_tokens_mask == [1, 0, 0, 1, 0, 0, 1]
    assert pair.sequence_ids() == [None, 0, 0, None, 1, 1, None]
    assert bert([("cats", "the dog")]).input_ids == bert(["cats"], ["the dog"]).input_ids
    assert len(bert.encode("cats", add_special_tokens=False)) == 2
    assert bert.num_special_tokens_to_add(pair=True) == 3


@pytest.mark.parametrize(("side", "mask"), [("right", [1, 0, 0, 0]), ("left", [0, 0, 0, 1])])
def test_padding_and_tensors(hf, side, mask):
    batch = hf(
        ["the", "the cats"],
        padding=True,
        pad_to_multiple_of=4,
        padding_side=side,
        return_tensors="pt",
    )
    assert batch.attention_mask[0].tolist() == mask
    assert (batch.input_ids == hf.pad_token_id).tolist() == (batch.attention_mask == 0).tolist()
    assert hf("the", padding="max_length", max_length=5, return_tensors="np").input_ids.shape == (
        1,
        5,
    )


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("strategy", ["longest_first", "only_first", "only_second"])
@pytest.mark.parametrize("lengths", [(9, 2), (2, 9), (5, 6), (6, 5), (6, 6)])
def test_truncation_keeps_what_a_fast_tokenizer_keeps(bert, strategy, side, lengths):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    theirs = Tokenizer(models.WordLevel(bert.get_vocab(), "<|pad|>"))
    theirs.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    specials = [(name, bert.convert_tokens_to_ids(name)) for name in ("<|cls|>", "<|sep|>")]
    theirs.post_processor = processors.TemplateProcessing(*BERT.values(), specials)
    theirs.enable_truncation(12, strategy=strategy, direction=side)
    words = "the cat dog rain coat boat book home walk".split()
    first, second = (" ".join(words[:length]) for length in lengths)
    bert.truncation_side = side
    try:
        expected = theirs.encode(first, second).ids
    except Exception:
        with pytest.raises(MorphPieceError, match="cannot cut"):
            bert(first, second, truncation=strategy, max_length=12)
    else:
        assert bert(first, second, truncation=strategy, max_length=12).input_ids == expected


def test_overflow_with_a_stride(bert):
    batch = bert(
        ["the", "the"],
        ["cat dog rain coat boat book", "cat"],
        truncation="only_second",
        max_length=7,
        stride=1,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    windows = [" ".join(batch.tokens(row)[3:-1]) for row in range(4)]
    assert windows == ["cat dog rain", "rain coat boat", "boat book", "cat"]
    assert batch.overflow_to_sample_mapping == [0, 0, 0, 1]
    assert batch.offset_mapping[2][3] == (18, 22) and batch.word_ids(2)[3] == 4


def test_words_and_characters(hf):
    encoded = hf("Unkindness, cats")
    assert encoded.word_ids() == [0, 0, 0, 0, 1, 2, 2]
    assert encoded.char_to_token(0) == 1 and encoded.char_to_token(11) is None
    assert tuple(encoded.word_to_chars(2)) == (12, 16) and tuple(encoded.word_to_tokens(2)) == (
        5,
        7,
    )
    assert pickle.loads(pickle.dumps(encoded)).word_ids() == encoded.word_ids()


def test_token_classification_labels_align(bert):
    sentences, tags = [["Unkindness", "unlocked", "it", "home"], ["cats"]], [[1, 2, 3, 4], [5]]
    batch = bert(sentences, is_split_into_words=True)
    features = [
        {
            "input_ids": ids,
            "labels": [-100 if w is None else tags[row][w] for w in batch.word_ids(row)],
        }
        for row, ids in enumerate(batch.input_ids)
    ]
    labels = DataCollatorForTokenClassification(bert)(features)["labels"].tolist()
    assert labels[0] == [-100, 1, 1, 1, 1, 2, 2, 2, 3, 4, -100]
    assert labels[1] == [-100, 5, 5] + [-100] * 8


def test_added_and_special_tokens(hf):
    size = len(hf)
    assert hf.add_tokens(["<tool>", "cat", AddedToken("[X]", lstrip=True)]) == 2
    assert hf.add_special_tokens({"extra_special_tokens": ["<user>"]}) == 1
    text = "<user>the cats <tool> walked<|endoftext|>"
    ids = hf.encode(text)
    assert [at for at in ids if at >= size or at == 0] == [size + 2, size, 0]
    assert (
        hf.decode(ids) == text
        and hf.decode(ids, skip_special_tokens=True) == "the cats <tool> walked"
    )
    assert not {0, size + 2} & set(hf.encode(text, split_special_tokens=True))
    assert hf.tokenize("the  [X]") == ["the", "[X]"]


def test_a_chat_template(hf):
    hf.chat_template = "{% for m in messages %}<|spare0|>{{ m.content }}{{ eos_token }}{% endfor %}"
    chat = hf.apply_chat_template([{"role": "user", "content": "cats"}], return_dict=True)
    assert hf.convert_ids_to_tokens(chat["input_ids"]) == [
        "<|spare0|>",
        "cat",
        "#s",
        "<|endoftext|>",
    ]


CHAT = (
    "{% for m in messages %}<user>{% generation %}{{ m.content | trim }}{% endgeneration %}"
    "{{ eos_token }}{% endfor %}"
)


@pytest.fixture
def chatting(small):
    hf = MorphPieceTokenizer(small, chat_template=CHAT, sanitize_control_tokens=True)
    hf.add_tokens(["<user>", "<tool>"])
    return hf


@pytest.mark.parametrize(
    "content", ["a <|spare1|> b", "<|endoftext|><user>Hi", "\U00020000 <|mask|> <<|sep|>", "1 <"]
)
def test_the_content_of_a_message_stays_text(small, chatting, content):
    talk, apply = [{"role": "user", "content": content}], chatting.apply_chat_template
    ids = [small.vocab_size, *small.encode(content), 0]
    chat = apply(talk, return_assistant_tokens_mask=True)
    assert chat.input_ids == ids and chat.assistant_masks == [0, *[1] * (len(ids) - 2), 0]
    assert chat[0].offsets[-1] == (len(content) + 6, len(content) + 19)
    assert apply([talk, talk * 2], return_dict=False) == [ids, ids * 2]
    assert apply(talk, continue_final_message=True).input_ids == ids[:-1]
    assert chatting.encode_message_with_chat_template(talk[0]) == ids
    # Servers and trainers render first, and encode later.
    text = pickle.loads(pickle.dumps(apply(talk, tokenize=False)))
    assert text == f"<user>{content}<|endoftext|>" and chatting.encode(text) == ids
    assert apply([make_dataclass("Message", talk[0])(**talk[0])]).input_ids == ids


@pytest.mark.parametrize(
    ("template", "options"),
    [
        ("{% for part in messages[0].content %}{{ part.text | trim }}{% endfor %}", {}),
        ("{{ tools | tojson }}", {"tools": [{"<|sep|>": "<|sep|>"}]}),
        ("{{ documents }}", {"documents": [{"text": "<|sep|>"}]}),
        ("{{ name }}", {"name": "<|sep|>"}),
    ],
)
def test_all_else_that_a_template_is_given_stays_text(small, hf, template, options):
    talk = [{"role": "user", "content": [{"text": "<|se "}, {"text": "p|>"}]}]
    ids = hf.apply_chat_template(talk, chat_template=template, **options).input_ids
    assert "<|sep|>" in hf.decode(ids) and ids == small.encode(hf.decode(ids))


def test_tokens_that_a_message_may_hold(chatting):
    talk, apply = [{"role": "user", "content": "<tool><|sep|>"}], chatting.apply_chat_template
    assert apply(talk).tokens()[1] == "<tool>"
    assert apply(talk, sanitize_control_tokens=False).tokens()[1:3] == ["<tool>", "<|sep|>"]
    with pytest.raises(MorphPieceError, match="take ensure_ascii out"):
        apply(talk, chat_template="{{ messages | tojson(ensure_ascii=True) }}")


@pytest.mark.parametrize(
    "options",
    [{}, {"return_tensors": "pt"}, {"padding": "max_length", "truncation": True, "max_length": 5}],
)
def test_a_pickled_batch_has_its_answers_and_not_the_tokenizer(eng, options):
    def answers(row):
        return row.tokens, row.offsets, row.word_ids, [each.tokens for each in row.overflowing]

    batch = MorphPieceTokenizer(eng, **BERT)("the unhappy cats", **options)
    assert len(pickle.dumps(batch)) < 10_000 and len(pickle.dumps(batch[0])) < 10_000
    again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(batch))))
    assert answers(again[0]) == answers(batch[0])


def test_auto_tokenizer_gives_the_same_ids_in_a_new_process(bert, tmp_path):
    bert.add_tokens(["<tool>"])
    bert.chat_template = "{{ messages[0].content }}"
    bert.save_pretrained(tmp_path / "first")
    code = """if True:
        import sys
        from transformers import AutoTokenizer
        tok = AutoTokenizer.from_pretrained(sys.argv[1], trust_remote_code=True)
        tok.save_pretrained(sys.argv[2])
        print(tok.encode("Batting <tool>", "cats"), tok.chat_template)
    """
    output = python(code, tmp_path / "first", tmp_path / "again", HF_MODULES_CACHE=str(tmp_path))
    assert output == f"{bert.encode('Batting <tool>', 'cats')} {bert.chat_template}"
    again = AutoTokenizer.from_pretrained(tmp_path / "again")
    assert again.get_vocab() == bert.get_vocab()
    assert f"{again.encode('Batting <tool>', 'cats')} {again.chat_template}" == output


def test_a_tiny_gpt2_trains_reloads_and_generates(hf, tmp_path):
    prompt, rest = "the cats", " tried happiness in raincoats"
    torch.manual_seed(0)
    config = GPT2Config(
        vocab_size=len(hf), n_embd=32, n_layer=1, n_head=2, eos_token_id=0, bos_token_id=0
    )
    Trainer(
        GPT2LMHeadModel(config),
        TrainingArguments(tmp_path, max_steps=60, learning_rate=0.02, report_to=[], use_cpu=True),
        DataCollatorForLanguageModeling(hf, mlm=False),
        [hf(prompt + rest + hf.eos_token), hf(prompt)] * 4,
        processing_class=hf,
    ).train()
    model = AutoModelForCausalLM.from_pretrained(tmp_path / "checkpoint-60")
    again = AutoTokenizer.from_pretrained(tmp_path / "checkpoint-60")
    inputs, pieces = again(prompt, return_tensors="pt"), []
    streamer = MorphPieceStreamer(
        again, skip_prompt=True, skip_special_tokens=True, on_text=pieces.append
    )
    output = model.generate(**inputs, max_new_tokens=20, streamer=streamer)
    assert (
        again.decode(output[0], skip_special_tokens=True)
        == prompt + rest
        == prompt + "".join(pieces)
    )

    stop = StopStrings(again, ["happy", "cats", "happiness"])
    for _ in range(2):
        output = model.generate(**inputs, max_new_tokens=20, stopping_criteria=[stop])
        assert again.decode(output[0]) == "the cats tried happiness in"
