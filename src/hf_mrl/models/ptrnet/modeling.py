from dataclasses import dataclass

from torch import Tensor
from transformers.utils import ModelOutput

from hf_mrl.inputs.nesting import nest
from hf_mrl.models.base import MrlModel
from hf_mrl.models.ptrnet.configuration import PtrNetConfig
from hf_mrl.models.ptrnet.open_pointer import OpenPointer
from hf_mrl.models.ptrnet.paper_pointer import PaperPointer
from hf_mrl.models.ptrnet.pointing import Tensors, pointing_loss
from hf_mrl.ptrnet.predictor import PtrNetPredictor
from hf_mrl.ptrnet.processor import PtrNetProcessor
from hf_mrl.runtime.torch_backend import TorchBackend

# The weights of the open pointer's losses out of context, after the first pass and after the second.
_STAGE_WEIGHTS = (0.2, 0.4, 1.0)


@dataclass
class PtrNetOutput(ModelOutput):
    """`logits`, (choices,), are log-probabilities, normalised over each token's own candidates."""

    loss: Tensor | None = None
    logits: Tensor | None = None


class PtrNetForLatticeDisambiguation(MrlModel):
    """Points at one analysis for each token. Its inputs come from `PtrNetProcessor`."""

    config_class = PtrNetConfig
    config: PtrNetConfig
    processor_class = PtrNetProcessor
    base_model_prefix = "ptrnet"
    main_input_name = "sentences"

    def __init__(self, config: PtrNetConfig) -> None:
        super().__init__(config)
        self.pointer = PaperPointer(config) if config.pointer == "paper" else OpenPointer(config)
        self.post_init()

    def predictor(self) -> PtrNetPredictor:
        return PtrNetPredictor(self.processor, TorchBackend(self))

    @property
    def word_vectors(self) -> Tensor:
        """The frozen vectors of the processor's `vector_words`, as a view that can be written to."""
        pointer = self.pointer
        owner = pointer.embedding if isinstance(pointer, PaperPointer) else pointer.candidate_encoder
        return owner.vectors.weight.data[1:]

    def point(self, **inputs: Tensor) -> Tensor:
        """`forward`'s logits, for a backend whose inputs are flat: `lattice.frames.ids` and the like."""
        return self(**nest(inputs)).logits

    def forward(
        self, sentences: Tensors, choices: Tensors, lattice: dict[str, Tensors], gold: Tensors | None = None
    ) -> PtrNetOutput:
        """Score every choice, which is a running token with one of its candidates.

        `lattice` describes each distinct token's candidates. `gold` marks the `best` choices, those with
        their `tags`, and each token's `first` best one.
        """
        owners, count = choices["owners"], len(sentences["entries"])
        if isinstance(self.pointer, PaperPointer):
            logits = self.pointer(sentences, choices, **lattice, forced=gold["first"] if gold else None)
            return PtrNetOutput(pointing_loss(logits, gold["best"], owners, count) if gold else None, logits)
        stages = self.pointer(sentences, choices, **lattice)
        if not gold:
            return PtrNetOutput(logits=stages[-1])
        loss = pointing_loss(stages[-1], gold["tags"], owners, count)
        for weight, logits in zip(_STAGE_WEIGHTS, stages, strict=True):
            loss = loss + weight * pointing_loss(logits, gold["best"], owners, count)
        return PtrNetOutput(loss, stages[-1])
