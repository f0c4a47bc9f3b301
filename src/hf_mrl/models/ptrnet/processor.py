"""`PtrNetProcessor`: the treebank analyser, the label maps and the vocabularies of a PtrNetMD model."""

import pathlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hf_mrl.lattices import Path
from hf_mrl.models.processing import MrlProcessor
from hf_mrl.models.ptrnet.candidates import LATTICE, Query, closed_candidates, open_candidates, wanted_guesses
from hf_mrl.models.ptrnet.inputs import OpenEncoder
from hf_mrl.models.ptrnet.label_map import LabelMap
from hf_mrl.models.ptrnet.paper_inputs import PaperEncoder
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import (
    Array,
    BoundedCache,
    distinct,
    grid,
    lengths_of,
    owners_of,
    positions,
    ranges,
    starts_of,
)
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter

_CACHED_ENTRIES = 12_000
# The cache counts entries whatever their size, so a token with more paths stays out of it.
_MOST_CACHED_PATHS = 32
_UNCHANGED = LabelMap()


@dataclass(slots=True, eq=False)
class CandidateEntry:
    """A token's candidates, ready for a model.

    The first `given` of `paths` are the lattice's own. `twins` holds an int32 for each path: the index of the
    first that has the same forms and tags.
    """

    paths: list[Path]
    given: int
    twins: bytes
    encoding: Any


class PtrNetProcessor(MrlProcessor):
    """Learn one from a treebank with `hf_mrl.models.ptrnet.fitting.fit_processor`.

    `label_maps` has one map for each source of outside paths that training saw: "lattice", "hspell" or
    "lexicon". `vector_words` are the words with pretrained vectors.
    """

    model_type = "ptrnet"
    saved_as_is = ("pointer", "feature_names", "vector_words")

    def __init__(
        self,
        splitter: Splitter,
        *,
        pointer: str,
        analyser: TreebankAnalyser,
        label_maps: dict[str, LabelMap],
        characters: CharacterVocabulary,
        feature_names: Sequence[str],
        vector_words: Sequence[str] = (),
    ) -> None:
        super().__init__(splitter.with_options(knows=analyser.knows))
        self.scripts = characters.scripts
        self.pointer, self.analyser = pointer, analyser
        self.label_maps, self.characters, self.vector_words = label_maps, characters, list(vector_words)
        self.feature_names = list(feature_names)
        self.encoder = (
            PaperEncoder(feature_names, vector_words)
            if pointer == "paper"
            else OpenEncoder(characters, vector_words)
        )
        self._entries: BoundedCache[Query, CandidateEntry] = BoundedCache(_CACHED_ENTRIES)

    @property
    def fields(self) -> tuple[str, ...]:
        return self.analyser.fields

    @property
    def lattice_map(self) -> LabelMap:
        """A model that was trained without lattices takes their labels as they are."""
        return self.label_maps.get(LATTICE) or LabelMap()

    def model_sizes(self) -> dict[str, Any]:
        """The arguments of `PtrNetConfig` that follow from the vocabularies."""
        return {
            "pointer": self.pointer,
            "num_characters": len(self.characters.characters) + 1,
            "num_strings": len(self.characters.strings) + 1,
            "num_features": len(self.feature_names),
            "num_vectors": len(self.vector_words),
        }

    def make_entries(
        self, queries: Sequence[Query], analyser: TreebankAnalyser
    ) -> dict[Query, CandidateEntry]:
        """Training passes an `analyser` that has not seen the tokens' sentences."""
        closed = self.pointer == "paper"
        list_candidates = closed_candidates if closed else open_candidates
        guesses = analyser.guess([wanted_guesses(query, analyser, closed=closed) for query in queries])
        entries = {}
        for query, guessed in zip(queries, guesses, strict=True):
            found = list_candidates(query, guessed, analyser, self.label_maps.get(query.source, _UNCHANGED))
            encoding = self.encoder.encode(query, found, analyser)
            entries[query] = CandidateEntry(
                found.paths, found.given, array("i", found.twins).tobytes(), encoding
            )
        return entries

    def entries(self, queries: Sequence[Query]) -> list[CandidateEntry]:
        """Equal queries share one entry."""
        found: dict[Query, Any] = {query: self._entries.get(query) for query in queries}
        made = self.make_entries([query for query, entry in found.items() if not entry], self.analyser)
        for query, entry in made.items():
            if len(query.paths) <= _MOST_CACHED_PATHS:
                self._entries.add(query, entry)
        return list(map((found | made).__getitem__, queries))

    def pack(self, entries: Sequence[CandidateEntry], lengths: Array) -> dict[str, Any]:
        """The model's inputs, for sentences of `lengths` tokens laid end to end."""
        kinds, kind_of = distinct(entries)
        counts = lengths_of([entry.paths for entry in kinds])
        lattice = self.encoder.pack([entry.encoding for entry in kinds])
        if self.pointer == "paper":
            choices = np.add.reduceat(counts[kind_of], starts_of(lengths))
            lattice |= {"choice_grid": grid(choices), "token_grid": grid(lengths)}
        return {
            "sentences": {"entries": kind_of, **positions(lengths)},
            "choices": {
                "candidates": ranges(starts_of(counts)[kind_of], counts[kind_of]),
                "owners": owners_of(counts[kind_of]),
            },
            "lattice": lattice,
        }

    def save_vocabulary(self, folder: pathlib.Path) -> dict[str, Any]:
        label_maps = {source: each.to_dict() for source, each in self.label_maps.items()}
        return {**self.characters.to_dict(), "label_maps": label_maps, "analyser": self.analyser.to_dict()}

    @classmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: pathlib.Path) -> Self:
        analyser = TreebankAnalyser.from_dict(vocabulary["analyser"])
        label_maps = {source: LabelMap.from_dict(each) for source, each in vocabulary["label_maps"].items()}
        characters = CharacterVocabulary.from_dict(vocabulary, splitter.normalizer)
        return cls.restore(
            vocabulary, splitter, analyser=analyser, label_maps=label_maps, characters=characters
        )


def make_query(text: str, source: str, paths: Iterable[Path], normalizer: Normalizer) -> Query:
    """A token and its paths as a model sees them. Paths are normalised only if their token needs it."""
    token = normalizer.normalize(text)
    return Query(
        token, source, frozenset(paths if token == text else (normalize_path(p, normalizer) for p in paths))
    )


def normalize_path(path: Path, normalizer: Normalizer) -> Path:
    normalize = normalizer.normalize
    return tuple([w._replace(form=normalize(w.form), lemma=w.lemma and normalize(w.lemma)) for w in path])
