"""What runs a model's stages for the one prediction function."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, Protocol

from hf_mrl.nn.ragged import Array


class Backend(Protocol):
    """Runs a model's stages on numpy arrays. A stage is the path to a module or method: `tagger.describe`."""

    @property
    def is_exact(self) -> bool:
        """Whether a row's result is the same, bit for bit, in any batch, so that it may be remembered."""

    @property
    def batch_tokens(self) -> int:
        """How many tokens a call should hold: few enough for a CPU's cache, or enough to fill a GPU."""

    def run(self, stage: str, **inputs: Array) -> list[Array]: ...


def unnest(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in nested.items():
        flat |= unnest(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for name, value in flat.items():
        *parents, leaf = name.split(".")
        reduce(lambda level, parent: level.setdefault(parent, {}), parents, nested)[leaf] = value
    return nested
