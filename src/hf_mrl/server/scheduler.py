"""When each request runs: short ones together in batches, and long ones by turns on a thread of their own."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from time import monotonic
from typing import NamedTuple

from hf_mrl.documents import Part
from hf_mrl.inference.analyzer import Analyzer
from hf_mrl.inference.drafts import Draft
from hf_mrl.server.gate import SHORT_BYTES

_BATCH_BYTES = 4 * SHORT_BYTES
# A call of the model costs as much as two sentences do, so a few requests do not start a second batch.
_WORTH_A_THREAD = 8
_TURN_SECONDS = 0.1
_TURN_CHARACTERS = 1 << 14
_LONG_AT_ONCE = 16


class Call(NamedTuple):
    """How the model is called. Jobs that agree in this can share a batch."""

    analyzer: Analyzer
    n_best: int | None = None
    keep_words: bool = False

    def complete(self, drafts: Iterable[Draft]) -> Iterator[Part]:
        return self.analyzer.complete(drafts, n_best=self.n_best, keep_words=self.keep_words)


@dataclass(slots=True)
class Job:
    """One request's work. Its result is what `show` makes of the parts of each document.

    `read` gives new drafts each time, and `size` is the work to expect, in bytes of input.
    """

    call: Call
    size: int
    read: Callable[[], Iterable[Draft | None]]
    show: Callable[[list[Part]], str]

    def drafts(self) -> Iterator[Draft]:
        return filter(None, self.read())

    def shown(self, parts: Iterable[Part]) -> Iterator[str | None]:
        """An item for each part: its document's result if it is the last, and otherwise None."""
        held = []
        for part in parts:
            held.append(part)
            yield self.show(held) if part.last else None
            if part.last:
                held = []


def in_turns(text: str) -> Iterator[str]:
    """The chunks in which to split a text, so that no single step takes long."""
    start = 0
    while start < len(text):
        end = start + _TURN_CHARACTERS
        end += text.startswith("\r\n", end - 1)
        yield text[start:end]
        start = end


class Scheduler:
    """Runs the jobs of one event loop, with at most `threads` batches at a time.

    No job waits for company: a batch is whatever arrived while the one before it ran.
    """

    def __init__(self, threads: int) -> None:
        self._threads, self._running = threads, 0
        self._waiting: deque[tuple[Job, asyncio.Future[list[str]]]] = deque()
        self._short = ThreadPoolExecutor(threads, "hf-mrl-short")
        self._long = ThreadPoolExecutor(1, "hf-mrl-long")
        self._long_places = asyncio.Semaphore(_LONG_AT_ONCE)

    async def run(self, job: Job, is_abandoned: Callable[[], Awaitable[bool]]) -> list[str]:
        """The result of each of the job's documents. A long job stops early once it `is_abandoned`."""
        loop = asyncio.get_running_loop()
        if job.size <= SHORT_BYTES:
            future = loop.create_future()
            self._waiting.append((job, future))
            loop.call_soon(self._start_batches)
            return await future
        results: list[str] = []
        steps = _steps(job)
        async with self._long_places:
            while not await is_abandoned() and await loop.run_in_executor(self._long, _turn, steps, results):
                pass
        return results

    def _start_batches(self) -> None:
        while self._running < self._threads and len(self._waiting) >= (
            _WORTH_A_THREAD if self._running else 1
        ):
            self._running += 1
            jobs, futures = zip(*self._next_batch(), strict=True)
            self._short.submit(self._work, list(jobs), futures)

    def _next_batch(self) -> list[tuple[Job, asyncio.Future[list[str]]]]:
        """The oldest job, and as many others with its call as fit."""
        batch, others, size = [], [], 0
        call = self._waiting[0][0].call
        while self._waiting and size < _BATCH_BYTES:
            job, _ = entry = self._waiting.popleft()
            if job.call == call:
                batch.append(entry)
                size += job.size
            else:
                others.append(entry)
        self._waiting.extendleft(reversed(others))
        return batch

    def _work(self, jobs: list[Job], futures: Iterable[asyncio.Future[list[str]]]) -> None:
        outcomes = list(zip(futures, _run_batch(jobs), strict=True))
        outcomes[0][0].get_loop().call_soon_threadsafe(self._deliver, outcomes)

    def _deliver(self, outcomes: list[tuple[asyncio.Future[list[str]], list[str] | Exception]]) -> None:
        self._running -= 1
        self._start_batches()
        for future, outcome in outcomes:
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)


def _run_batch(jobs: list[Job]) -> list[list[str] | Exception]:
    """Each job's results, or its error. After an error each runs alone, so that it fails only its own."""
    try:
        drafts = [list(job.drafts()) for job in jobs]
        parts = iter(list(jobs[0].call.complete(chain.from_iterable(drafts))))
        return [
            [result for result in job.shown(islice(parts, len(own))) if result is not None]
            for job, own in zip(jobs, drafts, strict=True)
        ]
    except Exception as error:
        return [error] if len(jobs) == 1 else [_run_batch([job])[0] for job in jobs]


def _steps(job: Job) -> Iterator[str | None]:
    """A generator, so that even reading the input is left to the turns."""
    yield from job.shown(job.call.complete(job.drafts()))


def _turn(steps: Iterator[str | None], results: list[str]) -> bool:
    """Take steps for a moment, and say whether any may be left."""
    end = monotonic() + _TURN_SECONDS
    for result in steps:
        if result is not None:
            results.append(result)
        if monotonic() > end:
            return True
    return False
