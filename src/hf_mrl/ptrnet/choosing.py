"""Running the pointer over sentences of any length, and reading each token's choice off its scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hf_mrl.analyzer import check_n_best
from hf_mrl.inputs.nesting import unnest
from hf_mrl.inputs.ragged import Array, lengths_of, positions, ranges, starts_of
from hf_mrl.inputs.windows import cut_windows, group_windows
from hf_mrl.ptrnet.candidates import Query
from hf_mrl.ptrnet.entries import Entry, EntryMaker, pack_batch
from hf_mrl.ptrnet.processor import PtrNetProcessor
from hf_mrl.runtime.backend import Backend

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
    queries = [query for sentence in sentences for query in sentence]
    choices: list[Any] = [None] * len(queries)
    windows = sorted(cut_windows(list(map(len, sentences))), key=lambda window: window.size)
    for group in group_windows(windows, tokens=backend.batch_tokens):
        starts, sizes, skipped, kept = np.array(group).T
        entries = _entries([queries[place] for place in ranges(starts, sizes).tolist()], processor)
        batch = pack_batch(entries, sizes, processor.encoder)
        [scores] = backend.run("point", **unnest(batch))
        ranked = _rank(scores.astype(np.float64), batch["choices"]["owners"], entries, closed, count)
        rows = ranges(starts_of(sizes) + skipped, kept).tolist()
        for place, row in zip(ranges(starts + skipped, kept).tolist(), rows, strict=True):
            choices[place] = Choice(entries[row], ranked[row])
    return choices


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
