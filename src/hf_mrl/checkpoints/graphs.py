"""A checkpoint's ONNX graphs: a zip archive with one for each stage of its model. They hold no weights."""

import hashlib
import zlib
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import orjson

from hf_mrl.checkpoints import CONFIG, read_json
from hf_mrl.checkpoints.weights import Weights

_INDEX = "index.json"
# It changes with the stages' names or inputs, and graphs of another version count as missing.
_STAGES_VERSION = 4
_DAMAGE = (OSError, BadZipFile, EOFError, KeyError, RuntimeError, ValueError, zlib.error)


class Graph(NamedTuple):
    """A serialised ONNX model, and the numpy type of each weight that it must be given."""

    model: bytes
    weights: dict[str, str]


def is_exportable(config: Mapping[str, Any]) -> bool:
    """Whether a model of this configuration has graphs. Any other runs on torch only."""
    design = [config.get(name) for name in ("model_type", "decoder", "context", "num_hint_buckets")]
    return design == ["cats", "edit", "convolution", 0] or config.get("pointer") == "open"


def fingerprint(folder: Path, weights: Weights) -> str:
    """Identifies all that graphs depend on: the configuration, and the weights' names, types and shapes."""
    layout = {name: (each.dtype.name, each.shape) for name, each in weights.items()}
    described = orjson.dumps(
        [_STAGES_VERSION, read_json(folder, CONFIG), layout], option=orjson.OPT_SORT_KEYS
    )
    return hashlib.sha256(described).hexdigest()[:32]


def pack_graphs(graphs: Mapping[str, Graph], made_for: str) -> bytes:
    """The archive, which has no dates in it. `made_for` is a `fingerprint`."""
    index = {"fingerprint": made_for, "stages": {stage: graph.weights for stage, graph in graphs.items()}}
    files = {_INDEX: orjson.dumps(index)} | {f"{stage}.onnx": graph.model for stage, graph in graphs.items()}
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return content.getvalue()


def read_graphs(source: Path | BytesIO, made_for: str) -> dict[str, Graph]:
    """Each stage's. There are none if the archive is missing, damaged or of another `fingerprint`."""
    with suppress(*_DAMAGE), ZipFile(source) as archive:
        index = orjson.loads(archive.read(_INDEX))
        if index["fingerprint"] == made_for:
            return {name: Graph(archive.read(f"{name}.onnx"), each) for name, each in index["stages"].items()}
    return {}
