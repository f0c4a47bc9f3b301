"""The prediction function of the CATS paper's systems."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from hf_mrl.errors import HfMrlError
from hf_mrl.models.papers.cats_processor import UPOS, PaperCatsProcessor, System
from hf_mrl.models.predictions import Analysis, GivenWords, PredictedWord, Predictions, doubt_foreign
from hf_mrl.nn.ragged import (
    Array,
    Arrays,
    lengths_of,
    map_windows,
    owners_of,
    regroup,
    starts_of,
)
from hf_mrl.runtime.backend import Backend
from hf_mrl.runtime.encoder_vectors import EncoderVectors, Sentences, VectorCache
from hf_mrl.text.alignment import word_spans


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


# Each word's form and the id of its class.
Words = list[tuple[str, int]]


class PaperCatsPredictor:
    """A token that is written as one word keeps its own spelling, unless `verbatim` is set."""

    verbatim = False

    def __init__(self, contexts: Contexts) -> None:
        self.contexts, self.processor, self.backend = contexts, contexts.processor, contexts.backend

    def predict(
        self,
        sentences: Sequence[Sequence[str]],
        *,
        n_best: int | None = None,
        words: GivenWords | None = None,
    ) -> Predictions:
        if n_best:
            raise HfMrlError("the paper's systems give no alternatives; a CATS or PtrNetMD model does")
        if words and self.contexts.system.decoder:
            raise HfMrlError("of the paper's systems, only the classifier can tag given words")
        tokens, size = list(chain.from_iterable(sentences)), self.backend.batch_tokens
        if self.contexts.system.decoder:
            labelled, totals = zip(*map_windows(self._decode, sentences, tokens=size), strict=True)
        else:
            words = words or [[token] for token in tokens]
            forms = [list(chain.from_iterable(each)) for each in regroup(words, lengths_of(sentences))]
            scores = np.array(map_windows(self._classify, forms, tokens=size))
            pairs = list(zip(chain.from_iterable(words), scores.argmax(axis=1).tolist(), strict=True))
            labelled = tuple(regroup(pairs, lengths_of(words)))
            totals = tuple(np.add.reduceat(scores.max(axis=1), starts_of(lengths_of(words))))
        confidences = self.processor.calibration.confidences(np.array(totals))
        found = Predictions(list(map(self._words, tokens, labelled)), confidences)
        return doubt_foreign(found, sentences, self.processor.scripts, keep_words=bool(words))

    def _decode(self, tokens: list[str], sizes: Array) -> list[tuple[Words, float]]:
        inputs = self.contexts(regroup(tokens, sizes))
        symbols, totals, classes = self.backend.run(
            "decode", spellings=self.processor.spell(tokens), **inputs
        )
        ids = iter(classes.tolist())
        written = [list(zip(self.processor.read(row), ids, strict=False)) for row in symbols.tolist()]
        return list(zip(map(self._tidy, tokens, written), totals, strict=True))

    def _classify(self, forms: list[str], sizes: Array) -> list[Array]:
        return list(self.backend.run("classify", **self.contexts(regroup(forms, sizes)))[0])

    def _tidy(self, token: str, written: Words) -> Words:
        words = [(form.strip(), id) for form, id in written if form.strip()]
        if self.processor.can_write(token) and len(words) > (0 if self.verbatim else 1):
            return words
        return [(token, written[-1][1])]

    def _words(self, token: str, words: Words) -> Analysis:
        column, found = self.processor.column, []
        for (form, id), (start, end) in zip(
            words, word_spans(token, [each[0] for each in words]), strict=True
        ):
            label = self.processor.classes[id] if column else None
            upos = label if column == UPOS else None
            labels = {column: label} if column and label and not upos else None
            found.append(PredictedWord(token[start:end], form, None, upos, None, start, end, None, labels))
        return tuple(found)
