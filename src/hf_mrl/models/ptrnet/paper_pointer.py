"""The paper's pointer: a BiLSTM over the linearised lattice, and an LSTM that points token by token."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hf_mrl.models.ptrnet.bags import BUCKETS
from hf_mrl.models.ptrnet.paper_inputs import NGRAM_BUCKETS
from hf_mrl.models.ptrnet.pointing import log_softmax_by, sum_by
from hf_mrl.nn.layers import Dropout, Embedding, Tensors


class MorphologicalEmbedding(nn.Module):
    """Embeds each property, averages it over the morphemes of an analysis, and concatenates the averages."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.ngrams = Embedding(NGRAM_BUCKETS, config.vector_size, deviation=0.3)
        self.labels = Embedding(BUCKETS, config.label_size, deviation=0.3)
        # Row 0 is zero, for the words that have no pretrained vector.
        self.vectors = Embedding(config.num_vectors + 1, config.vector_size, deviation=0.0)
        self.size = 2 * config.vector_size + (1 + config.num_features) * config.label_size

    def forward(self, strings: Tensors, morphemes: Tensors) -> Tensor:
        """(analyses, size)."""
        texts = functional.embedding_bag(strings["ids"], self.ngrams.weight, strings["offsets"], mode="mean")
        texts = texts + self.vectors(strings["vectors"]).detach()
        properties = [functional.embedding(morphemes["strings"], texts), self.labels(morphemes["labels"])]
        embedded = torch.cat([each.flatten(1) for each in properties], dim=1)
        counts = morphemes["counts"]
        return sum_by(embedded, morphemes["owners"], len(counts)) / counts[:, None]


class LatticeEncoder(nn.Module):
    """A BiLSTM over each sentence's analyses. Each direction runs on its own rows, with the padding last."""

    def __init__(self, inputs: int, size: int, *, layers: int, dropout: float) -> None:
        super().__init__()
        widths = [inputs] + [2 * size] * (layers - 1)
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(width, size, batch_first=True) for width in widths) for _ in range(2)
        )
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, rows: Tensor) -> Tensor:
        """(analyses, inputs) to (analyses, 2 * size). `rows` gives each analysis its sentence, ascending."""
        lengths = torch.bincount(rows)
        onward = torch.arange(len(rows), device=rows.device) - (lengths.cumsum(0) - lengths)[rows]
        backward = lengths[rows] - 1 - onward
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            halves = [_run(forwards, states, rows, onward), _run(backwards, states, rows, backward)]
            states = torch.cat(halves, dim=1)
        return states


class PaperPointer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.embedding = MorphologicalEmbedding(config)
        size = config.encoder_size
        self.encoder = LatticeEncoder(
            self.embedding.size, size, layers=config.encoder_layers, dropout=config.dropout
        )
        self.decoder = nn.LSTM(self.embedding.size, 2 * size, batch_first=True)
        self.dropout = Dropout(config.dropout)

    def forward(
        self,
        sentences: Tensors,
        choices: Tensors,
        strings: Tensors,
        morphemes: Tensors,
        forced: Tensor | None,
    ) -> Tensor:
        """Log-probabilities, (choices,). The decoder is fed each token's `forced` choice, or else its own."""
        owners, steps = choices["owners"], sentences["before"]
        rows = (steps == 0).cumsum(0) - 1
        # LSTMs are slower and less steady in half precision.
        with torch.autocast(owners.device.type, enabled=False):
            embedded = self.embedding(strings, morphemes).index_select(0, choices["candidates"])
            encoded = self.encoder(embedded, rows[owners])
            if forced is None:
                scores = self._decode(embedded, encoded, rows[owners], steps[owners])
            else:
                previous = embedded.index_select(0, forced.roll(1)) * (steps > 0)[:, None]
                queries = _run(self.decoder, self.dropout(previous), rows, steps)
                scores = (queries.index_select(0, owners) * encoded).sum(dim=1)
        return log_softmax_by(scores, owners, len(steps))

    def _decode(self, embedded: Tensor, encoded: Tensor, rows: Tensor, steps: Tensor) -> Tensor:
        """Greedy scores, (choices,). `rows` and `steps` give each choice its sentence and token."""
        scores = encoded.new_empty(len(encoded))
        previous, state = embedded.new_zeros(int(rows[-1]) + 1, embedded.shape[1]), None
        for current in steps.argsort(stable=True).split(torch.bincount(steps).tolist()):
            queries, state = self.decoder(previous[:, None], state)
            scores[current] = (queries[rows[current], 0] * encoded[current]).sum(dim=1)
            ranked = current[scores[current].argsort(descending=True, stable=True)]
            places = torch.arange(len(ranked), device=ranked.device)
            firsts = places.new_full((len(previous),), len(ranked) - 1).scatter_reduce(
                0, rows[ranked], places, "amin"
            )
            previous = embedded[ranked[firsts]]
        return scores


def _run(lstm: nn.Module, inputs: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Run an LSTM over items that lie end to end, each with its row and column in a padded batch."""
    width = int(columns.max()) + 1
    cells = rows * width + columns
    padded = inputs.new_zeros((int(rows[-1]) + 1) * width, inputs.shape[1]).index_copy(0, cells, inputs)
    return lstm(padded.view(-1, width, inputs.shape[1]))[0].flatten(0, 1).index_select(0, cells)
