"""Telling the checkpoints that training wrote from folders of the user's that have such names."""

import re
from pathlib import Path

from hf_mrl import checkpoints
from hf_mrl.errors import CheckpointError

_CHECKPOINT = re.compile(r"checkpoint-[0-9]+")
# Besides a model's own. Hidden files are the system's, or those of a save that was cut short.
_TRAINER_FILE = re.compile(r"trainer_state\.json|(optimizer|scheduler|scaler)\.pt|rng_state(_\d+)?\.pth|\..*")


def checkpoint_folders(out: Path) -> list[Path]:
    """Those that training wrote, the last one last."""
    folders = filter(_is_ours, out.glob("checkpoint-*"))
    return sorted(folders, key=lambda each: int(each.name.removeprefix("checkpoint-")))


def check_checkpoint_folders(out: Path) -> None:
    """The Trainer may write into, resume from or delete any folder whose name starts as a checkpoint's."""
    if theirs := [each for each in out.glob("checkpoint-*") if each.is_dir() and not _is_ours(each)]:
        raise CheckpointError(
            f"{min(theirs)} is not part of an hf_mrl run, and training could delete it; "
            "move it, or choose another folder"
        )


def _is_ours(folder: Path) -> bool:
    if not _CHECKPOINT.fullmatch(folder.name) or folder.is_symlink() or not folder.is_dir():
        return False
    try:
        checkpoints.check_replaceable(folder, tokenizer=True)
    except CheckpointError:
        return False
    names = {each.name for each in folder.iterdir()}
    has_model = not names.isdisjoint({checkpoints.REMOTE_CODE, checkpoints.CONFIG})
    are_known = all(name in checkpoints.SHARED_FILES or _TRAINER_FILE.fullmatch(name) for name in names)
    return not names or (has_model and are_known)
