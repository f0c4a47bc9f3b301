"""The head for dependency trees: each word's head, and its relation to it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
from ufal.chu_liu_edmonds import chu_liu_edmonds

from hf_mrl.heads.gold import GoldBatch, TrainingText
from hf_mrl.heads.head import Rows, SentenceHead, bar, foreign_labels, layer_rows
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import (
    MISSING,
    Array,
    Arrays,
    grid,
    lengths_of,
    owners_of,
    positions,
    ranges,
    starts_of,
)
from hf_mrl.runtime.backend import Backend

ROOT = "root"
# A longer sentence is parsed in pieces, as the time for one grows with the square of its words.
LONGEST_PIECE = 300
# A tree that pays any cost for each root and has only one is the best of those. The search is quicker with
# a small cost, which is mostly enough. The last is more than the scores of any two trees differ by.
_ROOT_COSTS = (1.0, 1e6)


class TreeHead(SentenceHead):
    """A biaffine parser (Dozat and Manning 2017). `relations` are those of words other than the root.

    `foreign` are the `foreign_labels` among them.
    """

    name = "parser"
    fields = ("head", "deprel")

    def __init__(self, relations: Sequence[str], foreign: list[list[int]]) -> None:
        self.relations, self.foreign = list(relations), foreign
        self._ids = {relation: id for id, relation in enumerate(relations)}

    @classmethod
    def fit(cls, text: TrainingText) -> Self | None:
        used = {
            (sentence[0].scheme, arc[1] or "dep")
            for sentence in text.sentences
            for arc in chain.from_iterable(sentence.arcs)
            if arc and arc[0] and arc[1] != ROOT
        }
        relations = sorted({relation for _, relation in used})
        return cls(relations, foreign_labels(relations, used)) if relations else None

    @classmethod
    def from_dict(cls, vocabulary: Mapping[str, Any], characters: CharacterVocabulary) -> Self | None:
        return (
            cls(vocabulary["relations"], vocabulary["foreign_relations"])
            if "relations" in vocabulary
            else None
        )

    def to_dict(self) -> dict[str, Any]:
        return {"relations": self.relations, "foreign_relations": self.foreign}

    def sizes(self) -> dict[str, Any]:
        return {"relations": len(self.relations)}

    @classmethod
    def network(cls, config: Any) -> Any:
        from hf_mrl.heads.trees.network import Parser

        return Parser(config, **config.heads[cls.name]) if cls.name in config.heads else None

    def targets(self, batch: GoldBatch) -> Arrays:
        """Of the sentences that have arcs. An arc that leaves its window or its fragment is masked."""
        sentences = [list(chain.from_iterable(example.arcs)) for example in batch.examples]
        lengths, parsed = lengths_of(sentences), np.array(list(map(any, sentences)))
        parsed[0] |= not parsed.any()  # Every batch has a loss, even if it is zero.
        arcs = [
            arc or (0, None) for each, kept in zip(sentences, parsed, strict=True) if kept for arc in each
        ]
        words, lengths = ranges(starts_of(lengths)[parsed], lengths[parsed]), lengths[parsed]
        distances, places = np.array([arc[0] for arc in arcs]), positions(lengths)
        known = np.array([arc != (0, None) for arc in arcs])
        known &= (-places["before"] <= distances) & (distances <= places["after"])
        relations = np.array([self._ids.get(arc[1] or "", MISSING) for arc in arcs])
        return {
            "words": words,
            "columns": np.where(known, places["before"] + distances, MISSING),
            "heads": np.arange(len(arcs)) + distances * known,
            "relations": np.where(known & (distances != 0), relations, MISSING),
            **grid(lengths),
        }

    def rows(self) -> dict[str, Rows]:
        keys = [[relation, relation.partition(":")[0]] for relation in self.relations]
        return layer_rows("parser.relations", "relations", keys)

    def decode(self, backend: Backend, hidden: Array, lengths: Array) -> dict[str, list[Any]]:
        """The root of each later piece of a sentence hangs on that of the first."""
        counts = -(-lengths // LONGEST_PIECE)
        sentence_of = owners_of(counts)
        sizes = (lengths[sentence_of] + positions(counts)["after"]) // counts[sentence_of]
        heads, relations = np.empty((2, len(hidden)), np.int64)
        for pieces in _similar_sizes(sizes, backend.batch_tokens):
            words = ranges(starts_of(sizes)[pieces], sizes[pieces])
            found, relations[words] = self._parse(backend, hidden[words], sizes[pieces])
            heads[words] = words[found]
        [roots] = (heads == np.arange(len(heads))).nonzero()
        first_roots = roots[starts_of(counts)]
        joining = "parataxis" if "parataxis" in self.relations else "dep"
        heads[roots], relations[roots] = first_roots[sentence_of], -2
        heads += 1 - starts_of(lengths).repeat(lengths)
        heads[first_roots], relations[first_roots] = 0, -1
        names = np.array([*self.relations, joining, ROOT], object)
        return {"head": heads.tolist(), "deprel": names[relations].tolist()}

    def _parse(self, backend: Backend, hidden: Array, sizes: Array) -> tuple[Array, Array]:
        """Each word's head among these words, which for a root is itself, and its relation."""
        states, scores = backend.run(self.name, hidden=hidden, **grid(sizes))
        heads = best_trees(scores, sizes)
        [scores] = backend.run("parser.relate", states=states, heads=heads)
        return heads, bar(scores, self.foreign, self.scheme).argmax(axis=1)


def best_trees(scores: Array, sizes: Array) -> Array:
    """Each word's head among all the words, for padded `scores`, (sentences, words, words).

    Only a sentence whose words' best heads make no tree needs a search.
    """
    starts, owners, is_word = starts_of(sizes), owners_of(sizes), np.arange(scores.shape[1]) < sizes[:, None]
    heads = tops = np.where(is_word[owners], scores[is_word], -np.inf).argmax(axis=1) + starts[owners]
    for _ in range(scores.shape[1].bit_length()):
        tops = tops[tops]
    fits = (tops == tops[starts][owners]) & (heads[tops] == tops)
    for sentence in set(owners[~fits].tolist()):
        start, size = starts[sentence], sizes[sentence]
        heads[start : start + size] = start + np.array(best_tree(scores[sentence, :size, :size]))
    return heads


def best_tree(scores: Array) -> list[int]:
    """Each word's head in the best tree with one root, whether or not its arcs cross.

    `scores[word, head]` is that of an arc. The root is its own head, there and in the result.
    """
    graph = np.zeros((len(scores) + 1, len(scores) + 1))
    graph[1:, 1:] = scores
    for cost in _ROOT_COSTS:
        np.subtract(graph.diagonal(), cost, out=graph[:, 0])
        heads = chu_liu_edmonds(graph)[0][1:]
        if heads.count(0) == 1:
            break
    return [head - 1 if head else word for word, head in enumerate(heads)]


def _similar_sizes(sizes: Array, words: int) -> Iterator[Array]:
    """Groups of pieces that hold at most so many words when they are padded to their longest."""
    order, start = (-sizes).argsort(kind="stable"), 0
    while start < len(order):
        count = max(words // int(sizes[order[start]]), 1)
        yield order[start : start + count]
        start += count
