from dataclasses import dataclass

from torch import Tensor, nn
from transformers.utils import ModelOutput

from hf_mrl.baselines.predictor import TokenTaggerPredictor
from hf_mrl.baselines.processor import TokenTaggerProcessor
from hf_mrl.inputs.nesting import nest
from hf_mrl.models.base import MrlModel
from hf_mrl.models.baselines.configuration import TokenTaggerConfig
from hf_mrl.models.baselines.decoders import MultiTagDecoder, SequenceDecoder
from hf_mrl.models.encoders import CharacterEncoder
from hf_mrl.models.layers import Convolutions, Dropout, Embedding
from hf_mrl.runtime.torch_backend import TorchBackend

Tensors = dict[str, Tensor]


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
        self.character_encoder = CharacterEncoder(
            characters=config.num_characters,
            strings=config.num_strings,
            string_size=config.string_size,
            size=config.character_size,
            dilations=config.character_dilations,
            token_size=config.context_size,
            dropout=config.dropout,
        )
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
