"""The Trainer of CATS."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hf_mrl.errors import HfMrlError
from hf_mrl.formats.mentions import KEY
from hf_mrl.heads.gold import Target, annotate
from hf_mrl.models.cats.examples import (
    CatsCollator,
    encode_examples,
)
from hf_mrl.models.predictions import Calibration, analyze_like
from hf_mrl.runtime.encoder_vectors import EncoderVectors, VectorCache
from hf_mrl.runtime.torch_backend import TorchBackend
from hf_mrl.training.dev_scores import dev_scores
from hf_mrl.training.trainer import MrlTrainer
from hf_mrl.training.treebank import Treebank, as_sentences


class CatsTrainer(MrlTrainer):
    """Trains a `CatsForSegmentation`, on the examples of `prepare_cats` or on sentences, documents or rows.

    Args:
        cache: a file for a frozen encoder's vectors, so that it reads each training sentence once.
        other_dev: treebanks whose dev sets are scored too, each in its own scheme. A score of theirs helps
            to choose the checkpoint only where `eval_dataset` has none, as with a corpus of entities.
    """

    def __init__(
        self, *args: Any, cache: Path | None = None, other_dev: Sequence[Treebank] = (), **kwargs: Any
    ) -> None:
        self.cache, self.other_dev = cache, other_dev
        super().__init__(*args, **kwargs)

    def with_other_scores(self, scores: dict[str, float]) -> dict[str, float]:
        processor = self.processing_class
        for treebank in self.other_dev:
            scheme = processor.schemes.index(treebank.scheme) if treebank.scheme in processor.schemes else 0
            predictor = self.model.predictor().answering(scheme=scheme)
            fields = [KEY] if treebank.labels_only else self.scored_fields
            found = dev_scores(treebank.dev, analyze_like(predictor, treebank.dev), fields, processor.fields)
            scores |= {
                f"{treebank.scheme}/{name}" if name in scores else name: n for name, n in found.items()
            }
        return scores

    def make_collator(self) -> CatsCollator:
        processor, examples, vectors = self.processing_class, self.train_dataset, None
        if not (isinstance(examples[0], list) and isinstance(examples[0][0], Target)):
            gold = annotate(as_sentences(examples), processor.normalizer, scheme=processor.scheme)
            self.train_dataset = examples = encode_examples(gold, processor)
        if self.cache:
            if processor.subwords is None or not self.model.config.freeze_encoder:
                raise HfMrlError(
                    "only a frozen encoder's vectors can be cached: see --encoder and --freeze-encoder"
                )
            cache = VectorCache(self.model.pretrained.digest(), self.cache)
            vectors = EncoderVectors(processor.subwords, TorchBackend(self.model), cache)
        collator = CatsCollator(processor, examples, decoder=self.model.config.decoder, vectors=vectors)
        with self._teachers_precision():
            collator.fill_cache(examples)
        return collator

    def _score(self, dataset: Any) -> tuple[dict[str, float], Calibration]:
        with self._teachers_precision():
            return super()._score(dataset)

    def _teachers_precision(self) -> Any:
        """A transformer reads in the precision of training, which can be four times as quick."""
        return nullcontext() if self.model.pretrained is None else self.accelerator.autocast()
