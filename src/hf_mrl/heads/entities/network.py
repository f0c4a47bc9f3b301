"""The entities' network."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from hf_mrl.nn.layers import BoundedLinear, Convolutions, Tensors, cross_entropy


class Recognizer(nn.Module):
    """Reads the words around each word, and scores its label in each column. `labels` counts those."""

    def __init__(self, config: Any, *, labels: Sequence[int]) -> None:
        super().__init__()
        size = config.entity_size
        self.read = BoundedLinear(config.word_size, size)
        self.convolutions = Convolutions(size, [1, 2], dropout=config.dropout)
        self.columns = nn.ModuleList(BoundedLinear(size, count) for count in labels)

    def forward(self, hidden: Tensor, before: Tensor, after: Tensor) -> list[Tensor]:
        """Log-probabilities, (words, labels), for each column."""
        states = self.convolutions(self.read(hidden), before, after)
        return [column(states).log_softmax(dim=-1) for column in self.columns]

    def loss(self, seen: Tensors, words: Tensor, labels: Tensor, **places: Tensor) -> Tensor:
        scores = self(seen["hidden"].index_select(0, words), **places)
        return torch.stack([cross_entropy(*pair) for pair in zip(scores, labels, strict=True)]).sum()

    def stages(self, seen: Tensors, words: Tensor, labels: Tensor, **places: Tensor) -> dict[str, Tensors]:
        return {"forward": {"hidden": seen["hidden"][words], **places}}
