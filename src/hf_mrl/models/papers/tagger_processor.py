"""The token taggers without torch: their vocabularies, inputs and targets, and their prediction function."""

from collections.abc import Sequence
from itertools import chain, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np

from hf_mrl.documents import Sentence
from hf_mrl.errors import HfMrlError
from hf_mrl.models.predictions import Analysis, GivenWords, PredictedWord, Predictions, doubt_foreign
from hf_mrl.models.processing import MrlProcessor
from hf_mrl.nn.characters import CharacterVocabulary, shorten
from hf_mrl.nn.ragged import MISSING, Array, Arrays, distinct, map_windows, positions
from hf_mrl.runtime.backend import Backend, unnest
from hf_mrl.text.splitter import Splitter

# The id that ends a token's tags, and that its decoder starts from.
END = 0
UNKNOWN_FORM = "_"
_MOST_STRINGS = 16_000

MultiTag = tuple[str, ...]
# Each token of a sentence, with its words' tags.
Example = list[tuple[str, MultiTag]]


def tagged_tokens(sentence: Sentence) -> Example:
    return [(token.text, tuple(word.upos or "X" for word in token.words)) for token in sentence.tokens]


class TokenTaggerProcessor(MrlProcessor):
    """`multitags` are the tag sequences of the training tokens. `vector_words` have pretrained vectors."""

    model_type = "token-tagger"
    fields = ("upos",)
    saved_as_is = ("multitags", "vector_words")

    def __init__(
        self,
        splitter: Splitter,
        *,
        characters: CharacterVocabulary,
        multitags: Sequence[Sequence[str]],
        vector_words: Sequence[str] = (),
    ) -> None:
        super().__init__(splitter)
        self.scripts = characters.scripts
        self.characters, self.vector_words = characters, list(vector_words)
        self.multitags = [tuple(each) for each in multitags]
        self.tags = ["", *sorted(set(chain.from_iterable(multitags)))]
        self._vector_ids = {word: index for index, word in enumerate(vector_words, 1)}
        self._multitag_ids = {each: index for index, each in enumerate(self.multitags)}
        longest = max(map(len, self.multitags))
        self._tag_ids = np.array(
            [[*map(self.tags.index, each), END] + [MISSING] * (longest - len(each)) for each in multitags]
        )

    @classmethod
    def fit(cls, examples: Sequence[Example], splitter: Splitter, vector_words: Sequence[str] = ()) -> Self:
        texts, multitags = zip(*chain.from_iterable(examples), strict=True)
        tokens = ((text, (), 1) for text in splitter.normalizer.normalize_all(texts))
        characters = CharacterVocabulary.fit(tokens, splitter.normalizer, most_strings=_MOST_STRINGS)
        return cls(
            splitter, characters=characters, multitags=sorted(set(multitags)), vector_words=vector_words
        )

    def model_sizes(self) -> dict[str, Any]:
        return {
            "num_characters": len(self.characters.characters) + 1,
            "num_strings": len(self.characters.strings) + 1,
            "num_vectors": len(self.vector_words),
            "num_tags": len(self.tags),
            "num_multitags": len(self.multitags),
            "most_tags": self._tag_ids.shape[1] - 1,
        }

    def encode(self, texts: Sequence[str], lengths: Array) -> dict[str, Arrays]:
        """The inputs for sentences of `lengths` tokens, which lie end to end."""
        written, types = distinct(texts)
        tokens = self.normalizer.normalize_all(written)
        vectors = np.array([self._vector_ids.get(token, 0) for token in tokens])
        return {
            "tokens": self.characters.encode(list(map(shorten, tokens))),
            "sentences": {"types": types, "vectors": vectors[types], **positions(lengths)},
        }

    def targets(self, multitags: Sequence[MultiTag]) -> Arrays:
        """Each token's `multitags` id, and the ids of its `tags`, ended and padded."""
        ids = np.array([self._multitag_ids[each] for each in multitags])
        return {"multitags": ids, "tags": self._tag_ids[ids]}

    def save_vocabulary(self, folder: Path) -> dict[str, Any]:
        return self.characters.to_dict()

    @classmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: Path) -> Self:
        characters = CharacterVocabulary.from_dict(vocabulary, splitter.normalizer)
        return cls.restore(vocabulary, splitter, characters=characters)


class TokenTaggerPredictor:
    """A token's score is the calibrated probability that all its tags are right."""

    def __init__(self, processor: TokenTaggerProcessor, backend: Backend, *, decoder: str) -> None:
        self.processor, self.backend, self.decoder = processor, backend, decoder

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
    ) -> Predictions:
        if n_best or words:
            lack = "gives no alternatives" if n_best else "cannot tag given words"
            raise HfMrlError(f"a token tagger {lack}; use a CATS or PtrNetMD model")
        analyses, scores = zip(
            *map_windows(self._tag, sentences, tokens=self.backend.batch_tokens), strict=True
        )
        found = Predictions(list(analyses), self.processor.calibration.confidences(np.array(scores)))
        return doubt_foreign(found, sentences, self.processor.scripts)

    def _tag(self, tokens: list[str], sizes: Array) -> list[tuple[Analysis, float]]:
        labels, scores = self.backend.run("tag", **unnest(self.processor.encode(tokens, sizes)))
        return list(
            zip(map(unsplit_words, tokens, map(self._multitag, labels.tolist())), scores, strict=True)
        )

    def _multitag(self, ids: list[int]) -> MultiTag:
        if self.decoder == "multitag":
            return self.processor.multitags[ids[0]]
        return tuple(self.processor.tags[each] for each in takewhile(END.__ne__, ids))


def unsplit_words(text: str, tags: MultiTag) -> Analysis:
    """A word for each tag. Several have no known forms, and the first of them spans the whole token."""
    first = PredictedWord(text, UNKNOWN_FORM if tags[1:] else text, None, tags[0], None, 0, len(text))
    return first, *(first._replace(text="", upos=tag, start=len(text)) for tag in tags[1:])
