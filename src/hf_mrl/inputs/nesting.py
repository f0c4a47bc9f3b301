"""A model's nested inputs as the flat keywords of a backend, such as `lattice.frames.ids`, and back."""

from collections.abc import Mapping
from functools import reduce
from typing import Any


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
