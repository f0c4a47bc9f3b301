"""`hf-mrl serve` beside the library: 32 clients, one client, and then twice the load that it can take.

    python benchmarks/serving.py corpus.txt --model he
    python benchmarks/serving.py corpus.txt --model he --seconds 3 --rounds 1 --overload-seconds 0

Each request holds one sentence, and asks for the default output. The server and the library get the same
sentences, and neither sees one twice. It needs `wrk`, which shares the machine's cores with the server.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psutil
from timing.texts import Texts, count_tokens

import hf_mrl

CLIENTS = 32
# wrk has to be given more text than the server can take in a run.
MOST_TOKENS_A_SECOND = 60_000
MEMORY_SAMPLES = 10
# The server closes a connection that has been idle for five seconds.
IDLE_SECONDS = 2
MOST_CONNECTIONS = 900


@dataclass
class Server:
    url: str
    process: psutil.Process

    def cpu_seconds(self) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in self._processes())

    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in self._processes()) / 1e6

    def _processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


@contextmanager
def serving(options: list[str]) -> Iterator[Server]:
    command = [sys.executable, "-m", "hf_mrl", "serve", "--port", "0", *options]
    environment = os.environ | {"HF_MRL_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            said = process.stderr.readline()
            if "serving on" not in said:
                sys.exit(said)
            yield Server(said.split()[-1], psutil.Process(process.pid))
        finally:
            process.terminate()
            print(process.stderr.read(), end="", file=sys.stderr)


def body(sentence: str) -> str:
    return json.dumps({"texts": [sentence]}, ensure_ascii=False)


def new_sentences(texts: Texts, analyze: hf_mrl.Analyzer, tokens: int) -> list[str]:
    return [
        text[each.starts[0] : each.starts[-1] + len(each.tokens[-1])]
        for text in texts.paragraphs(tokens)
        for each in analyze.splitter.split(text)
    ]


def with_wrk(server: Server, sentences: list[str], clients: int, seconds: int) -> tuple[list[str], dict]:
    """The sentences that were answered, and the figures."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as bodies:
        print(*map(body, sentences), sep="\n", file=bodies, flush=True)
        options = [
            f"-c{clients}",
            "-t1",
            f"-d{seconds}s",
            "--timeout=60s",
            f"-s{Path(__file__).with_suffix('.lua')}",
        ]
        before = server.cpu_seconds()
        report = subprocess.check_output(
            ["wrk", *options, f"{server.url}/analyze", "--", bodies.name], text=True
        )
    count, failed, duration, middle, slow = map(float, report.splitlines()[-1].split())
    if failed or not 0 < count <= len(sentences):
        sys.exit(f"{failed:.0f} requests failed, and {count:.0f} were made of {len(sentences)} sentences")
    cpu = 1e3 * (server.cpu_seconds() - before) / count
    return sentences[: int(count)], {
        "a second": count / duration,
        "ms": middle,
        "99% ms": slow,
        "CPU ms": cpu,
    }


def with_library(analyze: hf_mrl.Analyzer, batches: list[list[str]]) -> dict:
    durations, before, count = [], time.process_time(), sum(map(len, batches))
    for batch in batches:
        start = time.perf_counter()
        documents = analyze(batch)
        durations.append(time.perf_counter() - start)
        del documents
    cpu = 1e3 * (time.process_time() - before) / count
    return {"a second": count / sum(durations), "ms": 1e3 * median(durations), "CPU ms": cpu}


def compare(
    server: Server, analyze: hf_mrl.Analyzer, texts: Texts, clients: int, args: argparse.Namespace
) -> dict:
    """The medians of the rounds, in which the two take turns after one round to warm up."""
    figures = defaultdict(list)
    for seconds in [1] + [args.seconds] * args.rounds:
        tokens = seconds * args.most_tokens // (1 if clients > 1 else 3)
        used, served = with_wrk(server, new_sentences(texts, analyze, tokens), clients, seconds)
        called = with_library(analyze, [used] if clients > 1 else [[each] for each in used])
        for name, value in served.items():
            figures[f"server {name}"].append(value)
        for name, value in called.items():
            figures[f"library {name}"].append(value)
        figures["tokens a sentence"].append(sum(map(count_tokens, used)) / len(used))
    return {name: median(values[1:]) for name, values in figures.items()}


async def overload(server: Server, sentences: list[str], rate: float, seconds: int) -> None:
    """Requests leave on a fixed schedule, whether or not the earlier ones have been answered."""
    address, bodies = urlsplit(server.url), cycle(body(each).encode() for each in sentences)
    head = b"POST /analyze HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    outcomes, durations, idle, memory = Counter(), defaultdict(list), [], []
    places = asyncio.Semaphore(MOST_CONNECTIONS)

    async def ask(data: bytes) -> None:
        start = time.monotonic()
        try:
            while idle and idle[0][0] < start - IDLE_SECONDS:
                idle.pop(0)[2].close()
            reader, writer = (
                idle.pop()[1:] if idle else await asyncio.open_connection(address.hostname, address.port)
            )
            writer.write(head % len(data) + data)
            headers = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
            idle.append((time.monotonic(), reader, writer))
            outcome = headers.split()[1].decode()
        except (OSError, EOFError) as error:
            outcome = type(error).__name__
        outcomes[outcome] += 1
        durations[outcome].append(1e3 * (time.monotonic() - start))
        places.release()

    began, sent = time.monotonic(), 0
    async with asyncio.TaskGroup() as group:
        while len(memory) < MEMORY_SAMPLES:
            elapsed = time.monotonic() - began
            if elapsed >= seconds * (len(memory) + 1) / MEMORY_SAMPLES:
                memory.append(round(server.megabytes()))
            elif sent < elapsed * rate:
                await places.acquire()
                group.create_task(ask(next(bodies)))
                sent += 1
            else:
                await asyncio.sleep(0.005)
    for _, _, writer in idle:
        writer.close()
    print(f"overload: {sent / seconds:,.0f} requests a second for {seconds} s (aimed at {rate:,.0f})")
    for outcome, count in outcomes.most_common():
        print(f"  {outcome}: {count:,}, in a median of {median(durations[outcome]):.1f} ms")
    print("  MB after each tenth:", *memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("files", nargs="+", type=Path, help="text with a paragraph on each line")
    add("--model", required=True)
    add("--seconds", type=int, default=5, help="of each round (default: 5)")
    add("--rounds", type=int, default=3, help="for 32 clients, and again for one (default: 3)")
    add("--overload-seconds", type=int, default=600, help="0 leaves that run out (default: 600)")
    add("--most-tokens", type=int, default=MOST_TOKENS_A_SECOND, help="more than it can answer in a second")
    add("--workers", help="passed to the server")
    args = parser.parse_args()
    texts, analyze = Texts(args.files), hf_mrl.load(args.model)
    with serving(["--model", args.model, *(["--workers", args.workers] if args.workers else [])]) as server:
        many, one = (compare(server, analyze, texts, clients, args) for clients in (CLIENTS, 1))
        for title, figures in ((f"{CLIENTS} clients", many), ("1 client", one)):
            print(f"{title}:", ", ".join(f"{name} {value:,.2f}" for name, value in figures.items()))
        print(f"throughput: {many['server a second'] / many['library a second']:.0%} of the library's batch")
        print(
            f"latency: {one['server ms'] - one['library ms']:+.2f} ms beside the library's call", flush=True
        )
        if args.overload_seconds:
            sentences = new_sentences(texts, analyze, 200_000)
            asyncio.run(overload(server, sentences, 2 * many["server a second"], args.overload_seconds))


if __name__ == "__main__":
    main()
