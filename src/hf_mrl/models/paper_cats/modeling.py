"""`PaperCats`."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from hf_mrl.inputs.ragged import MISSING
from hf_mrl.inputs.vector_cache import VectorCache
from hf_mrl.models.base import MrlModel
from hf_mrl.models.cats.attention_decoder import AttentionDecoder, VectorDecoder
from hf_mrl.models.encoders import PretrainedContext
from hf_mrl.models.layers import Dropout, cross_entropy
from hf_mrl.models.paper_cats.configuration import PaperCatsConfig
from hf_mrl.models.paper_cats.vector_context import VectorContext
from hf_mrl.paper_cats.contexts import Contexts
from hf_mrl.paper_cats.predictor import PaperCatsPredictor
from hf_mrl.paper_cats.processor import PaperCatsProcessor
from hf_mrl.paper_cats.systems import SYSTEMS
from hf_mrl.runtime.torch_backend import TorchBackend

Tensors = dict[str, Tensor]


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

    def average(self, piece_ids: Tensor, piece_owners: Tensor, lengths: Tensor) -> Tensor:
        return self.pretrained.average(piece_ids, piece_owners, int(lengths.sum()))

    def classify(self, **inputs: Tensor) -> Tensor:
        """The classifier's log-probabilities, (words, classes)."""
        return self.pretrained.read(self.average(**inputs)).float().log_softmax(dim=1)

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
