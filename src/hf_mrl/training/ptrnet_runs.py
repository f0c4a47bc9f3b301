"""Training a PtrNetMD model from gold files and their lattices."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from transformers import set_seed

from hf_mrl.documents import Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.inference.analyzer import rare_collections
from hf_mrl.lattices.analysers import open_analyser
from hf_mrl.models.ptrnet import fitting
from hf_mrl.models.ptrnet.candidates import LATTICE, NO_SOURCE, source_of
from hf_mrl.models.ptrnet.examples import Example, encode_examples
from hf_mrl.models.ptrnet.fitting import Reading
from hf_mrl.models.ptrnet.gold import Coverage
from hf_mrl.models.ptrnet.modeling import PtrNetConfig, PtrNetForLatticeDisambiguation
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.models.ptrnet.sentences import token_path
from hf_mrl.models.ptrnet.treebank_analyser import AnalysedToken, TreebankAnalyser
from hf_mrl.nn.ragged import Array
from hf_mrl.nn.word_vectors import read_word_vectors
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.augmentation import Augmenter
from hf_mrl.training.finetuning.base_model import choose_splitter, load_base
from hf_mrl.training.finetuning.ptrnet import adapt_ptrnet, inherited_tokens
from hf_mrl.training.ptrnet_data import PtrNetData
from hf_mrl.training.ptrnet_trainer import Pair, PtrNetTrainer
from hf_mrl.training.runs import Prepared, check_output, choose_language, run_training, training_arguments
from hf_mrl.training.sampling import Source
from hf_mrl.training.settings import RunSettings
from hf_mrl.training.trainer import say

_AUGMENTED = "augmented"
# How an epoch is shared between sentences with their lattices, with nothing, and with an analyser's paths.
_SHARES = {LATTICE: 0.8, NO_SOURCE: 0.3, _AUGMENTED: 0.15, "hspell": 0.12, "lexicon": 0.08}
_FINE_TUNING: dict[str, Any] = {"learning_rate": 1e-3}


@dataclass(kw_only=True)
class PtrNetDesign:
    """`config` holds arguments of `PtrNetConfig`. `base` is a model to fine-tune, or its name."""

    pointer: str = "open"
    analysers: Sequence[str] = ()
    vectors: Path | None = None
    base: Any = None
    augment: bool = True
    config: dict[str, Any] = field(default_factory=dict)


def train_ptrnet(data: PtrNetData, design: PtrNetDesign, settings: RunSettings) -> dict[str, float]:
    check_output(settings)
    design = _checked(design, has_lattices=bool(data.lattices))
    with rare_collections():
        train, dev = data.read()
        sentences = [sentence for _, sentence in train]
        language = settings.stated_language(data.train)
        model, examples, sources = prepare_ptrnet(train, design, language=language, seed=settings.seed)
        _report(model.processor, examples[: len(train)], train=train, dev=dev)
        schedule = _schedule(sentences, design.pointer) | (_FINE_TUNING if design.base else {})
        trainer = PtrNetTrainer(
            model,
            training_arguments(settings, **schedule),
            train_dataset=examples,
            eval_dataset=dev,
            processing_class=model.processor,
            sources=sources,
            minutes=settings.minutes,
        )
        return run_training(
            trainer, settings, treebank=data.train[0].name.partition(".")[0], base=design.base
        )


def prepare_ptrnet(
    train: Sequence[Pair], design: PtrNetDesign | None = None, *, language: str | None = None, seed: int = 1
) -> Prepared:
    """A model that suits these gold sentences, each after its lattice or None, and its examples."""
    design = _checked(design or PtrNetDesign(), has_lattices=any(lattice for lattice, _ in train))
    base, pointer = design.base and design.base.processor, design.pointer
    splitter = _fit_splitter(
        [sentence for _, sentence in train], choose_language(language, design.base), base
    )
    readings = _readings(train, design, splitter.normalizer, seed, pointer)
    tokens = _analyser_tokens(readings, splitter.normalizer, base)
    words, vectors = _read_vectors(design.vectors, readings, pointer) if design.vectors else ([], None)
    processor = fitting.fit_processor(
        [token for _, token in tokens],
        {source: each for source, each in readings.items() if source not in (NO_SOURCE, _AUGMENTED)},
        splitter,
        pointer=pointer,
        vector_words=words,
    )
    if pointer == "paper":
        readings = {LATTICE: readings[LATTICE]}
    set_seed(seed)
    model = _build_model(processor, design, vectors)
    examples = encode_examples(list(chain.from_iterable(readings.values())), tokens, model.processor)
    return Prepared(model, examples, _sources(readings, len(train)))


def _checked(design: PtrNetDesign, *, has_lattices: bool) -> PtrNetDesign:
    """With its base loaded, and that model's pointer."""
    PtrNetConfig.check_options(design.config)
    if design.base is not None:
        base = load_base(PtrNetForLatticeDisambiguation, design.base, design.config)
        design = replace(design, base=base, pointer=base.config.pointer)
    if design.pointer == "paper" and (design.analysers or not has_lattices):
        raise HfMrlError("the paper's pointer needs --lattices, and takes no --analyser")
    if design.vectors and design.base:
        raise HfMrlError("--vectors is for a new model; --from keeps that model's own")
    if len(set(map(source_of, design.analysers))) < len(design.analysers):
        raise HfMrlError("--analyser takes hspell and one lexicon at most")
    return design


