"""ONNX Runtime as a backend, over a checkpoint's graphs and its weights."""

import contextlib
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

import onnxruntime
from platformdirs import user_cache_dir

from hf_mrl.checkpoints import GRAPHS, replace_file
from hf_mrl.checkpoints.graphs import Graph, fingerprint, read_graphs
from hf_mrl.checkpoints.weights import Weights, find_weight, read_weights
from hf_mrl.errors import CheckpointError, MissingExtra, install_command
from hf_mrl.nn.ragged import Array

onnxruntime.disable_telemetry_events()  # On Windows, the variable that our package sets is not enough.


class OnnxBackend:
    """Each call runs on one core, without the interpreter's lock: the analyser's threads use the others.

    A pickle carries the stages' `graphs` and the `weights`, so its receiver needs no file of the sender's.
    """

    batch_tokens = 1024
    is_exact = True

    def __init__(self, graphs: dict[str, Graph], weights: Weights) -> None:
        self._graphs, self._weights = graphs, weights
        self._sessions = {stage: _start_session(graph, weights) for stage, graph in graphs.items()}
        self._inputs = {stage: [x.name for x in each.get_inputs()] for stage, each in self._sessions.items()}

    @classmethod
    def of(cls, checkpoint: Path, name: str) -> "OnnxBackend":
        """One without graphs that fit it is exported once, to a cache. `name` is what messages call it."""
        weights = read_weights(checkpoint)
        made_for = fingerprint(checkpoint, weights)
        graphs = read_graphs(checkpoint / GRAPHS, made_for) or _cached_export(checkpoint, name, made_for)
        return cls(graphs, weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._graphs, self._weights)

    def run(self, stage: str, **inputs: Array) -> list[Array]:
        # A graph drops the inputs that it does not read.
        return self._sessions[stage].run(None, {name: inputs[name] for name in self._inputs[stage]})


def _start_session(graph: Graph, weights: Weights) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Shapes never repeat, and an arena for each stage would keep its largest batch for good.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    arrays = [
        find_weight(weights, name.removeprefix("model.")).astype(kind, copy=False)
        for name, kind in graph.weights.items()
    ]
    values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays))
    options.add_external_initializers(list(graph.weights), values)
    return onnxruntime.InferenceSession(graph.model, options, ["CPUExecutionProvider"])


def _cached_export(checkpoint: Path, name: str, made_for: str) -> dict[str, Graph]:
    cached = Path(
        os.environ.get("HF_MRL_CACHE") or user_cache_dir("hf_mrl", appauthor=False), f"{made_for}.zip"
    )
    if graphs := read_graphs(cached, made_for):
        return graphs
    if not all(map(find_spec, ("torch", "transformers", "onnx"))):
        command = f"hf-mrl convert {name}{'' if Path(name).is_dir() else ' --out FOLDER'}"
        raise MissingExtra(
            f"{name} has no graphs that fit it, as it is of format version 1, unfinished or changed; "
            f"run `{command}` once, on any machine that has had {install_command('transformers')}"
        )
    archive = _export(checkpoint)
    with contextlib.suppress(OSError):  # Without a writable cache, nothing is kept.
        cached.parent.mkdir(parents=True, exist_ok=True)
        replace_file(cached, archive)
    return read_graphs(BytesIO(archive), made_for)


def _export(checkpoint: Path) -> bytes:
    """In a process of its own, so that this one never pays for torch's memory."""
    if sys.stderr and sys.stderr.isatty():
        print(f"hf-mrl: preparing {checkpoint.name} for this machine, once", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, GRAPHS)
        done = subprocess.run(
            [sys.executable, "-P", "-m", "hf_mrl.runtime.export", checkpoint, archive],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise CheckpointError(f"{checkpoint}: cannot be prepared for ONNX Runtime: {cause}")
        return archive.read_bytes()
