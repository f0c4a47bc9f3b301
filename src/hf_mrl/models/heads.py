"""The word heads: tags, any other label column, and the lemma."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from hf_mrl.models.layers import BoundedLinear, Convolutions, Dropout, Embedding

_PLACES = 4
_FARTHEST_POSITION = 7


class LabelVectors(nn.Module):
    """A vector a label: the sum of its parts', so that a rare `Case=Loc|Number=Plur` learns from others."""

    parts: Tensor

    def __init__(self, labels: Sequence[str], size: int, *, deviation: float) -> None:
        super().__init__()
        ids: dict[str, int] = {}
        rows = [[ids.setdefault(part, len(ids) + 1) for part in label.split("|")] for label in labels]
        width = max(map(len, rows))
        self.register_buffer("parts", torch.tensor([row + [0] * (width - len(row)) for row in rows]).short())
        self.vectors = Embedding(len(ids) + 1, size, deviation=deviation)

    def forward(self) -> Tensor:
        """(labels, size)."""
        return nn.functional.embedding_bag(self.parts.long(), self.vectors.weight, mode="sum", padding_idx=0)


class LabelScorer(BoundedLinear):
    def __init__(self, size: int, labels: Sequence[str]) -> None:
        super().__init__(size, len(labels), rectified=True)
        self.shared = LabelVectors(labels, size, deviation=0.01)

    def matrix(self) -> Tensor:
        return self.weight + self.shared()


class WordTagger(nn.Module):
    """Scores UPOS from a word's context and its own characters, and the other columns given UPOS."""

    def __init__(
        self,
        labels: Mapping[str, Sequence[str]],
        *,
        insertions: int,
        character_size: int,
        context_size: int,
        size: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.read = BoundedLinear(2 * character_size + context_size, size)
        self.roles = Embedding(insertions * _PLACES, size, deviation=0.1)
        self.upos = BoundedLinear(size, len(labels["upos"]), rectified=True)
        self.given_upos = Embedding(len(labels["upos"]), size, deviation=0.1)
        # A list, because a column's name need not be a legal module name.
        self.columns = nn.ModuleList(LabelScorer(size, labels[name]) for name in labels if name != "upos")
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, context: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """Hidden states and UPOS log-probabilities. `words` is (4, words): first and last character,
        role and token."""
        first, last, role, token = words.unbind()
        views = [states.index_select(0, first), states.index_select(0, last), context.index_select(0, token)]
        hidden = self.dropout(self.read(self.dropout(torch.cat(views, dim=1))) + self.roles(role))
        return hidden, self.upos(hidden).log_softmax(dim=-1)

    def describe(self, hidden: Tensor, upos: Tensor) -> list[Tensor]:
        """Scores, (words, labels), for each column after UPOS."""
        hidden = hidden + self.given_upos(upos)
        return [column(hidden) for column in self.columns]


class Lemmatizer(nn.Module):
    """Scores an edit for each of a word's characters, given its tags. The context speaks through those."""

    def __init__(
        self, labels: Mapping[str, Sequence[str]], *, insertions: int, edits: int, size: int, dropout: float
    ) -> None:
        super().__init__()
        self.tag_columns = [index for index, name in enumerate(labels) if name in ("upos", "feats")]
        self.tags = nn.ModuleList(
            LabelVectors(labels[name], size, deviation=0.1) for name in labels if name in ("upos", "feats")
        )
        self.roles = Embedding(insertions * _PLACES, size, deviation=0.1)
        self.positions = Embedding((_FARTHEST_POSITION + 1) ** 2, size, deviation=0.1)
        self.convolutions = Convolutions(size, [1], dropout=dropout / 2)
        self.score = BoundedLinear(size, edits)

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
