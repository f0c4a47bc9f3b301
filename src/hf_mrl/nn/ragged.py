"""Batches without padding: sequences that lie end to end, their windows, and caches of what repeats."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import accumulate, chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

# The target that torch's cross-entropy skips.
MISSING = -100


def lengths_of(sequences: Sequence[Sized]) -> Array:
    return np.fromiter(map(len, sequences), np.int64, len(sequences))


def flatten(sequences: Iterable[Iterable[int]]) -> Array:
    return np.fromiter(chain.from_iterable(sequences), np.int64)


def starts_of(lengths: Array) -> Array:
    return np.add.accumulate(lengths) - lengths  # Twice as quick as `cumsum` for one sentence.


def owners_of(lengths: Array) -> Array:
    """For each item, the index of its sequence."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, end to end."""
    shifts = (starts - starts_of(lengths)).repeat(lengths)
    return np.arange(len(shifts)) + shifts


def positions(lengths: Array) -> Arrays:
    """For each item, how many items of its own sequence stand `before` and `after` it."""
    firsts = starts_of(lengths).repeat(lengths)
    before = np.arange(len(firsts)) - firsts
    return {"before": before, "after": (lengths - 1).repeat(lengths) - before}


def grid(lengths: Array) -> Arrays:
    """Sequences as rows of equal width, for layers that need those. The padding repeats a row's end.

    `onward` and `backward`, (sequences, width), have the items' indices in order and in reverse. `cells`,
    (2, items), has each item's place in their flattened transposes.
    """
    starts, steps = starts_of(lengths)[:, None], np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    cells = np.array(list(positions(lengths).values())) * len(lengths) + owners_of(lengths)
    return {"onward": starts + steps, "backward": starts + lengths[:, None] - 1 - steps, "cells": cells}


def padded(sequences: Sequence[Sequence[int]]) -> Array:
    """One row a sequence, filled up with `MISSING`."""
    lengths = lengths_of(sequences)
    rows = np.full((len(sequences), lengths.max()), MISSING, np.int64)
    rows[np.arange(lengths.max()) < lengths[:, None]] = flatten(sequences)
    return rows


def regroup(items: Any, lengths: Array) -> list[Any]:
    """The sequences, from their items end to end."""
    ends = list(accumulate(lengths.tolist()))
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def distinct(items: Sequence[Any]) -> tuple[list[Any], Array]:
    """The distinct items in order of appearance, and each item's index among them."""
    unique = list(dict.fromkeys(items))
    index = dict(zip(unique, range(len(unique)), strict=True))
    return unique, np.fromiter(map(index.__getitem__, items), np.int64, len(items))


def byte_slices(values: Array, lengths: Array) -> list[bytes]:
    """Each sequence's rows of small integers as bytes, which hash fast."""
    data = values.astype(np.uint16).tobytes()
    return regroup(data, lengths * (len(data) // len(values)))


WINDOW = 128
# At least the reach of the convolutional context, for which windows therefore change nothing.
MARGIN = 16


class Windows(NamedTuple):
    """A batch that `reads` these places of the input, as windows of `sizes` tokens laid end to end.

    It answers for those at `rows`, whose `places` in the input no other batch answers for.
    """

    reads: Array
    sizes: Array
    rows: Array
    places: Array


def cut_windows(lengths: Iterable[int]) -> list[tuple[int, int, int, int]]:
    """Overlapping windows: the start and size of each, the tokens that it skips and those that it keeps."""
    windows = []
    offset = 0
    for length in lengths:
        step = WINDOW if length <= WINDOW else WINDOW - 2 * MARGIN
        for first in range(0, length, step):
            start, end = max(first - MARGIN, 0), min(first + step + MARGIN, length)
            windows.append((offset + start, end - start, first - start, min(step, length - first)))
        offset += length
    return windows


def window_batches(lengths: Array, *, tokens: int) -> Iterator[Windows]:
    """Batches of about `tokens` tokens and of similar lengths, for sentences that lie end to end."""
    windows = sorted(cut_windows(lengths.tolist()), key=lambda window: window[1])
    first = total = 0
    for end, window in enumerate(windows, 1):
        total += window[1]
        if total >= tokens or end == len(windows):
            starts, sizes, skipped, kept = np.array(windows[first:end]).T
            rows = ranges(starts_of(sizes) + skipped, kept)
            yield Windows(ranges(starts, sizes), sizes, rows, ranges(starts + skipped, kept))
            first, total = end, 0


def map_windows(
    answer: Callable[[list[Any], Array], Sequence[Any]], sentences: Sequence[Sequence[Any]], *, tokens: int
) -> list[Any]:
    """An answer for each item of the sentences. `answer` takes a batch's items and its windows' sizes."""
    items = list(chain.from_iterable(sentences))
    answers: list[Any] = [None] * len(items)
    for reads, sizes, rows, places in window_batches(lengths_of(sentences), tokens=tokens):
        found = answer([items[place] for place in reads.tolist()], sizes)
        for place, row in zip(places.tolist(), rows.tolist(), strict=True):
            answers[place] = found[row]
    return answers


Key = TypeVar("Key")
Value = TypeVar("Value")


class BoundedCache(dict[Key, Value]):
    """Starts again when it is full. Threads may share it, and it pickles empty.

    `fetch` keeps two generations of half the `limit` each, so that what is frequent outlives a fresh start.
    """

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit
        self._older: dict[Key, Value] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.limit,)

    def add(self, key: Key, value: Value) -> Value:
        if len(self) >= self.limit:
            self.clear()
        self[key] = value
        return value

    def fetch(self, keys: Sequence[Key], compute: Callable[[list[int]], Iterable[Value]]) -> list[Value]:
        """The value of every key. `compute` gets one index into `keys` for each that is missing."""
        values: list[Any] = list(map(self.get, keys))
        gaps = [index for index, value in enumerate(values) if value is None]
        if gaps:
            missing = {keys[index]: index for index in gaps}
            found: dict[Key, Any] = dict(zip(missing, map(self._older.get, missing), strict=True))
            if new := [key for key, value in found.items() if value is None]:
                found.update(zip(new, compute([missing[key] for key in new]), strict=True))
            for index in gaps:
                values[index] = found[keys[index]]
            if 2 * (len(self) + len(found)) > self.limit:
                self._older = self.copy()
                self.clear()
            self.update(found)
        return values
