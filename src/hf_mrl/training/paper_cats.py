"""What training the systems of the CATS paper needs, with the paper's schedules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

from hf_mrl.documents import Sentence, Token
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.models.papers.cats_modeling import PaperCats
from hf_mrl.models.papers.cats_processor import MBERT, SYSTEMS, UPOS, Contexts, PaperCatsProcessor, System
from hf_mrl.models.predictions import Placer
from hf_mrl.nn.ragged import cut_windows
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.design import Design, Prepared, Schedule, read_vectors, sentences_of
from hf_mrl.training.trainer import MrlTrainer
from hf_mrl.training.treebank import Treebank

_BATCH_TOKENS = 128

Example = list[Token]


class PaperCatsTrainer(MrlTrainer):
    """`eval_dataset` holds gold sentences. The classifier is given their words."""

    def make_collator(self) -> Callable[[list[Example]], dict[str, Any]]:
        contexts = self.model.predictor().contexts
        contexts(list(map(_texts, self.train_dataset)))  # Fills the cache in full batches.
        return partial(_collate, contexts)

    def analyze_dev(self, dataset: Sequence[Sentence]) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        given = [[word.form for word in token.words] for each in dataset for token in each.tokens]
        texts, words = [_texts(each.tokens) for each in dataset], None if self.model.system.decoder else given
        return dataset, Placer(self.model.predictor().predict(texts, words=words)).like(dataset)


@dataclass(kw_only=True)
class PaperCatsDesign(Design):
    """The options of one of the paper's systems.

    Args:
        system: a name in `SYSTEMS`.
        label: a MISC key to learn instead of UPOS.
        vectors: a fastText file of word vectors.
        encoder: a Hub id or a folder, in place of multilingual BERT.
        cache: a file for a frozen encoder's vectors.
    """

    model_class = PaperCats
    trainer_class = PaperCatsTrainer
    vectors_weight = "context.vectors.weight"

    system: str
    label: str | None = None
    vectors: Path | None = None
    encoder: str | None = None
    cache: Path | None = None

    def checked(self) -> Self:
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
        return super().checked()

    def pretrained_encoder(self) -> str | None:
        return (self.encoder or MBERT) if SYSTEMS[self.system].has_encoder else None

    def fit(self, treebanks: Sequence[Treebank], splitter: Splitter, seed: int) -> Prepared:
        system, train = SYSTEMS[self.system], sentences_of(treebanks)
        column = (self.label or UPOS) if system.labels_words else None
        words, vectors = read_vectors(self.vectors, (token.text for each in train for token in each.tokens))
        processor = PaperCatsProcessor.fit(train, splitter, column, vector_words=words)
        if column and not any(processor.classes):
            raise FileError(treebanks[0].files[0], None, f"no word has a label for {column}")
        model = self.new_model(processor, vectors, system=self.system)
        if system.has_encoder:
            # Half of mBERT is the vectors of pieces, most of which a treebank never uses.
            model.pretrained.transformer.get_input_embeddings().requires_grad_(False)
        model.cache_vectors(self.cache)
        return Prepared(model, [example for sentence in train for example in _examples(sentence, system)])

    def schedule(self, treebanks: Sequence[Treebank], prepared: Prepared) -> Schedule:
        if not SYSTEMS[self.system].decoder:
            return Schedule(epochs=3, batch_size=8, learning_rate=1e-3)
        size = round(_BATCH_TOKENS * len(prepared.examples) / sum(map(len, prepared.examples)))
        return Schedule(epochs=30, batch_size=max(size, 1), learning_rate=1e-3)


def _collate(contexts: Contexts, examples: Sequence[Example]) -> dict[str, Any]:
    processor, tokens = contexts.processor, list(chain.from_iterable(examples))
    return {
        "inputs": contexts(list(map(_texts, examples))),
        "spellings": processor.spell(_texts(tokens)),
        **processor.targets([token.words for token in tokens]),
    }


def _texts(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens]


def _examples(sentence: Sentence, system: System) -> list[Example]:
    tokens = (
        sentence.tokens if system.decoder else [Token(w.form, w.start, w.end, [w]) for w in sentence.words]
    )
    return [tokens[start : start + size] for start, size, _, _ in cut_windows([len(tokens)])]
