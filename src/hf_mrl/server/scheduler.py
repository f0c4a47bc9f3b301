"""When and where each request runs: short ones together in batches, and long ones by turns."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from hf_mrl.server.catalogue import Catalogue
from hf_mrl.server.gate import SHORT_BYTES
from hf_mrl.server.jobs import Job, Outcome, run_batch, run_in_steps
from hf_mrl.server.workers import Worker

_BATCH_BYTES = 4 * SHORT_BYTES
# A call of the model costs as much as two sentences do, so a few requests do not start a second batch.
_CROWD = 8
_TURN_SECONDS = 0.1
_LONG_AT_ONCE = 16
# A worker cannot be stopped or shared, so it takes only a request that is done in a second or two.
_LONGEST_FOR_A_WORKER = 16 * SHORT_BYTES

_Waiting = tuple[Job, asyncio.Future[list[str]]]


class Scheduler:
    """Runs the jobs of one event loop. Without `workers`, it runs one batch at a time in this process.

    An idle server starts at once: a batch is whatever arrived while the ones before it ran.
    """

    def __init__(self, catalogue: Catalogue, workers: Sequence[Worker] = ()) -> None:
        self._catalogue, self._idle, self._width = catalogue, list(workers), len(workers) or 1
        self._waiting: deque[_Waiting] = deque()
        self._batches = self._batched_jobs = self._long_jobs = 0
        self._crowd: float = _CROWD
        self._short = ThreadPoolExecutor(self._width, "hf-mrl-short")
        self._long = ThreadPoolExecutor(1, "hf-mrl-long")
        self._lent = ThreadPoolExecutor(self._width, "hf-mrl-lent")
        self._long_places = asyncio.Semaphore(_LONG_AT_ONCE)

    async def run(self, job: Job, is_abandoned: Callable[[], Awaitable[bool]]) -> list[str]:
        """The result of each of the job's documents. A long job stops early once it `is_abandoned`."""
        loop = asyncio.get_running_loop()
        if job.size <= SHORT_BYTES:
            future = loop.create_future()
            self._waiting.append((job, future))
            loop.call_soon(self._start_batches)
            return await future
        # The thread for long jobs has one core, and the short ones keep a worker.
        if self._long_jobs and len(self._idle) > 1 and job.size <= _LONGEST_FOR_A_WORKER:
            return await self._run_in_worker(job)
        results: list[str] = []
        steps = run_in_steps(self._catalogue, job)
        self._long_jobs += 1
        try:
            async with self._long_places:
                while not await is_abandoned():
                    if not await loop.run_in_executor(self._long, _take_turn, steps, results):
                        break
        finally:
            self._long_jobs -= 1
        return results

    async def _run_in_worker(self, job: Job) -> list[str]:
        worker = self._idle.pop()
        running = asyncio.get_running_loop().run_in_executor(self._lent, worker.run_batch, [job])
        running.add_done_callback(lambda _: self._idle.append(worker))
        [outcome] = await asyncio.shield(running)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _start_batches(self) -> None:
        while self._batches < self._width and len(self._waiting) >= (self._crowd if self._batches else 1):
            # A quiet server answers soonest by itself.
            is_quiet = len(self._waiting) < _CROWD and not self._long_jobs
            worker = self._idle.pop() if self._idle and not is_quiet else None
            self._batches += 1
            batch = self._next_batch()
            self._batched_jobs += len(batch)
            self._short.submit(self._run_batch, batch, worker)

    def _next_batch(self) -> list[_Waiting]:
        """The oldest job and others with its call: as many as fit, but no more than one worker's share."""
        batch, others, size = list[_Waiting](), [], 0
        call, share = self._waiting[0][0].call, len(self._waiting) / (self._width - self._batches + 1)
        while self._waiting and size < _BATCH_BYTES and len(batch) < max(share, _CROWD):
            job, _ = entry = self._waiting.popleft()
            if job.call == call:
                batch.append(entry)
                size += job.size
            else:
                others.append(entry)
        self._waiting.extendleft(reversed(others))
        return batch

    def _run_batch(self, batch: list[_Waiting], worker: Worker | None) -> None:
        jobs = [job for job, _ in batch]
        try:
            outcomes = worker.run_batch(jobs) if worker else run_batch(self._catalogue, jobs)
        except Exception as error:
            outcomes = [error] * len(jobs)
        batch[0][1].get_loop().call_soon_threadsafe(self._deliver, batch, outcomes, worker)

    def _deliver(self, batch: list[_Waiting], outcomes: list[Outcome], worker: Worker | None) -> None:
        # Busy clients ask again at once, so a free worker waits for most of its share, while another works.
        self._crowd = max(_CROWD, 0.75 * (self._batched_jobs + len(self._waiting)) / self._width)
        self._batches -= 1
        self._batched_jobs -= len(batch)
        if worker:
            self._idle.append(worker)
        self._start_batches()
        for (_, future), outcome in zip(batch, outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)


def _take_turn(steps: Iterator[str | None], results: list[str]) -> bool:
    """Take steps for a moment, and say whether any may be left."""
    end = monotonic() + _TURN_SECONDS
    for result in steps:
        if result is not None:
            results.append(result)
        if monotonic() > end:
            return True
    return False
