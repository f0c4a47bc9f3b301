from dataclasses import field
from typing import Any

from hf_mrl.errors import HfMrlError
from hf_mrl.inputs.windows import MARGIN
from hf_mrl.models.configuration import MrlConfig

DECODERS = ("edit", "attention")


class CatsConfig(MrlConfig):
    """The shape of a `CatsForSegmentation`.

    Args:
        decoder: "edit" labels each character in one pass; "attention" is the paper's, and writes the words
            character by character.
        context: "convolution" reads the tokens' characters alone; "encoder" adds a pretrained transformer.
        encoder_config: that transformer's configuration, so that a checkpoint needs no base model.
        encoder_layers: if not 0, only so many of its first layers are kept, which is quicker.
        character_dilations, context_dilations: one convolution each, and how far apart its inputs lie.
        labels: the values of each label column, "upos" first.

    The counts at the end come from the processor: see `CatsProcessor.model_sizes`.
    """

    model_type = "cats"

    decoder: str = "edit"
    context: str = "convolution"
    encoder_config: dict[str, Any] | None = None
    encoder_layers: int = 0
    freeze_encoder: bool = False
    string_size: int = 64
    character_size: int = 96
    character_dilations: list[int] = field(default_factory=lambda: [1, 1, 2])
    context_size: int = 192
    context_dilations: list[int] = field(default_factory=lambda: [1, 2, 4, 1])
    decoder_size: int = 128
    word_size: int = 256
    dropout: float = 0.3
    label_smoothing: float = 0.0

    labels: dict[str, list[str]] = field(default_factory=lambda: {"upos": [""]})
    num_characters: int = 1
    num_strings: int = 1
    num_edits: int = 1
    num_insertions: int = 1
    num_lemma_edits: int = 0
    num_hint_buckets: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        # A saved configuration has its keys sorted, so the columns' order must not rest on the file's.
        self.labels = {
            name: self.labels[name] for name in sorted(self.labels, key=lambda n: (n != "upos", n))
        }
        if self.decoder not in DECODERS:
            raise HfMrlError(f"unknown decoder {self.decoder!r}; choose from {', '.join(DECODERS)}")
        if self.context not in ("convolution", "encoder"):
            raise HfMrlError(f"unknown context {self.context!r}; choose from convolution, encoder")
        if (self.context == "encoder") != (self.encoder_config is not None):
            raise HfMrlError('context="encoder" and encoder_config go together; see with_pretrained_encoder')
        if sum(self.context_dilations) > MARGIN:
            raise HfMrlError(f"context_dilations must add up to at most {MARGIN}, the overlap of windows")
