"""The head for named entities, and for any other column of BIO or BIOSE labels."""

from collections.abc import Iterable, Mapping, Sequence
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
    owners_of,
    positions,
    ranges,
    starts_of,
    window_batches,
)
from hf_mrl.runtime.backend import Backend

_PLACES = "BIES"
_AS_BIO = {"S-": "B-", "E-": "I-"}


class EntityHead(SentenceHead):
    """Scores BIOSE labels, and takes the likeliest sequence in which every mention opens and closes.

    `written` has, for each key of `Word.labels`, how its gold writes "outside" and then B, I, E and S of each
    category.
    """

    name = "recognizer"

    def __init__(self, written: dict[str, list[str]]) -> None:
        self.written = dict(sorted(written.items()))
        self._biose = {key: _biose(label[2:] for label in each[1::4]) for key, each in self.written.items()}
        self._follows = {key: _may_follow(labels) for key, labels in self._biose.items()}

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
            key: np.array(written, object)[best_labels(scores, lengths, self._follows[key])].tolist()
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


def best_labels(scores: Array, lengths: Array, follows: Array) -> Array:
    """The likeliest labels in which each `follows` the one before it, with label 0 around each sentence.

    `scores` is (words, labels). Only a sentence whose best labels do not fit together needs a search.
    """
    best, starts = scores.argmax(axis=1), starts_of(lengths)
    previous, lasts = np.concatenate([[0], best[:-1]]), starts + lengths - 1
    previous[starts] = 0
    fits = follows[previous, best]
    fits[lasts] &= follows[best[lasts], 0]
    if fits.all():
        return best
    costs = np.where(follows, 0, -np.inf)
    for sentence in np.unique(owners_of(lengths)[~fits]):
        words = slice(starts[sentence], starts[sentence] + lengths[sentence])
        best[words] = _viterbi(scores[words], costs)
    return best


def _viterbi(scores: Array, costs: Array) -> list[int]:
    totals = np.empty(scores.shape)
    totals[0] = scores[0] + costs[0]
    for word in range(1, len(scores)):
        totals[word] = scores[word] + (totals[word - 1][:, None] + costs).max(axis=0)
    path = [0]
    for row in totals[::-1]:
        path.append(int((row + costs[:, path[-1]]).argmax()))
    return path[:0:-1]


def _biose(categories: Iterable[str]) -> list[str]:
    return ["", *(f"{place}-{category}" for category in categories for place in _PLACES)]


def _may_follow(labels: Sequence[str]) -> Array:
    """(earlier, later): the category that the one leaves open must be that which the other goes on with."""
    left_open = np.array([label[2:] if label[:1] in ("B", "I") else "" for label in labels])
    continued = np.array([label[2:] if label[:1] in ("I", "E") else "" for label in labels])
    return left_open[:, None] == continued
