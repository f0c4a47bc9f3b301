"""The one prediction function of CATS, whichever backend runs the model."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import chain

import numpy as np

from hf_mrl.caches import BoundedCache
from hf_mrl.cats.batches import Batch, encode_batches
from hf_mrl.cats.layouts import Layout, word_inputs
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.cats.splitting import AttentionSplitting, EditSplitting, Splitting
from hf_mrl.cats.wording import Wording
from hf_mrl.edits import word_spans
from hf_mrl.inputs.ragged import Array, byte_slices, flatten, lengths_of, owners_of, ranges, starts_of
from hf_mrl.predictions import Analysis, Predictions, doubt_foreign, rank_alternatives
from hf_mrl.runtime.backend import Backend

_CACHED_ANALYSES = 25_000


class CatsPredictor:
    """A token's score is the calibrated probability that its words' forms and UPOS tags are all right."""

    def __init__(self, processor: CatsProcessor, backend: Backend, *, decoder: str = "edit") -> None:
        self.processor, self.backend = processor, backend
        splitting = AttentionSplitting if decoder == "attention" else EditSplitting
        self._splitting: Splitting = splitting(processor, backend)
        self._wording = Wording(processor, backend)
        self._analyses: BoundedCache[tuple[str, Layout, bytes], Analysis] = BoundedCache(_CACHED_ANALYSES)

    def predict(self, sentences: Sequence[Sequence[str]], *, n_best: int | None = None) -> Predictions:
        tokens = list(chain.from_iterable(sentences))
        analyses, scores = np.empty(len(tokens), object), np.empty(len(tokens))
        rivals = np.empty(len(tokens) if n_best else 0, object)
        for batch in encode_batches(tokens, list(map(len, sentences)), self.processor, self.backend):
            layouts, split_scores = self._splitting.best(batch)
            analyses[batch.places], tag_scores = self._label(batch, layouts)
            scores[batch.places] = split_scores + tag_scores
            if n_best:
                rivals[batch.places] = np.fromiter(self._rivals(batch, n_best), object)
        predictions = Predictions(analyses.tolist(), self.processor.confidences(scores))
        if n_best:
            ranked = zip(predictions.analyses, predictions.scores, scores.tolist(), rivals, strict=True)
            predictions.alternatives = [rank_alternatives(*each, count=n_best) for each in ranked]
        return doubt_foreign(predictions, sentences, self.processor.scripts)

    def retag(self, sentences: Sequence[Sequence[tuple[str, Sequence[str]]]]) -> Predictions:
        given = list(chain.from_iterable(sentences))
        analyses, scores = np.empty(len(given), object), np.empty(len(given))
        tokens, normalize = [token for token, _ in given], self.processor.normalizer.normalize_all
        for batch in encode_batches(tokens, list(map(len, sentences)), self.processor, self.backend):
            layouts = [
                self.processor.layout_of_forms(batch.types.views[kind], normalize(given[place][1]))
                for kind, place in zip(batch.kinds, batch.places, strict=True)
            ]
            analyses[batch.places], scores[batch.places] = self._label(batch, layouts)
        respelt = [_with_forms(analysis, *token) for analysis, token in zip(analyses, given, strict=True)]
        predictions = Predictions(respelt, self.processor.confidences(scores))
        texts = [[token for token, _ in sentence] for sentence in sentences]
        return doubt_foreign(predictions, texts, self.processor.scripts, keep_words=True)

    def _tag(self, batch: Batch, layouts: Sequence[Layout]) -> tuple[Array, Array, Array]:
        words, counts = word_inputs(layouts, batch.types.starts[batch.kinds], batch.rows)
        hidden, scores = self.backend.run(
            "tag", states=batch.types.states, context=batch.context, words=words
        )
        return hidden, scores, counts

    def _label(self, batch: Batch, layouts: Sequence[Layout]) -> tuple[Array, Array]:
        """Each token's analysis under its layout, and the log-probability of its UPOS tags."""
        hidden, scores, counts = self._tag(batch, layouts)
        upos = scores.argmax(axis=1)
        totals = np.add.reduceat(scores[np.arange(len(upos)), upos], starts_of(counts))
        return np.fromiter(self._describe(batch, layouts, counts, hidden, upos), object, len(layouts)), totals

    def _describe(
        self, batch: Batch, layouts: Sequence[Layout], counts: Array, hidden: Array, upos: Array
    ) -> list[Analysis]:
        others = (
            self.backend.run("describe", hidden=hidden, upos=upos) if len(self.processor.labels) > 1 else []
        )
        labels = np.stack([upos, *(scores.argmax(axis=1) for scores in others)])

        def build(places: list[int]) -> list[Analysis]:
            words = ranges(starts_of(counts)[places], counts[places])
            return self._wording(
                batch.select(np.array(places)), [layouts[i] for i in places], labels[:, words]
            )

        # The lemma depends on the token and its labels alone, so these three decide the whole analysis.
        texts = map(batch.types.texts.__getitem__, batch.kinds.tolist())
        return self._analyses.fetch(
            list(zip(texts, layouts, byte_slices(labels.T, counts), strict=True)), build
        )

    def _rivals(self, batch: Batch, count: int) -> list[list[tuple[Analysis, float]]]:
        """Each token's likeliest pairings of a split with UPOS tags, and their log-probabilities."""
        splits = self._splitting.ranked(batch, count)
        owners = owners_of(lengths_of(splits))
        split_scores, layouts = zip(*chain.from_iterable(splits), strict=True)
        hidden, scores, counts = self._tag(batch.select(owners), layouts)
        tags = (-scores).argsort(axis=1)[:, :count]
        options = np.stack([np.take_along_axis(scores, tags, axis=1), tags], axis=-1).tolist()
        starts = starts_of(counts)

        found: list[list[tuple[float, tuple[int, ...], int]]] = [[] for _ in splits]
        for split, (owner, start, size) in enumerate(zip(owners, starts, counts, strict=True)):
            paths: list[tuple[float, tuple[int, ...]]] = [(split_scores[split], ())]
            for word in options[start : start + size]:
                paths = nlargest(
                    count, [(sum + s, (*path, int(tag))) for sum, path in paths for s, tag in word]
                )
            found[owner] = nlargest(count, [*found[owner], *((total, path, split) for total, path in paths)])
        totals, sequences, picks = zip(*chain.from_iterable(found), strict=True)
        chosen = np.array(picks)
        hidden = hidden[ranges(starts[chosen], counts[chosen])]
        analyses = self._describe(
            batch.select(owners[chosen]),
            [layouts[i] for i in picks],
            counts[chosen],
            hidden,
            flatten(sequences),
        )
        scored = zip(analyses, totals, strict=True)
        return [[next(scored) for _ in each] for each in found]


def _with_forms(analysis: Analysis, token: str, forms: Sequence[str]) -> Analysis:
    return tuple(
        word._replace(text=token[start:end], form=form, start=start, end=end)
        for word, form, (start, end) in zip(analysis, forms, word_spans(token, forms), strict=True)
    )
