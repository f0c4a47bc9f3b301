"""The CATS paper's systems: what each is made of, and tokens and words as their inputs and symbols."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from hf_mrl.documents import Sentence, Word
from hf_mrl.models.processing import MrlProcessor
from hf_mrl.nn.characters import LONGEST_TOKEN, UNKNOWN, shorten
from hf_mrl.nn.ragged import MISSING, Array, Arrays, padded
from hf_mrl.nn.subwords import Subwords
from hf_mrl.text.splitter import Splitter
from hf_mrl.text.token_kinds import Scripts

MBERT = "google-bert/bert-base-multilingual-cased"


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


UPOS = "upos"


class PaperCatsProcessor(MrlProcessor):
    """`classes` are the values of the `column` that the system labels: "upos", a MISC key, or none."""

    model_type = "paper-cats"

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

    def pieces(self, sentences: Sequence[Sequence[str]]) -> Arrays:
        assert self.subwords is not None
        return self.subwords.encode_sentences(sentences)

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
        names = ("characters", "column", "classes", "vector_words")
        return {name: getattr(self, name) for name in names} | {"subwords": self.subwords is not None}

    @classmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: Path) -> Self:
        return cls(
            splitter,
            characters=vocabulary["characters"],
            column=vocabulary["column"],
            classes=vocabulary["classes"],
            vector_words=vocabulary["vector_words"],
            subwords=Subwords.load(folder) if vocabulary["subwords"] else None,
        )


def _label(word: Word, column: str) -> str | None:
    """None where the gold is missing. A word without a MISC label has the empty one."""
    return word.upos if column == UPOS else (word.labels or {}).get(column, "")
