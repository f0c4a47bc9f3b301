"""Training the systems of the CATS paper, with its schedules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, set_seed

from hf_mrl.documents import Sentence, Token
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.models.papers.cats_modeling import PaperCats, PaperCatsConfig
from hf_mrl.models.papers.cats_predictor import Contexts
from hf_mrl.models.papers.cats_processor import MBERT, SYSTEMS, UPOS, PaperCatsProcessor, System
from hf_mrl.models.predictions import Placer
from hf_mrl.nn.encoders import load_encoder
from hf_mrl.nn.ragged import cut_windows
from hf_mrl.nn.subwords import Subwords
from hf_mrl.nn.word_vectors import read_word_vectors
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.cats_runs import CatsData
from hf_mrl.training.runs import check_output, choose_language, run_training, training_arguments
from hf_mrl.training.settings import RunSettings
from hf_mrl.training.trainer import MrlTrainer

_BATCH_TOKENS = 128

Example = list[Token]


@dataclass(kw_only=True)
class PaperCatsDesign:
    """`label` is "upos" or a MISC key. `cache` is a file for a frozen encoder's vectors."""

    system: str
    label: str | None = None
    vectors: Path | None = None
    encoder: str | None = None
    cache: Path | None = None
    config: dict[str, Any] = field(default_factory=dict)

    def check(self) -> System:
        PaperCatsConfig.check_options(self.config)
        system = SYSTEMS[self.system]
        if system.has_vectors and self.vectors is None:
            raise HfMrlError(f"the {self.system} system needs --vectors")
        for option, applies in (
            ("vectors", system.has_vectors),
            ("encoder", system.has_encoder),
            ("label", system.labels_words),
            ("cache", system.context == "frozen encoder"),
        ):
            if getattr(self, option) and not applies:
                raise HfMrlError(f"the {self.system} system takes no --{option}")
        return system


class PaperCatsTrainer(MrlTrainer):
    """`eval_dataset` holds gold sentences. The classifier is given their words."""

    def analyze_dev(self, dataset: Sequence[Sentence]) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        given = [[word.form for word in token.words] for each in dataset for token in each.tokens]
        texts, words = [_texts(each.tokens) for each in dataset], None if self.model.system.decoder else given
        return dataset, Placer(self.model.predictor().predict(texts, words=words)).like(dataset)


@dataclass
class _Collator:
    contexts: Contexts

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        processor, tokens = self.contexts.processor, list(chain.from_iterable(examples))
        return {
            "inputs": self.contexts(list(map(_texts, examples))),
            "spellings": processor.spell(_texts(tokens)),
            **processor.targets([token.words for token in tokens]),
        }


def train_paper_cats(data: CatsData, design: PaperCatsDesign, settings: RunSettings) -> dict[str, float]:
    system = design.check()
    check_output(settings, has_tokenizer=system.has_encoder)
    train, dev = data.read_gold()
    texts = [token.text for sentence in train for token in sentence.tokens]
    splitter = Splitter.fit(train, Normalizer(choose_language(settings.stated_language(data.train))))
    set_seed(settings.seed)
    model = _build_model(train, splitter, design, set(texts))
    if system.labels_words and not any(model.processor.classes):
        raise FileError(data.train[0], None, f"no word has a label for {model.processor.column}")
    examples = [example for sentence in train for example in _examples(sentence, system)]
    batch_size = max(round(_BATCH_TOKENS * len(examples) / len(texts)), 1)
    schedule = {"epochs": 30, "batch_size": batch_size} if system.decoder else {"epochs": 3, "batch_size": 8}
    model.cache_vectors(design.cache)
    collator = _Collator(model.predictor().contexts)
    trainer = PaperCatsTrainer(
        model,
        training_arguments(settings, learning_rate=1e-3, **schedule),
        train_dataset=examples,
        eval_dataset=dev,
        data_collator=collator,
        processing_class=model.processor,
        encoder_learning_rate=settings.encoder_learning_rate,
        minutes=settings.minutes,
    )
    collator.contexts(list(map(_texts, examples)))  # Fills the cache in full batches, on the run's device.
    return run_training(trainer, settings, treebank=data.train[0].name.partition(".")[0])


def _texts(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens]


def _examples(sentence: Sentence, system: System) -> list[Example]:
    tokens = (
        sentence.tokens if system.decoder else [Token(w.form, w.start, w.end, [w]) for w in sentence.words]
    )
    return [tokens[start : start + size] for start, size, _, _ in cut_windows([len(tokens)])]


def _build_model(
    train: Sequence[Sentence], splitter: Splitter, design: PaperCatsDesign, texts: set[str]
) -> PaperCats:
    system = SYSTEMS[design.system]
    column = (design.label or UPOS) if system.labels_words else None
    options: dict[str, Any] = design.config | {"system": design.system}
    if system.has_encoder:
        encoder = design.encoder or MBERT
        subwords = Subwords(AutoTokenizer.from_pretrained(encoder).backend_tokenizer)
        processor = PaperCatsProcessor.fit(train, splitter, column, subwords=subwords)
        base = load_encoder(encoder, options.get("encoder_layers", 0))
        options["encoder_config"] = base.config.to_dict()
        model = PaperCats(PaperCatsConfig(**options | processor.model_sizes()))
        model.pretrained.copy_weights(base)
        # Half of mBERT is the vectors of pieces, most of which a treebank never uses.
        model.pretrained.transformer.get_input_embeddings().requires_grad_(False)
    else:
        words, matrix = read_word_vectors(design.vectors, texts) if design.vectors else ([], None)
        processor = PaperCatsProcessor.fit(train, splitter, column, vector_words=words)
        options |= {} if matrix is None else {"vector_size": matrix.shape[1]}
        model = PaperCats(PaperCatsConfig(**options | processor.model_sizes()))
        if matrix is not None:
            model.get_parameter("context.vectors.weight").data[1:] = torch.from_numpy(matrix)
    model.processor = processor
    return model
