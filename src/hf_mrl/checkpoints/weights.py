"""A checkpoint's one file of weights, which both backends read.

A matrix NAME in 8 bits is stored as NAME_levels, integers, and NAME_scales, a factor for each row.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, deserialize, safe_open
from safetensors.numpy import save

from hf_mrl.checkpoints import WEIGHTS, replace_file
from hf_mrl.errors import CheckpointError

Weights = dict[str, NDArray[Any]]
LEVELS, SCALES = "_levels", "_scales"
HIGHEST_LEVEL = 127
# Seven bits for what is multiplied in integers, as more would saturate with AVX2 but no VNNI.
HIGHEST_FACTOR = 63
LEAST_RANGE = 1e-8


def read_weights(folder: Path) -> Weights:
    """As they are stored."""
    try:
        entries = deserialize((folder / WEIGHTS).read_bytes())
    except (OSError, SafetensorError) as error:
        raise CheckpointError(f"{folder / WEIGHTS}: the checkpoint is damaged: {error}") from None
    return {name: _array(each["dtype"], each["data"]).reshape(each["shape"]) for name, each in entries}


def _array(kind: str, data: bytearray) -> NDArray[Any]:
    if kind == "BF16":  # numpy lacks it. It is the upper half of a float32.
        return (np.frombuffer(data, np.uint16).astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(data, bool if kind == "BOOL" else f"{kind[0].lower()}{int(kind[1:]) // 8}")


def is_compact(folder: Path) -> bool:
    """Whether the weights are in 8 bits. Only the file's header is read."""
    if not (folder / WEIGHTS).is_file():
        return False
    with safe_open(folder / WEIGHTS, "numpy") as file:
        names = file.keys()
    return any(name.endswith(LEVELS) for name in names)


def make_compact(folder: Path, highest: Mapping[str, int]) -> None:
    """Store the named matrices in 8 bits, each with levels up to its `highest`."""
    weights = read_weights(folder)
    for name, level in highest.items():
        weights[name + LEVELS], weights[name + SCALES] = quantize(weights.pop(name), level)
    replace_file(folder / WEIGHTS, save(weights, {"format": "pt"}))


def quantize(matrix: NDArray[Any], highest: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Levels and scales. Their product quantises to the same again, so saving twice loses no more."""
    matrix = matrix.astype(np.float32)
    scales = np.abs(matrix).max(axis=1, initial=0)
    scales = np.where(scales > LEAST_RANGE, scales, np.float32(1)) / np.float32(highest)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def find_weight(weights: Weights, name: str) -> NDArray[Any]:
    """A weight, or its levels or scales, in whichever form it is stored."""
    if name in weights:
        return weights[name]
    if name + LEVELS in weights:
        return weights[name + LEVELS] * weights[name + SCALES][:, None]
    return quantize(weights[name.rpartition("_")[0]], HIGHEST_FACTOR)[name.endswith(SCALES)]


def expand(weights: Weights) -> Weights:
    """What a torch model's `state_dict` holds."""
    names = [name.removesuffix(LEVELS) for name in weights if not name.endswith(SCALES)]
    try:
        return {name: find_weight(weights, name) for name in names}
    except (KeyError, IndexError, ValueError) as error:
        raise CheckpointError(f"{WEIGHTS} is damaged: levels and scales do not pair up: {error}") from None
