"""Our pointer: every token points at once, sees what its neighbours chose, and points again."""

from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hf_mrl.models.ptrnet.bags import BUCKETS
from hf_mrl.models.ptrnet.open_inputs import EVIDENCE
from hf_mrl.models.ptrnet.pointing import log_softmax_by, sum_by
from hf_mrl.nn.encoders import CharacterEncoder
from hf_mrl.nn.layers import Convolutions, Dropout, Embedding, Tensors

_PLACES = 3
_STRING_DROPOUT = 0.15
_STRING_GAIN = 3.0


class CandidateEncoder(nn.Module):
    """Reads each distinct token and its candidates once, out of context."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        size = config.candidate_size
        self.character_encoder = CharacterEncoder(config)
        self.labels = Embedding(BUCKETS, config.bag_size, deviation=0.05)
        self.read_frame = nn.Linear(config.bag_size, 2 * size)
        self.read_group = nn.Linear(config.bag_size, size)
        self.read_places = nn.Linear(config.character_size, _PLACES * size)
        self.read_token = nn.Linear(config.context_size + config.bag_size, size)
        # Row 0 is zero, for the words that have no pretrained vector.
        vector_size = config.vector_size if config.num_vectors else 0
        self.vectors = Embedding(config.num_vectors + 1, vector_size, deviation=0.0)
        self.read_own = nn.Linear(2 * (config.string_size + vector_size) + config.bag_size + EVIDENCE, size)
        self.key = nn.Linear(size, size + 1)
        self.summarize = nn.Linear(size + config.bag_size, config.context_size)
        self.dropout = Dropout(config.dropout / 2)

    def forward(
        self, tokens: Tensors, frames: Tensors, groups: Tensors, entries: Tensors, candidates: Tensors
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Keys, (candidates, size); log-priors, (candidates,); and vectors, (entries, context_size)."""
        states, vectors = self.character_encoder(**tokens)
        vectors = vectors.index_select(0, entries["types"])
        owners, count = candidates["owners"], len(vectors)
        group_vectors = self.dropout(self._sum_bags(**groups))
        outside = sum_by(group_vectors.index_select(0, entries["groups"]), entries["group_owners"], count)
        framed, direct = self.read_frame(self.dropout(self._sum_bags(**frames))).chunk(2, dim=1)
        # The characters where the host starts, where it ends, and where its lemma would end.
        placed = self.read_places(self.dropout(states)).reshape(_PLACES * len(states), -1)
        places = candidates["places"] * _PLACES + torch.arange(_PLACES, device=states.device)
        hidden = self._read_own(candidates) + _sum_rows(
            (placed, places),
            (framed, candidates["frames"]),
            (self.read_group(group_vectors), candidates["groups"]),
            (self.read_token(self.dropout(torch.cat([vectors, outside], 1))), owners),
        )
        direct = direct.index_select(0, candidates["frames"])
        keyed = self.key(self.dropout(hidden.relu()))
        keys, priors = keyed[:, 1:] + direct, log_softmax_by(keyed[:, 0] * 4, owners, count)
        expected = sum_by(keys * priors.exp()[:, None].to(keys.dtype), owners, count)
        return keys, priors, vectors + self.summarize(torch.cat([expected, outside], 1))

    def _sum_bags(self, ids: Tensor, offsets: Tensor) -> Tensor:
        return functional.embedding_bag(ids, self.labels.weight, offsets, mode="sum")

    def _read_own(self, candidates: Tensors) -> Tensor:
        strings = candidates["strings"]
        if self.training:
            hides = torch.rand(len(strings), device=strings.device)[candidates["owners"]] < _STRING_DROPOUT
            strings = strings.masked_fill(hides[:, None], 0)
        spelt = self.character_encoder.strings(strings).flatten(1) * _STRING_GAIN
        pretrained = self.dropout(self.vectors(candidates["vectors"]).detach().flatten(1))
        parts = [spelt, pretrained, self.labels(candidates["shapes"]), candidates["evidence"]]
        return self.read_own(torch.cat(parts, 1))


def _sum_rows(*picks: tuple[Tensor, Tensor]) -> Tensor:
    """For each candidate, the sum of its rows of these tables, without a copy of each row on the way."""
    tables = [table for table, _ in picks]
    starts = accumulate(map(len, tables), initial=0)
    rows = [each.reshape(len(each), -1) + start for (_, each), start in zip(picks, starts, strict=False)]
    return functional.embedding_bag(torch.cat(rows, 1), torch.cat(tables).float(), mode="sum")


class OpenPointer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.candidate_encoder = CandidateEncoder(config)
        self.contexts = nn.ModuleList(
            Convolutions(config.context_size, dilations, dropout=config.dropout)
            for dilations in (config.context_dilations, config.second_dilations)
        )
        self.query = nn.Linear(config.context_size, config.candidate_size)
        self.read_choice = nn.Linear(config.candidate_size, config.context_size)
        self.dropout = Dropout(config.dropout)

    def forward(self, sentences: Tensors, choices: Tensors, **entries: Tensors) -> list[Tensor]:
        """Log-probabilities, (choices,): out of context, after the first pass, and after the second."""
        keys, priors, vectors = self.candidate_encoder(**entries)
        keys, priors = (each.index_select(0, choices["candidates"]) for each in (keys, priors))
        states = self.dropout(vectors.index_select(0, sentences["entries"]))
        owners, count = choices["owners"], len(states)
        stages = [priors]
        for context in self.contexts:
            if len(stages) > 1:
                chosen = sum_by(keys * stages[-1].exp()[:, None].to(keys.dtype), owners, count)
                states = states + self.read_choice(self.dropout(chosen))
            states = context(states, sentences["before"], sentences["after"])
            queries = self.query(self.dropout(states)).index_select(0, owners)
            scores = (queries * keys).sum(dim=1, dtype=torch.float32) * keys.shape[1] ** -0.25
            stages.append(log_softmax_by(priors + scores, owners, count))
        return stages
