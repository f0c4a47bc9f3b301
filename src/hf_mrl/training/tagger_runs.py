"""Training the token taggers that PtrNetMD is compared with."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from transformers import set_seed

from hf_mrl.documents import Sentence
from hf_mrl.models.papers.tagger_modeling import TokenTagger, TokenTaggerConfig
from hf_mrl.models.papers.tagger_processor import Example, TokenTaggerProcessor, tagged_tokens, unsplit_words
from hf_mrl.models.predictions import Placer, Predictions
from hf_mrl.nn.ragged import lengths_of
from hf_mrl.nn.word_vectors import read_word_vectors
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter
from hf_mrl.training.cats_runs import CatsData
from hf_mrl.training.runs import check_output, choose_language, run_training, training_arguments
from hf_mrl.training.settings import RunSettings
from hf_mrl.training.trainer import MrlTrainer

_BATCH_TOKENS = 500


class TokenTaggerTrainer(MrlTrainer):
    """Both datasets hold `tagged_tokens` of gold sentences."""

    def __init__(
        self, model: Any, args: Any, *, train_dataset: Any, processing_class: Any, **kwargs: Any
    ) -> None:
        collator = _Collator(processing_class, train_dataset)
        kwargs |= {"train_dataset": train_dataset, "processing_class": processing_class}
        super().__init__(model, args, data_collator=collator, **kwargs)

    def analyze_dev(self, dataset: Sequence[Example]) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        """The gold loses the forms of its split tokens too, so that only tags are compared."""
        texts = [[text for text, _ in example] for example in dataset]
        gold = [unsplit_words(*each) for each in chain(*dataset)]
        sides = Placer(Predictions(gold, [1.0] * len(gold))), Placer(self.model.predictor().predict(texts))
        theirs, ours = (
            [Sentence(None, 0, 0, place(each, [0] * len(each))) for each in texts] for place in sides
        )
        return theirs, ours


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


def train_tagger(
    data: CatsData, settings: RunSettings, *, config: dict[str, Any], vectors: Path | None = None
) -> dict[str, float]:
    """`config` holds arguments of `TokenTaggerConfig`."""
    check_output(settings)
    TokenTaggerConfig(**config)
    sentences, dev = data.read_gold()
    train = list(map(tagged_tokens, sentences))
    texts = [text for text, _ in chain(*train)]
    normalizer = Normalizer(choose_language(settings.stated_language(data.train)))
    words, matrix = (
        read_word_vectors(vectors, set(normalizer.normalize_all(texts))) if vectors else ([], None)
    )
    processor = TokenTaggerProcessor.fit(train, Splitter.fit(sentences, normalizer), words)
    set_seed(settings.seed)
    size = {} if matrix is None else {"vector_size": matrix.shape[1]}
    model = TokenTagger(TokenTaggerConfig(**(config | processor.model_sizes() | size)))
    if matrix is not None:
        model.vectors.weight.data[1:] = torch.from_numpy(matrix)
    batch_size = max(_BATCH_TOKENS * len(train) // len(texts), 1)
    trainer = TokenTaggerTrainer(
        model,
        training_arguments(settings, epochs=25, batch_size=batch_size, learning_rate=2e-3),
        train_dataset=train,
        eval_dataset=list(map(tagged_tokens, dev)),
        processing_class=processor,
        minutes=settings.minutes,
    )
    return run_training(trainer, settings, treebank=data.train[0].name.partition(".")[0])
