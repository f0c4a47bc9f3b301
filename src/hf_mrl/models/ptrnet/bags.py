"""Sets of named features, hashed to ids and kept as bytes, which are small and quick to compare."""

from array import array
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from hf_mrl.nn.ragged import Arrays, lengths_of, starts_of

BUCKETS = 8192


def bucket(name: str, buckets: int = BUCKETS) -> int:
    return crc32(name.encode(errors="surrogatepass")) % buckets


def make_bag(ids: Iterable[int]) -> bytes:
    return array("H", sorted(ids)).tobytes()


def pack_bags(bags: Sequence[bytes]) -> Arrays:
    """The `ids` and `offsets` that `torch.nn.functional.embedding_bag` takes."""
    ids = np.frombuffer(b"".join(bags), np.uint16).astype(np.int64)
    return {"ids": ids, "offsets": starts_of(lengths_of(bags) // 2)}
