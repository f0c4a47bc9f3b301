"""Running the encoders: each distinct token once, then its contexts a batch of windows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.inputs.characters import LONGEST_TOKEN, code_points, shorten
from hf_mrl.inputs.ragged import Array, distinct, lengths_of, ranges, starts_of
from hf_mrl.inputs.windows import Window, cut_windows, group_windows
from hf_mrl.runtime.backend import Backend
from hf_mrl.text.protected import is_protected

# Distinct tokens are found within this many, which bounds memory whatever the input.
_BLOCK_TOKENS = 16_384


@dataclass(slots=True)
class Types:
    """Distinct tokens: the caller's `texts`, the model's `views` of them, and their characters' states."""

    texts: list[str]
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
    tokens: Sequence[str], lengths: Sequence[int], processor: CatsProcessor, backend: Backend
) -> Iterator[Batch]:
    """Batches that hold each of `tokens` once. `lengths` are those of the sentences that they make up."""
    windows = sorted(cut_windows(lengths), key=lambda window: window.size)
    for block in group_windows(windows, tokens=_BLOCK_TOKENS):
        texts, kinds = distinct(
            [token for start, size, _, _ in block for token in tokens[start : start + size]]
        )
        types = _encode_types(texts, processor, backend)
        offset = 0
        for group in group_windows(block, tokens=backend.batch_tokens):
            size = sum(window.size for window in group)
            yield _contextualize(group, types, kinds[offset : offset + size], processor, backend)
            offset += size


def _encode_types(texts: list[str], processor: CatsProcessor, backend: Backend) -> Types:
    normalised = processor.normalizer.normalize_all(texts)
    unsplittable = [
        len(each) > LONGEST_TOKEN or is_protected(each) or processor.scripts.is_foreign(each)
        for each in normalised
    ]
    views = list(map(shorten, normalised))
    step = backend.batch_tokens // 2
    parts = [
        backend.run("encode", **processor.encode_tokens(views[start : start + step]))
        for start in range(0, len(views), step)
    ]
    states, vectors = map(np.concatenate, zip(*parts, strict=True))
    lengths = lengths_of(views)
    letters = code_points(processor.normalizer.lower("".join(views)))
    return Types(texts, views, np.array(unsplittable), starts_of(lengths), lengths, letters, states, vectors)


def _contextualize(
    windows: Sequence[Window], types: Types, kinds: Array, processor: CatsProcessor, backend: Backend
) -> Batch:
    starts, sizes, skipped, kept = np.array(windows).T
    inputs = processor.encode_sentences(types.views, kinds, sizes)
    [context] = backend.run("contextualize", vectors=types.vectors, **inputs)
    rows = ranges(starts_of(sizes) + skipped, kept)
    return Batch(types, context, ranges(starts + skipped, kept), kinds[rows], rows)
