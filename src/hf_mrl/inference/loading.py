"""Finding a model by name, folder or Hub id, and making an analyser of it."""

from os import PathLike
from pathlib import Path
from typing import Any

from hf_mrl import checkpoints
from hf_mrl.checkpoints import ModelInfo
from hf_mrl.checkpoints.locating import model_info, model_path
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.models.cats.predictor import CatsPredictor
from hf_mrl.models.cats.processor import CatsProcessor
from hf_mrl.runtime.backend import Backend


def load(
    name: str | PathLike[str],
    *,
    threads: int | None = None,
    device: str | None = None,
    backend: str | None = None,
    analyser: str | None = None,
    revision: str | None = None,
    token: str | bool | None = None,
    cache_dir: str | PathLike[str] | None = None,
    local_files_only: bool = False,
    force_download: bool = False,
    subfolder: str | None = None,
) -> Analyzer:
    """An analyser for a shipped name, a folder or a Hub id.

    Args:
        threads: the most cores to use; all of them by default.
        device: a torch device such as "cuda"; the CPU by default.
        backend: "onnx" (int8, the default on a CPU where the model allows it) or "torch".
        analyser: for PtrNetMD, "hspell" or a CoNLL-UL lexicon that adds candidates for raw text.

    The other keywords are those of `from_pretrained`, for a Hub id.
    """
    if backend not in (None, "onnx", "torch"):
        raise HfMrlError(f"unknown backend {backend!r}; choose onnx or torch")
    source: dict[str, Any] = {"revision": revision, "token": token, "subfolder": subfolder}
    source |= {"cache_dir": cache_dir, "local_files_only": local_files_only, "force_download": force_download}
    folder = Path(model_path(name, **source))
    config = checkpoints.read_json(folder, checkpoints.CONFIG)
    if config.get("model_type") not in checkpoints.MODEL_TYPES:
        raise CheckpointError(f"{name}: this is a {config.get('model_type')} model, not one of hf_mrl's")
    info = model_info(folder)
    predictor: Any
    if analyser is not None and config["model_type"] != "ptrnet":
        raise HfMrlError(f"{info.name} takes no analyser; a PtrNetMD model such as ptrnet-hebrew does")
    if backend == "onnx" or (backend is None and device in (None, "cpu") and _is_exportable(config)):
        runner = _onnx_backend(folder, config, info)
        predictor = CatsPredictor(CatsProcessor.from_pretrained(folder), runner)
    else:
        predictor = _torch_model(folder, device, threads).predictor(*filter(None, [analyser]))
    if model := getattr(predictor.backend, "model", None):
        # A pickle carries the weights, and has no use for the path that they came from.
        model.name_or_path = model.config.name_or_path = info.name
    return Analyzer(predictor, predictor.processor.splitter, info, threads=threads)


def _is_exportable(config: dict[str, Any]) -> bool:
    return (config.get("decoder"), config.get("context"), config.get("num_hint_buckets")) == (
        "edit",
        "convolution",
        0,
    )


def _onnx_backend(folder: Path, config: dict[str, Any], info: ModelInfo) -> Backend:
    if not _is_exportable(config):
        raise HfMrlError(
            f"{info.name} runs on torch only, as all do but plain CATS models with the edit decoder"
        )
    from hf_mrl.runtime.onnx_backend import OnnxBackend, exported_graphs

    return OnnxBackend(exported_graphs(folder, info.content_hash))


def _torch_model(folder: Path, device: str | None, threads: int | None) -> Any:
    import torch
    from transformers import AutoModel

    from hf_mrl.runtime.torch_backend import find_device

    if threads:
        torch.set_num_threads(threads)
    return AutoModel.from_pretrained(folder).to(find_device(device or "cpu"))
