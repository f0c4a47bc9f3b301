"""From tokens to their layouts: each distinct token is encoded once, read in context, and split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from hf_mrl.heads.edits import Layout
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.nn.characters import LONGEST_TOKEN, code_points, shorten
from hf_mrl.nn.ragged import (
    Array,
    BoundedCache,
    byte_slices,
    distinct,
    lengths_of,
    owners_of,
    ranges,
    regroup,
    starts_of,
    window_batches,
)
from hf_mrl.runtime.backend import Backend
from hf_mrl.text.token_kinds import is_protected

# Distinct tokens are found within this many, which bounds memory whatever the input.
_BLOCK_TOKENS = 16_384


@dataclass(slots=True)
class Types:
    """Distinct tokens: the caller's `texts`, the model's `views` of them, and their characters' states."""

    texts: list[str]
    normalised: list[str]
    views: list[str]
    unsplittable: Array
    starts: Array
    lengths: Array
    letters: Array
    states: Array
    vectors: Array


@dataclass(slots=True)
class Batch:
    """Running tokens. Each has its `place` in the input, its `kind` in `types` and its `row` of `context`."""

    types: Types
    context: Array
    places: Array
    kinds: Array
    rows: Array

    def select(self, tokens: Array) -> "Batch":
        return replace(self, places=self.places[tokens], kinds=self.kinds[tokens], rows=self.rows[tokens])


def encode_batches(
    tokens: Sequence[str], lengths: Array, processor: CatsProcessor, backend: Backend
) -> Iterator[Batch]:
    """Batches that hold each of `tokens` once. `lengths` are those of the sentences that they make up."""
    batches = window_batches(lengths, tokens=backend.batch_tokens)
    while block := list(islice(batches, _BLOCK_TOKENS // backend.batch_tokens)):
        texts, all_kinds = distinct([tokens[place] for each in block for place in each.reads.tolist()])
        types = _encode_types(texts, processor, backend)
        for windows, kinds in zip(
            block, regroup(all_kinds, lengths_of([each.reads for each in block])), strict=True
        ):
            inputs = processor.encode_sentences(types.views, kinds, windows.sizes)
            [context] = backend.run("contextualize", vectors=types.vectors, **inputs)
            yield Batch(types, context, windows.places, kinds[windows.rows], windows.rows)


def _encode_types(texts: list[str], processor: CatsProcessor, backend: Backend) -> Types:
    normalised = processor.normalizer.normalize_all(texts)
    unsplittable = [
        len(each) > LONGEST_TOKEN or is_protected(each) or processor.scripts.is_foreign(each)
        for each in normalised
    ]
    views = list(map(shorten, normalised))
    step = backend.batch_tokens // 2
    parts = [
        backend.run("character_encoder", **processor.encode_tokens(views[start : start + step]))
        for start in range(0, len(views), step)
    ]
    states, vectors = map(np.concatenate, zip(*parts, strict=True))
    lengths = lengths_of(views)
    letters = code_points(processor.normalizer.lower("".join(views)))
    return Types(
        texts,
        normalised,
        views,
        np.array(unsplittable),
        starts_of(lengths),
        lengths,
        letters,
        states,
        vectors,
    )


_UNKNOWN_LETTER = "\ufffd"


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
            "decoder", states=types.states, context=batch.context, letters=letters, owners=batch.rows[owners]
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
        written, totals = self.backend.run("decoder", context=batch.context[batch.rows], spellings=spellings)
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
