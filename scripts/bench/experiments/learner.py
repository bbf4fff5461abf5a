"""A small GPT-2 that learns to predict ids."""

from collections.abc import Iterator, Sequence

import torch
from torch.nn.functional import cross_entropy
from transformers import GPT2Config, GPT2LMHeadModel

from bench.experiments.muon import Muon
from bench.experiments.ngrams import NgramEmbeddings

UNSCORED = -100
"""A target that is neither learned nor scored."""

_ROWS_AT_ONCE = 256  # so few rows of logits stay in a CPU's cache
COOLING_SHARE = 0.2
_MUON_RATE_SHARE = 0.3


class Learner:
    """A model with its optimizer. A deep copy goes on from where the original stands."""

    def __init__(
        self,
        *,
        vocab_size: int,
        layers: int,
        width: int,
        heads: int,
        context: int,
        seed: int,
        bfloat16: bool = False,
        muon: bool = False,
        spellings: Sequence[str] = (),
    ) -> None:
        """With the tokens' `spellings`, their character n-grams are trained into the embeddings."""
        torch.manual_seed(seed)
        config = GPT2Config(
            vocab_size=vocab_size,
            n_positions=context,
            n_embd=width,
            n_layer=layers,
            n_head=heads,
            activation_function="gelu_pytorch_tanh",
            resid_pdrop=0.0,
            embd_pdrop=0.0,
            attn_pdrop=0.0,
            bos_token_id=None,
            eos_token_id=None,
            use_cache=False,
        )
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.precision = torch.bfloat16 if bfloat16 or self.device == "cuda" else torch.float32
        self.model = GPT2LMHeadModel(config)
        self.model.set_attn_implementation("sdpa" if self.device == "cuda" else "eager")
        torch.nn.Module.to(self.model, self.device)
        parameters = list(self.model.parameters())
        self.size = sum(parameter.numel() for parameter in parameters)
        self.ngrams = NgramEmbeddings(self.model.lm_head.weight, spellings) if spellings else None
        if self.ngrams:
            parameters = [p for p in parameters if p is not self.ngrams.folded]
            parameters += [self.ngrams.own, self.ngrams.ngrams]
        for_muon = [p for p in self.model.transformer.h.parameters() if muon and p.dim() > 1]
        self.muon = Muon(for_muon)
        parameters = [p for p in parameters if not any(p is matrix for matrix in for_muon)]
        self.optimizer = torch.optim.AdamW(
            [
                {"params": [p for p in parameters if p.dim() > 1], "weight_decay": 0.1},
                {"params": [p for p in parameters if p.dim() == 1], "weight_decay": 0.0},
            ],
            betas=(0.9, 0.95),
            fused=True,
        )

    def learn(self, inputs: torch.Tensor, targets: torch.Tensor, rate: float) -> None:
        self.backward(inputs, targets)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        if self.ngrams:
            self.ngrams.pass_gradient_on()
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        self.muon.step(rate * _MUON_RATE_SHARE)
        if self.ngrams:
            self.ngrams.fold()
        self.model.zero_grad()

    def backward(self, inputs: torch.Tensor, targets: torch.Tensor) -> None:
        """Find the gradient of the mean cross-entropy.

        The output layer is most of a small model's work, and on a CPU it takes under half of
        autograd's time when its gradient is written out.
        """
        states, wanted = self._scored_states(inputs, targets)
        weight = self.model.lm_head.weight
        head = weight.detach().to(self.precision)
        of_states, of_weight = [], torch.zeros_like(weight)
        for part, right in _in_parts(states.detach().to(self.precision), wanted):
            errors = (part @ head.T).softmax(-1)
            errors[torch.arange(len(right)), right] -= 1
            of_states.append(errors @ head)
            of_weight += errors.T @ part
        gradients = [torch.cat(of_states).float() / len(wanted), of_weight / len(wanted)]
        torch.autograd.backward([states, weight], gradients)

    @torch.inference_mode()
    def nats(self, inputs: torch.Tensor, targets: torch.Tensor) -> float:
        states, wanted = self._scored_states(inputs, targets)
        return sum(
            cross_entropy(self.model.lm_head(part), right, reduction="sum").item()
            for part, right in _in_parts(states, wanted)
        )

    @torch.inference_mode()
    def is_right(self, inputs: torch.Tensor, targets: torch.Tensor) -> list[bool]:
        """For each row, whether greedy decoding would give exactly its scored targets."""
        states, wanted = self._scored_states(inputs, targets)
        right = torch.ones_like(targets, dtype=torch.bool)
        right[targets != UNSCORED] = (self.model.lm_head(states).argmax(-1) == wanted).cpu()
        return right.all(-1).tolist()

    def _scored_states(
        self, inputs: torch.Tensor, targets: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        with torch.autocast(self.device, torch.bfloat16, self.precision == torch.bfloat16):
            states = self.model.transformer(inputs.to(self.device)).last_hidden_state
        scored = targets != UNSCORED
        return states[scored].float(), targets[scored].to(self.device)


def _in_parts(*tensors: torch.Tensor) -> Iterator[tuple[torch.Tensor, ...]]:
    return zip(*(torch.split(each, _ROWS_AT_ONCE) for each in tensors), strict=True)


def cooling_start(steps: int) -> int:
    return steps - max(1, round(steps * COOLING_SHARE))


def rate_share(step: int, warming: int, steps: int) -> float:
    """The learning rate rises for `warming` steps, holds, and falls to 0 over the last fifth.

    So runs of different lengths are one run until the shorter starts to cool.
    """
    return min(1.0, (step + 1) / max(1, warming), (steps - step) / (steps - cooling_start(steps)))
