"""Keeping Python's cycle collector out of the way while documents are built.

Documents hold no cycles, yet searching them at the usual pace costs three times as much as making them.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from hf_mrl.documents import Part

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


def with_rare_collections(blocks: Iterator[list[Part]]) -> Iterator[Part]:
    """The parts of each block. The usual pace is back whenever the caller has one in hand."""
    while True:
        with rare_collections():
            parts = next(blocks, None)
        if parts is None:
            return
        yield from parts
