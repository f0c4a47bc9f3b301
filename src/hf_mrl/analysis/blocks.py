"""Sentences gathered across documents into blocks, which threads predict and which come back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from hf_mrl.analysis.drafts import Draft

BLOCK_TOKENS = 8192
# Empty documents and very long tokens count too, so that no kind of input makes a block without bound.
_TOKENS_A_DRAFT = 2
_CHARACTERS_A_TOKEN = 64

Result = TypeVar("Result")


class Slice(NamedTuple):
    """Sentences `start` to `stop` of a draft."""

    draft: Draft
    start: int
    stop: int


@dataclass(slots=True)
class Block:
    """`urgent` says that no more input is at hand, so that every result so far is due."""

    slices: list[Slice] = field(default_factory=list)
    urgent: bool = False


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gather_blocks(drafts: Iterable[Draft | None], *, analyses_a_token: int = 1) -> Iterator[Block]:
    """None is a pause in the input. Bad input is raised only after the blocks that precede it."""
    slices: list[Slice] = []
    size = 0
    try:
        for draft in drafts:
            if draft is None:
                yield Block(slices, urgent=True)
                slices, size = [], 0
                continue
            if size >= BLOCK_TOKENS:
                yield Block(slices)
                slices, size = [], 0
            start = 0
            for index, sentence in enumerate(draft.sentences):
                if size >= BLOCK_TOKENS:
                    yield Block([*slices, Slice(draft, start, index)])
                    slices, size, start = [], 0, index
                size += len(sentence.tokens) * analyses_a_token
            slices.append(Slice(draft, start, len(draft.sentences)))
            size += _TOKENS_A_DRAFT + len(draft.part.document.text) // _CHARACTERS_A_TOKEN
    except Exception:
        yield Block(slices, urgent=True)
        raise
    yield Block(slices, urgent=True)


def map_blocks(
    function: Callable[[Block], Result], blocks: Iterable[Block], threads: int
) -> Iterator[tuple[Block, Result]]:
    """Each block with its result, in order, with at most one more in hand than there are threads.

    The pool belongs to the call, which keeps an analyser safe to share, fork and pickle. Input that
    fits one block starts no thread.
    """
    pool: ThreadPoolExecutor | None = None
    pending: deque[tuple[Block, Future[Result]]] = deque()
    try:
        for block in blocks:
            if threads == 1 or (block.urgent and not pending):
                yield block, function(block)
                continue
            pool = pool or ThreadPoolExecutor(threads, thread_name_prefix="hf-mrl")
            pending.append((block, pool.submit(function, block)))
            while pending and (block.urgent or len(pending) > threads or pending[0][1].done()):
                oldest, future = pending.popleft()
                yield oldest, future.result()
    finally:
        if pool:
            pool.shutdown(wait=False, cancel_futures=True)
