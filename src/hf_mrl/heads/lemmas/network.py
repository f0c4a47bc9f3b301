"""The lemmas' network."""

from typing import Any

from torch import Tensor, nn

from hf_mrl.heads.edits import PLACES
from hf_mrl.nn.layers import BoundedLinear, Convolutions, Embedding, LabelVectors, Tensors, cross_entropy

_FARTHEST_POSITION = 7


class Lemmatizer(nn.Module):
    """Scores an edit for each of a word's characters, given its tags. The context speaks through those."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        size, labels = config.character_size, config.labels
        self.tag_columns = [index for index, name in enumerate(labels) if name in ("upos", "feats")]
        self.tags = nn.ModuleList(
            LabelVectors(labels[name], size, deviation=0.1) for name in labels if name in ("upos", "feats")
        )
        self.roles = Embedding(config.num_insertions * PLACES, size, deviation=0.1)
        self.positions = Embedding((_FARTHEST_POSITION + 1) ** 2, size, deviation=0.1)
        self.convolutions = Convolutions(size, [1], dropout=config.dropout / 2)
        self.score = BoundedLinear(size, config.num_lemma_edits)

    def forward(
        self, states: Tensor, letters: Tensor, before: Tensor, after: Tensor, owners: Tensor, words: Tensor
    ) -> Tensor:
        """Log-probabilities, (letters, edits). `words` is (1 + columns, words): role, then labels."""
        given = self.roles(words[0])
        for column, vectors in zip(self.tag_columns, self.tags, strict=True):
            given = given + vectors().index_select(0, words[1 + column])
        place = before.clamp(max=_FARTHEST_POSITION) * (_FARTHEST_POSITION + 1)
        place = place + after.clamp(max=_FARTHEST_POSITION)
        hidden = states.index_select(0, letters) + given.index_select(0, owners) + self.positions(place)
        return self.score(self.convolutions(hidden, before, after)).log_softmax(dim=-1)

    def loss(self, seen: Tensors, edits: Tensor, **inputs: Tensor) -> Tensor:
        return cross_entropy(self(seen["states"], **inputs), edits)

    def stages(self, seen: Tensors, edits: Tensor, **inputs: Tensor) -> dict[str, Tensors]:
        return {"forward": {"states": seen["states"], **inputs}}
