"""Training a CATS model from treebank files, with defaults that suit their size."""

import random
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, set_seed

from hf_mrl.documents import Sentence
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.formats.conllu import stream_conllu
from hf_mrl.heads.gold import Annotated, annotate
from hf_mrl.models.cats.examples import MOST_STRINGS, encode_examples, fit_processor, unrepresentable_share
from hf_mrl.models.cats.forms import Marks, Spellings
from hf_mrl.models.cats.hints import Hints
from hf_mrl.models.cats.modeling import CatsConfig, CatsForSegmentation
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.nn.subwords import Subwords
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.augmentation import Augmenter
from hf_mrl.training.cats_trainer import CatsTrainer, as_sentences
from hf_mrl.training.finetuning.base_model import choose_splitter, load_base
from hf_mrl.training.finetuning.cats import adapt_cats
from hf_mrl.training.runs import (
    Prepared,
    check_output,
    choose_language,
    hold_out,
    run_training,
    training_arguments,
)
from hf_mrl.training.sampling import Source
from hf_mrl.training.settings import RunSettings
from hf_mrl.training.trainer import say

# Changed copies are made of each sentence, and each epoch adds this share of the treebank in them.
_AUGMENTED_COPIES = 4
_AUGMENTED_SHARE = 0.3
# With model-labelled text, the treebank is repeated until it is this share of that text.
_GOLD_SHARE = 0.15
_SENTENCES_A_FRAGMENT = 3
_LONGEST_FRAGMENT = 3
_FINE_TUNING: dict[str, Any] = {"learning_rate": 1e-3}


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
    """`config` holds arguments of `CatsConfig`. An `encoder` or `analysers` make the model a teacher.

    `base` is a model to fine-tune, or its name, folder or Hub id. `cache` is `CatsTrainer`'s.
    `most_strings` bounds the letter strings that get a vector, besides those of `base`.
    """

    base: Any = None
    encoder: str | None = None
    analysers: Sequence[str] = ()
    cache: Path | None = None
    most_strings: int = MOST_STRINGS
    config: dict[str, Any] = field(default_factory=dict)


def train_cats(data: CatsData, design: CatsDesign, settings: RunSettings) -> dict[str, float]:
    check_output(settings, has_tokenizer=bool(design.encoder))
    design = _checked(design)
    train, dev = data.read_gold()
    model, examples, sources = prepare_cats(
        train,
        design,
        labelled=chain.from_iterable(data.read(path, encoding="utf-8") for path in data.labelled),
        language=settings.stated_language(data.train),
        augment=data.augment,
        seed=settings.seed,
    )
    processor = model.processor
    _report(processor, train=annotate(train, processor.normalizer), dev=annotate(dev, processor.normalizer))
    gold, augmented, _ = (source.size for source in sources)
    schedule = _schedule(examples[:gold] + examples[gold + augmented :], has_encoder=bool(processor.subwords))
    trainer = CatsTrainer(
        model,
        training_arguments(settings, **schedule | (_FINE_TUNING if design.base else {})),
        train_dataset=examples,
        eval_dataset=dev,
        processing_class=processor,
        sources=sources,
        cache=design.cache,
        encoder_learning_rate=settings.encoder_learning_rate,
        minutes=settings.minutes,
    )
    return run_training(trainer, settings, treebank=data.train[0].name.partition(".")[0], base=design.base)


def prepare_cats(
    dataset: Iterable[Any],
    design: CatsDesign | None = None,
    *,
    labelled: Iterable[Sentence] = (),
    language: str | None = None,
    augment: bool = True,
    seed: int = 1,
) -> Prepared:
    """A model whose vocabularies suit `dataset`, of sentences, documents or rows, and its examples."""
    design = _checked(design or CatsDesign())
    language, train = choose_language(language, design.base), as_sentences(dataset)
    if not train:
        raise HfMrlError("there is no sentence to train on")
    if design.base:
        splitter = choose_splitter(design.base.processor.splitter, train, language)
    else:
        splitter = Splitter.fit(train, Normalizer(language))
    normalizer = splitter.normalizer
    gold = annotate(train, normalizer)
    augmented = annotate(_augment(train, normalizer, seed), normalizer) if augment else []
    silver = annotate(labelled, normalizer)
    processor = fit_processor(gold, splitter, extra=augmented + silver, most_strings=design.most_strings)
    processor.marks = Marks.fit(train, normalizer)
    processor.spellings = Spellings.fit(gold, silver)
    silver += _fragments(silver, seed) if augment else []

    set_seed(seed)
    model = _build_model(processor, design)
    gold_draws = max(len(gold), round(_GOLD_SHARE * sum(map(len, silver)) * len(gold) / sum(map(len, gold))))
    sources = [
        Source(len(gold), gold_draws),
        Source(len(augmented), round(_AUGMENTED_SHARE * gold_draws)),
        Source(len(silver), len(silver)),
    ]
    return Prepared(model, encode_examples(gold + augmented + silver, model.processor), sources)


def _checked(design: CatsDesign) -> CatsDesign:
    """With its base loaded."""
    CatsConfig.check_options(design.config)
    if design.base is None:
        return design
    if design.encoder or design.analysers:
        raise HfMrlError("fine-tuning keeps the model's shape, so it takes no --encoder or --analyser")
    return replace(design, base=load_base(CatsForSegmentation, design.base, design.config))


def _augment(sentences: Sequence[Sentence], normalizer: Normalizer, seed: int) -> Iterator[Sentence]:
    augment, generator = Augmenter(sentences, normalizer), random.Random(seed)
    return filter(None, (augment(each, generator) for _ in range(_AUGMENTED_COPIES) for each in sentences))


def _fragments(sentences: Sequence[Annotated], seed: int) -> list[Annotated]:
    """A few tokens with the labels that they had in context, so that a query is read as a text would be."""
    draw = random.Random(seed).randrange
    starts = [(each, draw(len(each))) for each in sentences[::_SENTENCES_A_FRAGMENT]]
    return [each[start : start + 1 + draw(_LONGEST_FRAGMENT)] for each, start in starts]


def _report(processor: CatsProcessor, **parts: Sequence[Annotated]) -> None:
    for name, sentences in parts.items():
        shares = ", ".join(
            f"{key} {share:.2%}" for key, share in unrepresentable_share(sentences, processor).items()
        )
        say(f"{name}: {sum(map(len, sentences)):,} tokens; gold that the labels cannot represent: {shares}")


def _build_model(processor: CatsProcessor, design: CatsDesign) -> CatsForSegmentation:
    if design.base:
        return adapt_cats(design.base, processor, **design.config)
    if design.analysers:
        processor.hints = Hints(design.analysers)
    options = design.config | processor.model_sizes()
    if design.encoder is None:
        model = CatsForSegmentation(CatsConfig(**options))
    else:
        processor.subwords = Subwords(AutoTokenizer.from_pretrained(design.encoder).backend_tokenizer)
        model = CatsForSegmentation.with_pretrained_encoder(design.encoder, **options)
    model.processor = processor
    return model


def _schedule(sentences: Sequence[Sized], *, has_encoder: bool) -> dict[str, Any]:
    """A small treebank gets more passes, in smaller batches."""
    tokens = sum(map(len, sentences))
    scale = (tokens / 100_000) ** 0.5
    batch_tokens = min(max(500 * scale, 150), 4000)
    return {
        "epochs": round(min(max((12 if has_encoder else 25) / scale, 4), 80)),
        "batch_size": max(round(batch_tokens * len(sentences) / tokens), 1),
        "learning_rate": 2e-3,
    }
