from dataclasses import field
from typing import Any

from hf_mrl.errors import HfMrlError
from hf_mrl.inputs.windows import MARGIN
from hf_mrl.models.configuration import MrlConfig

DECODERS = ("multitag", "seqtag")


class TokenTaggerConfig(MrlConfig):
    """The shape of a `TokenTagger`.

    Args:
        decoder: "multitag" classifies a token as one of the treebank's tag sequences. "seqtag" writes its
            tags one by one with an LSTM, and so can make a sequence that it never saw.
        vector_size: that of the pretrained token vectors, which stay frozen.

    The counts at the end come from the processor: see `TokenTaggerProcessor.model_sizes`.
    """

    model_type = "token-tagger"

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

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.decoder not in DECODERS:
            raise HfMrlError(f"unknown decoder {self.decoder!r}; choose from {', '.join(DECODERS)}")
        if sum(self.context_dilations) > MARGIN:
            raise HfMrlError(f"context_dilations must add up to at most {MARGIN}, the overlap of windows")
