"""Our layers in ONNX Runtime's integer operators, for the export to trace.

No scale is taken from a whole batch, so a token's result is the same, bit for bit, in any batch.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hf_mrl.checkpoints.weights import HIGHEST_FACTOR, HIGHEST_LEVEL, LEAST_RANGE, LEVELS, SCALES, Weights
from hf_mrl.nn.layers import BOUND, BiLstm, BoundedLinear, LabelVectors, read_neighbours

OPSETS = {"": 20, "com.microsoft": 1, "hf_mrl": 1}
# Both directions of a layer at once, as a step costs more in calls than in arithmetic. `steps` is (steps,
# 2, rows), and indexes `gates`, (2 * items, 4 * size). An LSTM's outputs lie within ±1, which fixes their
# scale. `scales` is (2, 1, 4 * size).
RECURRENCE = """
<domain: "hf_mrl", opset_import: ["": 20]>
Recurrence(steps, gates, zeros, scales, levels_1, levels_2) => (outputs) {
    scale = Constant<value = float {0.007874016}>()
    zero = Constant<value = uint8 {128}>()
    first = QuantizeLinear(zeros, scale, zero)
    factors = Mul(scales, scale)
    last_output, last_cell, outputs = Scan(first, zeros, steps) <
        num_scan_inputs = 1,
        body = step(uint8[2, R, S] before, float[2, R, S] cell, int64[2, R] items)
            => (uint8[2, R, S] after, float[2, R, S] next_cell, float[2, R, S] output) {
            before_1, before_2 = Split<axis = 0, num_outputs = 2>(before)
            recalled_1 = MatMulInteger(before_1, levels_1, zero)
            recalled_2 = MatMulInteger(before_2, levels_2, zero)
            integers = Concat<axis = 0>(recalled_1, recalled_2)
            floats = Cast<to = 1>(integers)
            recalled = Mul(floats, factors)
            given = Gather(gates, items)
            summed = Add(given, recalled)
            i, f, g, o = Split<axis = 2, num_outputs = 4>(summed)
            taking = Sigmoid(i)
            keeping = Sigmoid(f)
            proposal = Tanh(g)
            showing = Sigmoid(o)
            taken = Mul(taking, proposal)
            kept = Mul(keeping, cell)
            next_cell = Add(taken, kept)
            squashed = Tanh(next_cell)
            output = Mul(showing, squashed)
            after = QuantizeLinear(output, scale, zero)
        }
    >
}
"""
# A table with more numbers than this stays as it is stored, and only the rows that are read become floats.
_LARGE_TABLE = 1_000_000


def highest_levels(model: nn.Module) -> dict[str, int]:
    """For each matrix of the model, the highest level with which to store it."""
    factors = {f"{path}.{name}" for path, layer in model.named_modules() for name in _factors(layer)}
    return {
        name: HIGHEST_FACTOR if name in factors else HIGHEST_LEVEL
        for name, weight in model.named_parameters()
        if weight.ndim == 2
    }


def use_integers(model: nn.Module, stored: Weights) -> None:
    """Change the layers in place. From then on the model can be traced, and its results mean nothing."""
    for path, layer in model.named_modules():
        for name in _factors(layer):
            _add_levels(layer, name)
        if isinstance(layer, nn.Embedding) and layer.weight.numel() > _LARGE_TABLE:
            if f"{path}.weight{LEVELS}" in stored:
                _add_levels(layer, "weight")
            elif stored[f"{path}.weight"].itemsize == 2:
                layer.half()
            layer.forward = partial(_look_up, layer)  # type: ignore[method-assign]
        elif forward := next((each for kind, each in _FORWARDS.items() if isinstance(layer, kind)), None):
            layer.forward = partial(forward, layer)


def _factors(layer: nn.Module) -> list[str]:
    """The weights that are multiplied in integers just as they are stored."""
    if isinstance(layer, nn.LSTM):
        return ["weight_ih_l0", "weight_hh_l0"]
    is_derived = isinstance(layer, BoundedLinear) and layer.matrix() is not layer.weight
    return ["weight"] if isinstance(layer, nn.Linear) and not is_derived else []


def _add_levels(layer: nn.Module, name: str) -> None:
    """Only their names and shapes reach the graph."""
    shape = layer.get_parameter(name).shape
    layer.register_buffer(name + LEVELS, torch.zeros(shape, dtype=torch.int8))
    layer.register_buffer(name + SCALES, torch.ones(shape[0]))


def _levels(layer: Any, name: str = "weight") -> tuple[Tensor, Tensor]:
    """Levels, (inputs, outputs), and scales. The runtime does this work once, as it loads the graph."""
    if hasattr(layer, name + LEVELS):
        return getattr(layer, name + LEVELS).t(), getattr(layer, name + SCALES)
    matrix = layer.matrix()
    scales = matrix.abs().amax(dim=1).clamp(min=LEAST_RANGE) / HIGHEST_FACTOR
    return (matrix / scales[:, None]).round().to(torch.int8).t(), scales


def _bounded(layer: BoundedLinear, inputs: Tensor, neighbours: Tensor | None = None) -> Tensor:
    """Quantising saturates, which is the layer's clipping."""
    zero = 0 if layer.rectified else 128
    gather = partial(read_neighbours, neighbours=neighbours, width=layer.in_features, zero=zero)
    return _multiply(inputs, BOUND / (255 - zero), zero, *_levels(layer), layer.bias, gather)


