"""Character n-grams folded into a model's embeddings, so that tokens spelled alike learn together.

It knows no morphology, which makes it the control for what shared stems and affixes give.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from torch.nn.functional import embedding_bag

_LENGTHS = (2, 3, 4)


def shared_ngrams(spellings: Sequence[str]) -> list[list[str]]:
    """For each token, the n-grams of its spelling in lower case that another token has too."""
    of_tokens = [
        {text[at : at + length] for length in _LENGTHS for at in range(len(text) - length + 1)}
        for text in (f"<{spelling.lower()}>" for spelling in spellings)
    ]
    counts = Counter(ngram for ngrams in of_tokens for ngram in ngrams)
    return [sorted(ngram for ngram in ngrams if counts[ngram] > 1) for ngrams in of_tokens]


class NgramEmbeddings:
    """Keeps each row of `folded` at the token's own vector plus those of its n-grams.

    The model reads only `folded`, so after training it is an ordinary model of the usual size.
    """

    def __init__(self, folded: torch.Tensor, spellings: Sequence[str]) -> None:
        of_tokens = shared_ngrams(spellings)
        numbers = {ngram: at for at, ngram in enumerate(sorted(set().union(*of_tokens)))}
        # Dividing by the root keeps a long token from moving faster than a short one.
        cells = [
            (token, numbers[ngram], len(ngrams) ** -0.5)
            for token, ngrams in enumerate(of_tokens)
            for ngram in ngrams
        ]
        self._by_token = _SparseMatrix(cells, len(folded), folded.device)
        transposed = [(ngram, token, weight) for token, ngram, weight in cells]
        self._by_ngram = _SparseMatrix(transposed, len(numbers), folded.device)
        self.folded = folded
        self.own = torch.nn.Parameter(folded.detach().clone())
        self.ngrams = torch.nn.Parameter(folded.new_zeros(len(numbers), folded.shape[1]))

    def pass_gradient_on(self) -> None:
        assert self.folded.grad is not None
        self.own.grad = self.folded.grad
        self.ngrams.grad = self._by_ngram.times(self.folded.grad)

    @torch.no_grad()
    def fold(self) -> None:
        torch.add(self.own, self._by_token.times(self.ngrams.detach()), out=self.folded)


class _SparseMatrix:
    """Unlike torch's own compressed matrices, it can be copied with its model."""

    def __init__(
        self, cells: list[tuple[int, int, float]], height: int, device: torch.device
    ) -> None:
        rows, self._columns, self._weights = (
            torch.tensor(part, device=device) for part in zip(*sorted(cells), strict=True)
        )
        self._starts = torch.searchsorted(rows, torch.arange(height, device=device))

    def times(self, dense: torch.Tensor) -> torch.Tensor:
        return embedding_bag(
            self._columns, dense, self._starts, mode="sum", per_sample_weights=self._weights
        )
