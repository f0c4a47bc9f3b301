"""The tags' network, which also makes the word states that later heads read."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from hf_mrl.heads.edits import PLACES
from hf_mrl.nn.layers import BoundedLinear, Dropout, Embedding, LabelVectors, Tensors, cross_entropy


class LabelScorer(BoundedLinear):
    def __init__(self, size: int, labels: Sequence[str]) -> None:
        super().__init__(size, len(labels), rectified=True)
        self.shared = LabelVectors(labels, size, deviation=0.01)

    def matrix(self) -> Tensor:
        return self.weight + self.shared()


class WordTagger(nn.Module):
    """Scores UPOS from a word's context and its own characters, and the other columns given UPOS."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        size, labels, self.smoothing = config.word_size, config.labels, config.label_smoothing
        self.read = BoundedLinear(2 * config.character_size + config.context_size, size)
        self.roles = Embedding(config.num_insertions * PLACES, size, deviation=0.1)
        self.upos = BoundedLinear(size, len(labels["upos"]), rectified=True)
        self.given_upos = Embedding(len(labels["upos"]), size, deviation=0.1)
        # A list, because a column's name need not be a legal module name.
        self.columns = nn.ModuleList(LabelScorer(size, labels[name]) for name in labels if name != "upos")
        self.dropout = Dropout(config.dropout)

    def forward(self, states: Tensor, context: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """The words' states, (words, word_size), and UPOS log-probabilities, for `word_inputs`' `words`."""
        first, last, role, token = words.unbind()
        views = [states.index_select(0, first), states.index_select(0, last), context.index_select(0, token)]
        hidden = self.dropout(self.read(self.dropout(torch.cat(views, dim=1))) + self.roles(role))
        return hidden, self.upos(hidden).log_softmax(dim=-1)

    def describe(self, hidden: Tensor, upos: Tensor) -> list[Tensor]:
        """Scores, (words, labels), for each column after UPOS."""
        hidden = hidden + self.given_upos(upos)
        return [column(hidden) for column in self.columns]

    def loss(self, seen: Tensors, labels: Tensor) -> Tensor:
        seen["hidden"], upos = self(seen["states"], seen["context"], seen["words"])
        scores = [upos, *self.describe(seen["hidden"], labels[0].clamp(min=0))]
        losses = [cross_entropy(*pair, smoothing=self.smoothing) for pair in zip(scores, labels, strict=True)]
        return torch.stack(losses).sum()

    def stages(self, seen: Tensors, labels: Tensor) -> dict[str, Tensors]:
        inputs = {name: seen[name] for name in ("states", "context", "words")}
        seen["hidden"], upos = self(**inputs)
        described = {"describe": {"hidden": seen["hidden"], "upos": upos.argmax(dim=1)}}
        return {"forward": inputs} | (described if self.columns else {})
