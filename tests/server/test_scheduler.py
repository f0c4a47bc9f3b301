"""Short requests share batches, and long ones starve nobody."""

import asyncio
import os
import signal
from dataclasses import dataclass

import pytest
from support.served import PATIENCE, held_analyzer

import hf_mrl
from hf_mrl.inference.drafts import draft_text
from hf_mrl.server import scheduler, udpipe
from hf_mrl.server.analysis import analysis_job
from hf_mrl.server.catalogue import Catalogue, Variant
from hf_mrl.server.gate import SHORT_BYTES, Limits
from hf_mrl.server.jobs import Call, Failure, Job, run_batch
from hf_mrl.server.scheduler import Scheduler
from hf_mrl.server.workers import started_workers

LONG = SHORT_BYTES + 1


@dataclass
class Segmenting(Job):
    texts: tuple
    shown: list

    def read(self, splitter):
        return [draft_text(splitter, hf_mrl.Document(None, text, [])) for text in self.texts]

    def show(self, parts):
        self.shown.append(parts[0].document.to_segments())
        return self.shown[-1]


class CountingWorker:
    def __init__(self, catalogue):
        self.catalogue, self.sizes = catalogue, []

    def run_batch(self, jobs):
        self.sizes.append(len(jobs))
        return run_batch(self.catalogue, jobs)


class Bench:
    def __init__(self):
        self.catalogue, self.shown = Catalogue({"fake": held_analyzer()}), []
        self.scheduler = Scheduler(self.catalogue)
        self.model, self.is_abandoned = self.catalogue.analyzers["fake"].predictor, False

    def start(self, *texts, size=1, **call):
        async def is_abandoned():
            return self.is_abandoned

        job = Segmenting(Call(Variant("fake"), **call), size, texts, self.shown)
        return asyncio.ensure_future(self.scheduler.run(job, is_abandoned))

    async def hold(self, *texts, **options):
        task = self.start("hold", *texts, **options)
        assert await asyncio.to_thread(self.model.holding.wait, PATIENCE)
        return task

    async def release(self, *tasks):
        await asyncio.sleep(0)
        self.model.release.set()
        return await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
def bench():
    with asyncio.Runner() as runner:
        bench = Bench()
        bench.run = runner.run
        yield bench


def test_what_arrives_during_a_batch_is_the_next_batch(bench):
    async def scene():
        await bench.hold()
        return await bench.release(bench.start("ba", "c"), bench.start("d", n_best=2), bench.start("be"))

    assert bench.run(scene()) == [["b+a", "c"], ["d"], ["b+e"]]
    assert bench.model.calls == [[["hold"]], [["ba"], ["c"], ["be"]], [["d"]]]


def test_a_batch_is_bounded(bench):
    async def scene():
        await bench.hold()
        await bench.release(*[bench.start("a", size=SHORT_BYTES) for _ in range(6)])

    bench.run(scene())
    assert list(map(len, bench.model.calls)) == [1, 4, 2]


def test_an_error_fails_only_its_own_request(bench):
    async def scene():
        await bench.hold()
        return await bench.release(bench.start("ba"), bench.start("crash"), bench.start("c"))

    before, failed, after = bench.run(scene())
    assert (before, type(failed), after) == (["b+a"], Failure, ["c"])


def test_a_short_request_does_not_wait_for_a_long_one(bench):
    async def scene():
        long = await bench.hold(size=LONG)
        assert await bench.start("ba") == ["b+a"] and not long.done()
        return await bench.release(long)

    assert bench.run(scene()) == [["hold"]]


def test_long_requests_take_turns(bench, monkeypatch):
    monkeypatch.setattr(scheduler, "_TURN_SECONDS", -1)

    async def scene():
        await bench.release(await bench.hold(*"aaaaa", size=LONG), bench.start("c", size=LONG))

    bench.run(scene())
    assert bench.shown[:3] == ["hold", "c", "a"]


def test_a_long_request_stops_when_its_client_has_gone(bench, monkeypatch):
    monkeypatch.setattr(scheduler, "_TURN_SECONDS", -1)

    async def scene():
        long = await bench.hold(*"aaaaa", size=LONG)
        bench.is_abandoned = True
        await bench.release(long)

    bench.run(scene())
    assert bench.shown == ["hold"]


def test_workers_share_a_crowd_and_stand_in_during_a_long_request(bench):
    workers = [CountingWorker(bench.catalogue) for _ in range(2)]
    bench.scheduler = Scheduler(bench.catalogue, workers)

    async def scene():
        await bench.start("alone")
        assert await asyncio.gather(*[bench.start(str(n)) for n in range(30)]) == [
            [str(n)] for n in range(30)
        ]
        assert [each.sizes for each in workers] == [[15], [15]]
        long = await bench.hold(size=LONG)
        await bench.start("alone")
        await bench.release(long)

    bench.run(scene())
    assert sorted(each.sizes for each in workers) == [[15], [15, 1]]


def test_a_second_long_request_gets_a_spare_worker_but_not_the_last_one(bench):
    workers = [CountingWorker(bench.catalogue) for _ in range(2)]
    bench.scheduler = Scheduler(bench.catalogue, workers)

    async def scene():
        long = await bench.hold(size=LONG)
        with pytest.raises(Failure):
            await bench.start("crash", size=LONG)
        huge = bench.start("d", size=100 * LONG)
        second, third = bench.start("ba", size=LONG), bench.start("c", size=LONG)
        assert await second == ["b+a"] and not (third.done() or huge.done())
        return await bench.release(long, huge, third)

    assert bench.run(scene()) == [["hold"], ["d"], ["c"]]
    assert sorted(each.sizes for each in workers) == [[], [1, 1]]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signals to ignore")
def test_a_worker_answers_as_the_server_would_outlives_sigterm_and_is_replaced():
    catalogue = Catalogue({"he": hf_mrl.load("cats-hebrew")})
    batches = [
        [analysis_job('{"texts": ["הילדים שיחקו", "בחצר"]}'.encode(), catalogue, Limits())],
        [udpipe.process_job({"data": "בבית", "tokenizer": "", "tagger": ""}, 1, catalogue)[0]],
    ]
    expected = [run_batch(catalogue, jobs) for jobs in batches]
    with started_workers(catalogue, 1) as (worker,):
        first = worker.process
        os.kill(first.pid, signal.SIGTERM)
        assert list(map(worker.run_batch, batches)) == expected and worker.process is first
        first.kill()
        assert list(map(worker.run_batch, batches)) == expected and worker.process is not first
        (error,) = worker.run_batch([udpipe.process_job({"data": "no CoNLL-U"}, 1, catalogue)[0]])
        assert isinstance(error, hf_mrl.HfMrlError) and str(error).startswith("data:1: expected 10")
    assert worker.process.exitcode == 0
