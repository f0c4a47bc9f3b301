"""The two ways in which CATS turns a token's characters and context into words."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from hf_mrl.inputs.ragged import MISSING
from hf_mrl.models.layers import BoundedLinear, Dropout, Embedding, cross_entropy

# The most characters that the words of a token may add to its own.
_MOST_ADDED = 24


class EditDecoder(nn.Module):
    """Scores every character's edit at once."""

    def __init__(
        self, *, character_size: int, context_size: int, size: int, edits: int, dropout: float
    ) -> None:
        super().__init__()
        self.read_character = BoundedLinear(character_size, size)
        self.read_context = BoundedLinear(context_size, size)
        self.score = BoundedLinear(size, edits, rectified=True)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, context: Tensor, letters: Tensor, owners: Tensor) -> Tensor:
        """Log-probabilities, (letters, edits). Each letter indexes `states`, and its owner `context`."""
        hidden = self.read_character(self.dropout(states.index_select(0, letters)))
        hidden = hidden + self.read_context(self.dropout(context)).index_select(0, owners)
        return self.score(hidden).log_softmax(dim=-1)


class AttentionDecoder(nn.Module):
    """The paper's: a BiLSTM reads each character with the token's vector, and an LSTM writes the words.

    It writes character ids, then two more: `characters` between words, and `characters + 1` at the end.
    """

    def __init__(self, *, characters: int, context_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.end = characters + 1
        self.characters = Embedding(characters + 2, size, deviation=1.0)
        self.reader = nn.LSTM(size + context_size, size, batch_first=True, bidirectional=True)
        self.writer = nn.LSTM(size, 2 * size, batch_first=True)
        self.combine = nn.Linear(4 * size, 2 * size)
        self.score = nn.Linear(2 * size, characters + 2)
        self.dropout = Dropout(dropout)

    def loss(self, context: Tensor, spellings: Tensor, targets: Tensor) -> Tensor:
        """`spellings` and `targets` are (tokens, characters), padded with `MISSING`."""
        memory, state = self._read(context, spellings)
        previous = nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=self.end)
        scores, _ = self._write(previous, state, memory, spellings)
        return cross_entropy(scores.flatten(0, 1), targets.flatten())

    def forward(self, context: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor]:
        """Greedy output, (tokens, steps) padded with the end symbol, and its log-probability, (tokens,)."""
        memory, state = self._read(context, spellings)
        limits = (spellings != MISSING).sum(dim=1) + _MOST_ADDED
        written = [spellings.new_full((len(spellings), 1), self.end)]
        total = context.new_zeros(len(spellings), dtype=torch.float32)
        writing = torch.ones_like(total, dtype=torch.bool)
        while writing.any():
            scores, state = self._write(written[-1], state, memory, spellings)
            best, symbols = scores[:, 0].float().log_softmax(dim=-1).max(dim=-1)
            total += best * writing
            writing = writing & (symbols != self.end) & (limits > len(written))
            written.append(symbols.masked_fill(~writing, self.end)[:, None])
        return torch.cat(written[1:], dim=1), total

    def _read(self, context: Tensor, spellings: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        vectors = context[:, None].expand(-1, spellings.shape[1], -1)
        inputs = self.dropout(torch.cat([self.characters(spellings.clamp(min=0)), vectors], dim=-1))
        lengths = (spellings != MISSING).sum(dim=1).cpu()
        packed, final = self.reader(pack_padded_sequence(inputs, lengths, True, enforce_sorted=False))
        state = tuple(part.transpose(0, 1).flatten(1)[None].contiguous() for part in final)
        return pad_packed_sequence(packed, batch_first=True)[0], state

    def _write(
        self, previous: Tensor, state: tuple[Tensor, ...], memory: Tensor, spellings: Tensor
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        queries, state = self.writer(self.characters(previous), state)
        weights = (queries @ memory.transpose(1, 2)).masked_fill(spellings[:, None] == MISSING, -torch.inf)
        attended = weights.softmax(dim=-1) @ memory
        return self.score(self.dropout(self.combine(torch.cat([queries, attended], dim=-1)).tanh())), state
