"""A request's work, in a form that can be sent to another process, and how it is done."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from hf_mrl.documents import Part
from hf_mrl.errors import HfMrlError
from hf_mrl.inference.analyzer import rare_collections
from hf_mrl.inference.drafts import Draft
from hf_mrl.server.catalogue import Catalogue, Variant
from hf_mrl.text.splitter import Splitter

Outcome = list[str] | Exception


class Failure(Exception):
    """A fault of ours, in words that are safe to log."""

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        """An exception's message may quote the text, so only its kind and its place are kept."""
        place = "".join(traceback.format_tb(error.__traceback__))
        return error if isinstance(error, cls) else cls(f"{type(error).__name__} in\n{place}")


class Call(NamedTuple):
    """How a model is called. Jobs that agree in this can share a batch."""

    variant: Variant
    n_best: int | None = None
    keep_words: bool = False


@dataclass
class Job(ABC):
    """`size` is the work to expect, in bytes of input."""

    call: Call
    size: int

    @abstractmethod
    def read(self, splitter: Splitter) -> Iterable[Draft | None]:
        """The input, as new drafts each time."""

    @abstractmethod
    def show(self, parts: list[Part]) -> str:
        """The result for the analysed parts of one document."""


def run_batch(catalogue: Catalogue, jobs: list[Job]) -> list[Outcome]:
    """Each job's results, or its error. After an error each runs alone, so that it fails only its own."""
    try:
        with rare_collections():
            splitter = catalogue.analyzer(jobs[0].call.variant).splitter
            drafts = [list(filter(None, job.read(splitter))) for job in jobs]
            parts = iter(list(_complete(catalogue, jobs[0].call, chain.from_iterable(drafts))))
            return [
                [result for result in _shown(job, islice(parts, len(own))) if result is not None]
                for job, own in zip(jobs, drafts, strict=True)
            ]
    except Exception as error:
        if len(jobs) > 1:
            return [run_batch(catalogue, [job])[0] for job in jobs]
        return [error if isinstance(error, HfMrlError) else Failure.of(error)]


def run_in_steps(catalogue: Catalogue, job: Job) -> Iterator[str | None]:
    """The job's results, with a None after each step that finishes no document."""
    drafts = filter(None, job.read(catalogue.analyzer(job.call.variant).splitter))
    yield from _shown(job, _complete(catalogue, job.call, drafts))


def _complete(catalogue: Catalogue, call: Call, drafts: Iterable[Draft]) -> Iterator[Part]:
    return catalogue.analyzer(call.variant).complete(drafts, n_best=call.n_best, keep_words=call.keep_words)


def _shown(job: Job, parts: Iterable[Part]) -> Iterator[str | None]:
    held = []
    for part in parts:
        held.append(part)
        yield job.show(held) if part.last else None
        if part.last:
            held = []
