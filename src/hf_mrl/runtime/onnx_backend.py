"""ONNX Runtime as a backend, over a cached export of the checkpoint."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import onnxruntime
from platformdirs import user_cache_dir

from hf_mrl import __version__
from hf_mrl.errors import CheckpointError
from hf_mrl.nn.ragged import Array

onnxruntime.disable_telemetry_events()  # On Windows, the variable that our package sets is not enough.


# Part of the cache's key. It changes with the stages' names or inputs.
_STAGES_VERSION = 3


class OnnxBackend:
    """Each call runs on one core, without the interpreter's lock: the analyser's threads use the others.

    `graphs` holds each stage's export. A pickle carries them, so its receiver needs no file of the sender's.
    """

    batch_tokens = 1024

    def __init__(self, graphs: dict[str, bytes]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Shapes never repeat, and an arena for each stage would keep its largest batch for good.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        self._graphs = graphs
        self._sessions = {
            stage: onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            for stage, graph in graphs.items()
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._graphs,)

    def run(self, stage: str, **inputs: Array) -> list[Array]:
        return self._sessions[stage].run(None, inputs)


def exported_graphs(checkpoint: Path, content_hash: str) -> dict[str, bytes]:
    """Each stage's graph: from the cache if it is there and whole, and otherwise exported now."""
    cache = os.environ.get("HF_MRL_CACHE") or user_cache_dir("hf_mrl", appauthor=False)
    cached = Path(cache, f"{content_hash}-{__version__}-{_STAGES_VERSION}")
    with contextlib.suppress(OSError, ValueError):
        graphs = _read(cached)
        if (cached / "checksum").read_text() == _checksum(graphs, content_hash):
            return graphs
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _export(checkpoint, folder)
        graphs = _read(folder)
        (folder / "checksum").write_text(_checksum(graphs, content_hash))
        _keep(folder, cached)
    return graphs


def _read(folder: Path) -> dict[str, bytes]:
    return {
        stage: (folder / f"{stage}.onnx").read_bytes() for stage in (folder / "stages").read_text().split()
    }


def _checksum(graphs: dict[str, bytes], content_hash: str) -> str:
    digest = hashlib.sha256(" ".join([content_hash, *graphs]).encode())
    for graph in graphs.values():
        digest.update(graph)
    return digest.hexdigest()


def _export(checkpoint: Path, folder: Path) -> None:
    """In a process of its own, so that this one never pays for torch's memory."""
    if sys.stderr and sys.stderr.isatty():
        print(f"hf-mrl: preparing {checkpoint.name} for this machine, once", file=sys.stderr)
    command = [sys.executable, "-P", "-m", "hf_mrl.runtime.export", str(checkpoint), str(folder)]
    path = os.pathsep.join(filter(None, sys.path))
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": path},
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise CheckpointError(f"{checkpoint}: cannot be prepared for ONNX Runtime: {cause}")


def _keep(exported: Path, cached: Path) -> None:
    """Each file appears whole, in place of whatever was there. Without a writable cache, nothing is kept."""
    with contextlib.suppress(OSError):
        if cached.is_file():
            cached.unlink()
        cached.mkdir(parents=True, exist_ok=True)
        for file in exported.iterdir():
            shutil.rmtree(cached / file.name, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=cached) as folder:
                Path(shutil.copy(file, folder)).replace(cached / file.name)