def _fit_splitter(
    sentences: Sequence[Sentence], language: str | None, base: PtrNetProcessor | None
) -> Splitter:
    if not _is_conllu(sentences):
        normalizer = Normalizer(language)
        return base.splitter if base and base.normalizer == normalizer else Splitter(normalizer)
    if base:
        return choose_splitter(base.splitter, sentences, language)
    return Splitter.fit(sentences, Normalizer(language))


def _is_conllu(sentences: Sequence[Sentence]) -> bool:
    """Gold lattices have no spacing to learn from, and need not have the UD tags that augmentation uses."""
    return all(sentence.comments is not None for sentence in sentences)


def _readings(
    train: Sequence[Pair], design: PtrNetDesign, normalizer: Normalizer, seed: int, pointer: str
) -> dict[str, list[Reading]]:
    """The training sentences in each of the ways that the model will meet text, the main one first."""
    sentences = [sentence for _, sentence in train]
    bare = [fitting.bare_reading(place, sentence, normalizer) for place, sentence in enumerate(sentences)]
    lattices = [lattice for lattice, _ in train if lattice]
    readings = {LATTICE: fitting.lattice_readings(bare, lattices, normalizer)} if lattices else {}
    readings[NO_SOURCE] = bare
    for spec in design.analysers:
        # Beside lattices an analyser has a small share, for which half of the sentences are enough.
        chosen = bare[::2] if lattices else bare
        readings[source_of(spec)] = fitting.analyser_readings(chosen, source_of(spec), open_analyser(spec))
    if design.augment and pointer == "open" and _is_conllu(sentences):
        augment, generator = Augmenter(sentences, normalizer), random.Random(seed)
        copies = enumerate(augment(sentence, generator) for sentence in sentences)
        readings[_AUGMENTED] = [
            fitting.bare_reading(place, copy, normalizer) for place, copy in copies if copy
        ]
    return readings


def _analyser_tokens(
    readings: Mapping[str, Sequence[Reading]], normalizer: Normalizer, base: PtrNetProcessor | None
) -> list[tuple[int, AnalysedToken]]:
    """The treebank analyser's tokens, each with its sentence's place. A base model's are in no fold."""
    tokens = [
        (each.place, token) for each in readings[NO_SOURCE] for token in fitting.analysed_tokens([each])
    ]
    if base:
        tokens += [(-1, token) for token in inherited_tokens(base, [token for _, token in tokens])]
    analyser = TreebankAnalyser.fit((token for _, token in tokens), normalizer)
    return [*tokens, *fitting.foreign_tokens(readings.get(_AUGMENTED, ()), analyser)]


def _sources(readings: Mapping[str, Sequence[Reading]], sentences: int) -> list[Source]:
    """An epoch is as long as the treebank. Without lattices, the analysers take their share."""
    shares = {name: _SHARES[name] for name in readings}
    if LATTICE not in shares:
        shares |= {name: 0.3 for name in shares if name != _AUGMENTED}
    scale = sentences / sum(shares.values())
    return [Source(len(each), max(round(shares[name] * scale), 1)) for name, each in readings.items()]


def _read_vectors(
    path: Path, readings: Mapping[str, Sequence[Reading]], pointer: str
) -> tuple[list[str], Array]:
    """Our pointer keeps no rare word for training's sake: it must meet words without a vector."""
    queries = (query for each in readings[LATTICE] for query in each.queries) if pointer == "paper" else ()
    words = {word for query in queries for each in query.paths for word in each}
    return read_word_vectors(
        path, {text.strip("_") for word in words for text in (word.form, word.lemma or "")}
    )


def _report(processor: PtrNetProcessor, examples: Sequence[Example], **parts: Sequence[Pair]) -> None:
    for name, pairs in parts.items():
        coverage = Coverage(processor.lattice_map)
        for lattice, sentence in pairs:
            if lattice:
                coverage.add(lattice, list(map(token_path, sentence.tokens)))
        if coverage.tokens:
            say(f"{name}: {coverage}")
    if processor.pointer == "open":
        covered = [target.is_covered for example in examples for target in example]
        say(f"train: with candidates from the other folds, {sum(covered) / len(covered):.2%} are covered")


def _build_model(
    processor: PtrNetProcessor, design: PtrNetDesign, vectors: Array | None
) -> PtrNetForLatticeDisambiguation:
    if design.base:
        return adapt_ptrnet(design.base, processor, **design.config)
    size = {} if vectors is None else {"vector_size": vectors.shape[1]}
    model = PtrNetForLatticeDisambiguation(PtrNetConfig(**(design.config | processor.model_sizes() | size)))
    if vectors is not None:
        model.word_vectors.copy_(torch.from_numpy(vectors))
    model.processor = processor
    return model


def _schedule(sentences: Sequence[Sentence], pointer: str) -> dict[str, Any]:
    """The paper's settings for its model. For ours, a small treebank gets more passes in smaller batches."""
    if pointer == "paper":
        return {"epochs": 9, "batch_size": 8, "learning_rate": 1e-3}
    tokens = sum(len(sentence.tokens) for sentence in sentences)
    scale = (tokens / 100_000) ** 0.5
    return {
        "epochs": round(min(max(20 / scale, 4), 60)),
        "batch_size": max(round(min(max(600 * scale, 150), 4000) * len(sentences) / tokens), 1),
        "learning_rate": 2e-3,
    }
