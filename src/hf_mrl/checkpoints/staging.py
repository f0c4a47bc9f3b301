"""Copies of checkpoints that are fit to upload: only their own files, and no path of this machine."""

import json
from collections.abc import Sequence
from pathlib import Path

from hf_mrl import checkpoints
from hf_mrl.checkpoints.uploads import copy_files

_STATE = "trainer_state.json"
_RUN_FILES = ("optimizer.pt", "scheduler.pt", "scaler.pt", "rng_state*.pth")


def stage_model(source: Path, target: Path, lexicons: Sequence[str] = ()) -> None:
    """A teacher's lexicons keep only their file names, or take the paths of their namesakes in `lexicons`."""
    copy_files(source, target, [checkpoints.REMOTE_CODE, *checkpoints.model_files(source)])
    vocabulary = checkpoints.read_json(target, checkpoints.VOCABULARY)
    names = [Path(each).name for each in vocabulary.get("analysers", [])]
    if names:
        are_known = names == [Path(each).name for each in lexicons]
        vocabulary["analysers"] = list(lexicons) if are_known else names
        checkpoints.write_json(target, checkpoints.VOCABULARY, vocabulary)


def stage_run(source: Path, target: Path, lexicons: Sequence[str] = ()) -> None:
    """The model, and what the Trainer needs to go on from it."""
    stage_model(source, target, lexicons)
    copy_files(source, target, [path.name for pattern in _RUN_FILES for path in source.glob(pattern)])
    # The Trainer writes a diverged loss as NaN, which only the standard library reads.
    state = json.loads((source / _STATE).read_bytes())
    best = state["best_model_checkpoint"]
    state["best_model_checkpoint"] = best and Path(best).name
    (target / _STATE).write_text(json.dumps(state, indent=2), encoding="utf-8")
