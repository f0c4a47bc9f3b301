"""What a head must do, in training and in prediction."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from hf_mrl.heads.edits import Layout
from hf_mrl.heads.gold import AnnotatedToken, GoldBatch, Target, TrainingText
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import Array, Arrays
from hf_mrl.runtime.backend import Backend

# Homographs and slips make even two halves of one treebank disagree on a few lemmas.
_LEAST_AGREEMENT = 0.9


class Rows(NamedTuple):
    """What a weight is for, whatever its name, and for each row the keys that it answers to, best first."""

    role: Hashable
    keys: Sequence[Sequence[Hashable]]


class Head(ABC):
    """Owns the vocabulary, targets, loss, decoding and export of some of a word's fields.

    `name` is that of its network in the model, and of its stage in a backend. The network is a torch module
    with two more methods. Both take `seen`, a dict of what the model has computed so far, and the `targets`:

    - `loss(seen, **targets)` gives the summed loss.
    - `stages(seen, **targets)` gives sample inputs for each method to export, such as `forward`.

    `seen` has the characters' `states`, the tokens' `context`, and the `words` of `word_inputs`. After the
    tags it has the words' states as `hidden`, and each sentence's number of words as `lengths`.
    """

    name: ClassVar[str]
    # The place of the scheme in which it answers, among those that its model learned.
    scheme = 0

    @classmethod
    @abstractmethod
    def fit(cls, text: TrainingText) -> Self | None:
        """The head with the vocabulary that `text` needs, or None if `text` cannot teach it."""

    @classmethod
    @abstractmethod
    def from_dict(cls, vocabulary: Mapping[str, Any], characters: CharacterVocabulary) -> Self | None:
        """The head that a checkpoint's whole `vocabulary` holds, if any."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Its entries of that vocabulary."""

    @classmethod
    @abstractmethod
    def network(cls, config: Any) -> Any:
        """Its torch module for a `CatsConfig`, or None if that describes a model without the head."""

    @property
    @abstractmethod
    def fields(self) -> tuple[str, ...]:
        """The fields of a word that it fills. Any that `Word` lacks is a key of `Word.labels`."""

    @abstractmethod
    def targets(self, batch: GoldBatch) -> Arrays:
        """The keywords of its network's `loss`. What the gold does not annotate is `MISSING`."""

    def answers(self, token: AnnotatedToken, layout: Layout) -> list[int]:
        """What `targets` needs of each distinct token, worked out once and kept in `Target.answers`."""
        return []

    def misses(self, target: Target) -> Iterable[str]:
        """The field of each gold value that it could never write."""
        return ()

    def inherit(self, base: Self) -> Self:
        """For fine-tuning: this head, and what fits its treebank of the `base` model's."""
        return self

    def rows(self) -> dict[str, Rows]:
        """For fine-tuning: the weights that have a row for each item of its vocabulary."""
        return {}


class SentenceHead(Head):
    """Runs after tagging, on whole sentences. Its network is built from `config.heads[name]`."""

    @abstractmethod
    def sizes(self) -> dict[str, Any]:
        """What `config.heads[name]` holds."""

    @abstractmethod
    def decode(self, backend: Backend, hidden: Array, lengths: Array) -> dict[str, list[Any]]:
        """For each of its fields, a value for each word.

        Args:
            hidden: the words' states, (words, word_size), with the sentences end to end.
            lengths: each sentence's number of words, which has no bound.
        """


def layer_rows(layer: str, role: str, keys: Iterable[Any]) -> dict[str, Rows]:
    """A layer's weight and bias, with one key or a list of them for each row."""
    listed = [key if isinstance(key, list) else [key] for key in keys]
    return {f"{layer}.{kind}": Rows((role, kind), listed) for kind in ("weight", "bias")}


def label_pieces(labels: Iterable[str | None]) -> set[str]:
    """A small treebank lacks most bundles of features, but it shows the pieces that they are made of."""
    return {piece for label in labels for piece in (label or "").split("|")}


def foreign_labels(labels: Sequence[str], used: Iterable[tuple[int, str | None]]) -> list[list[int]]:
    """For each scheme, the ids of the labels that have a piece which only other schemes use.

    `used` pairs schemes with their gold labels. One that has none, such as a corpus of names, bars none.
    """
    pieces: dict[int, set[str]] = {}
    for scheme, label in set(used):
        pieces.setdefault(scheme, set()).update(label_pieces([label] if label is not None else []))
    own = [pieces.get(scheme) for scheme in range(max(pieces, default=0) + 1)]
    barred = [
        [id for id, label in enumerate(labels) if each and not label_pieces([label]) <= each] for each in own
    ]
    return barred if len(own) > 1 else []


def bar(scores: Array, foreign: Sequence[list[int]], scheme: int) -> Array:
    """`scores`, (words, labels), in which no label that is `foreign` to the scheme can win."""
    if scheme < len(foreign):
        scores[:, foreign[scheme]] = -np.inf
    return scores


def lemmas_agree(old: Mapping[Any, str | None], new: Mapping[Any, str | None]) -> bool:
    same = [old[key] == new[key] for key in old.keys() & new.keys()]
    return bool(same) and sum(same) >= _LEAST_AGREEMENT * len(same)
