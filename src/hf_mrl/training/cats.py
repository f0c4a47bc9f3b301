"""What training a CATS model needs: its options, examples and schedule."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

from hf_mrl.documents import Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.mentions import KEY
from hf_mrl.heads.gold import Annotated, Annotator, annotate
from hf_mrl.heads.lemmas.lexicon import read_lemmas
from hf_mrl.models.cats.examples import (
    MOST_STRINGS,
    encode_examples,
    fit_processor,
    unrepresentable_share,
)
from hf_mrl.models.cats.forms import Spellings
from hf_mrl.models.cats.hints import Hints
from hf_mrl.models.cats.marks import Marks
from hf_mrl.models.cats.modeling import CatsForSegmentation
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.augmentation import Augmenter
from hf_mrl.training.cats_trainer import CatsTrainer
from hf_mrl.training.design import (
    Design,
    Prepared,
    Schedule,
    scaled_schedule,
    scheme_of,
    schemes_of,
    sentences_of,
)
from hf_mrl.training.finetuning.cats import adapt_cats
from hf_mrl.training.sampling import Portion
from hf_mrl.training.trainer import say
from hf_mrl.training.treebank import Treebank, as_sentences

# Changed copies are made of each sentence, and each epoch adds this share of the treebank in them.
_AUGMENTED_COPIES = 4
_AUGMENTED_SHARE = 0.3
# With model-labelled text, the treebank is repeated until it is this share of that text.
_GOLD_SHARE = 0.15
# Generated sentences are stilted, so an epoch has at most this share of its other tokens in them.
_GENERATED_SHARE = 0.3
_SENTENCES_A_FRAGMENT = 3
_LONGEST_FRAGMENT = 3


@dataclass(kw_only=True)
class CatsDesign(Design):
    """The options of a CATS model. An `encoder` or `analysers` make it a teacher.

    Args:
        base: a model to fine-tune, or its name, folder or Hub id.
        config: arguments of `CatsConfig`.
        encoder: the Hub id or folder of a pretrained transformer to read.
        analysers: "hspell", or the paths of CoNLL-UL lexicons, whose analyses become features.
        cache: the `cache` that the `train` command gives its `CatsTrainer`.
        most_strings: how many letter strings get a vector, besides those of `base`.
        augment: whether to add changed copies of the sentences.
        labelled: the sentences or documents of each file that a model has labelled. A file is in the first
            scheme, unless its `# model` comment names another.
        generated: those of each file that a program has made up. No word list takes their words.
        generated_scheme: the scheme of those, if it is not the first.
        lemmas: a file with a lemma, a tab and its UPOS on each line. The model keeps them as known words.
        muon: whether to train `base` with Muon, as a new model is. That suits a long run on much text.
    """

    model_class = CatsForSegmentation
    trainer_class = CatsTrainer
    learns_entities = True

    encoder: str | None = None
    analysers: Sequence[str] = ()
    cache: Path | None = None
    most_strings: int = MOST_STRINGS
    augment: bool = True
    labelled: Iterable[Iterable[Any]] = ()
    generated: Iterable[Iterable[Any]] = ()
    generated_scheme: str | None = None
    lemmas: Path | None = None
    muon: bool = False

    def checked(self) -> Self:
        if self.base and (self.encoder or self.analysers):
            raise HfMrlError("fine-tuning keeps the model's shape, so it takes no --encoder or --analyser")
        return super().checked()

    def pretrained_encoder(self) -> str | None:
        return self.encoder

    def fit(self, treebanks: Sequence[Treebank], splitter: Splitter, seed: int) -> Prepared:
        normalizer, schemes = splitter.normalizer, schemes_of(treebanks)
        lemmas = read_lemmas(self.lemmas) if self.lemmas else []
        parts, augmented, first = [], [], []
        for each in treebanks:
            scheme, is_guessed = scheme_of(each, treebanks), each.labels_only and not treebanks[0].labels_only
            parts.append(annotate(each.sentences, normalizer, scheme=scheme, is_guessed=is_guessed))
            first += [] if scheme or is_guessed else [each]
            if self.augment and not is_guessed:
                augmented += annotate(_augment(each, normalizer, seed), normalizer, scheme=scheme)
        gold = list(chain.from_iterable(parts))
        silver = _annotate_files(self.labelled, normalizer, schemes)
        generated = _annotate_files(self.generated, normalizer, schemes, self.generated_scheme)
        processor = fit_processor(
            gold,
            splitter,
            labelled=silver,
            augmented=augmented,
            generated=generated,
            schemes=schemes if schemes[1:] else (),
            most_strings=self.most_strings,
        )
        if processor.lemmas:
            processor.lemmas.add_lemmas(lemmas)
        elif lemmas:
            raise HfMrlError(
                "--lemmas needs a treebank with lemmas, from which the model learns to make them"
            )
        others = sentences_of(each for each in treebanks if scheme_of(each, treebanks))
        processor.marks = Marks.fit(sentences_of(first), normalizer, others, lemmas)
        processor.spellings = Spellings.fit([s for s in gold if not (s[0].scheme or s[0].is_guessed)], silver)
        silver += _fragments(silver, seed) if self.augment else []
        if self.analysers:
            processor.hints = Hints(self.analysers)
        if self.base:
            model = adapt_cats(self.base, processor, **self.config)
        else:
            context: dict[str, Any] = {"context": "encoder"} if self.encoder else {}
            model = self.new_model(processor, **context)

        weighted = sum(_tokens(part) * each.weight for part, each in zip(parts, treebanks, strict=True))
        repeats = max(1, _GOLD_SHARE * _tokens(silver) / weighted)
        sources = [
            Portion(len(part), math.ceil(len(part) * repeats * treebank.weight))
            for part, treebank in zip(parts, treebanks, strict=True)
        ]
        copies = round(_AUGMENTED_SHARE * sum(each.draws for each in sources))
        share = min(1, _GENERATED_SHARE * (weighted * repeats + _tokens(silver)) / max(_tokens(generated), 1))
        sources += [
            Portion(len(augmented), copies),
            Portion(len(generated), math.ceil(share * len(generated))),
            Portion(len(silver), len(silver)),
        ]
        examples = encode_examples(gold + augmented + generated + silver, model.processor)
        return Prepared(model, examples, sources)

    def schedule(self, treebanks: Sequence[Treebank], prepared: Prepared) -> Schedule:
        lengths = list(map(len, prepared.examples))
        gold = sum(each.size for each in prepared.sources[: len(treebanks)])
        del lengths[gold : len(lengths) - prepared.sources[-1].size]
        if self._uses_muon and not self.encoder:
            schedule = scaled_schedule(lengths, epochs=12, most_epochs=60, batch_tokens=1200)
            return schedule._replace(learning_rate=6e-3, weight_decay=0.5, bf16=True)
        epochs = 12 if prepared.model.processor.subwords else 25
        schedule = scaled_schedule(lengths, epochs=epochs, most_epochs=80, batch_tokens=500)
        return schedule._replace(bf16=bool(self.encoder))

    @property
    def _uses_muon(self) -> bool:
        """Weights that were trained before are adjusted more gently, by AdamW alone."""
        return self.muon or not (self.base or self.config.get("decoder") == "attention")

    def report(self, treebank: Treebank, prepared: Prepared) -> None:
        processor = prepared.model.processor
        scheme = processor.schemes.index(treebank.scheme) if treebank.scheme in processor.schemes else 0
        for name, sentences in (("train", treebank.sentences), ("dev", treebank.dev)):
            if treebank.labels_only or not (gold := annotate(sentences, processor.normalizer, scheme=scheme)):
                continue
            missed = ", ".join(f"{key} {n:.2%}" for key, n in unrepresentable_share(gold, processor).items())
            say(f"{name}: {sum(map(len, gold)):,} tokens; gold that the labels cannot represent: {missed}")

    def trainer_options(self, treebanks: Sequence[Treebank]) -> dict[str, Any]:
        own = [each for each in treebanks[1:] if not each.labels_only and not scheme_of(each, treebanks)]
        return {
            "eval_dataset": [sentence for each in (treebanks[0], *own) for sentence in each.dev],
            "other_dev": [each for each in treebanks[1:] if each.dev and not any(each is one for one in own)],
            "scored_fields": [KEY] if treebanks[0].labels_only else None,
            "cache": self.cache,
            "muon": self._uses_muon,
        }


def prepare_cats(
    dataset: Treebank | Iterable[Any],
    design: CatsDesign | None = None,
    *,
    labelled: Iterable[Sentence] = (),
    language: str | None = None,
    augment: bool = True,
    seed: int = 1,
) -> Prepared:
    """A CATS model whose vocabularies suit `dataset`, and its examples.

    Args:
        dataset: a `Treebank`, a list of them, or the sentences, documents or rows of one. Of a loader's
            splits, it takes `train`.
        design: the model's options.
        labelled: sentences that another model has labelled.
        language: an ISO 639 code. By default it is that of the treebanks, or else that of the base.
        augment: False leaves out the changed copies of the sentences.
        seed: that of the new weights and of the copies.
    """
    design = design or CatsDesign()
    design = replace(design, labelled=[*design.labelled, labelled], augment=augment and design.augment)
    dataset = dataset.get("train", ()) if isinstance(dataset, Mapping) else dataset
    items = [dataset] if isinstance(dataset, Treebank) else list(dataset)
    treebanks = [each for each in items if isinstance(each, Treebank)]
    if rest := [each for each in items if not isinstance(each, Treebank)]:
        # NEMO's rows only add entities to a base or a treebank. Alone, they teach their words too.
        treebanks.append(Treebank(rest if design.base or treebanks else as_sentences(rest)))
    design = design.checked()
    return design.prepare(*design.mix(treebanks, language), seed)


def _tokens(sentences: Iterable[Annotated]) -> int:
    return sum(map(len, sentences))


def _annotate_files(
    files: Iterable[Iterable[Any]], normalizer: Normalizer, schemes: Sequence[str], scheme: str | None = None
) -> list[Annotated]:
    """One file at a time, as millions of words take far less memory once they are annotated."""
    if scheme not in (None, *schemes):
        raise HfMrlError(f"no treebank has the scheme {scheme!r}; they have {', '.join(schemes)}")
    found, known = [], [Annotator(normalizer, scheme=place) for place in range(len(schemes))]
    for sentences in filter(None, map(as_sentences, files)):
        name = scheme or (sentences[0].comment("model") or "").rpartition("@")[0].partition("+")[2]
        found += known[schemes.index(name) if name in schemes else 0](sentences)
    return found


def _augment(treebank: Treebank, normalizer: Normalizer, seed: int) -> Iterator[Sentence]:
    augment, generator = Augmenter(treebank.sentences, normalizer), random.Random(seed)
    copies = range(math.ceil(_AUGMENTED_COPIES * min(treebank.weight, 1)))
    return filter(None, (augment(each, generator) for _ in copies for each in treebank.sentences))


def _fragments(sentences: Sequence[Annotated], seed: int) -> list[Annotated]:
    """A few tokens with the labels that they had in context, so that a query is read as a text would be."""
    draw = random.Random(seed).randrange
    starts = [(each, draw(len(each))) for each in sentences[::_SENTENCES_A_FRAGMENT]]
    return [each[start : start + 1 + draw(_LONGEST_FRAGMENT)] for each, start in starts]
