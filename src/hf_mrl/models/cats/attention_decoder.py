"""The CATS paper's decoders, which write a token's words character by character."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_packed_sequence

from hf_mrl.nn.layers import Dropout, Embedding, cross_entropy, pack_rows
from hf_mrl.nn.ragged import MISSING

# The most characters that the words of a token may add to its own.
_MOST_ADDED = 24

State = tuple[Tensor, ...]


class SpellingDecoder(nn.Module):
    """An LSTM that attends to whatever `_read` makes of a token.

    It writes character ids, then two more: `characters` between words, and `characters + 1` at the end.
    `spellings` and `targets` are (tokens, characters), padded with `MISSING`.
    """

    def __init__(self, *, characters: int, size: int, dropout: float) -> None:
        super().__init__()
        self.space, self.end = characters, characters + 1
        self.characters = Embedding(characters + 2, size, deviation=1.0)
        self.writer = nn.LSTM(size, 2 * size, batch_first=True)
        self.combine = nn.Linear(4 * size, 2 * size)
        self.score = nn.Linear(2 * size, characters + 2)
        self.dropout = Dropout(dropout)

    def follow(self, context: Tensor, spellings: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The summed loss of writing `targets`, and the LSTM's state as each word ends, (words, 2 * size)."""
        memory, state = self._read(context, spellings)
        present = targets != MISSING
        previous = nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=self.end)
        packed, _ = self.writer(pack_rows(self.characters(previous), present.sum(dim=1).clamp(min=1)), state)
        queries, _ = pad_packed_sequence(packed, batch_first=True, total_length=targets.shape[1])
        scores = self._score(_attend(queries, memory, spellings)[present])
        return cross_entropy(scores, targets[present]), queries[targets >= self.space]

    def forward(self, context: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor]:
        """Greedy output, (tokens, steps) padded with `MISSING`, and its log-probability, (tokens,)."""
        memory, state = self._read(context, spellings)
        limits = (spellings != MISSING).sum(dim=1) + _MOST_ADDED
        written = spellings.new_full((len(spellings), spellings.shape[1] + _MOST_ADDED), MISSING)
        total = context.new_zeros(len(spellings), dtype=torch.float32)
        rows, symbols = torch.arange(len(limits), device=limits.device), torch.full_like(limits, self.end)
        step = 0
        while len(rows):
            queries, state = self.writer(self.characters(symbols[:, None]), state)
            scores = self._score(_attend(queries, memory, spellings)[:, 0])
            best, symbols = scores.float().log_softmax(dim=-1).max(dim=-1)
            symbols = symbols.masked_fill(limits[rows] == step + 1, self.end)
            written[rows, step] = symbols
            total[rows] += best
            [going] = (symbols != self.end).nonzero(as_tuple=True)
            rows, symbols, memory, spellings = rows[going], symbols[going], memory[going], spellings[going]
            state, step = tuple(part[:, going] for part in state), step + 1
        return written[:, :step], total

    def _read(self, context: Tensor, spellings: Tensor) -> tuple[Tensor, State]:
        """What to attend to, (tokens, places, 2 * size), and the writer's first state."""
        raise NotImplementedError

    def _score(self, attended: Tensor) -> Tensor:
        return self.score(self.dropout(self.combine(attended).tanh()))


class AttentionDecoder(SpellingDecoder):
    """CATS itself: a BiLSTM reads each character with the token's vector."""

    def __init__(self, *, characters: int, context_size: int, size: int, dropout: float) -> None:
        super().__init__(characters=characters, size=size, dropout=dropout)
        self.reader = nn.LSTM(size + context_size, size, batch_first=True, bidirectional=True)

    def _read(self, context: Tensor, spellings: Tensor) -> tuple[Tensor, State]:
        vectors = context[:, None].expand(-1, spellings.shape[1], -1)
        inputs = self.dropout(torch.cat([self.characters(spellings.clamp(min=0)), vectors], dim=-1))
        packed, final = self.reader(pack_rows(inputs, (spellings != MISSING).sum(dim=1)))
        state = tuple(part.transpose(0, 1).flatten(1)[None].contiguous() for part in final)
        return pad_packed_sequence(packed, batch_first=True)[0], state


class VectorDecoder(SpellingDecoder):
    """The "BERT decode" baseline: it has the token's vector, and none of its characters."""

    def __init__(self, *, characters: int, context_size: int, size: int, dropout: float) -> None:
        super().__init__(characters=characters, size=size, dropout=dropout)
        self.reader = nn.Linear(context_size, 2 * size)

    def _read(self, context: Tensor, spellings: Tensor) -> tuple[Tensor, State]:
        read = self.reader(context)
        return read[:, None], (read.tanh()[None], read[None])


def _attend(queries: Tensor, memory: Tensor, spellings: Tensor) -> Tensor:
    """Each query beside its weighted sum of `memory`."""
    is_padding = spellings[:, None, : memory.shape[1]] == MISSING
    weights = (queries @ memory.transpose(1, 2)).masked_fill(is_padding, -torch.inf)
    return torch.cat([queries, weights.softmax(dim=-1) @ memory], dim=-1)
