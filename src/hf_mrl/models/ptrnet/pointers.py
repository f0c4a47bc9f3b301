"""The two pointers in torch. Each takes a softmax over every token's own candidates, which lie end to end."""

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hf_mrl.models.ptrnet.inputs import BUCKETS, EVIDENCE
from hf_mrl.models.ptrnet.paper_inputs import NGRAM_BUCKETS
from hf_mrl.nn.encoders import CharacterEncoder
from hf_mrl.nn.layers import BiLstm, Convolutions, Dropout, Embedding, Tensors

if TYPE_CHECKING:
    from hf_mrl.models.ptrnet.modeling import PtrNetConfig

# Far below any score, yet finite, so that gradients stay defined.
_EXCLUDED = -1e4

_PLACES = 3
_STRING_DROPOUT = 0.15
_STRING_GAIN = 3.0


class _ExportedIndexAdd(torch.autograd.Function):
    """The exporter's own `index_add` keeps only one of the rows that share an index."""

    @staticmethod
    def forward(_: Any, sums: Tensor, owners: Tensor, values: Tensor) -> Tensor:
        return sums.index_add(0, owners[:, 0], values)

    @staticmethod
    def symbolic(graph: Any, *inputs: Any) -> Any:
        return graph.op("ScatterND", *inputs, reduction_s="add")


def sum_by(values: Tensor, owners: Tensor, count: int) -> Tensor:
    sums = values.new_zeros(count, *values.shape[1:])
    if torch.jit.is_tracing():
        return _ExportedIndexAdd.apply(sums, owners[:, None], values)
    return sums.index_add(0, owners, values)


def sum_bags(table: nn.Embedding, ids: Tensor, owners: Tensor, sizes: Tensor) -> Tensor:
    return sum_by(table(ids), owners, sizes.shape[0])


