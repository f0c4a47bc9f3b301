"""What the paper's pointer sees of a candidate: the form, lemma, tag and features of its morphemes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hf_mrl.lattices import Path
from hf_mrl.models.ptrnet.candidates import Candidates, Query
from hf_mrl.models.ptrnet.inputs import bucket, make_bag, pack_bags
from hf_mrl.models.ptrnet.label_map import merge_repeated_features
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.nn.characters import shorten
from hf_mrl.nn.ragged import Arrays, distinct, lengths_of, owners_of

NGRAM_BUCKETS = 2**14
_NGRAM_SIZES = (2, 3, 4)


class PaperEncoder:
    """`feature_names` each get a vector of their own. `vector_words` have pretrained vectors."""

    def __init__(self, feature_names: Sequence[str], vector_words: Sequence[str]) -> None:
        self._feature_names = tuple(feature_names)
        self._vector_ids = {word: index for index, word in enumerate(vector_words, 1)}

    def encode(self, query: Query, candidates: Candidates, analyser: TreebankAnalyser) -> list[Path]:
        return candidates.paths

    def pack(self, encodings: Sequence[list[Path]]) -> dict[str, Arrays]:
        """The inputs of `PaperPointer` for these entries, whose analyses lie end to end."""
        paths = [path for each in encodings for path in each]
        morphemes = [word for path in paths for word in path]
        strings, string_of = distinct([text for word in morphemes for text in (word.form, word.lemma or "")])
        labels, labels_of = distinct([(word.upos, word.feats) for word in morphemes])
        vectors = np.array([self._vector_id(text) for text in strings])
        # Learned n-grams stand in for the words that have no pretrained vector.
        ngrams = [b"" if vector else _ngrams(text) for text, vector in zip(strings, vectors, strict=True)]
        return {
            "strings": {**pack_bags(ngrams), "vectors": vectors},
            "morphemes": {
                "strings": string_of.reshape(-1, 2),
                "labels": np.array([_label_ids(*each, self._feature_names) for each in labels])[labels_of],
                "owners": owners_of(lengths_of(paths)),
                "counts": lengths_of(paths),
            },
        }

    def _vector_id(self, text: str) -> int:
        return self._vector_ids.get(text) or self._vector_ids.get(text.strip("_"), 0)


@lru_cache(maxsize=100_000)
def _ngrams(text: str) -> bytes:
    marked = f"<{shorten(text)}>"
    pieces = [
        marked[start : start + size] for size in _NGRAM_SIZES for start in range(len(marked) - size + 1)
    ]
    return make_bag(bucket(piece, NGRAM_BUCKETS) for piece in [marked, *pieces])


@lru_cache(maxsize=20_000)
def _label_ids(upos: str | None, feats: str, names: tuple[str, ...]) -> list[int]:
    present = {item.partition("=")[0]: item for item in merge_repeated_features(feats)}
    return [bucket(f"tag {upos}"), *(bucket(present.get(name, name)) for name in names)]
