"""Training a PtrNetMD model from gold files and their lattices."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from transformers import set_seed

from hf_mrl.analysers import open_analyser
from hf_mrl.analysers.treebank import AnalysedToken, TreebankAnalyser
from hf_mrl.analysis.collector import rare_collections
from hf_mrl.documents import Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.inputs.ragged import Array
from hf_mrl.loading import model_path
from hf_mrl.models.ptrnet import PtrNetConfig, PtrNetForLatticeDisambiguation
from hf_mrl.ptrnet import fitting
from hf_mrl.ptrnet.candidates import LATTICE, NO_SOURCE, source_of
from hf_mrl.ptrnet.examples import Example, encode_examples
from hf_mrl.ptrnet.fitting import Reading
from hf_mrl.ptrnet.gold import Coverage
from hf_mrl.ptrnet.processor import PtrNetProcessor
from hf_mrl.ptrnet.sentences import token_path
from hf_mrl.ptrnet.word_vectors import read_word_vectors
from hf_mrl.text.augmentation import Augmenter
from hf_mrl.text.languages import guess_language
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.ptrnet_data import PtrNetData
from hf_mrl.training.ptrnet_trainer import Pair, PtrNetTrainer
from hf_mrl.training.runs import check_output, run_training, say, training_arguments
from hf_mrl.training.sampling import Source
from hf_mrl.training.settings import RunSettings

_AUGMENTED = "augmented"
# How an epoch is shared between sentences with their lattices, with nothing, and with an analyser's paths.
_SHARES = {LATTICE: 0.8, NO_SOURCE: 0.3, _AUGMENTED: 0.15, "hspell": 0.12, "lexicon": 0.08}


@dataclass(kw_only=True)
class PtrNetDesign:
    """`config` holds arguments of `PtrNetConfig`. `base` is a model to go on from."""

    pointer: str = "open"
    analysers: Sequence[str] = ()
    vectors: Path | None = None
    base: str | None = None
    augment: bool = True
    config: dict[str, Any] = field(default_factory=dict)


def train_ptrnet(data: PtrNetData, design: PtrNetDesign, settings: RunSettings) -> dict[str, float]:
    check_output(settings)
    with rare_collections():
        trainer = _prepare(data, design, settings)
        return run_training(trainer, settings, treebank=data.train[0].name.partition(".")[0])


def _prepare(data: PtrNetData, design: PtrNetDesign, settings: RunSettings) -> PtrNetTrainer:
    base = PtrNetProcessor.from_pretrained(model_path(design.base)) if design.base else None
    pointer = base.pointer if base else design.pointer
    _check_design(data, design, pointer)
    train, dev = data.read()
    sentences = [sentence for _, sentence in train]
    splitter = base.splitter if base else _fit_splitter(sentences, settings.language, data.train[0])
    readings = _readings(train, design, splitter.normalizer, settings.seed, pointer)
    tokens = _analyser_tokens(readings, splitter.normalizer, base)
    words, vectors = _read_vectors(design.vectors, readings[LATTICE]) if design.vectors else ([], None)
    processor = fitting.fit_processor(
        [token for _, token in tokens],
        {source: each for source, each in readings.items() if source not in (NO_SOURCE, _AUGMENTED)},
        splitter,
        pointer=pointer,
        vector_words=words,
        base=base,
    )
    if pointer == "paper":
        readings = {LATTICE: readings[LATTICE]}
    examples = encode_examples(list(chain.from_iterable(readings.values())), tokens, processor)
    _report(processor, examples[: len(train)], train=train, dev=dev)
    set_seed(settings.seed)
    return PtrNetTrainer(
        _build_model(processor, design, vectors),
        training_arguments(settings, **_schedule(sentences, pointer)),
        train_dataset=examples,
        eval_dataset=dev,
        processing_class=processor,
        sources=_sources(readings, len(train)),
        minutes=settings.minutes,
    )


def _check_design(data: PtrNetData, design: PtrNetDesign, pointer: str) -> None:
    if pointer == "paper" and (design.analysers or not data.lattices):
        raise HfMrlError("the paper's pointer needs --lattices, and takes no --analyser")
    if design.vectors and (pointer != "paper" or design.base):
        raise HfMrlError("--vectors is for a new model with --pointer paper")
    if design.base and design.config:
        raise HfMrlError("--from keeps that model's shape, so it cannot go with --config")
    if len(set(map(source_of, design.analysers))) < len(design.analysers):
        raise HfMrlError("--analyser takes hspell and one lexicon at most")


def _fit_splitter(sentences: Sequence[Sentence], language: str | None, path: Path) -> Splitter:
    texts = (token.text for sentence in sentences for token in sentence.tokens)
    normalizer = Normalizer(language or guess_language(texts, path=path))
    return Splitter.fit(sentences, normalizer) if _is_conllu(sentences) else Splitter(normalizer)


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
    tokens += [(-1, token) for token in (base.analyser.tokens() if base else ())]
    analyser = TreebankAnalyser.fit((token for _, token in tokens), normalizer)
    return [*tokens, *fitting.foreign_tokens(readings.get(_AUGMENTED, ()), analyser)]


def _sources(readings: Mapping[str, Sequence[Reading]], sentences: int) -> list[Source]:
    """An epoch is as long as the treebank. Without lattices, the analysers take their share."""
    shares = {name: _SHARES[name] for name in readings}
    if LATTICE not in shares:
        shares |= {name: 0.3 for name in shares if name != _AUGMENTED}
    scale = sentences / sum(shares.values())
    return [Source(len(each), max(round(shares[name] * scale), 1)) for name, each in readings.items()]


def _read_vectors(path: Path, readings: Sequence[Reading]) -> tuple[list[str], Array]:
    words = {
        word for reading in readings for query in reading.queries for each in query.paths for word in each
    }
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
        return PtrNetForLatticeDisambiguation.from_pretrained(model_path(design.base), dtype=torch.float32)
    size = {} if vectors is None else {"vector_size": vectors.shape[1]}
    model = PtrNetForLatticeDisambiguation(PtrNetConfig(**(design.config | processor.model_sizes() | size)))
    if vectors is not None:
        model.get_parameter("pointer.embedding.vectors.weight").data[1:] = torch.from_numpy(vectors)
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
