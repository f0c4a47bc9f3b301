"""Finding a model by name, folder or Hub id, and making an analyser of it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from hf_mrl import checkpoints
from hf_mrl.checkpoints.graphs import is_exportable
from hf_mrl.checkpoints.locating import model_info, model_path
from hf_mrl.documents.collector import rare_collections
from hf_mrl.errors import CheckpointError, HfMrlError, needing_transformers
from hf_mrl.inference.analyzer import Analyzer


def load(
    name: str | PathLike[str],
    *,
    skip: Iterable[str] = (),
    scheme: str | None = None,
    dictionary: str | PathLike[str] | None = None,
    split_lines: bool = False,
    threads: int | None = None,
    device: str | None = None,
    backend: str | None = None,
    analyser: str | None = None,
    **hub_options: Any,
) -> Analyzer:
    """An analyser for a shipped name, a folder or a Hub id.

    Args:
        name: The name of a shipped model, the folder of a checkpoint, or a Hub id.
        skip: The parts not to compute, of "trees" and "entities". No other field changes.
        scheme: The one of `info.schemes` to answer in, if not the first.
        dictionary: A CSV or TSV file with the columns form, lemma and, optionally, upos. Its words are never
            cut, and get that lemma and tag, also behind a prefix or before a suffix.
        split_lines: Whether every line break ends a sentence, as in chats and lists.
        threads: The most cores to use. By default all of them are used.
        device: A torch device such as "cuda". By default the model runs on the CPU.
        backend: Either "onnx" (int8, the default on a CPU where the model allows it) or "torch".
        analyser: For PtrNetMD, "hspell" or a CoNLL-UL lexicon that adds candidates for raw text.
        hub_options: For a Hub id, the keywords of `hf_mrl.model_path`, such as `revision`.
    """
    if backend not in (None, "onnx", "torch"):
        raise HfMrlError(f"unknown backend {backend!r}; choose onnx or torch")
    is_on_cpu = device in (None, "cpu")
    if backend == "onnx" and not is_on_cpu:
        raise HfMrlError(f"the onnx backend runs on the CPU only; leave out backend= to run on {device}")
    folder = model_path(name, **hub_options)
    config = checkpoints.read_json(folder, checkpoints.CONFIG)
    if config.get("model_type") not in checkpoints.MODEL_TYPES:
        raise CheckpointError(f"{name}: this is a {config.get('model_type')} model, not one of hf_mrl's")
    info = model_info(folder)
    predictor: Any
    if analyser is not None and config["model_type"] != "ptrnet":
        raise HfMrlError(f"{info.name} takes no analyser; a PtrNetMD model such as ptrnet-hebrew does")
    if backend == "onnx" and not is_exportable(config):
        cause = "as teachers and the papers' own systems do"
        raise HfMrlError(f"{info.name} runs on torch only, {cause}")
    if backend != "torch" and is_on_cpu and is_exportable(config):
        with rare_collections():
            predictor = _onnx_predictor(name, folder, config, analyser)
    else:
        with needing_transformers(f"running {info.name} on torch"):
            predictor = _torch_model(folder, device, threads).predictor(*filter(None, [analyser]))
    if model := getattr(predictor.backend, "model", None):
        # A pickle carries the weights, and has no use for the path that they came from.
        model.name_or_path = model.config.name_or_path = info.name
    return Analyzer(predictor, predictor.processor.splitter, info, threads=threads).only(
        skip=skip, scheme=scheme, dictionary=dictionary, split_lines=split_lines
    )


def _onnx_predictor(name: object, folder: str, config: dict[str, Any], analyser: str | None) -> Any:
    """Only the architecture at hand is imported, for a quick start."""
    from hf_mrl.runtime.onnx_backend import OnnxBackend

    backend = OnnxBackend.of(Path(folder), str(name))
    predictor: Any
    if config["model_type"] == "ptrnet":
        from hf_mrl.models.ptrnet.predictor import PtrNetPredictor
        from hf_mrl.models.ptrnet.processor import PtrNetProcessor

        predictor = PtrNetPredictor(PtrNetProcessor.from_pretrained(folder), backend, analyser=analyser)
    else:
        from hf_mrl.models.cats.predictor import CatsPredictor
        from hf_mrl.models.cats.processor import CatsProcessor

        predictor = CatsPredictor(CatsProcessor.from_pretrained(folder), backend)
    predictor.processor.check_sizes(config, Path(folder))
    return predictor


def _torch_model(folder: str, device: str | None, threads: int | None) -> Any:
    import torch
    from transformers import AutoModel

    from hf_mrl.runtime.torch_backend import find_device

    if threads:
        torch.set_num_threads(threads)
    return AutoModel.from_pretrained(folder).to(find_device(device or "cpu"))
