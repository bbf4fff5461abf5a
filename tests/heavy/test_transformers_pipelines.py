"""Pipelines, chat masks and collators, with our class and with a byte-level fast tokenizer."""

from functools import partial

import pytest
import torch
import transformers
from byte_level import BERT, byte_level, reciting
from hypothesis import given
from hypothesis import strategies as st
from transformers import AddedToken, BertConfig, pipeline
from transformers.pipelines import SUPPORTED_TASKS

from morphpiece.hf import MorphPieceTokenizer

pytestmark = pytest.mark.filterwarnings("ignore:Tokenizer does not support real words")
PLAIN_CHAT = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


@pytest.fixture(scope="module")
def hf(eng):
    return MorphPieceTokenizer(eng, chat_template=PLAIN_CHAT)


@pytest.fixture(scope="module")
def both(eng):
    options = {**BERT, "model_max_length": 64}
    return MorphPieceTokenizer(eng, **options), byte_level(eng.special_tokens, **options)


def encoder(head, tok, **options):
    """A BERT that looks only at the position, so that it treats both tokenizers alike."""
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = BertConfig(vocab_size=2, num_hidden_layers=1, initializer_range=1.0, **sizes | options)
    torch.manual_seed(0)
    model = getattr(transformers, f"Bert{head}")(config).eval().requires_grad_(False)
    model.resize_token_embeddings(len(tok), mean_resizing=False).weight.zero_()
    return model


def writer(tok, text):
    write = pipeline("text-generation", reciting(tok, text), tokenizer=tok)
    return partial(write, max_new_tokens=30, do_sample=False)


@pytest.mark.parametrize(
    ("prompt", "rest"),
    [
        ("the cat", " sat"),
        ("the cat", "s sat."),
        ("He said,", " Cats\nsat"),
        ("the cat\n", "sat"),
        ("page 1", "2 (é)"),
        ("un<|sep|>", "the cat"),
    ],
)
def test_text_generation(eng, hf, prompt, rest):
    for tok in (hf, byte_level(eng.special_tokens))[: 1 if rest[0] == "s" else 2]:
        write = writer(tok, prompt + rest)
        assert write(prompt) == [{"generated_text": prompt + rest}]
        assert write(prompt, return_full_text=False) == [{"generated_text": rest}]
        ids = write(prompt, return_tensors=True)[0]["generated_token_ids"]
        assert tok.decode(ids) == prompt + rest + tok.eos_token


def test_text_generation_in_batches_and_chats(eng):
    hf = MorphPieceTokenizer(eng, chat_template=PLAIN_CHAT, padding_side="left")
    text = "user: Hi\nassistant: Cats carried it"
    write = writer(hf, text)
    prompts = ["user", "user: Hi\nassistant: Cats carry"]
    options = {"batch_size": 2, "num_beams": 2, "num_return_sequences": 2}
    assert [each[0]["generated_text"] for each in write(prompts, **options)] == [text, text]
    assert write("user", stop_strings="\n", tokenizer=hf)[0]["generated_text"] == "user: Hi\n"
    chat = [{"role": "user", "content": "Hi"}]
    assert write(chat)[0]["generated_text"][-1]["content"] == " Cats carried it"
    for start in ("Cats", "Cats carry"):
        begun = [*chat, {"role": "assistant", "content": start}]
        assert write(begun)[0]["generated_text"][-1]["content"] == "Cats carried it"


def test_a_pipeline_from_a_saved_folder(hf, tmp_path):
    reciting(hf, "the cat sat").save_pretrained(tmp_path)
    hf.save_pretrained(tmp_path)
    write = pipeline("text-generation", str(tmp_path), dtype="float32")
    assert write("the cat", max_new_tokens=9) == [{"generated_text": "the cat sat"}]


