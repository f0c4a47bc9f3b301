"""From either decoder's scores to each token's layout."""

from typing import Protocol

import numpy as np

from hf_mrl.caches import BoundedCache
from hf_mrl.cats.batches import Batch
from hf_mrl.cats.layouts import Layout
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.inputs.ragged import Array, byte_slices, owners_of, ranges, starts_of
from hf_mrl.runtime.backend import Backend

_UNKNOWN_LETTER = "\ufffd"


class Splitting(Protocol):
    def best(self, batch: Batch) -> tuple[list[Layout], Array]:
        """Each token's layout and its log-probability."""

    def ranked(self, batch: Batch, count: int) -> list[list[tuple[float, Layout]]]:
        """Up to `count` layouts a token, best first."""


class EditSplitting:
    def __init__(self, processor: CatsProcessor, backend: Backend) -> None:
        self.processor, self.backend = processor, backend
        self._layouts: BoundedCache[bytes, Layout] = BoundedCache(20_000)

    def best(self, batch: Batch) -> tuple[list[Layout], Array]:
        scores, letters, lengths = self._score(batch)
        ids, totals = self.processor.edits.best(scores, letters, lengths)
        keys = byte_slices(ids, lengths)
        return self._layouts.fetch(keys, lambda places: [self._layout(keys[each]) for each in places]), totals

    def ranked(self, batch: Batch, count: int) -> list[list[tuple[float, Layout]]]:
        scores, letters, lengths = self._score(batch)
        spans = map(slice, starts_of(lengths), lengths.cumsum())
        found = [self.processor.edits.ranked(scores[span], letters[span], count) for span in spans]
        return [
            [(score, self._layout(np.array(ids, np.uint16).tobytes())) for score, ids in each]
            for each in found
        ]

    def _score(self, batch: Batch) -> tuple[Array, Array, Array]:
        types = batch.types
        lengths = types.lengths[batch.kinds]
        letters, owners = ranges(types.starts[batch.kinds], lengths), owners_of(lengths)
        [scores] = self.backend.run(
            "split", states=types.states, context=batch.context, letters=letters, owners=batch.rows[owners]
        )
        whole = types.unsplittable[batch.kinds][owners]
        scores[whole] = -np.inf
        scores[whole, 0] = 0
        return scores, types.letters[letters], lengths

    def _layout(self, ids: bytes) -> Layout:
        edits = self.processor.edits.edits
        return self.processor.layout(tuple([edits[id] for id in memoryview(ids).cast("H")]))


class AttentionSplitting:
    """Aligns the written words with the token, so that they get offsets and the caller's own letters."""

    def __init__(self, processor: CatsProcessor, backend: Backend) -> None:
        self.processor, self.backend = processor, backend
        self._alphabet = [_UNKNOWN_LETTER, *processor.characters.characters, "\t", ""]

    def best(self, batch: Batch) -> tuple[list[Layout], Array]:
        spellings = self.processor.spell([[batch.types.views[kind]] for kind in batch.kinds])
        written, totals = self.backend.run("split", context=batch.context[batch.rows], spellings=spellings)
        whole = batch.types.unsplittable[batch.kinds]
        layouts = []
        for spelling, output, is_whole in zip(spellings.tolist(), written.tolist(), whole, strict=True):
            token = self._read(spelling)
            forms = [form for form in self._read(output).split("\t") if form]
            layouts.append(self.processor.layout_of_forms(token, [token] if is_whole or not forms else forms))
        return layouts, np.where(whole, 0, totals)

    def ranked(self, batch: Batch, count: int) -> list[list[tuple[float, Layout]]]:
        """Decoding is greedy, so there is one layout a token."""
        return [[(float(total), layout)] for layout, total in zip(*self.best(batch), strict=True)]

    def _read(self, symbols: list[int]) -> str:
        return "".join([self._alphabet[symbol] for symbol in symbols if symbol >= 0])
