"""Which examples make up each batch of an epoch."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from torch.utils.data import Dataset, Sampler

# Lengths are grouped within this many batches, so that a batch's members still change between epochs.
_BATCHES_A_GROUP = 16


class Portion(NamedTuple):
    """A run of `size` examples, of which an epoch takes `draws`, repeating them only when it must."""

    size: int
    draws: int


class LengthGroupedBatches(Sampler[list[int]]):
    """Batches of similar lengths and equal numbers of tokens, with `batch_size` examples on average."""

    def __init__(
        self, lengths: Sequence[int], sources: Sequence[Portion], *, batch_size: int, seed: int
    ) -> None:
        self.lengths, self.sources = np.array(lengths), sources
        self.batch_size, self.seed, self.epoch = batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return math.ceil(sum(source.draws for source in self.sources if source.size) / self.batch_size)

    def __iter__(self) -> Iterator[list[int]]:
        random = np.random.default_rng([self.seed, self.epoch])
        drawn, offset = [], 0
        for size, draws in self.sources:
            drawn.append(offset + np.resize(random.permutation(size), draws if size else 0))
            offset += size
        order = random.permutation(np.concatenate(drawn))
        groups = np.arange(len(order)) // (self.batch_size * _BATCHES_A_GROUP)
        # Groups rise and fall in turn, so that no batch joins one's longest to the next one's shortest.
        order = order[np.lexsort((self.lengths[order] * (-1) ** groups, groups))]
        totals = self.lengths[order].cumsum()
        steps = np.arange(1, len(self))
        cuts = totals.searchsorted(totals[-1] * steps / len(self))
        # Every batch keeps at least one example, however long its neighbours are.
        cuts = np.maximum.accumulate(cuts - steps).clip(0, len(order) - len(self)) + steps
        batches = np.split(order, cuts)
        return (batches[index].tolist() for index in random.permutation(len(batches)))


class Batches(Dataset[list[Any]]):
    """Indexed by whole batches, which Accelerate can then shard and skip although their sizes differ."""

    def __init__(self, examples: Any) -> None:
        self.examples = examples

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, indices: list[int]) -> list[Any]:
        return [self.examples[index] for index in indices]