@pytest.mark.parametrize("strategy", ["first", "max", "average"])
@pytest.mark.parametrize("options", [{}, {"stride": 8}, {"is_split_into_words": True}])
@pytest.mark.parametrize(
    "text", ["Farmers met", "the UNHAPPY dogs tried Zürich's (12) iPhones, 中文 travelled"]
)
def test_token_classification_finds_each_word(both, strategy, options, text):
    # The pipeline garbles a byte-level tokenizer's split characters.
    for tok in both if text.isascii() else both[:1]:
        model = encoder("ForTokenClassification", tok, id2label={0: "B-WORD"})
        label = pipeline("ner", model, tokenizer=tok, aggregation_strategy=strategy)
        found = label([text.split() if "is_split_into_words" in options else text], **options)[0]
        assert [each["word"].strip() for each in found] == text.split()
        assert [text[each["start"] : each["end"]] for each in found] == text.split()


@pytest.mark.parametrize(("tag", "words"), [("I", ["Dogs tried"]), ("B", "Dog s tri ed".split())])
def test_simple_groups_have_the_text_of_the_sentence(hf, tag, words):
    model = encoder("ForTokenClassification", hf, id2label={0: f"{tag}-WORD"})
    found = pipeline("ner", model, tokenizer=hf, aggregation_strategy="simple")("Dogs tried")
    assert [each["word"] for each in found] == words


@pytest.mark.parametrize(
    ("task", "head", "inputs"),
    [
        ("text-classification", "ForSequenceClassification", {"inputs": ["the cat", "dog"]}),
        (
            "zero-shot-classification",
            "ForSequenceClassification",
            {"sequences": "the cat", "candidate_labels": ["dog"], "hypothesis_template": "on {}"},
        ),
        ("feature-extraction", "Model", {"args": "the cat sat"}),
        ("question-answering", "ForQuestionAnswering", {"question": "cat", "context": "dog met"}),
    ],
)
def test_other_pipelines_give_the_same(both, task, head, inputs):
    if task not in SUPPORTED_TASKS:
        pytest.skip(f"this transformers has no {task}")
    first, *rest = inputs.items()
    args, options = ((), inputs) if task == "question-answering" else ((first[1],), dict(rest))
    ours, theirs = (
        pipeline(task, encoder(head, tok), tokenizer=tok)(*args, **options) for tok in both
    )
    assert ours == theirs


def test_fill_mask(both):
    hf = both[0]
    fill = pipeline("fill-mask", encoder("ForMaskedLM", hf), tokenizer=hf)
    for target in ("cat", " cat"):
        (found,) = fill("the <|mask|> sat.", targets=target)
        assert (found["sequence"], found["token_str"]) == ("the cat sat.", "cat")
    assert fill("the cat<|mask|> sat", targets="#s")[0]["sequence"] == "the cats sat"
    first, second = fill("<|mask|> <|mask|> sat", targets="cat")
    assert "cat <|mask|> sat" in first[0]["sequence"] and "> cat sat" in second[0]["sequence"]


@pytest.mark.parametrize("strips", [(), ("lstrip",), ("lstrip", "rstrip")])
@pytest.mark.parametrize(
    "text", ["the cat sat", "cat sat", "the cat", "Yes, cat.", "a (cat) b", "a cat cat, 12 cat Sat"]
)
def test_a_mask_in_the_text_gives_the_ids_of_masking(eng, text, strips):
    mask = AddedToken("<|mask|>", **dict.fromkeys(strips, True))
    hf, masked = MorphPieceTokenizer(eng, mask_token=mask), text.replace("cat", "<|mask|>")
    ids = [hf.mask_token_id if at == eng.token_to_id("cat") else at for at in eng.encode(text)]
    batch = hf(masked, return_offsets_mapping=True)
    assert batch.input_ids == ids and hf.decode(ids) == masked
    spans = batch.offset_mapping
    assert masked[slice(*spans[ids.index(hf.mask_token_id)])].strip() == "<|mask|>"


