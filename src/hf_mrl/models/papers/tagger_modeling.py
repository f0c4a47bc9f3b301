"""The PtrNetMD paper's token taggers in torch. They give a token its words' tags, and do not split it."""

from dataclasses import dataclass, field
from typing import ClassVar

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from hf_mrl.models.base import MrlConfig, MrlModel
from hf_mrl.models.papers.tagger_processor import END, TokenTaggerPredictor, TokenTaggerProcessor
from hf_mrl.nn.encoders import CharacterEncoder
from hf_mrl.nn.layers import Convolutions, Dropout, Embedding, Tensors, cross_entropy
from hf_mrl.runtime.backend import nest
from hf_mrl.runtime.torch_backend import TorchBackend


class TokenTaggerConfig(MrlConfig):
    """The shape of a `TokenTagger`.

    Args:
        decoder: "multitag" classifies a token as one of the treebank's tag sequences. "seqtag" writes its
            tags one by one with an LSTM, and so can make a sequence that it never saw.
        vector_size: that of the pretrained token vectors, which stay frozen.

    The counts at the end come from the processor: see `TokenTaggerProcessor.model_sizes`.
    """

    model_type = "token-tagger"
    choices: ClassVar = {"decoder": ("multitag", "seqtag")}
    sentence_dilations = ("context_dilations",)

    decoder: str = "multitag"
    dropout: float = 0.3

    string_size: int = 48
    character_size: int = 96
    character_dilations: list[int] = field(default_factory=lambda: [1, 1, 2])
    vector_size: int = 100
    context_size: int = 160
    context_dilations: list[int] = field(default_factory=lambda: [1, 2, 4, 1])

    num_characters: int = 1
    num_strings: int = 1
    num_vectors: int = 0
    num_tags: int = 2
    num_multitags: int = 1
    most_tags: int = 1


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


@dataclass
class TokenTaggerOutput(ModelOutput):
    """`states`, (tokens, context_size), are what the decoder reads."""

    loss: Tensor | None = None
    states: Tensor | None = None


class TokenTagger(MrlModel):
    """Gives each token its words' tags, from its characters and its pretrained vector, without a lattice."""

    config_class = TokenTaggerConfig
    config: TokenTaggerConfig
    processor_class = TokenTaggerProcessor
    base_model_prefix = "tagger"
    main_input_name = "sentences"

    def __init__(self, config: TokenTaggerConfig) -> None:
        super().__init__(config)
        self.character_encoder = CharacterEncoder(config)
        # Row 0 is zero, for the tokens that have no pretrained vector.
        self.vectors = Embedding(config.num_vectors + 1, config.vector_size, deviation=0.0)
        self.read_vectors = nn.Linear(config.vector_size, config.context_size)
        self.context = Convolutions(config.context_size, config.context_dilations, dropout=config.dropout)
        self.decoder = MultiTagDecoder(config) if config.decoder == "multitag" else SequenceDecoder(config)
        self.dropout = Dropout(config.dropout)
        self.post_init()

    def predictor(self) -> TokenTaggerPredictor:
        return TokenTaggerPredictor(self.processor, TorchBackend(self), decoder=self.config.decoder)

    def tag(self, **inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The decoder's choices, for a backend whose inputs are flat."""
        return self.decoder.decode(self(**nest(inputs)).states)

    def forward(self, tokens: Tensors, sentences: Tensors, gold: Tensors | None = None) -> TokenTaggerOutput:
        """The inputs are the processor's `encode`, and `gold` is its `targets`."""
        spelt = self.character_encoder(**tokens)[1].index_select(0, sentences["types"])
        states = spelt + self.read_vectors(self.dropout(self.vectors(sentences["vectors"]).detach()))
        states = self.dropout(self.context(self.dropout(states), sentences["before"], sentences["after"]))
        return TokenTaggerOutput(self.decoder.loss(states, gold) / len(states) if gold else None, states)
