"""What the configurations and models of every architecture have in common."""

from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel

from hf_mrl.checkpoints import FORMAT_VERSION


class MrlConfig(PreTrainedConfig):
    format_version: int = FORMAT_VERSION


class MrlModel(PreTrainedModel):
    """`forward` takes a collator's batch as keywords, and returns a `loss` averaged over its tokens."""

    def _init_weights(self, module: nn.Module) -> None:
        # Keep torch's initialisation, which transformers would replace with one made for its own layers.
        if hasattr(module, "reset_parameters"):
            module.reset_parameters()  # type: ignore[operator]
