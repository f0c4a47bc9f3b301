"""The trees' network."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hf_mrl.nn.layers import BiLstm, BoundedLinear, Dropout, Embedding, Tensors, cross_entropy

_FARTHEST = 20
_EXCLUDED = -1e4


class Parser(nn.Module):
    """Scores each word's possible heads in its sentence, and then its relation to the chosen one."""

    def __init__(self, config: Any, *, relations: int) -> None:
        super().__init__()
        size, dropout = config.parser_size, config.dropout
        self.reader = BiLstm(config.word_size, size, layers=config.parser_layers, dropout=dropout)
        self.read_arcs = BoundedLinear(2 * size, 2 * size)
        self.queries = BoundedLinear(size, size + 2 * _FARTHEST + 1, rectified=True)
        self.read_relations = BoundedLinear(4 * size, 2 * size)
        self.distances = Embedding(2 * _FARTHEST + 1, 2 * size, deviation=0.1)
        self.relations = BoundedLinear(2 * size, relations, rectified=True)
        self.dropout = Dropout(dropout)

    def forward(
        self, hidden: Tensor, onward: Tensor, backward: Tensor, cells: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The words' states in their sentences, and the scores of their heads, (sentences, words, words).

        The inputs after `hidden` are those of `grid`. A word's score for itself is for being the root.
        """
        states = self.dropout(self.reader(hidden, onward, backward, cells))
        dependents, heads = self.dropout(self.read_arcs(states)).chunk(2, dim=1)
        size = heads.shape[1]
        asked, keys = (
            functional.embedding(onward, each) for each in (self.queries(dependents), heads.relu())
        )
        places = torch.arange(onward.shape[1], device=onward.device)
        distances = _bucket(places[None] - places[:, None]).expand(onward.shape[0], -1, -1)
        # Each word also says at which distance it expects its head.
        return states, asked[..., :size] @ keys.transpose(1, 2) + asked[..., size:].gather(2, distances)

    def relate(self, states: Tensor, heads: Tensor) -> Tensor:
        """Scores, (words, relations), given each word's head among `states`."""
        distances = _bucket(heads - torch.arange(heads.shape[0], device=heads.device))
        pairs = self.read_relations(torch.cat([states, states.index_select(0, heads)], dim=1))
        return self.relations(self.dropout(pairs + self.distances(distances)))

    def loss(
        self, seen: Tensors, words: Tensor, columns: Tensor, heads: Tensor, relations: Tensor, **grid: Tensor
    ) -> Tensor:
        states, scores = self(seen["hidden"].index_select(0, words), **grid)
        is_word = grid["onward"].diff(dim=1, prepend=grid["onward"][:, :1] - 1) > 0
        rows = scores.masked_fill(~is_word[:, None], _EXCLUDED).transpose(0, 1).flatten(0, 1)
        arcs = cross_entropy(rows.index_select(0, grid["cells"][0]), columns)
        return arcs + cross_entropy(self.relate(states, heads), relations)

    def stages(
        self, seen: Tensors, words: Tensor, columns: Tensor, heads: Tensor, relations: Tensor, **grid: Tensor
    ) -> dict[str, Tensors]:
        inputs = {"hidden": seen["hidden"][words], **grid}
        return {"forward": inputs, "relate": {"states": self(**inputs)[0], "heads": heads}}


def _bucket(distances: Tensor) -> Tensor:
    return distances.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
