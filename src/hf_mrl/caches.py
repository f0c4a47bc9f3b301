"""A bounded cache whose hits cost no more than a dictionary's."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class BoundedCache(dict[Key, Value]):
    """Starts again when it is full. Threads may share it, and it pickles empty."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.limit,)

    def add(self, key: Key, value: Value) -> Value:
        if len(self) >= self.limit:
            self.clear()
        self[key] = value
        return value

    def fetch(self, keys: Sequence[Key], compute: Callable[[list[int]], Iterable[Value]]) -> list[Value]:
        """The value of every key. `compute` gets one index into `keys` for each that is missing."""
        values: list[Any] = list(map(self.get, keys))
        gaps = [index for index, value in enumerate(values) if value is None]
        if gaps:
            missing = {keys[index]: index for index in gaps}
            computed = dict(zip(missing, compute(list(missing.values())), strict=True))
            for index in gaps:
                values[index] = computed[keys[index]]
            if len(self) + len(computed) > self.limit:
                self.clear()
            self.update(computed)
        return values
