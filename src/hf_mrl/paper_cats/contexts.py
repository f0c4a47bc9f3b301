"""Sentences as the inputs from which a system makes its tokens' vectors."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from hf_mrl.inputs.encoder_vectors import EncoderVectors
from hf_mrl.inputs.ragged import Arrays, lengths_of, owners_of
from hf_mrl.inputs.vector_cache import Sentences, VectorCache
from hf_mrl.paper_cats.processor import PaperCatsProcessor
from hf_mrl.paper_cats.systems import System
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
        assert self.processor.subwords is not None
        found = EncoderVectors(self.processor.subwords, self.backend, self.cache)(sentences)
        inputs = {"averages": np.concatenate([each[1:] for each in found])}
        if self.system.reads_sentence:
            inputs["summaries"] = np.stack([each[0] for each in found])[owners_of(lengths)]
        return inputs
