"""The files of a checkpoint, as far as they can be read without torch."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, Self

import orjson

from hf_mrl.errors import CheckpointError

FORMAT_VERSION = 2
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
PROCESSOR = "processor_config.json"
VOCABULARY = "vocabulary.json"
TOKENIZER = "tokenizer.json"
GRAPHS = "graphs.zip"
REMOTE_CODE = "modeling_hf_mrl.py"
CARD = "README.md"
# The files that a checkpoint runs from, and all those that a repository of it holds.
MODEL_FILES = (CONFIG, WEIGHTS, PROCESSOR, VOCABULARY, GRAPHS, TOKENIZER)
SHARED_FILES = (*MODEL_FILES, REMOTE_CODE, CARD)

# Licences that let a company use a model. Some ask for credit, or for the same terms on a changed one.
_COMMERCIAL = re.compile(r"apache-2\.0|mit|bsd-\d-clause|cc0-1\.0|cc-by(-sa)?-\d\.\d|public-domain")
_AUTO_CLASSES = ("AutoConfig", "AutoModel", "AutoProcessor")
_CLASSES = {
    "cats": ("CatsConfig", "CatsForSegmentation", "CatsProcessor"),
    "ptrnet": ("PtrNetConfig", "PtrNetForLatticeDisambiguation", "PtrNetProcessor"),
    "paper-cats": ("PaperCatsConfig", "PaperCats", "PaperCatsProcessor"),
    "token-tagger": ("TokenTaggerConfig", "TokenTagger", "TokenTaggerProcessor"),
}
MODEL_TYPES = tuple(_CLASSES)
# Outside a `try`, transformers would answer a missing import with a package index's name, which is not ours.
_REMOTE_SOURCE = """\
try:
    from hf_mrl import {names}
except ModuleNotFoundError as error:
    raise ImportError("install hf_mrl from the project's checkout or git URL") from error

__all__ = [{exported}]
"""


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


def replace_file(path: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    draft = path.with_name(f".hf-mrl-{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_version(version: object, source: object) -> None:
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise CheckpointError(
            f"{source}: the checkpoint has format version {version}, and this hf_mrl reads up to "
            f"{FORMAT_VERSION}; upgrade hf-mrl from the project's checkout or git URL"
        )


def check_model_type(found: Any, wanted: str, source: object) -> None:
    if found != wanted:
        advice = f"; load it with AutoModel or {_CLASSES[found][1]}" if str(found) in _CLASSES else ""
        raise CheckpointError(f"{source}: this is a {found} model, not a {wanted} model{advice}")


def write_remote_code(folder: str | PathLike[str], model_type: str) -> dict[str, str]:
    """Write the file that `trust_remote_code` runs, which only imports our classes. Gives the `auto_map`."""
    names = _CLASSES[model_type]
    exported = ", ".join(f'"{name}"' for name in names)
    code = _REMOTE_SOURCE.format(names=", ".join(names), exported=exported)
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, REMOTE_CODE).write_text(code, encoding="utf-8")
    return {auto: f"{Path(REMOTE_CODE).stem}.{name}" for auto, name in zip(_AUTO_CLASSES, names, strict=True)}


def model_files(folder: str | PathLike[str]) -> list[str]:
    """Those that `folder` has. A tokenizer that the vocabulary does not ask for is somebody else's."""
    names = [name for name in MODEL_FILES if Path(folder, name).is_file()]
    if TOKENIZER in names and VOCABULARY in names and not read_json(folder, VOCABULARY).get("subwords"):
        names.remove(TOKENIZER)
    return names


def check_replaceable(folder: str | PathLike[str], *, tokenizer: bool = False) -> None:
    """Refuse to save a model, with or without a tokenizer, over a file that is not a checkpoint's."""
    ours = model_files(folder) if is_checkpoint(Path(folder)) else []
    # transformers deletes whatever looks like a shard of earlier weights.
    shards = [path.name for path in Path(folder).glob("model*-?????-of-?????*")]
    for name in (*MODEL_FILES, *shards):
        if (tokenizer or name != TOKENIZER) and name not in ours and Path(folder, name).exists():
            raise CheckpointError(
                f"{Path(folder, name)} is not part of an hf_mrl checkpoint, and saving would replace it; "
                "move it, or choose another folder"
            )


def is_checkpoint(folder: Path) -> bool:
    # A save writes the remote code first, so one that was cut short counts too.
    with suppress(CheckpointError):
        return (folder / REMOTE_CODE).is_file() or read_json(folder, CONFIG).get("model_type") in MODEL_TYPES
    return False


def content_hash(folder: str | PathLike[str]) -> str:
    """A digest of every file that decides what the checkpoint predicts, whatever its line endings.

    The graphs follow from the other files, so a checkpoint that gains them keeps its stamp.
    """
    digest = hashlib.sha256()
    for name in filter(GRAPHS.__ne__, model_files(folder)):
        with Path(folder, name).open("rb") as file:
            content = file if name == WEIGHTS else BytesIO(file.read().replace(b"\r\n", b"\n"))
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """`scheme` names the annotation that the model follows, and `fields` what it predicts for a word."""

    name: str
    version: str
    content_hash: str
    language: str | None
    scheme: str
    fields: tuple[str, ...]
    licence: str | None
    # All the schemes that it can answer in.
    schemes: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: Mapping[str, Any], default_name: str, content_hash: str) -> Self:
        """From a processor's settings."""
        about = settings.get("about", {})
        return cls(
            name=about.get("name", default_name),
            version=about.get("version", "1"),
            content_hash=content_hash,
            language=settings.get("language"),
            scheme=about.get("scheme", "unknown"),
            fields=tuple(settings.get("fields", ())),
            licence=about.get("licence"),
            schemes=tuple(settings.get("schemes") or [about.get("scheme", "unknown")]),
        )

    @property
    def commercial(self) -> bool | None:
        """Whether every licence of the weights allows commercial use, or None if we cannot tell."""
        terms = (self.licence or "").lower().replace(" ", "-").split("-and-")
        if any("-nc" in each for each in terms):
            return False
        return all(map(_COMMERCIAL.fullmatch, terms)) or None

    @property
    def short_hash(self) -> str:
        return self.content_hash[:12]

    @property
    def stamp(self) -> str:
        """What output records as its model. It changes whenever the checkpoint does."""
        name = f"{self.name}+{self.scheme}" if self.scheme in self.schemes[1:] else self.name
        return f"{name}@{self.short_hash}"
