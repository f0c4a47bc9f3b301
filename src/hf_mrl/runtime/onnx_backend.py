"""ONNX Runtime as a backend, over a cached export of the checkpoint."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import onnxruntime

from hf_mrl import __version__
from hf_mrl.checkpoints import content_hash
from hf_mrl.errors import CheckpointError
from hf_mrl.inputs.ragged import Array


class OnnxBackend:
    """Each call runs on one core, without the interpreter's lock: the analyser's threads use the others."""

    batch_tokens = 1024

    def __init__(self, checkpoint: Path, digest: str | None = None) -> None:
        self.checkpoint = checkpoint
        cached = cache_folder() / f"{digest or content_hash(checkpoint)}-{__version__}"
        try:
            self._sessions = _open(cached)
        except Exception:  # Not exported yet, or damaged since. ONNX Runtime's errors share no other base.
            with tempfile.TemporaryDirectory() as folder:
                _export(checkpoint, Path(folder))
                self._sessions = _open(Path(folder))
                _keep(Path(folder), cached)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.checkpoint,)

    def run(self, stage: str, **inputs: Array) -> list[Array]:
        return self._sessions[stage].run(None, inputs)


def cache_folder() -> Path:
    if folder := os.environ.get("HF_MRL_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hf_mrl")


def _open(folder: Path) -> dict[str, onnxruntime.InferenceSession]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Shapes never repeat, and an arena for each stage would keep its largest batch for good.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    return {
        stage: onnxruntime.InferenceSession(folder / f"{stage}.onnx", options, ["CPUExecutionProvider"])
        for stage in (folder / "stages").read_text().split()
    }


def _export(checkpoint: Path, folder: Path) -> None:
    """In a process of its own, so that this one never pays for torch's memory."""
    if sys.stderr and sys.stderr.isatty():
        print(f"hf-mrl: preparing {checkpoint.name} for this machine, once", file=sys.stderr)
    command = [sys.executable, "-P", "-m", "hf_mrl.export", str(checkpoint), str(folder)]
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
    """Each file appears whole, and the list of stages last. Without a writable cache, nothing is kept."""
    with contextlib.suppress(OSError):
        cached.mkdir(parents=True, exist_ok=True)
        for file in [*exported.glob("*.onnx"), exported / "stages"]:
            with tempfile.TemporaryDirectory(dir=cached) as folder:
                Path(shutil.copy(file, folder)).replace(cached / file.name)
