"""The head for UPOS, and for features and any other column given UPOS."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from hf_mrl.heads.edits import Layout
from hf_mrl.heads.entities import mention_columns
from hf_mrl.heads.gold import AnnotatedToken, GoldBatch, Target, TrainingText
from hf_mrl.heads.head import Head, Rows, bar, foreign_labels, label_pieces, layer_rows
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import MISSING, Array, Arrays, flatten, regroup, starts_of
from hf_mrl.runtime.backend import Backend

_MOST_LABELS = 20_000
# A word's upos, feats, xpos and other labels. None where the model was not trained on one.
Tags = tuple[str | None, str | None, str | None, dict[str, str] | None]


class TagHead(Head):
    """`labels` has the values of each column, "upos" first, and `foreign` its `foreign_labels`."""

    name = "tagger"

    def __init__(self, labels: dict[str, list[str]], foreign: dict[str, list[list[int]]]) -> None:
        self.labels, self.foreign = labels, foreign
        self._ids = {name: {value: id for id, value in enumerate(values)} for name, values in labels.items()}

    @classmethod
    def fit(cls, text: TrainingText) -> Self:
        """The values of UPOS, and of each other column that the gold fills, but not with mentions."""
        gold = [word for token in text.gold for word in token.words]
        columns = {"upos", "feats", "xpos", *(name for word in gold for name, _ in word.labels)}
        columns -= mention_columns(text.plans).keys()
        kinds = dict.fromkeys(w._replace(form="", lemma=None) for token in text.plans for w in token.words)
        labels = {"upos": [""]}
        for name in sorted(name for name in columns if any(word.label(name) for word in gold)):
            values = Counter(value for word in kinds if (value := word.label(name)) is not None)
            labels[name] = [value for value, _ in values.most_common(_MOST_LABELS)]
        # A scheme's augmented and model-labelled text shows it too.
        used = {(token.scheme, w._replace(form="", lemma=None)) for token in text.plans for w in token.words}
        foreign = {
            name: foreign_labels(labels[name], ((at, w.label(name)) for at, w in used)) for name in labels
        }
        return cls(labels, {name: ids for name, ids in foreign.items() if ids})

    @classmethod
    def from_dict(cls, vocabulary: Mapping[str, Any], characters: CharacterVocabulary) -> Self:
        return cls(vocabulary["labels"], vocabulary.get("foreign_labels", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"labels": self.labels, "foreign_labels": self.foreign}

    @classmethod
    def network(cls, config: Any) -> Any:
        from hf_mrl.heads.tags.network import WordTagger

        return WordTagger(config)

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(name for name, values in self.labels.items() if any(values))

    def answers(self, token: AnnotatedToken, layout: Layout) -> list[int]:
        return [ids.get(w.label(name), MISSING) for w in token.words for name, ids in self._ids.items()]  # type: ignore[arg-type]

    def targets(self, batch: GoldBatch) -> Arrays:
        labels = flatten(target.answers[self.name] for target in batch.targets).reshape(-1, len(self.labels))
        return {"labels": labels.T[:, batch.running]}

    def misses(self, target: Target) -> Iterator[str]:
        for word in target.token.words:
            yield from (name for name, ids in self._ids.items() if word.label(name) not in (None, *ids))

    def inherit(self, base: Self) -> Self:
        """A label of the base stays if the new treebank has all its pieces."""
        labels = {}
        for name, values in self.labels.items():
            pieces = label_pieces(values)
            kept = [label for label in base.labels.get(name, ()) if label_pieces([label]) <= pieces]
            labels[name] = list(dict.fromkeys(values + kept))
        return type(self)(labels, self.foreign)

    def rows(self) -> dict[str, Rows]:
        upos = self.labels["upos"]
        rows = layer_rows("tagger.upos", "upos", upos) | layer_rows("tagger.given_upos", "given upos", upos)
        for index, (name, values) in enumerate(list(self.labels.items())[1:]):
            rows |= layer_rows(f"tagger.columns.{index}", f"column {name}", values)
            rows |= layer_rows(f"tagger.columns.{index}.shared.vectors", f"parts {name}", _parts(values))
        for index, name in enumerate(name for name in self.labels if name in ("upos", "feats")):
            rows |= layer_rows(f"lemmatizer.tags.{index}.vectors", f"lemma {name}", _parts(self.labels[name]))
        return rows

    def score(self, backend: Backend, **inputs: Array) -> tuple[Array, Array]:
        """The words' states, and the log-probabilities of their UPOS."""
        hidden, scores = backend.run(self.name, **inputs)
        return hidden, self._bar(scores, "upos")

    def best(self, scores: Array, counts: Array) -> tuple[Array, Array]:
        """Each word's UPOS, and the log-probability of all those of each token, of `counts` words."""
        upos = scores.argmax(axis=1)
        return upos, np.add.reduceat(scores[np.arange(len(upos)), upos], starts_of(counts))

    def ranked(
        self, scores: Array, counts: Array, priors: Sequence[float], count: int
    ) -> Iterator[list[tuple[float, tuple[int, ...]]]]:
        """Each token's `count` likeliest sequences of UPOS, with its prior added to their scores."""
        tags = (-scores).argsort(axis=1)[:, :count]
        options = list(zip(np.take_along_axis(scores, tags, axis=1).tolist(), tags.tolist(), strict=True))
        for prior, words in zip(priors, regroup(options, counts), strict=True):
            paths: list[tuple[float, tuple[int, ...]]] = [(prior, ())]
            for word in words:
                longer = [
                    (total + score, (*path, tag))
                    for total, path in paths
                    for score, tag in zip(*word, strict=True)
                    if score > -np.inf
                ]
                paths = sorted(longer, reverse=True)[:count]
            yield paths

    def describe(self, backend: Backend, hidden: Array, upos: Array) -> Array:
        """The ids of every column, (columns, words), for words with these states and UPOS."""
        others = backend.run("tagger.describe", hidden=hidden, upos=upos) if len(self.labels) > 1 else []
        barred = map(self._bar, others, list(self.labels)[1:])
        return np.stack([upos, *(scores.argmax(axis=1) for scores in barred)])

    def _bar(self, scores: Array, column: str) -> Array:
        return bar(scores, self.foreign.get(column, ()), self.scheme)

    def read(self, ids: Array) -> list[Tags]:
        """The values behind `describe`'s ids."""
        values = {
            name: [labels[id] for id in row]
            for (name, labels), row in zip(self.labels.items(), ids.tolist(), strict=True)
        }
        absent: list[Any] = [None] * ids.shape[1]
        upos = values.pop("upos")
        xpos = [each or None for each in values.pop("xpos", absent)]
        columns = [upos if upos[0] else absent, values.pop("feats", absent), xpos]
        extra = [
            {name: value for name, value in zip(values, row, strict=True) if value} or None
            for row in zip(*values.values(), strict=True)
        ]
        return list(zip(*columns, extra or absent, strict=True))


def _parts(labels: Iterable[str]) -> list[str | None]:
    """In the order of `LabelVectors`."""
    return [None, *dict.fromkeys(part for label in labels for part in label.split("|"))]
