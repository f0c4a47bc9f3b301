"""Our model beside other systems: throughput, one sentence, and the start of a process."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

from timing.processes import Worker, seconds_to_first_result
from timing.texts import Texts, as_text, count_tokens, take

_WARM_UP_TOKENS = 1500
_SENTENCES_A_ROUND = 15
_STARTS = 3


def find_peers(folder: Path, language: str) -> list[str]:
    udpipe = [f"udpipe:{file}" for file in sorted(folder.rglob(f"{language}_*.udpipe"))]
    stanza = sorted(folder.rglob(f"{language}_*.tokenize.pt"))
    return udpipe + [f"stanza:{str(file).removesuffix('.tokenize.pt')}" for file in stanza]


def compare(
    systems: Sequence[str], texts: Texts, *, rounds: int, round_seconds: float
) -> list[dict[str, Any]]:
    """A row for each system on one core and on two. UDPipe has one thread, so it runs on one only."""
    with ExitStack() as stack:
        workers = [
            stack.enter_context(Worker(system, cores))
            for system in systems
            for cores in ((1,) if system.startswith("udpipe:") else (1, 2))
        ]
        warm_up = texts.paragraphs(_WARM_UP_TOKENS), texts.paragraphs(_WARM_UP_TOKENS)
        rates = {worker: [[_rate(worker, text) for text in warm_up][-1]] for worker in workers}
        waits: dict[Worker, list[float]] = {worker: [] for worker in workers}
        for turn in range(rounds):
            # Systems differ a hundredfold, so each gets as much of the round's text as fills its time.
            sizes = {worker: round(rates[worker][-1] * round_seconds) for worker in workers}
            paragraphs, sentences = texts.paragraphs(max(sizes.values())), texts.sentences(_SENTENCES_A_ROUND)
            for worker in workers[::-1] if turn % 2 else workers:
                rates[worker].append(_rate(worker, take(iter(paragraphs), sizes[worker])))
                waits[worker] += worker.seconds(sentences)
        rows = [_row(worker, rates[worker][1:], waits[worker]) for worker in workers]
    starts = [{s: seconds_to_first_result(s, text) for s in systems} for text in texts.sentences(_STARTS)]
    for worker, row in zip(workers, rows, strict=True):
        row["first_result_s"] = round(median(start[worker.system] for start in starts), 3)
    return rows


def _rate(worker: Worker, paragraphs: list[str]) -> float:
    text = as_text(paragraphs)
    return count_tokens(text) / worker.seconds([text])[0]


def _row(worker: Worker, rates: list[float], waits: list[float]) -> dict[str, Any]:
    kind, _, model = worker.system.partition(":")
    return {
        "system": kind,
        "model": Path(model).name,
        "cores": worker.cores,
        "tokens_per_s": round(median(rates)),
        "rounds": [round(rate) for rate in rates],
        "sentence_ms": round(1000 * median(waits), 2),
        "peak_mb": worker.peak_megabytes(),
    }


def ratios(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """How many times faster the first system is than each other, on the same number of cores."""
    ours = {row["cores"]: row for row in rows[:2]}
    return [
        {
            "against": f"{row['system']} {row['model']}",
            "cores": row["cores"],
            "throughput": round(ours[row["cores"]]["tokens_per_s"] / row["tokens_per_s"], 1),
            "one_sentence": round(row["sentence_ms"] / ours[row["cores"]]["sentence_ms"], 1),
            "first_result": round(row["first_result_s"] / ours[row["cores"]]["first_result_s"], 1),
        }
        for row in rows[2:]
    ]
