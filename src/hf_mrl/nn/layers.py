"""Layers whose inputs have fixed bounds, so that int8 needs no calibration and ignores the batch."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

BOUND = 6.0
_ANY_DISTANCE = 1 << 32
_ROW_BITS = 5
_SHORTEST_MASK = 1 << 22
Tensors = dict[str, Tensor]


class BoundedLinear(nn.Linear):
    """A linear layer that first clips its input to ±BOUND or, if `rectified`, to [0, BOUND]."""

    def __init__(self, inputs: int, outputs: int, *, rectified: bool = False) -> None:
        super().__init__(inputs, outputs)
        self.rectified = rectified

    def matrix(self) -> Tensor:
        return self.weight

    def forward(self, inputs: Tensor, neighbours: Tensor | None = None) -> Tensor:
        """(rows, inputs) to (rows, outputs). With `neighbours`, a convolution: see `read_neighbours`."""
        if self.training and inputs.ndim == 2 and torch.is_autocast_enabled("cpu"):
            # A kernel is compiled for each number of rows in bf16, so only a few numbers are used.
            spare = -len(inputs) % (1 << max(len(inputs).bit_length() - _ROW_BITS, 0))
            padded = functional.pad(inputs.to(torch.get_autocast_dtype("cpu")), (0, 0, 0, spare))
            neighbours = None if neighbours is None else functional.pad(neighbours, (0, 3 * spare))
            return self._multiply(padded, neighbours)[: len(inputs)]
        return self._multiply(inputs, neighbours)

    def _multiply(self, inputs: Tensor, neighbours: Tensor | None) -> Tensor:
        inputs = functional.hardtanh(inputs, 0.0 if self.rectified else -BOUND, BOUND)
        return functional.linear(
            read_neighbours(inputs, neighbours, self.in_features, 0), self.matrix(), self.bias
        )


def read_neighbours(rows: Tensor, neighbours: Tensor | None, width: int, zero: int) -> Tensor:
    """Each row's neighbours side by side, `width` in all. Index 0 is outside the sequence, and reads zero."""
    if neighbours is None:
        return rows
    padded = torch.cat([rows.new_full((1, width // 3), zero), rows])
    return padded.index_select(0, neighbours).reshape(-1, width)


def find_neighbours(before: Tensor, after: Tensor, distance: int) -> Tensor:
    """(3 * rows,): for each row, the row `distance` to its left, itself, and the one to its right."""
    index = torch.arange(1, before.shape[0] + 1, device=before.device)
    room = torch.stack([before, index + _ANY_DISTANCE, after], dim=1)
    steps = torch.arange(-1, 2, device=before.device) * distance
    return ((index[:, None] + steps) * (room >= distance)).reshape(-1)


class Embedding(nn.Embedding):
    """An embedding that starts small enough for several to be summed."""

    def __init__(self, count: int, size: int, *, deviation: float = 0.2) -> None:
        self.deviation = deviation
        super().__init__(count, size)

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=self.deviation)


class LabelVectors(nn.Module):
    """A vector a label: the sum of its parts', so that a rare `Case=Loc|Number=Plur` learns from others."""

    parts: Tensor

    def __init__(self, labels: Sequence[str], size: int, *, deviation: float) -> None:
        super().__init__()
        ids: dict[str, int] = {}
        rows = [[ids.setdefault(part, len(ids) + 1) for part in label.split("|")] for label in labels]
        width = max(map(len, rows))
        self.register_buffer("parts", torch.tensor([row + [0] * (width - len(row)) for row in rows]).short())
        self.vectors = Embedding(len(ids) + 1, size, deviation=deviation)

    def forward(self) -> Tensor:
        """(labels, size)."""
        return nn.functional.embedding_bag(self.parts.long(), self.vectors.weight, mode="sum", padding_idx=0)


class Dropout(nn.Dropout):
    """On a CPU, each mask is a random stretch of one long mask, as drawing noise took a tenth of a step."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training or not self.p or not inputs.is_cpu:
            return super().forward(inputs)
        size = inputs.numel()
        mask = _long_mask(self.p, inputs.dtype, max(2 << size.bit_length(), _SHORTEST_MASK))
        start = int(torch.randint(len(mask) - size, ()))
        return inputs * mask[start : start + size].view(inputs.shape)


@lru_cache(maxsize=16)
def _long_mask(chance: float, dtype: torch.dtype, size: int) -> Tensor:
    """With a seed of its own, so that a resumed run has the same one."""
    kept = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= chance
    return (kept / (1 - chance)).to(dtype)


class ConvolutionBlock(nn.Module):
    def __init__(self, size: int, *, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.expand = BoundedLinear(3 * size, 2 * size)
        self.reduce = BoundedLinear(2 * size, size, rectified=True)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, neighbours: Tensor) -> Tensor:
        return states + self.reduce(self.dropout(self.expand(self.dropout(self.norm(states)), neighbours)))


class Convolutions(nn.Module):
    """Residual dilated convolutions over sequences that lie end to end, and never see one another."""

    def __init__(self, size: int, dilations: Sequence[int], *, dropout: float) -> None:
        super().__init__()
        self.dilations = list(dilations)
        self.blocks = nn.ModuleList(ConvolutionBlock(size, dropout=dropout) for _ in dilations)
        self.norm = nn.LayerNorm(size)

    def forward(self, states: Tensor, before: Tensor, after: Tensor) -> Tensor:
        """(rows, size) to the same. `before` and `after` count each row's fellows in its sequence."""
        neighbours = {distance: find_neighbours(before, after, distance) for distance in set(self.dilations)}
        for block, distance in zip(self.blocks, self.dilations, strict=True):
            states = block(states, neighbours[distance])
        return self.norm(states)


class BiLstm(nn.Module):
    """LSTMs in both directions. Each runs on its own rows, so that it never reads padding before an item."""

    def __init__(self, inputs: int, size: int, *, layers: int, dropout: float) -> None:
        super().__init__()
        widths = [inputs] + [2 * size] * (layers - 1)
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(width, size) for width in widths) for _ in range(2)
        )
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, onward: Tensor, backward: Tensor, cells: Tensor) -> Tensor:
        """(items, inputs) to (items, 2 * size). The other inputs are those of `grid`."""
        if states.is_cuda and torch.is_autocast_enabled("cuda"):
            # cuDNN would compute in half precision, in which small gradients vanish.
            with torch.autocast("cuda", enabled=False):
                return self(states.float(), onward, backward, cells)
        for layer, pair in enumerate(zip(self.forwards, self.backwards, strict=True)):
            states = self.dropout(states) if layer else states
            halves = [
                lstm(functional.embedding(rows.T, states))[0].flatten(0, 1).index_select(0, places)
                for lstm, rows, places in zip(pair, (onward, backward), (cells[0], cells[1]), strict=True)
            ]
            states = torch.cat(halves, dim=1)
        return states


def pack_rows(rows: Tensor, lengths: Tensor) -> PackedSequence:
    return pack_padded_sequence(rows, lengths.cpu(), batch_first=True, enforce_sorted=False)


def cross_entropy(scores: Tensor, targets: Tensor, *, smoothing: float = 0.0) -> Tensor:
    """The summed loss, which is zero and not undefined when every target is missing."""
    return functional.cross_entropy(scores.float(), targets, reduction="sum", label_smoothing=smoothing)
