"""What training a PtrNetMD model needs: its options, examples, schedule and Trainer."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

from hf_mrl.documents import Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.lattices.analysers import open_analyser
from hf_mrl.models.predictions import Placer
from hf_mrl.models.ptrnet import fitting
from hf_mrl.models.ptrnet.candidates import LATTICE, NO_SOURCE, source_of
from hf_mrl.models.ptrnet.fitting import PtrNetCollator, Reading, encode_examples
from hf_mrl.models.ptrnet.gold import Coverage, token_path
from hf_mrl.models.ptrnet.modeling import PtrNetForLatticeDisambiguation
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.models.ptrnet.treebank_analyser import AnalysedToken, TreebankAnalyser
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.augmentation import Augmenter
from hf_mrl.training.design import Design, Prepared, Schedule, read_vectors, scaled_schedule, sentences_of
from hf_mrl.training.finetuning.ptrnet import adapt_ptrnet, inherited_tokens
from hf_mrl.training.sampling import Portion
from hf_mrl.training.trainer import MrlTrainer, say
from hf_mrl.training.treebank import Pair, Treebank

_AUGMENTED = "augmented"
# How an epoch is shared between sentences with their lattices, with nothing, and with an analyser's paths.
_SHARES = {LATTICE: 0.8, NO_SOURCE: 0.3, _AUGMENTED: 0.15, "hspell": 0.12, "lexicon": 0.08}


class PtrNetTrainer(MrlTrainer):
    """`train_dataset` comes from `prepare_ptrnet`, and `eval_dataset` from `read_pairs`."""

    def make_collator(self) -> PtrNetCollator:
        return PtrNetCollator(self.processing_class)

    def analyze_dev(self, dataset: Sequence[Pair]) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        gold = [sentence for _, sentence in dataset]
        if lattices := [lattice for lattice, _ in dataset if lattice]:
            predictor = self.model.predictor()
            return gold, Placer(predictor.answer(list(map(predictor.ask, lattices)))).like(gold)
        return super().analyze_dev(gold)


@dataclass(kw_only=True)
class PtrNetDesign(Design):
    """The options of a PtrNetMD model.

    Args:
        base: a model to fine-tune, or its name, folder or Hub id. Its pointer is kept.
        config: arguments of `PtrNetConfig`.
        pointer: "open", which is ours, or "paper".
        analysers: "hspell" or a lexicon's path, whose analyses the model learns to use on raw text.
        vectors: a fastText file of frozen word vectors.
        augment: whether to add changed copies of the sentences.
    """

    model_class = PtrNetForLatticeDisambiguation
    trainer_class = PtrNetTrainer
    vectors_weight = "word_vectors"

    pointer: str = "open"
    analysers: Sequence[str] = ()
    vectors: Path | None = None
    augment: bool = True

    def checked(self) -> Self:
        if self.vectors and self.base:
            raise HfMrlError("--vectors is for a new model; --from keeps that model's own")
        if len(set(map(source_of, self.analysers))) < len(self.analysers):
            raise HfMrlError("--analyser takes hspell and one lexicon at most")
        design = super().checked()
        return replace(design, pointer=design.base.config.pointer) if design.base else design

    def has_spacing(self, treebanks: Sequence[Treebank]) -> bool:
        """Gold lattices have none, and need not have the UD tags that augmentation uses either."""
        return all(sentence.comments is not None for sentence in sentences_of(treebanks))

    def fit(self, treebanks: Sequence[Treebank], splitter: Splitter, seed: int) -> Prepared:
        is_paper = self.pointer == "paper"
        if is_paper and (self.analysers or not all(each.lattices for each in treebanks)):
            raise HfMrlError("the paper's pointer needs --lattices, and takes no --analyser")
        readings = _readings(treebanks, self, splitter.normalizer, seed)
        tokens = _analyser_tokens(readings, splitter.normalizer, self.base and self.base.processor)
        # Our pointer keeps no rare word for training's sake: it must meet words without a vector.
        words, vectors = read_vectors(self.vectors, _spellings(readings[LATTICE]) if is_paper else ())
        processor = fitting.fit_processor(
            [token for _, token in tokens],
            {source: each for source, each in readings.items() if source not in (NO_SOURCE, _AUGMENTED)},
            splitter,
            pointer=self.pointer,
            vector_words=words,
            gold=Counter(token for token, _ in fitting.analysed_tokens(readings[NO_SOURCE])),
        )
        if is_paper:
            readings = {LATTICE: readings[LATTICE]}
        if self.base:
            model = adapt_ptrnet(self.base, processor, **self.config)
        else:
            model = self.new_model(processor, vectors)
        examples = encode_examples(list(chain.from_iterable(readings.values())), tokens, model.processor)
        epoch = sum(len(each.sentences) * each.weight for each in treebanks)
        return Prepared(model, examples, _sources(readings, epoch))

    def schedule(self, treebanks: Sequence[Treebank], prepared: Prepared) -> Schedule:
        if self.pointer == "paper":
            return Schedule(epochs=9, batch_size=8, learning_rate=1e-3)
        lengths = [len(sentence.tokens) for sentence in sentences_of(treebanks)]
        return scaled_schedule(lengths, epochs=20, most_epochs=60, batch_tokens=600)

    def report(self, treebank: Treebank, prepared: Prepared) -> None:
        train = zip(treebank.lattices, treebank.sentences, strict=False)
        for name, pairs in (("train", train), ("dev", treebank.dev_pairs)):
            coverage = Coverage(prepared.model.processor.lattice_map)
            for lattice, sentence in pairs:
                if lattice:
                    coverage.add(lattice, list(map(token_path, sentence.tokens)))
            if coverage.tokens:
                say(f"{name}: {coverage}")
        if self.pointer == "open":
            covered = [each.is_covered for each in chain(*prepared.examples[: len(treebank.sentences)])]
            say(f"train: with candidates from the other folds, {sum(covered) / len(covered):.2%} are covered")

    def trainer_options(self, treebanks: Sequence[Treebank]) -> dict[str, Any]:
        return {"eval_dataset": [pair for each in treebanks for pair in each.dev_pairs]}


def prepare_ptrnet(
    train: Treebank | Sequence[Pair],
    design: PtrNetDesign | None = None,
    *,
    language: str | None = None,
    seed: int = 1,
) -> Prepared:
    """A PtrNetMD model whose vocabularies suit `train`, and its examples.

    Args:
        train: a `Treebank`, or gold sentences, each after its lattice or None, as `read_pairs` gives them.
        design: the model's options.
        language: an ISO 639 code. By default it is that of the treebank, or else that of the base.
        seed: that of the new weights and of the changed copies of the sentences.
    """
    treebank = train if isinstance(train, Treebank) else Treebank.of_pairs(train)
    design = (design or PtrNetDesign()).checked()
    return design.prepare(*design.mix([treebank], language), seed)


def _readings(
    treebanks: Sequence[Treebank], design: PtrNetDesign, normalizer: Normalizer, seed: int
) -> dict[str, list[Reading]]:
    """The training sentences in each of the ways that the model will meet text, the main one first."""
    sentences = sentences_of(treebanks)
    bare = [fitting.bare_reading(place, sentence, normalizer) for place, sentence in enumerate(sentences)]
    lattices = [lattice for each in treebanks for lattice in each.lattices]
    readings = {LATTICE: fitting.lattice_readings(bare, lattices, normalizer)} if lattices else {}
    readings[NO_SOURCE] = bare
    for spec in design.analysers:
        # Beside lattices an analyser has a small share, for which half of the sentences are enough.
        chosen = bare[::2] if lattices else bare
        readings[source_of(spec)] = fitting.analyser_readings(chosen, source_of(spec), open_analyser(spec))
    if design.augment and design.pointer == "open" and design.has_spacing(treebanks):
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


def _sources(readings: Mapping[str, Sequence[Reading]], sentences: float) -> list[Portion]:
    """An epoch is as long as the treebank. Without lattices, the analysers take their share."""
    shares = {name: _SHARES[name] for name in readings}
    if LATTICE not in shares:
        shares |= {name: 0.3 for name in shares if name != _AUGMENTED}
    scale = sentences / sum(shares.values())
    return [Portion(len(each), max(round(shares[name] * scale), 1)) for name, each in readings.items()]


def _spellings(readings: Sequence[Reading]) -> Iterator[str]:
    words = {word for each in readings for query in each.queries for path in query.paths for word in path}
    return (text.strip("_") for word in words for text in (word.form, word.lemma or ""))
