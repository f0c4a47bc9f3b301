"""Our layers in ONNX Runtime's integer operators, for the export to trace.

No scale is taken from a whole batch, so a token's result is the same, bit for bit, in any batch.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hf_mrl.checkpoints.weights import HIGHEST_FACTOR, HIGHEST_LEVEL, LEAST_RANGE, LEVELS, SCALES, Weights
from hf_mrl.nn.layers import BOUND, BoundedLinear, LabelVectors, read_neighbours

OPSETS = {"": 20, "com.microsoft": 1, "hf_mrl": 1}
# An LSTM's outputs lie within ±1, which fixes their scale. `gates` are (steps, rows, 4 * size).
RECURRENCE = """
<domain: "hf_mrl", opset_import: ["": 20, "com.microsoft": 1]>
Recurrence(gates, zeros, levels, scales) => (outputs) {
    scale = Constant<value = float {0.007874016}>()
    zero = Constant<value = uint8 {128}>()
    last_output, last_cell, outputs = Scan(zeros, zeros, gates) <
        num_scan_inputs = 1,
        body = step(float[R, S] before, float[R, S] cell, float[R, G] given)
            => (float[R, S] after, float[R, S] next_cell, float[R, S] output) {
            rounded = QuantizeLinear(before, scale, zero)
            recalled = com.microsoft.MatMulIntegerToFloat(rounded, levels, scale, scales, zero)
            summed = Add(given, recalled)
            i, f, g, o = Split<axis = 1, num_outputs = 4>(summed)
            taking = Sigmoid(i)
            keeping = Sigmoid(f)
            proposal = Tanh(g)
            showing = Sigmoid(o)
            taken = Mul(taking, proposal)
            kept = Mul(keeping, cell)
            next_cell = Add(taken, kept)
            squashed = Tanh(next_cell)
            after = Mul(showing, squashed)
            output = Identity(after)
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
    return _multiply(inputs, BOUND / (255 - zero), zero, *_levels(layer), layer.bias, neighbours)


def _unbounded(layer: nn.Linear, inputs: Tensor, name: str = "weight") -> Tensor:
    """Each row of the input has its own scale."""
    ranges = inputs.abs().amax(dim=-1, keepdim=True).clamp(min=LEAST_RANGE)
    products = _multiply(inputs / ranges, 1 / 127, 128, *_levels(layer, name)) * ranges
    return products + layer.bias if isinstance(layer.bias, Tensor) else products


def _lstm(layer: Any, steps: Tensor) -> tuple[Tensor, None]:
    """Of one layer and one direction. `steps` is (steps, rows, inputs)."""
    gates = _unbounded(layer, steps, "weight_ih_l0") + (layer.bias_ih_l0 + layer.bias_hh_l0)
    zeros = steps.new_zeros(steps.shape[1], layer.hidden_size)
    inputs = gates, zeros, *_levels(layer, "weight_hh_l0")
    return _Operator.apply("hf_mrl::Recurrence", torch.float32, layer.hidden_size, *inputs), None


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
    nn.LSTM: _lstm,
    LabelVectors: _label_vectors,
}


def _multiply(
    inputs: Tensor,
    step: float,
    zero: int,
    levels: Tensor,
    scales: Tensor,
    bias: Tensor | None = None,
    neighbours: Tensor | None = None,
) -> Tensor:
    """`inputs` are rounded to bytes, in steps of `step` around `zero`, and multiplied by the weights."""
    scale, zero_point = torch.full((), step), torch.full((), zero, dtype=torch.uint8)
    rounded = _Operator.apply("QuantizeLinear", torch.uint8, None, inputs, scale, zero_point)
    given = read_neighbours(rounded, neighbours, zero), levels, scale, scales, zero_point
    return _Operator.apply("com.microsoft::MatMulIntegerToFloat", torch.float32, -1, *given, None, bias)


class _Operator(torch.autograd.Function):
    """An ONNX operator whose output has its first input's shape, but for the last axis.

    That has `width` items: as many as before for None, and as many as the second input's for -1.
    """

    @staticmethod
    def forward(_: Any, name: str, dtype: torch.dtype, width: int | None, *inputs: Any) -> Tensor:
        last = inputs[0].shape[-1] if width is None else inputs[1].shape[-1] if width < 0 else width
        return torch.zeros(*inputs[0].shape[:-1], last, dtype=dtype)

    @staticmethod
    def symbolic(graph: Any, name: str, dtype: torch.dtype, width: int | None, *inputs: Any) -> Any:
        left_out = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        output = graph.op(name, *(left_out if each is None else each for each in inputs))
        kind = inputs[0].type()
        return output.setType(kind.with_dtype(dtype).with_sizes([None] * kind.dim()))
