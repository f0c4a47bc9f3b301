"""What training the token taggers needs. They are the baselines that PtrNetMD is compared with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from hf_mrl.documents import Sentence
from hf_mrl.models.papers.tagger_modeling import TokenTagger
from hf_mrl.models.papers.tagger_processor import Example, TokenTaggerProcessor, tagged_tokens, unsplit_words
from hf_mrl.models.predictions import Placer, Predictions
from hf_mrl.nn.ragged import lengths_of
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.design import Design, Prepared, Schedule, read_vectors, sentences_of
from hf_mrl.training.trainer import MrlTrainer
from hf_mrl.training.treebank import Treebank

_BATCH_TOKENS = 500


class _Collator:
    def __init__(self, processor: TokenTaggerProcessor, examples: Sequence[Example]) -> None:
        self.processor = processor
        tokens = processor.normalizer.normalize_all([text for text, _ in chain(*examples)])
        self.rarities = processor.characters.rarities(Counter(tokens))

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        texts, multitags = zip(*chain(*examples), strict=True)
        batch = self.processor.encode(texts, lengths_of(examples))
        batch["tokens"]["rarities"] = self.rarities[batch["tokens"]["strings"]]
        return batch | {"gold": self.processor.targets(multitags)}


class TokenTaggerTrainer(MrlTrainer):
    """`train_dataset` holds `tagged_tokens`, and `eval_dataset` gold sentences."""

    def make_collator(self) -> _Collator:
        return _Collator(self.processing_class, self.train_dataset)

    def analyze_dev(self, dataset: Sequence[Sentence]) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        """The gold loses the forms of its split tokens too, so that only tags are compared."""
        examples = list(map(tagged_tokens, dataset))
        texts = [[text for text, _ in example] for example in examples]
        gold = [unsplit_words(*each) for each in chain(*examples)]
        sides = Placer(Predictions(gold, [1.0] * len(gold))), Placer(self.model.predictor().predict(texts))
        theirs, ours = (
            [Sentence(None, 0, 0, place(each, [0] * len(each)).unpacked()) for each in texts]
            for place in sides
        )
        return theirs, ours


@dataclass(kw_only=True)
class TokenTaggerDesign(Design):
    """`vectors` is a fastText file of word vectors."""

    model_class = TokenTagger
    trainer_class = TokenTaggerTrainer
    vectors_weight = "vectors.weight"

    vectors: Path | None = None

    def fit(self, treebanks: Sequence[Treebank], splitter: Splitter, seed: int) -> Prepared:
        train = list(map(tagged_tokens, sentences_of(treebanks)))
        texts = splitter.normalizer.normalize_all([text for text, _ in chain(*train)])
        words, vectors = read_vectors(self.vectors, texts)
        return Prepared(self.new_model(TokenTaggerProcessor.fit(train, splitter, words), vectors), train)

    def schedule(self, treebanks: Sequence[Treebank], prepared: Prepared) -> Schedule:
        size = _BATCH_TOKENS * len(prepared.examples) // sum(map(len, prepared.examples))
        return Schedule(epochs=25, batch_size=max(size, 1), learning_rate=2e-3)
