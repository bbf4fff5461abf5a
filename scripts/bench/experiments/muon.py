"""The optimizer Muon, with the constants that Keller Jordan published for it."""

from collections.abc import Sequence

import torch

_MOMENTUM = 0.95
_WEIGHT_DECAY = 0.1
_QUINTIC = (3.4445, -4.775, 2.0315)


class Muon:
    """`torch.optim.Muon` in float32, since its bfloat16 is very slow on a CPU that lacks it."""

    def __init__(self, matrices: Sequence[torch.Tensor]) -> None:
        self._momenta = [(matrix, torch.zeros_like(matrix)) for matrix in matrices]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for matrix, momentum in self._momenta:
            assert matrix.grad is not None
            momentum.mul_(_MOMENTUM).add_(matrix.grad)
            update = _orthogonalised(matrix.grad + _MOMENTUM * momentum)
            as_large_as_adam = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - rate * _WEIGHT_DECAY).sub_(update, alpha=rate * as_large_as_adam)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    first, third, fifth = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = first * matrix + (third * gram + fifth * gram @ gram) @ matrix
    return matrix
