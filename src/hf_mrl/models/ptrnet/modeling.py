"""The torch half of PtrNetMD, which points at one analysis for each token of a lattice."""

from dataclasses import dataclass, field
from operator import itemgetter
from typing import ClassVar

from torch import Tensor
from torch.utils.data import default_convert
from transformers.utils import ModelOutput

from hf_mrl.models.base import MrlConfig, MrlModel
from hf_mrl.models.ptrnet.candidates import Query
from hf_mrl.models.ptrnet.pointers import OpenPointer, PaperPointer, log_softmax_by, pointing_loss, softmax_by
from hf_mrl.models.ptrnet.predictor import PtrNetPredictor
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.nn.layers import Tensors
from hf_mrl.nn.ragged import lengths_of
from hf_mrl.runtime.backend import nest, unnest
from hf_mrl.runtime.torch_backend import TorchBackend

# The weights of the open pointer's losses out of context, after the first pass and after the second.
_STAGE_WEIGHTS = (0.2, 0.4, 1.0)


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
    choices: ClassVar = {"pointer": ("open", "paper")}
    sentence_dilations = ("context_dilations", "second_dilations")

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

    def predictor(self, analyser: str | None = None) -> PtrNetPredictor:
        return PtrNetPredictor(self.processor, TorchBackend(self), analyser=analyser)

    @property
    def word_vectors(self) -> Tensor:
        """The frozen vectors of the processor's `vector_words`, as a view that can be written to."""
        pointer = self.pointer
        owner = pointer.embedding if isinstance(pointer, PaperPointer) else pointer.candidate_encoder
        return owner.vectors.weight.data[1:]

    def point(self, **inputs: Tensor) -> Tensor:
        """Each choice's probability, from a backend's flat inputs: `lattice.frames.ids` and the like."""
        sentences, choices, lattice = itemgetter("sentences", "choices", "lattice")(nest(inputs))
        scores = self.pointer(sentences, choices, **lattice)[-1]
        return softmax_by(scores, choices["owners"], sentences["entries"].shape[0])

    def sample_stages(self) -> dict[str, Tensors]:
        queries = [Query(token) for token in ("one", "two", "three", "one")]
        batch = self.processor.pack(self.processor.entries(queries), lengths_of([queries[:3], queries[3:]]))
        return {"point": default_convert(unnest(batch))}

    def forward(
        self, sentences: Tensors, choices: Tensors, lattice: dict[str, Tensors], gold: Tensors | None = None
    ) -> PtrNetOutput:
        """Score every choice, which is a running token with one of its candidates.

        `lattice` describes each distinct token's candidates. `gold` marks the `best` choices, those with
        their `tags`, and each token's `first` best one.
        """
        owners, count = choices["owners"], len(sentences["entries"])
        is_paper = isinstance(self.pointer, PaperPointer)
        forced = {"forced": gold["first"]} if gold and is_paper else {}
        stages = [
            log_softmax_by(scores, owners, count)
            for scores in self.pointer(sentences, choices, **lattice, **forced)
        ]
        if not gold:
            return PtrNetOutput(logits=stages[-1])
        if is_paper:
            return PtrNetOutput(pointing_loss(stages[-1], gold["best"], owners, count), stages[-1])
        loss = pointing_loss(stages[-1], gold["tags"], owners, count)
        for weight, logits in zip(_STAGE_WEIGHTS, stages, strict=True):
            loss = loss + weight * pointing_loss(logits, gold["best"], owners, count)
        return PtrNetOutput(loss, stages[-1])
