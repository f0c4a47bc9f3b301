"""A token's candidates, ready for a model, and batches of sentences made of them."""

from array import array
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hf_mrl.lattices import Path
from hf_mrl.models.ptrnet.candidates import Query, closed_candidates, open_candidates
from hf_mrl.models.ptrnet.label_map import LabelMap
from hf_mrl.models.ptrnet.open_inputs import OpenEncoder
from hf_mrl.models.ptrnet.paper_inputs import PaperEncoder
from hf_mrl.models.ptrnet.treebank_analyser import TreebankAnalyser
from hf_mrl.nn.ragged import Array, distinct, lengths_of, owners_of, positions, ranges, starts_of

_UNCHANGED = LabelMap()


@dataclass(slots=True, eq=False)
class Entry:
    """The first `given` of `paths` are the lattice's own. `twins` holds an int32 for each path: the index
    of the first that has the same forms and tags."""

    paths: list[Path]
    given: int
    twins: bytes
    encoding: Any


@dataclass(frozen=True)
class EntryMaker:
    """Training makes one for each fold, whose analyser has not seen that fold's sentences."""

    analyser: TreebankAnalyser
    label_maps: Mapping[str, LabelMap]
    encoder: OpenEncoder | PaperEncoder

    def __call__(self, query: Query) -> Entry:
        list_candidates = closed_candidates if isinstance(self.encoder, PaperEncoder) else open_candidates
        candidates = list_candidates(query, self.analyser, self.label_maps.get(query.source, _UNCHANGED))
        firsts: dict[Hashable, int] = {}
        twins = [firsts.setdefault(tags, index) for index, tags in enumerate(candidates.tags)]
        encoding = self.encoder.encode(query, candidates, self.analyser)
        return Entry(candidates.paths, candidates.given, array("i", twins).tobytes(), encoding)


def pack_batch(
    entries: Sequence[Entry], lengths: Array, encoder: OpenEncoder | PaperEncoder
) -> dict[str, Any]:
    """The inputs of `PtrNetForLatticeDisambiguation`, for sentences of `lengths` tokens laid end to end."""
    kinds, kind_of = distinct(entries)
    counts = lengths_of([entry.twins for entry in kinds]) // np.int32().itemsize
    return {
        "sentences": {"entries": kind_of, **positions(lengths)},
        "choices": {
            "candidates": ranges(starts_of(counts)[kind_of], counts[kind_of]),
            "owners": owners_of(counts[kind_of]),
        },
        "lattice": encoder.pack([entry.encoding for entry in kinds]),
    }
