"""From tokens to their layouts: each distinct token is encoded once, read in context, and split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from hf_mrl.heads.edits import Layout
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.nn.characters import LONGEST_TOKEN, code_points, shorten
from hf_mrl.nn.ragged import (
    Array,
    BoundedCache,
    byte_slices,
    distinct,
    flatten,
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
# Each takes about 3 kB.
_REMEMBERED_TYPES = 8_000
# One entry of `Types`, with its states and its vector as bytes, which the cycle collector never visits.
_Type = tuple[str, str, bool, bytes, bytes]


@dataclass(slots=True)
class Types:
    """Distinct tokens: the caller's `texts`, the model's `views` of them, and their characters' states."""

    texts: list[str]
    normalised: Sequence[str]
    views: Sequence[str]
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


class Encoder:
    """Reads tokens' characters, and then their context. It remembers the first for frequent tokens."""

    def __init__(self, processor: CatsProcessor, backend: Backend) -> None:
        self.processor, self.backend = processor, backend
        self._known: BoundedCache[str, _Type] = BoundedCache(_REMEMBERED_TYPES)

    def batches(self, tokens: Sequence[str], lengths: Array) -> Iterator[Batch]:
        """Batches that hold each of `tokens` once. `lengths` are those of the sentences that they make up."""
        batches = window_batches(lengths, tokens=self.backend.batch_tokens)
        while block := list(islice(batches, _BLOCK_TOKENS // self.backend.batch_tokens)):
            texts, all_kinds = distinct([tokens[place] for each in block for place in each.reads.tolist()])
            types = self._types(texts)
            for windows, kinds in zip(
                block, regroup(all_kinds, lengths_of([each.reads for each in block])), strict=True
            ):
                inputs = self.processor.encode_sentences(types.views, kinds, windows.sizes)
                [context] = self.backend.run("contextualize", vectors=types.vectors, **inputs)
                yield Batch(types, context, windows.places, kinds[windows.rows], windows.rows)

    def _types(self, texts: list[str]) -> Types:
        if self.backend.is_exact:
            found = self._known.fetch(texts, lambda places: self._encode([texts[each] for each in places]))
        else:
            found = list(self._encode(texts))
        normalised, views, unsplittable, states, vectors = zip(*found, strict=True)
        lengths = lengths_of(views)
        letters = code_points(self.processor.normalizer.lower("".join(views)))
        rows = _stacked(states, len(letters)), _stacked(vectors, len(texts))
        return Types(
            texts, normalised, views, np.array(unsplittable), starts_of(lengths), lengths, letters, *rows
        )

    def _encode(self, texts: list[str]) -> Iterator[_Type]:
        processor, step = self.processor, self.backend.batch_tokens // 2
        for start in range(0, len(texts), step):
            normalised = processor.normalizer.normalize_all(texts[start : start + step])
            unsplittable = [
                len(each) > LONGEST_TOKEN or is_protected(each) or processor.scripts.is_foreign(each)
                for each in normalised
            ]
            views = list(map(shorten, normalised))
            states, vectors = self.backend.run("character_encoder", **processor.encode_tokens(views))
            rows = (
                map(np.ndarray.tobytes, regroup(states, lengths_of(views))),
                map(np.ndarray.tobytes, vectors),
            )
            yield from zip(normalised, views, unsplittable, *rows, strict=True)


def _stacked(pieces: Sequence[bytes], rows: int) -> Array:
    return np.frombuffer(bytearray().join(pieces), np.float32).reshape(rows, -1)


_UNKNOWN_LETTER = "\ufffd"


class EditSplitting:
    def __init__(self, processor: CatsProcessor, backend: Backend) -> None:
        self.processor, self.backend = processor, backend
        self._layouts: BoundedCache[bytes, Layout] = BoundedCache(20_000)

    def best(self, batch: Batch) -> tuple[list[Layout], Array]:
        scores, letters, lengths = self._score(batch)
        ids, totals = self.processor.edits.best(scores, letters, lengths)
        return self._layouts_of(ids, lengths), totals

    def ranked(self, batch: Batch, count: int) -> list[list[tuple[float, Layout]]]:
        found = self.processor.edits.ranked_each(*self._score(batch), count)
        totals, paths = zip(*chain.from_iterable(found), strict=True)
        layouts = self._layouts_of(flatten(paths), lengths_of(paths))
        return regroup(list(zip(totals, layouts, strict=True)), lengths_of(found))

    def _layouts_of(self, ids: Array, lengths: Array) -> list[Layout]:
        keys = byte_slices(ids, lengths)
        return self._layouts.fetch(keys, lambda places: [self._layout(keys[each]) for each in places])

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
