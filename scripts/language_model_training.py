"""Training a small GPT-2 on ids, and measuring how well it predicts other ids."""

import math
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import cross_entropy
from transformers import GPT2Config, GPT2LMHeadModel

Documents = Sequence[Sequence[int]]
"""The ids of each document, the last being the end-of-text token."""

_UNSCORED = -100


@dataclass(frozen=True)
class Settings:
    """What every run of one experiment shares."""

    vocab_size: int = 8192
    layers: int = 3
    width: int = 128
    context: int = 64
    batch_size: int = 16
    steps: int = 1700
    learning_rate: float = 3e-3


def new_model(settings: Settings, seed: int, device: str) -> torch.nn.Module:
    torch.manual_seed(seed)
    config = GPT2Config(
        vocab_size=settings.vocab_size,
        n_positions=settings.context,
        n_embd=settings.width,
        n_layer=settings.layers,
        n_head=max(1, settings.width // 64),
        activation_function="gelu_pytorch_tanh",
        resid_pdrop=0.0,
        embd_pdrop=0.0,
        attn_pdrop=0.0,
        bos_token_id=None,
        eos_token_id=None,
        use_cache=False,
    )
    model: torch.nn.Module = GPT2LMHeadModel(config)
    return model.to(device)


def reading_order(
    texts: Sequence[str], encode: Callable[[str], list[int]], settings: Settings, seed: int
) -> Iterator[tuple[str, list[int]]]:
    """The texts that training reads, with their ids: shuffled passes, alike for any tokenizer."""
    shuffler = random.Random(seed)
    missing = settings.steps * settings.batch_size * settings.context + 1
    while True:
        for text in shuffler.sample(texts, len(texts)):
            ids = encode(text)
            yield text, ids
            missing -= len(ids)
            if missing <= 0:
                return


def train(model: torch.nn.Module, documents: Documents, settings: Settings) -> None:
    """AdamW on the documents in order; the rate rises for a tenth of the steps, then falls to 0."""
    ids = _joined(documents)
    optimizer = torch.optim.AdamW(
        [
            {"params": [p for p in model.parameters() if p.dim() > 1], "weight_decay": 0.1},
            {"params": [p for p in model.parameters() if p.dim() == 1], "weight_decay": 0.0},
        ],
        betas=(0.9, 0.95),
        fused=True,
    )
    size = settings.batch_size * settings.context
    model.train()
    for step in range(settings.steps):
        share = min(10 * (step + 1), (settings.steps - step) / 0.9) / settings.steps
        for group in optimizer.param_groups:
            group["lr"] = settings.learning_rate * min(1.0, share)
        batch = ids[step * size : (step + 1) * size + 1]
        inputs, targets = (part.view(-1, settings.context) for part in (batch[:-1], batch[1:]))
        loss = _nats(model, inputs, targets) / size
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if (step + 1) % 100 == 0:
            print(f"  step {step + 1}/{settings.steps}: loss {loss.item():.3f}", file=sys.stderr)


def bits(model: torch.nn.Module, documents: Documents, settings: Settings) -> float:
    """The bits that the model needs for the documents. Each id is scored once."""
    end_of_text = documents[0][-1]
    windows = list(scoring_windows(_joined([[end_of_text], *documents]), settings.context))
    model.eval()
    nats = 0.0
    with torch.inference_mode():
        for start in range(0, len(windows), settings.batch_size):
            inputs, targets = zip(*windows[start : start + settings.batch_size], strict=True)
            nats += _nats(model, torch.stack(inputs), torch.stack(targets)).item()
    return nats / math.log(2)


def scoring_windows(ids: torch.Tensor, context: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Inputs and targets that overlap by half, so that no id is scored without its context."""
    count = len(ids) - 1
    length = min(context, count)
    scored = 0
    while scored < count:
        end = min(count, max(length, scored + (length + 1) // 2))
        targets = ids[end - length + 1 : end + 1].clone()
        targets[: length - (end - scored)] = _UNSCORED
        yield ids[end - length : end], targets
        scored = end


def _joined(documents: Documents) -> torch.Tensor:
    return torch.tensor([token_id for document in documents for token_id in document])


def _nats(model: torch.nn.Module, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    device = next(model.parameters()).device
    with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
        logits = model(inputs.to(device)).logits
    return cross_entropy(
        logits.flatten(0, 1).float(),
        targets.flatten().to(device),
        ignore_index=_UNSCORED,
        reduction="sum",
    )
