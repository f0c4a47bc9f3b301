"""The systems of the CATS paper in torch, as it describes them and without our additions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_packed_sequence
from transformers.utils import ModelOutput

from hf_mrl.errors import HfMrlError
from hf_mrl.models.base import MrlConfig, MrlModel
from hf_mrl.models.cats.attention_decoder import AttentionDecoder, VectorDecoder
from hf_mrl.models.papers.cats_processor import SYSTEMS, Contexts, PaperCatsPredictor, PaperCatsProcessor
from hf_mrl.nn.encoders import PretrainedContext
from hf_mrl.nn.layers import Dropout, Embedding, Tensors, cross_entropy, pack_rows
from hf_mrl.nn.ragged import MISSING
from hf_mrl.runtime.encoder_vectors import VectorCache
from hf_mrl.runtime.torch_backend import TorchBackend


class PaperCatsConfig(MrlConfig):
    """The shape of a `PaperCats`.

    Args:
        system: the row of the paper's tables, one of `SYSTEMS`.
        encoder_config: the pretrained encoder's configuration, so that a checkpoint needs no base model.
        encoder_layers: if not 0, only so many of the encoder's first layers are kept, which is quicker.
        decoder_size: that of each direction of the characters' BiLSTM. The writing LSTM has twice as much.
        context_size: a token's vector is projected to this size before it joins each character.
        segmentation_weight: the paper's λ, the share of a joint system's loss that is segmentation's.

    The counts at the end come from the processor: see `PaperCatsProcessor.model_sizes`.
    """

    model_type = "paper-cats"
    choices: ClassVar = {"system": SYSTEMS}

    system: str = "zeros"
    encoder_config: dict[str, Any] | None = None
    encoder_layers: int = 0
    vector_size: int = 1
    decoder_size: int = 128
    context_size: int = 256
    dropout: float = 0.3
    segmentation_weight: float = 0.2

    num_characters: int = 1
    num_vectors: int = 0
    num_classes: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if SYSTEMS[self.system].has_encoder != (self.encoder_config is not None):
            raise HfMrlError("the systems that have an encoder take an encoder_config, and no others do")
        if self.context_size % 2:
            raise HfMrlError("context_size must be even, as a BiLSTM's two directions share it")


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


@dataclass
class PaperCatsOutput(ModelOutput):
    loss: Tensor | None = None


class PaperCats(MrlModel):
    """Any system of the CATS paper: a segmenter, a joint model, or the pipelines' word classifier.

    Wherever a method takes `inputs`, they are what `Contexts` makes of the sentences.
    """

    config_class = PaperCatsConfig
    config: PaperCatsConfig
    processor_class = PaperCatsProcessor
    base_model_prefix = "paper_cats"
    main_input_name = "inputs"
    _cache: VectorCache | None = None

    def __init__(self, config: PaperCatsConfig) -> None:
        super().__init__(config)
        self.system = system = SYSTEMS[config.system]
        self.context = _build_context(config)
        if system.decoder:
            self.decoder = (AttentionDecoder if system.decoder == "characters" else VectorDecoder)(
                characters=config.num_characters,
                context_size=config.context_size,
                size=config.decoder_size,
                dropout=config.dropout,
            )
        self.head = None
        if system.decoder and system.labels_words:
            vectors = (1 + system.reads_sentence) * self.pretrained.project.in_features
            self.head = nn.Sequential(
                Dropout(config.dropout), nn.Linear(2 * config.decoder_size + vectors, config.num_classes)
            )
        self.post_init()

    @property
    def pretrained(self) -> PretrainedContext:
        assert isinstance(self.context, PretrainedContext)
        return self.context

    def cache_vectors(self, path: Path | None = None) -> None:
        """Have a frozen encoder read each sentence once, and keep its vectors in memory or in `path`."""
        if self.system.context == "frozen encoder":
            self._cache = VectorCache(self.pretrained.digest(), path)

    def predictor(self) -> PaperCatsPredictor:
        return PaperCatsPredictor(Contexts(self.system, self.processor, TorchBackend(self), self._cache))

    def classify(self, lengths: Tensor, **pieces: Tensor) -> Tensor:
        """The classifier's log-probabilities, (words, classes)."""
        return self.pretrained(**pieces, tokens=lengths.sum()).float().log_softmax(dim=1)

    def decode(self, spellings: Tensor, **inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each token's symbols and their log-probability, and the class of each word among them."""
        context = self._contextualize(inputs)
        symbols, totals = self.decoder(context, spellings)
        if self.head is None:
            return symbols, totals, symbols.new_zeros(int((symbols >= self.decoder.space).sum()))
        _, states = self.decoder.follow(context, spellings, symbols)
        return symbols, totals, self._label(states, symbols, inputs).argmax(dim=1)

    def forward(
        self, inputs: Tensors, spellings: Tensor, symbols: Tensor, classes: Tensor
    ) -> PaperCatsOutput:
        """`symbols` and `classes` are the processor's `targets`."""
        if self.system.decoder is None:
            return PaperCatsOutput(cross_entropy(self.classify(**inputs), classes) / len(classes))
        loss, states = self.decoder.follow(self._contextualize(inputs), spellings, symbols)
        loss = loss / (symbols != MISSING).sum()
        if self.head is not None:
            weight = self.config.segmentation_weight
            labelling = cross_entropy(self._label(states, symbols, inputs), classes) / len(classes)
            loss = weight * loss + (1 - weight) * labelling
        return PaperCatsOutput(loss)

    def _contextualize(self, inputs: Tensors) -> Tensor:
        return self.pretrained.read(inputs["averages"]) if self.system.has_encoder else self.context(**inputs)

    def _label(self, states: Tensor, symbols: Tensor, inputs: Tensors) -> Tensor:
        """Scores for the words that end among `symbols`, from the decoder's `states` there."""
        assert self.head is not None
        owners, _ = (symbols >= self.decoder.space).nonzero(as_tuple=True)
        vectors = [
            inputs[name][owners].to(states.dtype) for name in ("averages", "summaries") if name in inputs
        ]
        return self.head(torch.cat([states, *vectors], dim=1))


def _build_context(config: PaperCatsConfig) -> PretrainedContext | VectorContext:
    system = SYSTEMS[config.system]
    if config.encoder_config is not None:
        size = config.context_size if system.decoder else config.num_classes
        frozen = system.context == "frozen encoder"
        return PretrainedContext(config.encoder_config, size=size, frozen=frozen, dropout=config.dropout)
    return VectorContext(
        count=config.num_vectors,
        vector_size=config.vector_size,
        size=config.context_size,
        recurrent=system.context == "rnn",
        dropout=config.dropout,
    )
