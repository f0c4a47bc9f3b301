"""`CatsTrainer`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hf_mrl.documents import Document, Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.heads.gold import Example, Target, annotate
from hf_mrl.models.cats.examples import CatsCollator, encode_examples
from hf_mrl.models.cats.predictor import CatsPredictor
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.models.predictions import Placer
from hf_mrl.runtime.encoder_vectors import EncoderVectors, VectorCache
from hf_mrl.runtime.torch_backend import TorchBackend
from hf_mrl.training.trainer import MrlTrainer


class CatsTrainer(MrlTrainer):
    """Trains a `CatsForSegmentation`. Its datasets are sentences, documents or rows of `load_ud`.

    `cache` is a file for a frozen encoder's vectors, so that it reads each training sentence once.
    """

    def __init__(
        self,
        model: Any,
        args: Any = None,
        *,
        train_dataset: Any = None,
        processing_class: CatsProcessor,
        cache: Path | None = None,
        **kwargs: Any,
    ) -> None:
        if train_dataset is not None:
            train_dataset = _as_examples(train_dataset, processing_class)
            vectors = _cached_vectors(model, processing_class, cache) if cache else None
            kwargs["data_collator"] = collator = CatsCollator(
                processing_class, train_dataset, decoder=model.config.decoder, vectors=vectors
            )
        super().__init__(
            model, args, train_dataset=train_dataset, processing_class=processing_class, **kwargs
        )
        if train_dataset is not None:
            collator.fill_cache(train_dataset)

    def analyze_dev(self, dataset: Any) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        gold = as_sentences(dataset)
        predictor = CatsPredictor(
            self.processing_class, TorchBackend(self.model), decoder=self.model.config.decoder
        )
        texts = [[token.text for token in sentence.tokens] for sentence in gold]
        return gold, Placer(predictor.predict(texts)).like(gold)


def _cached_vectors(model: Any, processor: CatsProcessor, path: Path) -> EncoderVectors:
    if processor.subwords is None or not model.config.freeze_encoder:
        raise HfMrlError("only a frozen encoder's vectors can be cached: see --encoder and --freeze-encoder")
    cache = VectorCache(model.pretrained.digest(), path)
    return EncoderVectors(processor.subwords, TorchBackend(model), cache)


def as_sentences(dataset: Iterable[Any]) -> list[Sentence]:
    """The sentences that have tokens, from sentences, documents or dataset rows."""
    sentences: list[Sentence] = []
    for item in dataset:
        if isinstance(item, dict):
            from hf_mrl.corpora.ud import document_from_row  # It loads `datasets`, which files do not need.

            item = document_from_row(item)
        sentences += item.sentences if isinstance(item, Document) else [item]
    return [sentence for sentence in sentences if sentence.tokens]


def _as_examples(dataset: Any, processor: CatsProcessor) -> list[Example]:
    if isinstance(dataset[0], list) and isinstance(dataset[0][0], Target):
        return dataset
    return encode_examples(annotate(as_sentences(dataset), processor.normalizer), processor)
