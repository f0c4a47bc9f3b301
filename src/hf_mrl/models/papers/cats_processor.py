"""The CATS paper's systems without torch: what each is made of, its inputs and symbols, and prediction."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from hf_mrl.documents import Sentence, Word
from hf_mrl.errors import HfMrlError
from hf_mrl.models.predictions import Analysis, GivenWords, PredictedWord, Predictions, doubt_foreign
from hf_mrl.models.processing import MrlProcessor
from hf_mrl.nn.characters import LONGEST_TOKEN, UNKNOWN, shorten
from hf_mrl.nn.ragged import (
    MISSING,
    Array,
    Arrays,
    lengths_of,
    map_windows,
    owners_of,
    padded,
    regroup,
    starts_of,
)
from hf_mrl.nn.subwords import Subwords
from hf_mrl.runtime.backend import Backend
from hf_mrl.runtime.encoder_vectors import EncoderVectors, Sentences, VectorCache
from hf_mrl.text.alignment import word_spans
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.token_kinds import Scripts

MBERT = "google-bert/bert-base-multilingual-cased"
UPOS = "upos"

# Each word's form and the id of its class.
Words = list[tuple[str, int]]


class System(NamedTuple):
    """`context` is a token's vector: nothing, fastText's, a BiLSTM's over those, or an encoder's.

    `decoder` is what the words are written from. Without one, the system only labels words that it is given.
    """

    context: Literal["zeros", "vectors", "rnn", "frozen encoder", "tuned encoder"]
    decoder: Literal["characters", "vector"] | None = "characters"
    labels_words: bool = False
    reads_sentence: bool = False

    @property
    def has_vectors(self) -> bool:
        return self.context in ("vectors", "rnn")

    @property
    def has_encoder(self) -> bool:
        return self.context.endswith("encoder")


SYSTEMS = {
    "zeros": System("zeros"),
    "fasttext": System("vectors"),
    "rnn": System("rnn"),
    "bert": System("frozen encoder"),
    "bert-decode": System("frozen encoder", "vector"),
    "j-cats": System("frozen encoder", labels_words=True),
    "js-cats": System("frozen encoder", labels_words=True, reads_sentence=True),
    "classifier": System("tuned encoder", None, labels_words=True),
}


class PaperCatsProcessor(MrlProcessor):
    """`classes` are the values of the `column` that the system labels: "upos", a MISC key, or none."""

    model_type = "paper-cats"
    saved_as_is = ("characters", "column", "classes", "vector_words")

    def __init__(
        self,
        splitter: Splitter,
        *,
        characters: str,
        column: str | None = None,
        classes: Sequence[str] = (),
        vector_words: Sequence[str] = (),
        subwords: Subwords | None = None,
    ) -> None:
        super().__init__(splitter)
        self.scripts = Scripts.of_commonest(characters)
        self.characters, self.column, self.classes = characters, column, list(classes)
        self.vector_words, self.subwords = list(vector_words), subwords
        self._character_ids = {character: id for id, character in enumerate(characters, 1)}
        self._class_ids = {value: id for id, value in enumerate(classes)}
        self._vector_ids = {word: id for id, word in enumerate(vector_words, 1)}
        self._space = len(characters) + 1

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], splitter: Splitter, column: str | None, **parts: Any) -> Self:
        words = [word for sentence in sentences for word in sentence.words]
        characters = Counter(chain.from_iterable(word.text + word.form for word in words))
        values = {_label(word, column) for word in words} if column else set()
        return cls(
            splitter,
            characters="".join(character for character, _ in characters.most_common()),
            column=column,
            classes=sorted(value for value in values if value is not None),
            **parts,
        )

    @property
    def fields(self) -> tuple[str, ...]:
        return ("form", self.column) if self.column else ("form",)

    def model_sizes(self) -> dict[str, Any]:
        return {
            "num_characters": self._space,
            "num_vectors": len(self.vector_words),
            "num_classes": len(self.classes),
        }

    def vector_ids(self, tokens: Iterable[str]) -> Array:
        find, lower = self._vector_ids.get, self.normalizer.lower
        return np.array([find(token) or find(lower(token), 0) for token in tokens])

    def can_write(self, token: str) -> bool:
        return len(token) <= LONGEST_TOKEN and UNKNOWN not in self._ids(token)

    def spell(self, tokens: Iterable[str]) -> Array:
        return padded(list(map(self._ids, tokens)))

    def targets(self, tokens: Sequence[Sequence[Word]]) -> Arrays:
        """The `symbols` that write each token's words, and the words' `classes`."""
        rows = [[id for word in words for id in (*self._ids(word.form), self._space)] for words in tokens]
        labels = (self.column and _label(word, self.column) for words in tokens for word in words)
        return {
            "symbols": padded([[*row[:-1], self._space + 1] for row in rows]),
            "classes": np.array([self._class_ids.get(label, MISSING) for label in labels]),  # type: ignore[arg-type]
        }

    def read(self, symbols: Iterable[int]) -> list[str]:
        """A form for each space or end among the symbols. Some may be empty."""
        forms = [""]
        for symbol in symbols:
            if symbol == self._space:
                forms.append("")
            elif UNKNOWN < symbol < self._space:
                forms[-1] += self.characters[symbol - 1]
        return forms

    def _ids(self, text: str) -> list[int]:
        return [self._character_ids.get(character, UNKNOWN) for character in shorten(text)]

    def save_vocabulary(self, folder: Path) -> dict[str, Any]:
        if self.subwords:
            self.subwords.save(folder)
        return {"subwords": self.subwords is not None}

    @classmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: Path) -> Self:
        subwords = Subwords.load(folder) if vocabulary["subwords"] else None
        return cls.restore(vocabulary, splitter, subwords=subwords)


def _label(word: Word, column: str) -> str | None:
    """None, which is masked, where the gold is missing. A word annotated as unlabelled has the empty one."""
    return word.upos if column == UPOS else (word.labels or {}).get(column)


@dataclass
class Contexts:
    system: System
    processor: PaperCatsProcessor
    backend: Backend
    cache: VectorCache | None = None

    def __call__(self, sentences: Sentences) -> Arrays:
        lengths = lengths_of(sentences)
        if not self.system.has_encoder:
            return {"lengths": lengths, "ids": self.processor.vector_ids(chain.from_iterable(sentences))}
        if self.system.context == "tuned encoder":
            return {"lengths": lengths, **self.processor.subwords.encode_sentences(sentences)}
        found = EncoderVectors(self.processor.subwords, self.backend, self.cache)(sentences)
        inputs = {"averages": np.concatenate([each[1:] for each in found])}
        if self.system.reads_sentence:
            inputs["summaries"] = np.stack([each[0] for each in found])[owners_of(lengths)]
        return inputs


class PaperCatsPredictor:
    """A token that is written as one word keeps its own spelling, unless `verbatim` is set."""

    verbatim = False

    def __init__(self, contexts: Contexts) -> None:
        self.contexts, self.processor, self.backend = contexts, contexts.processor, contexts.backend

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
    ) -> Predictions:
        if n_best:
            raise HfMrlError("the paper's systems give no alternatives; a CATS or PtrNetMD model does")
        if words and self.contexts.system.decoder:
            raise HfMrlError("of the paper's systems, only the classifier can tag given words")
        tokens, size = list(chain.from_iterable(sentences)), self.backend.batch_tokens
        if self.contexts.system.decoder:
            labelled, totals = zip(*map_windows(self._decode, sentences, tokens=size), strict=True)
        else:
            words = words or [[token] for token in tokens]
            forms = [list(chain.from_iterable(each)) for each in regroup(words, lengths_of(sentences))]
            scores = np.array(map_windows(self._classify, forms, tokens=size))
            pairs = list(zip(chain.from_iterable(words), scores.argmax(axis=1).tolist(), strict=True))
            labelled = tuple(regroup(pairs, lengths_of(words)))
            totals = tuple(np.add.reduceat(scores.max(axis=1), starts_of(lengths_of(words))))
        confidences = self.processor.calibration.confidences(np.array(totals))
        found = Predictions(list(map(self._words, tokens, labelled)), confidences)
        return doubt_foreign(found, sentences, self.processor.scripts, keep_words=bool(words))

    def _decode(self, tokens: list[str], sizes: Array) -> list[tuple[Words, float]]:
        inputs = self.contexts(regroup(tokens, sizes))
        symbols, totals, classes = self.backend.run(
            "decode", spellings=self.processor.spell(tokens), **inputs
        )
        ids = iter(classes.tolist())
        written = [list(zip(self.processor.read(row), ids, strict=False)) for row in symbols.tolist()]
        return list(zip(map(self._tidy, tokens, written), totals, strict=True))

    def _classify(self, forms: list[str], sizes: Array) -> list[Array]:
        return list(self.backend.run("classify", **self.contexts(regroup(forms, sizes)))[0])

    def _tidy(self, token: str, written: Words) -> Words:
        words = [(form.strip(), id) for form, id in written if form.strip()]
        if self.processor.can_write(token) and len(words) > (0 if self.verbatim else 1):
            return words
        return [(token, written[-1][1])]

    def _words(self, token: str, words: Words) -> Analysis:
        column, found = self.processor.column, []
        for (form, id), (start, end) in zip(
            words, word_spans(token, [each[0] for each in words]), strict=True
        ):
            label = self.processor.classes[id] if column else None
            upos = label if column == UPOS else None
            labels = {column: label} if column and label and not upos else None
            found.append(PredictedWord(token[start:end], form, None, upos, None, start, end, None, labels))
        return tuple(found)
