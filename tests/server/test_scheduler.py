"""Short requests share batches, and long ones starve nobody."""

import asyncio

import pytest
from support.served import PATIENCE, held_analyzer

from hf_mrl.documents import Document
from hf_mrl.inference.drafts import draft_text
from hf_mrl.server import scheduler
from hf_mrl.server.gate import SHORT_BYTES
from hf_mrl.server.scheduler import Call, Job, Scheduler, in_turns

LONG = SHORT_BYTES + 1


class Bench:
    def __init__(self):
        self.scheduler, self.analyzer, self.shown = Scheduler(1), held_analyzer(), []
        self.model, self.is_abandoned = self.analyzer.predictor, False

    def start(self, *texts, size=1, **call):
        def read():
            return [draft_text(self.analyzer.splitter, Document(None, text, [])) for text in texts]

        def show(parts):
            self.shown.append(parts[0].document.to_segments())
            return self.shown[-1]

        async def is_abandoned():
            return self.is_abandoned

        job = Job(Call(self.analyzer, **call), size, read, show)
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
    assert (before, type(failed), after) == (["b+a"], KeyError, ["c"])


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


def test_no_chunk_ends_inside_a_line_end():
    text = "a" + "\r\n" * 20_000
    chunks = list(in_turns(text))
    assert "".join(chunks) == text and len(chunks) > 1 and all(chunk.endswith("\n") for chunk in chunks)