def _peaks_by(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    return scores.new_full((count,), -torch.inf).scatter_reduce(0, owners, scores.detach(), "amax")


def logsumexp_by(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    peaks = _peaks_by(scores, owners, count)
    return sum_by((scores - peaks[owners]).exp(), owners, count).log() + peaks


def log_softmax_by(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    scores = scores.float()
    return scores - logsumexp_by(scores, owners, count).index_select(0, owners)


def softmax_by(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    """Without a logarithm, whose last bit in ONNX Runtime depends on a number's place in its batch."""
    weights = (scores - _peaks_by(scores, owners, count).index_select(0, owners)).exp()
    return weights / sum_by(weights, owners, count).index_select(0, owners)


def _expected(keys: Tensor, scores: Tensor, owners: Tensor, count: int) -> Tensor:
    return sum_by(keys * softmax_by(scores, owners, count)[:, None].to(keys.dtype), owners, count)


def _exactly(layer: nn.Linear, inputs: Tensor) -> Tensor:
    """The export keeps this product in floats, which for so narrow a layer are no slower than integers."""
    return functional.linear(inputs, layer.weight, layer.bias)


def pointing_loss(log_probabilities: Tensor, correct: Tensor, owners: Tensor, count: int) -> Tensor:
    """The mean loss of a token. Pointing at any of its `correct` candidates is right."""
    return -logsumexp_by(log_probabilities.masked_fill(~correct, _EXCLUDED), owners, count).mean()


class CandidateEncoder(nn.Module):
    """Reads each distinct token and its candidates once, out of context."""

    def __init__(self, config: "PtrNetConfig") -> None:
        super().__init__()
        self.size = size = config.candidate_size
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
        """Keys, (candidates, size); scores, (candidates,); and vectors, (entries, context_size)."""
        states, vectors = self.character_encoder(**tokens)
        vectors = vectors.index_select(0, entries["types"])
        owners, count = candidates["owners"], vectors.shape[0]
        group_vectors = self.dropout(sum_bags(self.labels, **groups))
        outside = sum_by(group_vectors.index_select(0, entries["groups"]), entries["group_owners"], count)
        framed = self.read_frame(self.dropout(sum_bags(self.labels, **frames)))
        # The characters where the host starts, where it ends, and where its lemma would end.
        placed = self.read_places(self.dropout(states)).reshape(-1, self.size)
        hidden = self._read_own(candidates)
        for table, rows in (
            *((placed, candidates["places"][:, place] * _PLACES + place) for place in range(_PLACES)),
            (framed.reshape(-1, self.size), 2 * candidates["frames"]),
            (self.read_group(group_vectors), candidates["groups"]),
            (self.read_token(self.dropout(torch.cat([vectors, outside], 1))), owners),
        ):
            hidden = hidden + table.index_select(0, rows)
        keyed = _exactly(self.key, self.dropout(hidden.relu()))
        keys = keyed[:, 1:] + framed.reshape(-1, self.size).index_select(0, 2 * candidates["frames"] + 1)
        priors = keyed[:, 0].float() * 4
        summary = torch.cat([_expected(keys, priors, owners, count), outside], 1)
        return keys, priors, vectors + self.summarize(summary)

    def _read_own(self, candidates: Tensors) -> Tensor:
        strings = candidates["strings"]
        if self.training:
            hides = torch.rand(len(strings), device=strings.device)[candidates["owners"]] < _STRING_DROPOUT
            strings = strings.masked_fill(hides[:, None], 0)
        spelt = self.character_encoder.strings(strings).flatten(1) * _STRING_GAIN
        pretrained = self.dropout(self.vectors(candidates["vectors"]).detach().flatten(1))
        parts = [spelt, pretrained, self.labels(candidates["shapes"]), candidates["evidence"]]
        return _exactly(self.read_own, torch.cat(parts, 1))


class OpenPointer(nn.Module):
    """Ours: every token points at once, sees what its neighbours chose, and points again."""

    def __init__(self, config: "PtrNetConfig") -> None:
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
        """Scores, (choices,): out of context, after the first pass, and after the second."""
        keys, priors, vectors = self.candidate_encoder(**entries)
        keys, priors = (each.index_select(0, choices["candidates"]) for each in (keys, priors))
        states = self.dropout(vectors.index_select(0, sentences["entries"]))
        owners, count = choices["owners"], states.shape[0]
        stages = [priors]
        for context in self.contexts:
            if len(stages) > 1:
                states = states + self.read_choice(self.dropout(_expected(keys, stages[-1], owners, count)))
            states = context(states, sentences["before"], sentences["after"])
            queries = self.query(self.dropout(states)).index_select(0, owners)
            stages.append(priors + (queries * keys).float().sum(dim=1) * self.candidate_encoder.size**-0.25)
        return stages


class MorphologicalEmbedding(nn.Module):
    """Embeds each property, averages it over the morphemes of an analysis, and concatenates the averages."""

    def __init__(self, config: "PtrNetConfig") -> None:
        super().__init__()
        self.ngrams = Embedding(NGRAM_BUCKETS, config.vector_size, deviation=0.3)
        self.labels = Embedding(BUCKETS, config.label_size, deviation=0.3)
        # Row 0 is zero, for the words that have no pretrained vector.
        self.vectors = Embedding(config.num_vectors + 1, config.vector_size, deviation=0.0)
        self.size = 2 * config.vector_size + (1 + config.num_features) * config.label_size

    def forward(self, strings: Tensors, morphemes: Tensors) -> Tensor:
        """(analyses, size)."""
        offsets = strings["sizes"].cumsum(0) - strings["sizes"]
        texts = functional.embedding_bag(strings["ids"], self.ngrams.weight, offsets, mode="mean")
        texts = texts + self.vectors(strings["vectors"]).detach()
        properties = [functional.embedding(morphemes["strings"], texts), self.labels(morphemes["labels"])]
        embedded = torch.cat([each.flatten(1) for each in properties], dim=1)
        counts = morphemes["counts"]
        return sum_by(embedded, morphemes["owners"], len(counts)) / counts[:, None]


class PaperPointer(nn.Module):
    """The paper's: a BiLSTM over the linearised lattice, and an LSTM that points token by token."""

    def __init__(self, config: "PtrNetConfig") -> None:
        super().__init__()
        self.embedding = MorphologicalEmbedding(config)
        size = config.encoder_size
        self.encoder = BiLstm(self.embedding.size, size, layers=config.encoder_layers, dropout=config.dropout)
        self.decoder = nn.LSTM(self.embedding.size, 2 * size, batch_first=True)
        self.dropout = Dropout(config.dropout)

    def forward(
        self,
        sentences: Tensors,
        choices: Tensors,
        strings: Tensors,
        morphemes: Tensors,
        choice_grid: Tensors,
        token_grid: Tensors,
        forced: Tensor | None = None,
    ) -> list[Tensor]:
        """Scores, (choices,). The decoder is fed each token's `forced` choice, or else its own."""
        owners, steps = choices["owners"], sentences["before"]
        # LSTMs are slower and less steady in half precision.
        with torch.autocast(owners.device.type, enabled=False):
            embedded = self.embedding(strings, morphemes).index_select(0, choices["candidates"])
            encoded = self.encoder(self.dropout(embedded), **choice_grid)
            if forced is None:
                rows = (steps == 0).cumsum(0) - 1
                return [self._decode(embedded, encoded, rows[owners], steps[owners])]
            previous = embedded.index_select(0, forced.roll(1)) * (steps > 0)[:, None]
            queries, _ = self.decoder(functional.embedding(token_grid["onward"], self.dropout(previous)))
            queries = queries.transpose(0, 1).flatten(0, 1).index_select(0, token_grid["cells"][0, owners])
            return [(queries * encoded).sum(dim=1)]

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
