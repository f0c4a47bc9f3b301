"""A slower pace for Python's cycle collector, while many objects that form no cycles are built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_A_COLLECTION = 500_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Of blocks that overlap, in one thread or several, only the first changes the pace and restores it."""
    usual = gc.get_threshold()
    changes = 0 < usual[0] < _ALLOCATIONS_A_COLLECTION
    try:
        if changes:
            gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
        yield
    finally:
        if changes:
            gc.set_threshold(*usual)
