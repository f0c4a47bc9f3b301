"""Sentences as the inputs from which a system makes its tokens' vectors."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from hf_mrl.inputs.ragged import Array, Arrays, lengths_of, owners_of
from hf_mrl.paper_cats.processor import PaperCatsProcessor
from hf_mrl.paper_cats.systems import System
from hf_mrl.paper_cats.vector_cache import Sentences, VectorCache
from hf_mrl.runtime.backend import Backend


@dataclass
class Contexts:
    system: System
    processor: PaperCatsProcessor
    backend: Backend
    cache: VectorCache | None = None

    def __call__(self, sentences: Sentences) -> Arrays:
        lengths = lengths_of(sentences)
        if self.system.context == "tuned encoder":
            return {"lengths": lengths, **self.processor.pieces(sentences)}
        if self.system.context != "frozen encoder":
            return {"lengths": lengths, "ids": self.processor.vector_ids(chain.from_iterable(sentences))}
        found = self.cache.fetch(sentences, self._encode) if self.cache else self._encode(sentences)
        inputs = {"averages": np.concatenate([each[1:] for each in found])}
        if self.system.reads_sentence:
            inputs["summaries"] = np.stack([each[0] for each in found])[owners_of(lengths)]
        return inputs

    def _encode(self, sentences: Sentences) -> list[Array]:
        """Each sentence's own vector, that of its first piece ([CLS]), and then its tokens'."""
        pieces, lengths = self.processor.pieces(sentences), lengths_of(sentences)
        owners = pieces["piece_owners"]
        owners += (owners >= 0) * np.arange(1, len(lengths) + 1)[:, None]
        ends = (lengths + 1).cumsum()
        owners[:, 0] = ends - lengths - 1
        [vectors] = self.backend.run("average", **pieces, lengths=lengths + 1)
        return np.split(vectors.astype(np.float16), ends[:-1])
