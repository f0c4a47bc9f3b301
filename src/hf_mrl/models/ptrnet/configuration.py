from dataclasses import field
from typing import Any

from hf_mrl.errors import HfMrlError
from hf_mrl.inputs.windows import MARGIN
from hf_mrl.models.configuration import MrlConfig

POINTERS = ("open", "paper")


class PtrNetConfig(MrlConfig):
    """The shape of a `PtrNetForLatticeDisambiguation`.

    Args:
        pointer: "open" is ours, which reads characters and chooses among the treebank analyser's candidates
            too. "paper" is the paper's LSTM encoder and decoder over the given lattice.
        context_dilations, second_dilations: the open pointer's convolutions over the sentence, before and
            after it has made a first choice for every token.
        vector_size: pretrained form and lemma vectors, or those that the paper's pointer makes of n-grams.
        label_size: the paper's vector for the tag, and for each feature.
        encoder_size: the paper's encoder, in each direction. Its decoder is twice as wide.

    The counts at the end come from the processor: see `PtrNetProcessor.model_sizes`.
    """

    model_type = "ptrnet"

    pointer: str = "open"
    dropout: float = 0.3

    string_size: int = 48
    character_size: int = 96
    character_dilations: list[int] = field(default_factory=lambda: [1, 1, 2])
    bag_size: int = 64
    candidate_size: int = 128
    context_size: int = 160
    context_dilations: list[int] = field(default_factory=lambda: [1, 2, 4])
    second_dilations: list[int] = field(default_factory=lambda: [1, 2, 1])

    vector_size: int = 100
    label_size: int = 32
    encoder_size: int = 64
    encoder_layers: int = 2

    num_characters: int = 1
    num_strings: int = 1
    num_features: int = 0
    num_vectors: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.pointer not in POINTERS:
            raise HfMrlError(f"unknown pointer {self.pointer!r}; choose from {', '.join(POINTERS)}")
        if sum(self.context_dilations + self.second_dilations) > MARGIN:
            raise HfMrlError(
                f"the two lists of dilations must add up to at most {MARGIN}, the overlap of windows"
            )
