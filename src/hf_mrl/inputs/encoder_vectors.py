"""A frozen encoder's vectors as a model's input."""

from dataclasses import dataclass

import numpy as np

from hf_mrl.inputs.ragged import Array, lengths_of
from hf_mrl.inputs.subwords import Subwords
from hf_mrl.inputs.vector_cache import Sentences, VectorCache
from hf_mrl.runtime.backend import Backend


@dataclass
class EncoderVectors:
    """The model in `backend` must have an `average` stage."""

    subwords: Subwords
    backend: Backend
    cache: VectorCache | None = None

    def __call__(self, sentences: Sentences) -> list[Array]:
        """Each sentence's own vector, that of [CLS] or else zeros, and then its tokens'."""
        return self.cache.fetch(sentences, self._encode) if self.cache else self._encode(sentences)

    def _encode(self, sentences: Sentences) -> list[Array]:
        lengths = lengths_of(sentences)
        pieces = self.subwords.encode_sentences(sentences)
        owners = pieces["piece_owners"]
        owners += (owners >= 0) * np.arange(1, len(lengths) + 1)[:, None]
        ends = (lengths + 1).cumsum()
        # Where the tokenizer adds no opening piece, the first one stays with its token.
        owners[:, 0] = np.where(owners[:, 0] < 0, ends - lengths - 1, owners[:, 0])
        [vectors] = self.backend.run("average", **pieces, lengths=lengths + 1)
        return np.split(vectors.astype(np.float16), ends[:-1])
