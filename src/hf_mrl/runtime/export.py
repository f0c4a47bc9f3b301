"""Exporting a model's stages to ONNX, with int8 weights, from its torch forward pass.

Every quantisation scale is fixed by the layer's bounds and none by the data, so a token's result is the same,
bit for bit, whatever it is batched with. Run as `python -m hf_mrl.runtime.export CHECKPOINT FOLDER`.
"""

import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel

from hf_mrl.nn.layers import BOUND, BoundedLinear, LabelVectors, read_neighbours

# Seven bits, because full-range weights saturate on processors with AVX2 but no VNNI.
_LARGEST_WEIGHT = 63


class Int8Linear(nn.Module):
    """A `BoundedLinear` in ONNX Runtime's integer operators. Quantising saturates, which is its clipping."""

    weights: Tensor
    weight_scales: Tensor
    bias: Tensor
    scale: Tensor
    zero_point: Tensor

    def __init__(self, layer: BoundedLinear) -> None:
        super().__init__()
        matrix = layer.matrix().detach()
        scales = matrix.abs().amax(dim=1).clamp(min=1e-8) / _LARGEST_WEIGHT
        self.zero = 0 if layer.rectified else 128
        self.register_buffer("weights", (matrix / scales[:, None]).round().to(torch.int8).T.contiguous())
        self.register_buffer("weight_scales", scales)
        self.register_buffer("bias", layer.bias.detach())
        self.register_buffer("scale", torch.tensor(BOUND / (255 - self.zero)))
        self.register_buffer("zero_point", torch.tensor(self.zero, dtype=torch.uint8))

    def forward(self, inputs: Tensor, neighbours: Tensor | None = None) -> Tensor:
        operator = torch.onnx.ops.symbolic
        levels = operator(
            "QuantizeLinear", (inputs, self.scale, self.zero_point), dtype=torch.uint8, shape=inputs.shape
        )
        levels = read_neighbours(levels, neighbours, self.zero)
        return operator(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weights, self.scale, self.weight_scales, self.zero_point, None, self.bias),
            dtype=torch.float32,
            shape=(levels.shape[0], len(self.bias)),
            version=1,
        )


class OnnxLstm(nn.Module):
    """A one-layer `nn.LSTM` as ONNX's own operator, whose number of steps stays open."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.size = lstm.hidden_size
        # torch orders the gates input, forget, cell, output, and ONNX input, output, forget, cell.
        inputs, hidden, *biases = (
            each.unflatten(0, (4, -1))[[0, 3, 1, 2]].flatten(0, 1)[None] for each in lstm.parameters()
        )
        for name, weights in (("inputs", inputs), ("hidden", hidden), ("biases", torch.cat(biases, dim=1))):
            self.register_buffer(name, weights.detach())

    def forward(self, steps: Tensor) -> tuple[Tensor, None]:
        shape = (steps.shape[0], 1, steps.shape[1], self.size)
        outputs = torch.onnx.ops.symbolic(
            "LSTM", (steps, *self.buffers()), {"hidden_size": self.size}, dtype=torch.float32, shape=shape
        )
        return outputs[:, 0], None


class _Constant(nn.Module):
    def __init__(self, value: Tensor) -> None:
        super().__init__()
        self.register_buffer("value", value.detach())

    def forward(self) -> Any:
        return self.value


class _Stage(nn.Module):
    def __init__(self, model: nn.Module, name: str) -> None:
        super().__init__()
        self.model, self.name = model, name

    def forward(self, inputs: dict[str, Tensor]) -> Any:
        return attrgetter(self.name)(self.model)(**inputs)


def export(checkpoint: Path, folder: Path) -> None:
    """Write one STAGE.onnx for each stage that the model has, and their list."""
    model = AutoModel.from_pretrained(checkpoint, dtype=torch.float32).eval()
    with torch.no_grad():
        stages = model.sample_stages()
        _quantize(model)
        for name, inputs in stages.items():
            shapes = {
                key: dict.fromkeys(range(each.ndim), torch.export.Dim.AUTO) for key, each in inputs.items()
            }
            program = torch.onnx.export(
                _Stage(model, name).eval(),
                kwargs={"inputs": inputs},
                dynamic_shapes={"inputs": shapes},
                input_names=list(inputs),
                verbose=False,
            )
            assert program is not None
            for node in program.model.graph.all_nodes():
                node.metadata_props.clear()  # Stack traces, with this machine's paths.
            program.save(folder / f"{name}.onnx", external_data=False)
    (folder / "stages").write_text("\n".join(stages))


def _quantize(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, BoundedLinear):
            setattr(module, name, Int8Linear(child))
        elif isinstance(child, nn.LSTM):
            setattr(module, name, OnnxLstm(child))
        elif isinstance(child, LabelVectors):
            setattr(module, name, _Constant(child()))
        else:
            _quantize(child)


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
