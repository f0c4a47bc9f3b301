"""The files of a checkpoint, as far as they can be read without torch."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from hf_mrl.errors import CheckpointError

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
PROCESSOR = "processor_config.json"
VOCABULARY = "vocabulary.json"
TOKENIZER = "tokenizer.json"
REMOTE_CODE = "modeling_hf_mrl.py"
CARD = "README.md"
# The files that decide what a checkpoint predicts, and all those that a repository of it holds.
MODEL_FILES = (CONFIG, WEIGHTS, PROCESSOR, VOCABULARY, TOKENIZER)
SHARED_FILES = (*MODEL_FILES, REMOTE_CODE, CARD)

_AUTO_CLASSES = ("AutoConfig", "AutoModel", "AutoProcessor")
_CLASSES = {
    "cats": ("CatsConfig", "CatsForSegmentation", "CatsProcessor"),
    "ptrnet": ("PtrNetConfig", "PtrNetForLatticeDisambiguation", "PtrNetProcessor"),
    "paper-cats": ("PaperCatsConfig", "PaperCats", "PaperCatsProcessor"),
    "token-tagger": ("TokenTaggerConfig", "TokenTagger", "TokenTaggerProcessor"),
}
MODEL_TYPES = tuple(_CLASSES)


def read_json(folder: str | PathLike[str], name: str) -> dict[str, Any]:
    path = Path(folder, name)
    try:
        content = orjson.loads(path.read_bytes())
    except OSError as error:
        raise CheckpointError(f"{path}: {error.strerror}; this is not a whole hf_mrl checkpoint") from None
    except orjson.JSONDecodeError as error:
        raise CheckpointError(f"{path}:{error.lineno}: the checkpoint is damaged: {error.msg}") from None
    if not isinstance(content, dict):
        raise CheckpointError(f"{path}: the checkpoint is damaged: expected a JSON object")
    check_version(content.get("format_version", FORMAT_VERSION), path)
    return content


def write_json(
    folder: str | PathLike[str], name: str, content: dict[str, Any], *, indent: bool = False
) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    options = orjson.OPT_APPEND_NEWLINE | (orjson.OPT_INDENT_2 if indent else 0)
    Path(folder, name).write_bytes(orjson.dumps(content, option=options))


def check_version(version: object, source: object) -> None:
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise CheckpointError(
            f"{source}: the checkpoint has format version {version}, and this hf_mrl reads up to "
            f"{FORMAT_VERSION}; upgrade hf-mrl"
        )


def check_model_type(found: Any, wanted: str, source: object) -> None:
    if found != wanted:
        advice = f"; load it with AutoModel or {_CLASSES[found][1]}" if str(found) in _CLASSES else ""
        raise CheckpointError(f"{source}: this is a {found} model, not a {wanted} model{advice}")


def write_remote_code(folder: str | PathLike[str], model_type: str) -> dict[str, str]:
    """Write the file that `trust_remote_code` runs, which only imports our classes. Gives the `auto_map`."""
    names = _CLASSES[model_type]
    exported = ", ".join(f'"{name}"' for name in names)
    code = f"# pip install hf-mrl\nfrom hf_mrl import {', '.join(names)}\n\n__all__ = [{exported}]\n"
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, REMOTE_CODE).write_text(code, encoding="utf-8")
    return {auto: f"{Path(REMOTE_CODE).stem}.{name}" for auto, name in zip(_AUTO_CLASSES, names, strict=True)}


def content_hash(folder: str | PathLike[str]) -> str:
    """A digest of every file that decides what the checkpoint predicts."""
    digest = hashlib.sha256()
    for name in MODEL_FILES:
        if (path := Path(folder, name)).is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
