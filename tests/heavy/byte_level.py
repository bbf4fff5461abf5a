"""A byte-level fast tokenizer to hold ours against, and models whose output is known."""

from functools import cache

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

WORDS = "the cat sat on dog rain coat boat book home walk met yes no man bot".split()
"""One token each, in both tokenizers."""
BERT = {"template": "<|cls|> $A <|sep|>", "pair_template": "<|cls|> $A <|sep|> $B:1 <|sep|>:1"}
ROLES = {
    "bos_token": "<|endoftext|>",
    "eos_token": "<|endoftext|>",
    "pad_token": "<|pad|>",
    "mask_token": "<|mask|>",
    "cls_token": "<|cls|>",
    "sep_token": "<|sep|>",
}


# On models this small, threads only wait for each other.
torch.set_num_threads(1)


@cache
def _trained(specials):
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=list(specials),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([f"{word} {word}" for word in WORDS], trainer)
    return backend.to_str()


def byte_level(specials, template="$A", pair_template="$A $B:1", **options):
    backend = Tokenizer.from_str(_trained(tuple(specials)))
    backend.post_processor = processors.Sequence(
        [
            processors.ByteLevel(add_prefix_space=False, trim_offsets=True),
            processors.TemplateProcessing(template, pair_template, list(specials.items())),
        ]
    )
    return PreTrainedTokenizerFast(tokenizer_object=backend, **ROLES | options)


def reciting(tokenizer, text):
    """A GPT-2 that looks only at the position, and writes the text's next id. Then it ends."""
    ids = [*tokenizer.encode(text), tokenizer.eos_token_id]
    config = GPT2Config(
        vocab_size=len(tokenizer),
        n_positions=64,
        n_embd=64,
        n_layer=1,
        n_head=1,
        tie_word_embeddings=False,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    model = GPT2LMHeadModel(config).eval().requires_grad_(False)
    for weights in model.parameters():
        weights.zero_()
    model.transformer.wpe.weight += torch.eye(64)
    model.transformer.ln_f.weight += 1
    for position, token_id in enumerate(ids[1:]):
        model.lm_head.weight[token_id, position] = 10
    return model
