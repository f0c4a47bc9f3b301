"""Training a CATS model from treebank files, with defaults that suit their size."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, set_seed

from hf_mrl.cats.annotations import Annotated, annotate
from hf_mrl.cats.examples import encode_examples, unrepresentable_share
from hf_mrl.cats.fitting import fit_processor
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.documents import Sentence
from hf_mrl.errors import FileError
from hf_mrl.formats.conllu import stream_conllu
from hf_mrl.inputs.hints import Hints
from hf_mrl.inputs.subwords import Subwords
from hf_mrl.models.cats.configuration import CatsConfig
from hf_mrl.models.cats.modeling import CatsForSegmentation
from hf_mrl.text.augmentation import Augmenter
from hf_mrl.text.languages import guess_language
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.cats_trainer import CatsTrainer, as_sentences
from hf_mrl.training.runs import check_output, hold_out, run_training, say, training_arguments
from hf_mrl.training.sampling import Source
from hf_mrl.training.settings import RunSettings

# Changed copies are made of each sentence, and each epoch adds this share of the treebank in them.
_AUGMENTED_COPIES = 4
_AUGMENTED_SHARE = 0.3
# With model-labelled text, the treebank is repeated until it is this share of that text.
_GOLD_SHARE = 0.15


@dataclass(kw_only=True)
class CatsData:
    """`labelled` are files of model-labelled sentences. `labels` are MISC keys to learn, such as NER."""

    train: Sequence[Path]
    dev: Path | None = None
    labelled: Sequence[Path] = ()
    labels: Sequence[str] = ()
    encoding: str = "utf-8"
    augment: bool = True

    def read(self, path: Path, *, encoding: str | None = None) -> Iterator[Sentence]:
        for document in stream_conllu(path, encoding=encoding or self.encoding, labels=self.labels):
            yield from document.sentences

    def read_gold(self) -> tuple[list[Sentence], list[Sentence]]:
        files = {path: as_sentences(self.read(path)) for path in [*self.train, self.dev] if path}
        for path, sentences in files.items():
            if not sentences:
                raise FileError(path, None, "there is no sentence in it")
        train = [sentence for path in self.train for sentence in files[path]]
        return (train, files[self.dev]) if self.dev else hold_out(train)


@dataclass(kw_only=True)
class CatsDesign:
    """`config` holds arguments of `CatsConfig`. An `encoder` or `analysers` make the model a teacher."""

    encoder: str | None = None
    analysers: Sequence[str] = ()
    config: dict[str, Any] = field(default_factory=dict)


def train_cats(data: CatsData, design: CatsDesign, settings: RunSettings) -> dict[str, float]:
    check_output(settings)
    train, dev = data.read_gold()
    texts = [token.text for sentence in train for token in sentence.tokens]
    normalizer = Normalizer(settings.language or guess_language(texts, path=data.train[0]))
    gold = annotate(train, normalizer)
    augmented = annotate(_augment(train, normalizer, settings.seed), normalizer) if data.augment else []
    labelled = annotate(
        chain.from_iterable(data.read(path, encoding="utf-8") for path in data.labelled), normalizer
    )
    processor = fit_processor(gold, Splitter.fit(train, normalizer), extra=augmented + labelled)
    _report(processor, train=gold, dev=annotate(dev, normalizer))

    set_seed(settings.seed)
    model = _build_model(processor, design)
    gold_draws = max(len(gold), round(_GOLD_SHARE * sum(map(len, labelled)) * len(gold) / len(texts)))
    sources = [
        Source(len(gold), gold_draws),
        Source(len(augmented), round(_AUGMENTED_SHARE * gold_draws)),
        Source(len(labelled), len(labelled)),
    ]
    trainer = CatsTrainer(
        model,
        training_arguments(settings, **_schedule(gold + labelled, has_encoder=design.encoder is not None)),
        train_dataset=encode_examples(gold + augmented + labelled, processor),
        eval_dataset=dev,
        processing_class=processor,
        sources=sources,
        encoder_learning_rate=settings.encoder_learning_rate,
        minutes=settings.minutes,
    )
    return run_training(trainer, settings, treebank=data.train[0].name.partition(".")[0])


def _augment(sentences: Sequence[Sentence], normalizer: Normalizer, seed: int) -> Iterator[Sentence]:
    augment, generator = Augmenter(sentences, normalizer), random.Random(seed)
    return filter(None, (augment(each, generator) for _ in range(_AUGMENTED_COPIES) for each in sentences))


def _report(processor: CatsProcessor, **parts: Sequence[Annotated]) -> None:
    for name, sentences in parts.items():
        shares = ", ".join(
            f"{key} {share:.2%}" for key, share in unrepresentable_share(sentences, processor).items()
        )
        say(f"{name}: {sum(map(len, sentences)):,} tokens; gold that the labels cannot represent: {shares}")


def _build_model(processor: CatsProcessor, design: CatsDesign) -> CatsForSegmentation:
    if design.analysers:
        processor.hints = Hints(design.analysers)
    options = design.config | processor.model_sizes()
    if design.encoder is None:
        return CatsForSegmentation(CatsConfig(**options))
    processor.subwords = Subwords(AutoTokenizer.from_pretrained(design.encoder).backend_tokenizer)
    return CatsForSegmentation.with_pretrained_encoder(design.encoder, **options)


def _schedule(sentences: Sequence[Annotated], *, has_encoder: bool) -> dict[str, Any]:
    """A small treebank gets more passes, in smaller batches."""
    tokens = sum(map(len, sentences))
    scale = (tokens / 100_000) ** 0.5
    batch_tokens = min(max(500 * scale, 150), 4000)
    return {
        "epochs": round(min(max((12 if has_encoder else 25) / scale, 4), 80)),
        "batch_size": max(round(batch_tokens * len(sentences) / tokens), 1),
        "learning_rate": 2e-3,
    }
