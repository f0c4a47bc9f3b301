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


def content_hash(folder: str | PathLike[str]) -> str:
    """A digest of every file that decides what the checkpoint predicts."""
    digest = hashlib.sha256()
    for name in (CONFIG, WEIGHTS, PROCESSOR, VOCABULARY, TOKENIZER):
        if (path := Path(folder, name)).is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
