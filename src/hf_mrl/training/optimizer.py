"""Muon (Jordan et al. 2024) for the hidden layers, which needs far fewer epochs than AdamW."""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
# A polynomial that drives a matrix's singular values towards 1, and how often it is applied.
_COEFFICIENTS, _ITERATIONS = (3.4445, -4.775, 2.0315), 5


class MuonAdamW(torch.optim.AdamW):
    """AdamW, but a group with `orthogonal=True` follows its momentum's nearest orthogonal matrix.

    torch's own Muon computes in bf16 always, which takes many times longer on a processor that lacks it.
    """

    def __init__(self, groups: list[dict[str, Any]], *, dtype: torch.dtype, **options: Any) -> None:
        super().__init__(groups, **options)
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"] if group["orthogonal"] else ():
                if weight.grad is not None:
                    self._update(weight, group["lr"], group["weight_decay"])
                    weight.grad = None  # AdamW then passes over it.
        super().step()

    def _update(self, weight: Any, rate: float, decay: float) -> None:
        state = self.state[weight]
        if not state:
            state |= {"step": torch.zeros(()), "momentum": torch.zeros_like(weight)}
        state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
        update = _orthogonalize(weight.grad.lerp(state["momentum"], _MOMENTUM).to(self.dtype))
        # This scale is that of AdamW's updates, so that the two share a learning rate.
        weight.mul_(1 - rate * decay).add_(update, alpha=-rate * 0.2 * max(weight.shape) ** 0.5)


def _orthogonalize(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize(matrix.T).T
    first, third, fifth = _COEFFICIENTS
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        square = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(square, square, square, beta=third, alpha=fifth), matrix, beta=first
        )
    return matrix


def hidden_matrices(model: nn.Module) -> set[nn.Parameter]:
    """The weights of the layers that neither look anything up nor score labels."""
    scorers = {"score", "upos", "columns", "relations", "transformer"}
    return {
        weight
        for name, module in model.named_modules()
        if isinstance(module, nn.Linear | nn.LSTM) and scorers.isdisjoint(name.split("."))
        for weight in module.parameters(recurse=False)
        if weight.ndim == 2
    }
