"""Finding the folder of a checkpoint from a shipped name, a path or a Hub id."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from hf_mrl import checkpoints
from hf_mrl.checkpoints import ModelInfo
from hf_mrl.errors import CheckpointError, HfMrlError

# The keywords of `from_pretrained` that say where a checkpoint's files come from.
_DOWNLOAD_OPTIONS = ("revision", "token", "cache_dir", "force_download")
HUB_OPTIONS = (*_DOWNLOAD_OPTIONS, "local_files_only", "subfolder")

_SHIPPED = Path(__file__).parents[1] / "pretrained"
# The model that we recommend for each language, and its scheme if that is not its first.
_RECOMMENDED = {
    "he": ("cats-hebrew-open", None),
    "ar": ("cats-arabic", "everyday"),
    "tr": ("cats-turkish-open", None),
}
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class Folder(str):
    """A checkpoint's path. `scheme` is the one to answer in, if the name that led here asks for one."""

    scheme: str | None = None


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{checkpoints.CONFIG}"))


def short_names() -> list[str]:
    shipped = shipped_models()
    return [short for short, (name, _) in _RECOMMENDED.items() if name in shipped]


def model_path(
    name: str | PathLike[str], *, subfolder: str | None = None, strict: bool = True, **hub_options: Any
) -> Folder:
    """The folder of a shipped model, of a checkpoint on disk, or of a Hub id in the Hub's cache.

    Args:
        name: A shipped name comes before a folder, and a folder before a Hub id. A short name, such as "he",
            comes after a folder that holds a checkpoint, and before any other.
        subfolder: The folder within it that holds the checkpoint.
        strict: Whether to refuse options that steer a download, when the model is on this machine.
        hub_options: `revision`, `token`, `cache_dir`, `local_files_only` and `force_download` mean what
            they do in transformers.
    """
    if unknown := sorted(hub_options.keys() - HUB_OPTIONS):
        raise HfMrlError(f"unknown option {unknown[0]}=; the Hub's options are {', '.join(HUB_OPTIONS)}")
    scheme = getattr(name, "scheme", None)
    if name in _RECOMMENDED and not checkpoints.is_checkpoint(Path(name)) and name in short_names():
        name, scheme = _RECOMMENDED[str(name)]
    if name in shipped_models() or (name and Path(name).is_dir()):
        if strict and (unused := [key for key in _DOWNLOAD_OPTIONS if hub_options.get(key)]):
            raise HfMrlError(f"{unused[0]}= is for a Hub id, and {name} is on this machine; leave it out")
        folder = _SHIPPED / name if name in shipped_models() else Path(name).resolve()
    elif is_hub_id(name):
        files = [Path(subfolder or "", file).as_posix() for file in checkpoints.MODEL_FILES]
        folder = download(str(name), files, **hub_options)
    else:
        names = ", ".join([*short_names(), *shipped_models()])
        raise CheckpointError(f"unknown model {str(name)!r}: give a folder, a Hub id or one of {names}")
    found = Folder(folder / (subfolder or ""))
    found.scheme = scheme
    return found


def read_settings(folder: str | PathLike[str]) -> dict[str, Any]:
    """A processor's settings, in which `about` names the scheme to answer in."""
    settings = checkpoints.read_json(folder, checkpoints.PROCESSOR)
    if isinstance(folder, Folder) and folder.scheme:
        settings["about"]["scheme"] = folder.scheme
    return settings


def model_info(name: str | PathLike[str]) -> ModelInfo:
    folder = model_path(name)
    return ModelInfo.of(read_settings(folder), Path(folder).name, checkpoints.content_hash(folder))


def hub_options(keywords: dict[str, Any]) -> dict[str, Any]:
    """Take `model_path`'s share out of the keywords of a `from_pretrained` call.

    transformers hands these on whatever the model's source, so there they are no mistake.
    """
    return {name: keywords.pop(name) for name in HUB_OPTIONS if name in keywords} | {"strict": False}


def is_hub_id(name: object) -> bool:
    return isinstance(name, str) and _HUB_ID.fullmatch(name) is not None


def download(repository: str, patterns: Sequence[str], **options: Any) -> Path:
    """The cached folder that holds the repository's matching files, all from one commit."""
    from huggingface_hub import snapshot_download  # It takes longer to import than a model to start.
    from huggingface_hub.errors import HTTPError

    try:
        return Path(snapshot_download(repository, allow_patterns=list(patterns), **options))
    except (HTTPError, OSError, ValueError) as error:
        raise CheckpointError(
            f"{repository} is not a folder, and cannot be fetched from the Hub: {hub_cause(error)}"
        ) from error


def hub_cause(error: BaseException) -> str:
    """The Hub's errors run to several lines, of which the first is only a status."""
    return " ".join(str(error).split()) or type(error).__name__
