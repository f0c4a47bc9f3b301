"""Finding a model by name, folder or Hub id, and making an analyser of it."""

from os import PathLike
from pathlib import Path
from typing import Any

from hf_mrl import checkpoints
from hf_mrl.analyzer import Analyzer
from hf_mrl.cats.predictor import CatsPredictor
from hf_mrl.cats.processor import CatsProcessor
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.model_info import ModelInfo
from hf_mrl.runtime.backend import Backend

_SHIPPED = Path(__file__).parent / "pretrained"


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{checkpoints.CONFIG}"))


def model_path(name: str | PathLike[str]) -> str:
    """The folder of a shipped model, or of a checkpoint on disk."""
    if name in shipped_models():
        return str(_SHIPPED / name)
    if Path(name).is_dir():
        return str(Path(name).resolve())
    raise CheckpointError(
        f"unknown model {str(name)!r}: give a folder, a Hub id or one of {', '.join(shipped_models())}"
    )


def model_info(name: str | PathLike[str]) -> ModelInfo:
    folder = Path(model_path(name))
    settings = checkpoints.read_json(folder, checkpoints.PROCESSOR)
    about = settings.get("about", {})
    return ModelInfo(
        name=about.get("name", folder.name),
        version=about.get("version", "1"),
        content_hash=checkpoints.content_hash(folder),
        language=settings.get("language"),
        scheme=about.get("scheme", "unknown"),
        fields=tuple(settings.get("fields", ())),
        licence=about.get("licence"),
    )


def load(
    name: str | PathLike[str],
    *,
    threads: int | None = None,
    device: str | None = None,
    backend: str | None = None,
    analyser: str | None = None,
) -> Analyzer:
    """An analyser for a shipped name, a folder or a Hub id.

    Args:
        threads: the most cores to use; all of them by default.
        device: a torch device such as "cuda"; the CPU by default.
        backend: "onnx" (int8, the default on a CPU where the model allows it) or "torch".
        analyser: for PtrNetMD, "hspell" or a CoNLL-UL lexicon that adds candidates for raw text.
    """
    if backend not in (None, "onnx", "torch"):
        raise HfMrlError(f"unknown backend {backend!r}; choose onnx or torch")
    folder = Path(model_path(name))
    config = checkpoints.read_json(folder, checkpoints.CONFIG)
    info = model_info(folder)
    predictor: Any
    if config.get("model_type") == "ptrnet":
        from hf_mrl.ptrnet.predictor import PtrNetPredictor

        predictor = PtrNetPredictor.from_pretrained(folder, device=device, threads=threads, analyser=analyser)
    elif config.get("model_type") != "cats":
        raise CheckpointError(f"{folder}: this is a {config.get('model_type')} model, not one of hf_mrl's")
    elif analyser is not None:
        raise HfMrlError(f"{info.name} takes no analyser; a PtrNetMD model such as ptrnet-hebrew does")
    else:
        backend = backend or ("onnx" if device in (None, "cpu") and _is_exportable(config) else "torch")
        runner = (
            _onnx_backend(folder, config, info)
            if backend == "onnx"
            else _torch_backend(folder, device, threads)
        )
        predictor = CatsPredictor(CatsProcessor.from_pretrained(folder), runner, decoder=config["decoder"])
    return Analyzer(predictor, predictor.processor.splitter, info, threads=threads)


def _is_exportable(config: dict[str, Any]) -> bool:
    return (config.get("decoder"), config.get("context"), config.get("num_hint_buckets")) == (
        "edit",
        "convolution",
        0,
    )


def _onnx_backend(folder: Path, config: dict[str, Any], info: ModelInfo) -> Backend:
    if not _is_exportable(config):
        raise HfMrlError(f"{info.name} is a teacher or has the attention decoder, so it runs on torch only")
    from hf_mrl.runtime.onnx_backend import OnnxBackend

    return OnnxBackend(folder, info.content_hash)


def _torch_backend(folder: Path, device: str | None, threads: int | None) -> Backend:
    import torch

    from hf_mrl.models.cats.modeling import CatsForSegmentation
    from hf_mrl.runtime.torch_backend import TorchBackend, find_device

    if threads:
        torch.set_num_threads(threads)
    return TorchBackend(CatsForSegmentation.from_pretrained(folder).to(find_device(device or "cpu")))
