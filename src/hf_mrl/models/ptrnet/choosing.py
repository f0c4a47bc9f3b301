"""Running the pointer over sentences of any length, and reading each token's choice off its scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hf_mrl.models.predictions import check_n_best
from hf_mrl.models.ptrnet.candidates import Query
from hf_mrl.models.ptrnet.entries import Entry, EntryMaker, pack_batch
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.nn.ragged import Array, lengths_of, map_windows, positions, starts_of
from hf_mrl.runtime.backend import Backend, unnest

# Scores are rounded, so that noise from the rest of a batch does not settle a tie.
_DECIMALS = 4
# The processor's cache counts entries whatever their size, so a token with more paths stays out of it.
_MOST_CACHED_PATHS = 32


class Choice(NamedTuple):
    """The `rank`ed paths of a token's entry, best first: (index, log-probability of its forms and tags)."""

    entry: Entry
    ranked: list[tuple[int, float]]


def choose(
    sentences: Sequence[Sequence[Query]],
    processor: PtrNetProcessor,
    backend: Backend,
    *,
    closed: bool = False,
    count: int = 1,
) -> list[Choice]:
    """One choice a token, with the sentences end to end. `closed` keeps to the given paths, if there are any.

    Paths that differ only in lemmas or features pool their probability, and the likeliest stands for them.
    """
    check_n_best(count)

    def point(queries: list[Query], sizes: Array) -> list[Choice]:
        entries = _entries(queries, processor)
        batch = pack_batch(entries, sizes, processor.encoder)
        [scores] = backend.run("point", **unnest(batch))
        ranked = _rank(scores.astype(np.float64), batch["choices"]["owners"], entries, closed, count)
        return list(map(Choice, entries, ranked))

    return map_windows(point, sentences, tokens=backend.batch_tokens)


def _entries(queries: Sequence[Query], processor: PtrNetProcessor) -> list[Entry]:
    make = EntryMaker(processor.analyser, processor.label_maps, processor.encoder)
    large = {query: make(query) for query in dict.fromkeys(queries) if len(query.paths) > _MOST_CACHED_PATHS}
    small = iter(processor.entries([query for query in queries if query not in large]))
    return [large.get(query) or next(small) for query in queries]


def _rank(
    scores: Array, owners: Array, entries: Sequence[Entry], closed: bool, count: int
) -> list[list[tuple[int, float]]]:
    counts = lengths_of([entry.paths for entry in entries])
    own = positions(counts)["before"]
    twins = np.frombuffer(b"".join([entry.twins for entry in entries]), np.int32) + starts_of(counts)[owners]
    pooled = np.log(np.bincount(twins, np.exp(scores.clip(min=-500))).take(twins))
    order = np.lexsort((-scores.round(_DECIMALS), twins, -pooled.round(_DECIMALS), owners))
    if closed:
        order = order[
            own[order] < np.array([entry.given or len(entry.paths) for entry in entries])[owners[order]]
        ]
    order = order[np.diff(twins[order], prepend=-1) != 0]
    order = order[positions(np.bincount(owners[order]))["before"] < count]
    ranked: list[list[tuple[int, float]]] = [[] for _ in entries]
    for owner, index, score in zip(
        owners[order].tolist(), own[order].tolist(), pooled[order].tolist(), strict=True
    ):
        ranked[owner].append((index, score))
    return ranked
