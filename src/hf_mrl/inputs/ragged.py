"""Index arithmetic for sequences that lie end to end in one array."""

from collections.abc import Iterable, Sequence, Sized
from itertools import chain
from typing import Any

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
    return lengths.cumsum() - lengths


def owners_of(lengths: Array) -> Array:
    """For each item, the index of its sequence."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, end to end."""
    shifts = (starts - starts_of(lengths)).repeat(lengths)
    return np.arange(len(shifts)) + shifts


def positions(lengths: Array) -> Arrays:
    """For each item, how many items of its own sequence stand `before` and `after` it."""
    before = ranges(np.zeros_like(lengths), lengths)
    return {"before": before, "after": (lengths - 1).repeat(lengths) - before}


def padded(sequences: Sequence[Sequence[int]]) -> Array:
    """One row a sequence, filled up with `MISSING`."""
    lengths = lengths_of(sequences)
    rows = np.full((len(sequences), lengths.max()), MISSING, np.int64)
    rows[np.arange(lengths.max()) < lengths[:, None]] = flatten(sequences)
    return rows


def distinct(items: Sequence[Any]) -> tuple[list[Any], Array]:
    """The distinct items in order of appearance, and each item's index among them."""
    unique = list(dict.fromkeys(items))
    index = dict(zip(unique, range(len(unique)), strict=True))
    return unique, np.fromiter(map(index.__getitem__, items), np.int64, len(items))


def byte_slices(values: Array, lengths: Array) -> list[bytes]:
    """Each sequence's rows of small integers as bytes, which hash fast."""
    data = values.astype(np.uint16).tobytes()
    ends = (lengths.cumsum() * (len(data) // len(values))).tolist()
    return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]
