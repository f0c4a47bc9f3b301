"""`PtrNetTrainer`."""

from collections.abc import Sequence
from typing import Any

from hf_mrl.documents import Sentence
from hf_mrl.lattices import Lattice
from hf_mrl.models.predictions import Placer
from hf_mrl.models.ptrnet.examples import PtrNetCollator
from hf_mrl.models.ptrnet.predictor import PtrNetPredictor
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.runtime.torch_backend import TorchBackend
from hf_mrl.training.trainer import MrlTrainer

# A gold sentence, and its lattice if it has one.
Pair = tuple[Lattice | None, Sentence]


class PtrNetTrainer(MrlTrainer):
    """`train_dataset` comes from `ptrnet.examples.encode_examples`, and `eval_dataset` holds `Pair`s."""

    def __init__(
        self, model: Any, args: Any = None, *, processing_class: PtrNetProcessor, **kwargs: Any
    ) -> None:
        collator = PtrNetCollator(processing_class)
        super().__init__(model, args, processing_class=processing_class, data_collator=collator, **kwargs)

    def analyze_dev(self, dataset: Sequence[Pair]) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        assert self.model is not None
        predictor = PtrNetPredictor(self.processing_class, TorchBackend(self.model))
        gold = [sentence for _, sentence in dataset]
        if lattices := [(lattice, None) for lattice, _ in dataset if lattice]:
            return gold, [document.sentences[0] for _, document in predictor.stream(lattices)]
        texts = [[token.text for token in sentence.tokens] for sentence in gold]
        return gold, Placer(predictor.predict(texts)).like(gold)