@given(st.lists(st.sampled_from([*" \n.,(1É", "cat", "try", "ed", "<|mask|>", "<|sep|>"])))
def test_a_text_with_masks_comes_back_and_streams_alike(hf, parts):
    text, pieces = "".join(parts), []
    batch = hf(text, return_offsets_mapping=True)
    decoded = hf.decode(batch.input_ids)
    # Ids cannot tell a mask that is a word from one that is a part of its neighbour.
    assert decoded.replace(" ", "") == text.replace(" ", "")
    touches = any(f"{a}<|mask|>" in text or f"<|mask|>{a}" in text for a in [*"Éctyed", "<|mask|>"])
    assert touches or decoded == text
    assert len(batch.offset_mapping) == len(batch.word_ids()) == len(batch.input_ids)
    streamer = transformers.TextStreamer(hf)
    streamer.on_finalized_text = lambda piece, stream_end=False: pieces.append(piece)
    streamer.put(torch.tensor(batch.input_ids, dtype=int))
    streamer.end()
    assert "".join(pieces) == decoded


@pytest.mark.parametrize("before", ["<|sep|>", "\n", ": ", ":"])
@pytest.mark.parametrize("after", ["<|endoftext|>", "\n", " end "])
@pytest.mark.parametrize("reply", ["Cats sat", " Cats sat", "NO", "yes 中", "(travelled) ", "É"])
def test_the_assistant_mask_covers_the_reply(hf, before, reply, after):
    template = (
        "{% for m in messages %}Bot" + before + "{% generation %}{{ m.content }}{% endgeneration %}"
        "{{ after }}{% endfor %}"
    )
    options = {"chat_template": template, "after": after, "return_assistant_tokens_mask": True}
    talk = [{"role": "assistant", "content": reply}]
    one = hf.apply_chat_template(talk, **options)
    ids = [at for at, shown in zip(one.input_ids, one.assistant_masks, strict=True) if shown]
    # A space between two words has no token, so no mask can hold it.
    assert hf.decode(ids).strip() == reply.strip()
    assert hf.decode(ids) == reply or before[0] == ":" or after[0] == " "
    two = hf.apply_chat_template([talk, talk * 2], padding=True, return_tensors="pt", **options)
    assert two.input_ids[0][two.assistant_masks[0] == 1].tolist() == ids
    assert two.input_ids[1][two.assistant_masks[1] == 1].tolist() == ids * 2


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("WithPadding", {"pad_to_multiple_of": 8}),
        ("ForSeq2Seq", {}),
        ("ForLanguageModeling", {"mlm": False}),
        ("ForLanguageModeling", {"seed": 1, "mask_replace_prob": 1, "random_replace_prob": 0}),
    ],
)
def test_collators_do_the_same(both, name, options):
    def collated(tok):
        targets = name == "ForSeq2Seq"
        rows = [tok(t, text_target=t if targets else None) for t in ("cat", "the dog met " * 9)]
        batch = getattr(transformers, f"DataCollator{name}")(tok, **options)(rows)
        # Special ids are the same in both, and all others come after them.
        return {key: value.clamp(max=13).tolist() for key, value in batch.items()}

    assert collated(both[0]) == collated(both[1])


@pytest.mark.filterwarnings("ignore:.*whole word masking")
def test_whole_word_masking_takes_whole_words(both):
    hf, text = both[0], "Unhappy farmers tried NEW raincoats and travelled"
    row = hf(text, return_offsets_mapping=True, return_special_tokens_mask=True)
    collator = transformers.DataCollatorForLanguageModeling(
        hf, whole_word_mask=True, mlm_probability=0.5, seed=1
    )
    masked = [(collator([dict(row)])["labels"][0] != -100).tolist() for _ in range(20)]
    assert all(len(set(zip(row.word_ids(), each, strict=True))) == 8 for each in masked)
    assert len(set(map(tuple, masked))) > 10