def _unbounded(layer: nn.Linear, inputs: Tensor) -> Tensor:
    products = _multiply_rows(inputs, *_levels(layer))
    return products if layer.bias is None else products + layer.bias


def _multiply_rows(inputs: Tensor, levels: Tensor, scales: Tensor) -> Tensor:
    """Each row of the input has its own scale."""
    ranges = inputs.abs().amax(dim=-1, keepdim=True).clamp(min=LEAST_RANGE)
    return _multiply(inputs / ranges, 1 / 127, 128, levels, scales) * ranges


def _bilstm(reader: Any, states: Tensor, onward: Tensor, backward: Tensor, cells: Tensor) -> Tensor:
    """An item's gates and its outputs have a row for each direction, the one after the other."""
    rows = onward.shape[0]
    steps = torch.stack([2 * onward, 2 * backward + 1]).permute(2, 0, 1)
    places = (cells + (cells // rows + torch.arange(2)[:, None]) * rows).T.reshape(-1)
    for pair in zip(reader.forwards, reader.backwards, strict=True):
        size = pair[0].hidden_size
        levels, scales = zip(*(_levels(lstm, "weight_ih_l0") for lstm in pair), strict=True)
        gates = _multiply_rows(states, torch.cat(levels, dim=1), torch.cat(scales))
        gates = gates + torch.cat([lstm.bias_ih_l0 + lstm.bias_hh_l0 for lstm in pair])
        levels, scales = zip(*(_levels(lstm, "weight_hh_l0") for lstm in pair), strict=True)
        weights = torch.stack(scales)[:, None], *levels
        inputs = steps, gates.reshape(-1, 4 * size), states.new_zeros(2, rows, size), *weights
        outputs = _Operator.apply("hf_mrl::Recurrence", torch.float32, size, *inputs)
        states = outputs.reshape(-1, size).index_select(0, places).reshape(-1, 2 * size)
    return states


def _look_up(table: Any, ids: Tensor) -> Tensor:
    if not hasattr(table, "weight" + LEVELS):
        return functional.embedding(ids, table.weight).float()
    scales = functional.embedding(ids, table.weight_scales[:, None])
    return functional.embedding(ids, table.weight_levels).float() * scales


def _label_vectors(layer: LabelVectors) -> Tensor:
    parts = layer.parts.long()
    return (functional.embedding(parts, layer.vectors.weight) * (parts > 0).float()[..., None]).sum(dim=1)


_FORWARDS: dict[type, Any] = {
    BoundedLinear: _bounded,
    nn.Linear: _unbounded,
    BiLstm: _bilstm,
    LabelVectors: _label_vectors,
}


def _multiply(
    inputs: Tensor,
    step: float,
    zero: int,
    levels: Tensor,
    scales: Tensor,
    bias: Tensor | None = None,
    gather: Callable[[Tensor], Tensor] = lambda rows: rows,
) -> Tensor:
    """`inputs` are rounded to bytes, in steps of `step` around `zero`, and multiplied by the weights."""
    scale, zero_point = torch.full((), step), torch.full((), zero, dtype=torch.uint8)
    rounded = _Operator.apply("QuantizeLinear", torch.uint8, None, inputs, scale, zero_point)
    given = gather(rounded), levels, scale, scales, zero_point
    return _Operator.apply("com.microsoft::MatMulIntegerToFloat", torch.float32, -1, *given, None, bias)


class _Operator(torch.autograd.Function):
    """An ONNX operator whose output has its first input's shape, but for the last axis.

    That stays for a `width` of None, and becomes the second input's for -1. Any other `width` is a new axis.
    """

    @staticmethod
    def forward(_: Any, name: str, dtype: torch.dtype, width: int | None, *inputs: Any) -> Tensor:
        shape = list(inputs[0].shape)
        if width:
            shape = [*shape[:-1], inputs[1].shape[-1]] if width < 0 else [*shape, width]
        return torch.zeros(shape, dtype=dtype)

    @staticmethod
    def symbolic(graph: Any, name: str, dtype: torch.dtype, width: int | None, *inputs: Any) -> Any:
        left_out = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        output = graph.op(name, *(left_out if each is None else each for each in inputs))
        kind = inputs[0].type()
        return output.setType(kind.with_dtype(dtype).with_sizes([None] * (kind.dim() + ((width or 0) > 0))))
