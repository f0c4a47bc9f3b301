"""Exporting a model's stages to ONNX from its torch forward pass, as graphs that hold no weights.

`python -m hf_mrl.runtime.export CHECKPOINT FILE` writes their archive.
"""

import sys
import warnings
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import helper, inliner, parser
from torch import Tensor, nn
from transformers import AutoModel

from hf_mrl.checkpoints.graphs import Graph, fingerprint, pack_graphs
from hf_mrl.checkpoints.weights import read_weights
from hf_mrl.runtime.integer_layers import OPSETS, RECURRENCE, use_integers


class _Stage(nn.Module):
    def __init__(self, model: nn.Module, name: str, inputs: list[str]) -> None:
        super().__init__()
        self.model, self.name, self.inputs = model, name, inputs

    def forward(self, *inputs: Tensor) -> Any:
        return attrgetter(self.name)(self.model)(**dict(zip(self.inputs, inputs, strict=True)))


def export(checkpoint: Path) -> bytes:
    """The archive of the checkpoint's graphs: one for each of its model's `sample_stages`."""
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        model = AutoModel.from_pretrained(checkpoint, dtype=torch.float32).eval()
        stages, weights = model.sample_stages(), read_weights(checkpoint)
        use_integers(model, weights)
        graphs = {name: _without_weights(_trace(model, name, inputs)) for name, inputs in stages.items()}
    return pack_graphs(graphs, fingerprint(checkpoint, weights))


def _trace(model: nn.Module, stage: str, inputs: dict[str, Tensor]) -> onnx.ModelProto:
    """With the tracing exporter, which takes a second where the newer one takes fifteen, at every save."""
    content: Any = BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # It says that a size of the sample, such as a `len`, would become a constant of the graph.
        warnings.simplefilter("error", torch.jit.TracerWarning)
        torch.onnx.export(
            _Stage(model, stage, list(inputs)).eval(),
            tuple(inputs.values()),
            content,
            dynamo=False,
            opset_version=OPSETS[""],
            input_names=list(inputs),
            dynamic_axes={name: list(range(each.ndim)) for name, each in inputs.items()},
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
        )
    traced = onnx.load_from_string(content.getvalue())
    traced.functions.append(parser.parse_function(RECURRENCE))
    del traced.opset_import[:]
    traced.opset_import.extend(helper.make_opsetid(*each) for each in OPSETS.items())
    return inliner.inline_local_functions(traced)


def _without_weights(traced: onnx.ModelProto) -> Graph:
    """The trace takes the weights as inputs. They become constants, whose data the backend supplies."""
    graph, weights = traced.graph, {}
    for each in [each for each in graph.input if each.name.startswith("model.")]:
        graph.input.remove(each)
        kind = each.type.tensor_type
        constant = graph.initializer.add(name=each.name, data_type=kind.elem_type)
        constant.dims.extend(size.dim_value for size in kind.shape.dim)
        constant.data_location = onnx.TensorProto.EXTERNAL
        constant.external_data.add(key="location", value="supplied")
        weights[each.name] = helper.tensor_dtype_to_np_dtype(kind.elem_type).name
    # The runtime works the shapes out again, and those of the sample must not mislead it.
    del graph.value_info[:]
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    return Graph(traced.SerializeToString(), weights)


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(export(Path(sys.argv[1])))
