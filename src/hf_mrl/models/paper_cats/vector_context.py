"""Token vectors from fastText's, alone or through a BiLSTM over the sentence."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_packed_sequence

from hf_mrl.models.layers import Dropout, Embedding, pack_rows


class VectorContext(nn.Module):
    """The vectors are frozen. Row 0 is zero, for a token without one; with no others, this is "Zeros"."""

    def __init__(self, *, count: int, vector_size: int, size: int, recurrent: bool, dropout: float) -> None:
        super().__init__()
        self.vectors = Embedding(count + 1, vector_size, deviation=0.0)
        self.project = nn.Linear(vector_size, size)
        self.rnn = nn.LSTM(size, size // 2, bidirectional=True) if recurrent else None
        self.dropout = Dropout(dropout)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """(tokens, size), for sentences of `lengths` tokens that lie end to end."""
        vectors = self.project(self.dropout(self.vectors(ids).detach()))
        if self.rnn is None:
            return vectors
        present = torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]
        rows = vectors.new_zeros(*present.shape, vectors.shape[1]).index_put((present,), vectors)
        packed, _ = self.rnn(pack_rows(rows, lengths))
        return pad_packed_sequence(packed, batch_first=True)[0][present]
