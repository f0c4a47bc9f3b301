from typing import Any

from hf_mrl.errors import HfMrlError
from hf_mrl.models.configuration import MrlConfig
from hf_mrl.paper_cats.systems import SYSTEMS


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
        if self.system not in SYSTEMS:
            raise HfMrlError(f"unknown system {self.system!r}; choose from {', '.join(SYSTEMS)}")
        if SYSTEMS[self.system].has_encoder != (self.encoder_config is not None):
            raise HfMrlError("the systems that have an encoder take an encoder_config, and no others do")
        if self.context_size % 2:
            raise HfMrlError("context_size must be even, as a BiLSTM's two directions share it")
