"""`PtrNetProcessor`: the treebank analyser, the label maps and the vocabularies of a PtrNetMD model."""

from collections.abc import Iterable, Sequence
from pathlib import Path as FilePath
from typing import Any, Self

from hf_mrl.lattices import Path
from hf_mrl.models.processing import MrlProcessor
from hf_mrl.models.ptrnet.candidates import LATTICE, Query
from hf_mrl.models.ptrnet.entries import Entry, EntryMaker
from hf_mrl.models.ptrnet.label_map import LabelMap
from hf_mrl.models.ptrnet.open_inputs import OpenEncoder
from hf_mrl.models.ptrnet.paper_inputs import PaperEncoder
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.nn.characters import CharacterVocabulary
from hf_mrl.nn.ragged import BoundedCache
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter

_CACHED_ENTRIES = 12_000


class PtrNetProcessor(MrlProcessor):
    """Learn one from a treebank with `hf_mrl.models.ptrnet.fitting.fit_processor`.

    `label_maps` has one map for each source of outside paths that training saw: "lattice", "hspell" or
    "lexicon". `vector_words` are the words with pretrained vectors.
    """

    model_type = "ptrnet"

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
        super().__init__(splitter)
        self.scripts = characters.scripts
        self.pointer, self.analyser = pointer, analyser
        self.label_maps, self.characters, self.vector_words = label_maps, characters, list(vector_words)
        self.feature_names = list(feature_names)
        self.encoder = (
            PaperEncoder(feature_names, vector_words)
            if pointer == "paper"
            else OpenEncoder(characters, vector_words)
        )
        self._entries: BoundedCache[Query, Entry] = BoundedCache(_CACHED_ENTRIES)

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

    def entries(self, queries: Sequence[Query]) -> list[Entry]:
        make = EntryMaker(self.analyser, self.label_maps, self.encoder)
        return self._entries.fetch(queries, lambda missing: (make(queries[index]) for index in missing))

    def save_vocabulary(self, folder: FilePath) -> dict[str, Any]:
        return {
            "pointer": self.pointer,
            **self.characters.to_dict(),
            "feature_names": self.feature_names,
            "vector_words": self.vector_words,
            "label_maps": {source: each.to_dict() for source, each in self.label_maps.items()},
            "analyser": self.analyser.to_dict(),
        }

    @classmethod
    def load_vocabulary(cls, vocabulary: dict[str, Any], splitter: Splitter, folder: FilePath) -> Self:
        return cls(
            splitter,
            pointer=vocabulary["pointer"],
            analyser=TreebankAnalyser.from_dict(vocabulary["analyser"]),
            label_maps={
                source: LabelMap.from_dict(each) for source, each in vocabulary["label_maps"].items()
            },
            characters=CharacterVocabulary.from_dict(vocabulary, splitter.normalizer),
            feature_names=vocabulary["feature_names"],
            vector_words=vocabulary["vector_words"],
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
