"""The head for named entities, and for any other column of BIO or BIOSE labels."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np

from hf_mrl.documents.entities import is_label, mention_labels, read_mentions
from hf_mrl.heads.gold import AnnotatedToken, GoldBatch, TrainingText
from hf_mrl.heads.head import Rows, SentenceHead, layer_rows
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import (
    MISSING,
    Array,
    Arrays,
    lengths_of,
    positions,
    ranges,
    starts_of,
    window_batches,
)
from hf_mrl.runtime.backend import Backend

_PLACES = "BIES"
_AS_BIO = {"S-": "B-", "E-": "I-"}
# A mention raises the expected F1 if its probability is above half of that F1.
_LEAST_SCORE = math.log(0.35)


class EntityHead(SentenceHead):
    """Scores BIOSE labels, and keeps the mentions whose labels are all likely enough.

    `written` has, for each key of `Word.labels`, how its gold writes "outside" and then B, I, E and S of each
    category.
    """

    name = "recognizer"

    def __init__(self, written: dict[str, list[str]]) -> None:
        self.written = dict(sorted(written.items()))
        self._biose = {key: _biose(label[2:] for label in each[1::4]) for key, each in self.written.items()}

    @classmethod
    def fit(cls, text: TrainingText) -> Self | None:
        written, gold = {}, mention_columns(text.gold)
        for key, values in mention_columns(text.plans).items():
            labels = _biose(sorted({name for value in values for name, _ in read_mentions([value])}))[1:]
            if not any(value.startswith(tuple(_AS_BIO)) for value in values):
                labels = [_AS_BIO.get(label[:2], label[:2]) + label[2:] for label in labels]
            written[key] = ["O" if "O" in gold.get(key, values) else "", *labels]
        return cls(written) if written else None

    @classmethod
    def from_dict(cls, vocabulary: Mapping[str, Any], characters: CharacterVocabulary) -> Self | None:
        return cls(vocabulary["mentions"]) if "mentions" in vocabulary else None

    def to_dict(self) -> dict[str, Any]:
        return {"mentions": self.written}

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(self.written)

    def sizes(self) -> dict[str, Any]:
        return {"labels": list(map(len, self.written.values()))}

    @classmethod
    def network(cls, config: Any) -> Any:
        from hf_mrl.heads.entities.network import Recognizer

        return Recognizer(config, **config.heads[cls.name]) if cls.name in config.heads else None

    def targets(self, batch: GoldBatch) -> Arrays:
        """Of the sentences that have labels."""
        sentences = [[word for target in each for word in target.token.words] for each in batch.examples]
        lengths, labelled = lengths_of(sentences), np.array([any(w.labels for w in s) for s in sentences])
        labelled[0] |= not labelled.any()  # Every batch has a loss, even if it is zero.
        kept = [sentences[place] for place in labelled.nonzero()[0]]
        labels = [
            list(chain.from_iterable(self._ids([word.label(key) for word in each], key) for each in kept))
            for key in self.written
        ]
        words = ranges(starts_of(lengths)[labelled], lengths[labelled])
        return {"words": words, "labels": np.array(labels), **positions(lengths[labelled])}

    def _ids(self, gold: Sequence[str | None], key: str) -> list[int]:
        """A word that is not annotated does not end the mention around it."""
        known = [label for label in gold if label is not None]
        labels, biose = iter(mention_labels(read_mentions(known), len(known))), self._biose[key]
        found = (None if label is None else next(labels) for label in gold)
        return [biose.index(label) if label in biose else MISSING for label in found]

    def rows(self) -> dict[str, Rows]:
        layers = (
            layer_rows(f"{self.name}.columns.{place}", f"mentions {key}", labels)
            for place, (key, labels) in enumerate(self._biose.items())
        )
        return {name: rows for layer in layers for name, rows in layer.items()}

    def decode(self, backend: Backend, hidden: Array, lengths: Array) -> dict[str, list[Any]]:
        columns = [np.empty((len(hidden), len(each)), np.float32) for each in self.written.values()]
        for reads, sizes, rows, places in window_batches(lengths, tokens=backend.batch_tokens):
            found = backend.run(self.name, hidden=hidden[reads], **positions(sizes))
            for scores, some in zip(columns, found, strict=True):
                scores[places] = some[rows]
        return {
            key: np.array(written, object)[best_labels(scores, lengths)].tolist()
            for (key, written), scores in zip(self.written.items(), columns, strict=True)
        }


def mention_columns(tokens: Iterable[AnnotatedToken]) -> dict[str, set[str]]:
    """The values of each key of `Word.labels` that holds mentions and nothing else."""
    columns: dict[str, set[str]] = {}
    for key, value in {pair for token in tokens for word in token.words for pair in word.labels}:
        columns.setdefault(key, set()).add(value)
    return {
        key: values
        for key, values in columns.items()
        if values - {"", "O"} and all(map(is_label, values - {""}))
    }


def best_labels(scores: Array, lengths: Array) -> Array:
    """Each word's label, for log-probabilities (words, labels). Of overlapping mentions the likelier wins."""
    best = [0] * len(scores)
    for _, start, end, category in sorted(_likely_mentions(scores, lengths), reverse=True):
        if not any(best[start:end]):
            begin, inside, last, single = range(4 * category + 1, 4 * category + 5)
            best[start:end] = [begin, *[inside] * (end - start - 2), last] if end - start > 1 else [single]
    return np.array(best, np.int64)


def _likely_mentions(scores: Array, lengths: Array) -> Iterator[tuple[float, int, int, int]]:
    """The score, start, end and category of each. A mention is as likely as its least likely label."""
    words, labels = np.nonzero(scores[:, 1:] > _LEAST_SCORE)
    firsts = set(starts_of(lengths).tolist())
    # For a word and a category, the score and start of the best mention that it could go on with.
    unfinished: dict[tuple[int, int], tuple[float, int]] = {}
    for word, label, score in zip(
        words.tolist(), labels.tolist(), scores[words, labels + 1].tolist(), strict=True
    ):
        category, place = label // 4, _PLACES[label % 4]
        so_far = (score, word) if place in "BS" else unfinished.get((word, category))
        if so_far is None:
            continue
        score, start = min(score, so_far[0]), so_far[1]
        if place in "ES":
            yield score, start, word + 1, category
        elif word + 1 not in firsts:
            key = word + 1, category
            unfinished[key] = max((score, start), unfinished.get(key, (score, start)))


def _biose(categories: Iterable[str]) -> list[str]:
    return ["", *(f"{place}-{category}" for category in categories for place in _PLACES)]
