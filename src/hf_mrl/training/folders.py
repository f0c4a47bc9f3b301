"""Telling what training wrote in a folder from what the user keeps there."""

import re
from pathlib import Path
from typing import Any

from hf_mrl import checkpoints
from hf_mrl.errors import CheckpointError, HfMrlError

_CHECKPOINT = re.compile(r"checkpoint-([0-9]+)")
# Besides a model's own. Hidden files are the system's, or those of a save that was cut short.
_TRAINER_FILE = re.compile(r"trainer_state\.json|(optimizer|scheduler|scaler)\.pt|rng_state(_\d+)?\.pth|\..*")


def checkpoint_folders(out: Path) -> list[Path]:
    """Those that training wrote, the last one last."""
    folders = filter(_is_our_checkpoint, out.glob("checkpoint-*"))
    return sorted(folders, key=lambda each: int(each.name.removeprefix("checkpoint-")))


def check_model_files(folder: Path, *, has_tokenizer: bool) -> None:
    """Refuse a folder in which saving a model would replace or delete a file that is not a model of ours."""
    names = [name for name in checkpoints.MODEL_FILES if has_tokenizer or name != checkpoints.TOKENIZER]
    at_risk = [folder / name for name in names if name not in _our_files(folder)]
    # transformers takes these for the shards of an earlier save, and deletes them.
    at_risk += folder.glob("model*-?????-of-?????*")
    _refuse([path for path in at_risk if path.exists()])


def check_checkpoint_folders(out: Path) -> None:
    """The Trainer may write into, resume from or delete any folder whose name starts as a checkpoint's."""
    _refuse([each for each in out.glob("checkpoint-*") if each.is_dir() and not _is_our_checkpoint(each)])


def _refuse(paths: list[Path]) -> None:
    if paths:
        raise HfMrlError(
            f"{min(paths)} is not hf_mrl's own, and training could replace or delete it; "
            "move it, or choose another output folder"
        )


def _is_our_checkpoint(folder: Path) -> bool:
    if not _CHECKPOINT.fullmatch(folder.name) or folder.is_symlink() or not folder.is_dir():
        return False
    ours, names = _our_files(folder), [each.name for each in folder.iterdir()]
    if checkpoints.CONFIG not in ours:
        return not names
    return all(name in checkpoints.SHARED_FILES or _TRAINER_FILE.fullmatch(name) for name in names)


def _our_files(folder: Path) -> set[str]:
    """Each settings file vouches for itself and for the files that are saved with it."""
    config, ours = _settings(folder, checkpoints.CONFIG), set()
    if config.get("model_type") in checkpoints.MODEL_TYPES:
        ours |= {checkpoints.CONFIG, checkpoints.WEIGHTS}
        ours |= {checkpoints.TOKENIZER} if config.get("encoder_config") else set()
    if _settings(folder, checkpoints.PROCESSOR).keys() >= {"processor_class", "format_version", "about"}:
        ours |= {checkpoints.PROCESSOR, checkpoints.VOCABULARY}
    return ours


def _settings(folder: Path, name: str) -> dict[str, Any]:
    try:
        return checkpoints.read_json(folder, name)
    except CheckpointError:
        return {}
