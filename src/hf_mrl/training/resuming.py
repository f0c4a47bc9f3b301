"""A run's checkpoints: telling them from the user's folders, and finding the one to go on from."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import is_zipfile

from hf_mrl import checkpoints
from hf_mrl.checkpoints.locating import download
from hf_mrl.checkpoints.uploads import copy_files
from hf_mrl.errors import CheckpointError
from hf_mrl.models.processing import MrlProcessor

# A repository's folders. The best checkpoint so far is there too, since the run may end on it.
LAST, BEST = "last-checkpoint", "best-checkpoint"
STATE = "trainer_state.json"
_TORCH = (".pt", ".pth")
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


def last_local(out: Path) -> Path | None:
    """The last whole checkpoint, or else the last damaged one, which `check_same_run` will refuse."""
    finished = [each for each in reversed(checkpoint_folders(out)) if _is_finished(each)]
    return min(finished, key=lambda each: bool(_torn_files(each)), default=None)


def last_pushed(repository: str, *, token: str | None, revision: str | None) -> Path | None:
    folder = download(repository, [f"{LAST}/*", f"{BEST}/*"], token=token, revision=revision) / LAST
    return folder if _is_finished(folder) else None


def bring_home(pushed: Path, out: Path) -> Path:
    """Lay a repository's last and best checkpoints out in `out`, as the run had them."""
    state = checkpoints.read_json(pushed, STATE)
    last, best = (out / f"checkpoint-{state[key]}" for key in ("global_step", "best_global_step"))
    if best != last and pushed.with_name(BEST).is_dir():
        copy_files(pushed.with_name(BEST), best)
    copy_files(pushed, last, [each.name for each in pushed.iterdir() if each.name != STATE])
    state["best_model_checkpoint"] = str(best) if best.is_dir() else None
    checkpoints.write_json(last, STATE, state, indent=True)
    return last


def check_same_run(checkpoint: Path, processor: MrlProcessor) -> None:
    """Weights of the right shapes over other vocabularies would load in silence, and be nonsense."""
    if torn := _torn_files(checkpoint):
        raise CheckpointError(f"{min(torn)} is damaged, so the run cannot go on from it; start it again")
    saved = checkpoints.read_json(checkpoint, checkpoints.VOCABULARY)
    with TemporaryDirectory() as folder:
        processor.save_pretrained(folder)
        if checkpoints.read_json(folder, checkpoints.VOCABULARY) != saved:
            raise CheckpointError(
                f"{checkpoint} was trained on other data or with other options; resume with the same ones"
            )


def _torn_files(checkpoint: Path) -> list[Path]:
    """torch saves zip archives, whose index comes last."""
    return [each for each in checkpoint.glob("*.pt*") if each.suffix in _TORCH and not is_zipfile(each)]


def _is_finished(checkpoint: Path) -> bool:
    """The trainer's state is a checkpoint's last file, so a run killed while saving goes back one."""
    try:
        return bool(checkpoints.read_json(checkpoint, STATE))
    except CheckpointError:
        return False
