"""The two ways from a token's state, (tokens, size), to its words' tags."""

import torch
from torch import Tensor, nn

from hf_mrl.baselines.processor import END
from hf_mrl.models.baselines.configuration import TokenTaggerConfig
from hf_mrl.models.layers import Embedding, cross_entropy


class MultiTagDecoder(nn.Module):
    def __init__(self, config: TokenTaggerConfig) -> None:
        super().__init__()
        self.score = nn.Linear(config.context_size, config.num_multitags)

    def loss(self, states: Tensor, gold: dict[str, Tensor]) -> Tensor:
        return cross_entropy(self.score(states), gold["multitags"])

    def decode(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Multi-tag ids, (tokens, 1), and their log-probabilities, (tokens,)."""
        best = self.score(states).log_softmax(dim=1).max(dim=1)
        return best.indices[:, None], best.values


class SequenceDecoder(nn.Module):
    def __init__(self, config: TokenTaggerConfig) -> None:
        super().__init__()
        self.most_tags = config.most_tags
        self.tags = Embedding(config.num_tags, config.context_size)
        self.lstm = nn.LSTM(config.context_size, config.context_size, batch_first=True)
        self.score = nn.Linear(2 * config.context_size, config.num_tags)

    def loss(self, states: Tensor, gold: dict[str, Tensor]) -> Tensor:
        previous = nn.functional.pad(gold["tags"][:, :-1].clamp(min=END), (1, 0), value=END)
        return cross_entropy(self._step(states, previous, None)[0].flatten(0, 1), gold["tags"].flatten())

    def decode(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Greedy tag ids, (tokens, most_tags), and their summed log-probabilities. None is left tagless."""
        previous = torch.full((len(states), 1), END, device=states.device)
        total, ended = states.new_zeros(len(states), 1), torch.zeros_like(previous, dtype=torch.bool)
        memory, written = None, []
        for step in range(self.most_tags):
            scores, memory = self._step(states, previous, memory)
            if not step:
                scores[..., END] = -torch.inf
            best, previous = scores.log_softmax(dim=2).max(dim=2)
            total, ended = total + best * ~ended, ended | (previous == END)
            written.append(previous)
        return torch.cat(written, dim=1), total[:, 0]

    def _step(
        self, states: Tensor, previous: Tensor, memory: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        given = states[:, None].expand(-1, previous.shape[1], -1)
        outputs, remembered = self.lstm(given + self.tags(previous), memory)
        return self.score(torch.cat([outputs, given], dim=2)), remembered
