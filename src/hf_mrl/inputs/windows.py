"""Sentences of any length as overlapping windows, grouped into batches of similar lengths."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hf_mrl.inputs.ragged import Array, ranges, starts_of

WINDOW = 128
# At least the reach of the convolutional context, for which windows therefore change nothing.
MARGIN = 16


class Window(NamedTuple):
    """The model reads `size` tokens from `start`, and answers for `kept` of them after `skipped`."""

    start: int
    size: int
    skipped: int
    kept: int


def cut_windows(lengths: Sequence[int]) -> list[Window]:
    """Windows that answer once for each token of sentences that lie end to end."""
    windows = []
    offset = 0
    for length in lengths:
        step = WINDOW if length <= WINDOW else WINDOW - 2 * MARGIN
        for first in range(0, length, step):
            start, end = max(first - MARGIN, 0), min(first + step + MARGIN, length)
            windows.append(Window(offset + start, end - start, first - start, min(step, length - first)))
        offset += length
    return windows


def group_windows(windows: Sequence[Window], *, tokens: int) -> Iterator[Sequence[Window]]:
    """Runs of windows that hold about `tokens` tokens each."""
    start = total = 0
    for end, window in enumerate(windows, 1):
        total += window.size
        if total >= tokens or end == len(windows):
            yield windows[start:end]
            start, total = end, 0


def window_batches(
    sentences: Sequence[Sequence[str]], *, tokens: int
) -> Iterator[tuple[list[list[str]], Array]]:
    """Batches of windows in the text's order, each with the rows of the tokens that it answers for."""
    texts = list(chain.from_iterable(sentences))
    for group in group_windows(cut_windows(list(map(len, sentences))), tokens=tokens):
        _, sizes, skipped, kept = np.array(group).T
        windows = [texts[each.start : each.start + each.size] for each in group]
        yield windows, ranges(starts_of(sizes) + skipped, kept)
