"""Processes that run batches. In one process, the interpreter's lock would leave most cores idle."""

import gc
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection

from hf_mrl.server.catalogue import Catalogue
from hf_mrl.server.jobs import Job, Outcome, run_batch


class Worker:
    """A process with its own copy of the models. One thread at a time may use it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._start()

    def run_batch(self, jobs: list[Job]) -> list[Outcome]:
        """If the process has died, as for want of memory, a new one takes its place and its batch."""
        with suppress(OSError, EOFError):
            return self._ask(jobs)
        self.stop()
        self._start()
        self.load()
        return self._ask(jobs)

    def load(self) -> None:
        """Hand over the models, and wait until they are ready."""
        self._pipe.send(self._catalogue.analyzers)
        self._pipe.recv()

    def stop(self) -> None:
        self._pipe.close()
        self.process.join()

    def _start(self) -> None:
        context = get_context("spawn")
        self._pipe, other_end = context.Pipe()
        self.process = context.Process(target=_work, args=[other_end], name="hf-mrl-worker")
        self.process.start()
        other_end.close()

    def _ask(self, jobs: list[Job]) -> list[Outcome]:
        self._pipe.send(jobs)
        return self._pipe.recv()


@contextmanager
def started_workers(catalogue: Catalogue, count: int) -> Iterator[list[Worker]]:
    with ExitStack() as stack:
        workers = []
        for _ in range(count):
            workers.append(Worker(catalogue))
            stack.callback(workers[-1].stop)
        for worker in workers:
            worker.load()
        yield workers


def _work(pipe: Connection) -> None:
    """It ends when the server closes the pipe, or dies."""
    # These reach every process of a service, and the server still has accepted requests to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with suppress(OSError, EOFError):
        catalogue = Catalogue(pipe.recv())
        gc.freeze()
        pipe.send(None)
        while True:
            pipe.send(run_batch(catalogue, pipe.recv()))
