"""Our models beside other systems: throughput, one sentence, and the start of a process."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

from hf_mrl.checkpoints.locating import model_info
from timing.processes import Worker, seconds_to_first_result
from timing.systems import OURS
from timing.texts import Texts, as_text, count_tokens, take

_WARM_UP_TOKENS = 1000
_SENTENCES_A_ROUND = 20
_STARTS = 3

# KIND:MODEL, and its cores.
Entrant = tuple[str, int]


def find_peers(folder: Path) -> list[str]:
    udpipe = [f"udpipe{'-parser' * ('parser' in file.name)}:{file}" for file in folder.rglob("he_*.udpipe")]
    stanza = [f"stanza:{str(file).removesuffix('.tokenize.pt')}" for file in folder.rglob("he_*.tokenize.pt")]
    return sorted(udpipe, reverse=True) + sorted(stanza)


def line_up(models: Sequence[str], peers: Sequence[str]) -> list[Entrant]:
    """Only the first of our models runs on two cores as well. UDPipe has one thread."""
    entrants = []
    for model in models:
        kinds = ["hf-mrl", "hf-mrl-words"] if "head" in model_info(model).fields else ["hf-mrl-words"]
        entrants += [
            (f"{kind}:{model}", cores) for kind in kinds for cores in (1, 2)[: 1 + (model == models[0])]
        ]
    entrants.append((f"pipeline:{models[0]}", 2))
    return entrants + [(peer, cores) for peer in peers for cores in (1, 2)[: 2 - peer.startswith("udpipe")]]


def compare(
    entrants: Sequence[Entrant], texts: Texts, *, rounds: int, round_seconds: float
) -> list[dict[str, Any]]:
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(*each)) for each in entrants]
        warm_up = texts.paragraphs(_WARM_UP_TOKENS), texts.paragraphs(_WARM_UP_TOKENS)
        rates = {worker: [[_rates(worker, text) for text in warm_up][-1]] for worker in workers}
        waits: dict[Worker, list[tuple[float, float]]] = {worker: [] for worker in workers}
        for turn in range(rounds):
            # Systems differ a hundredfold, so each gets as much of the round's text as fills its time. Ours
            # share out thousands of tokens at a time, so two cores need longer to show their pace.
            sizes = {
                w: round(rates[w][-1][0] * round_seconds * (w.cores if w.kind in OURS else 1))
                for w in workers
            }
            paragraphs, sentences = texts.paragraphs(max(sizes.values())), texts.sentences(_SENTENCES_A_ROUND)
            for worker in workers[::-1] if turn % 2 else workers:
                rates[worker].append(_rates(worker, take(iter(paragraphs), sizes[worker])))
                waits[worker] += worker.seconds(sentences)
        rows = [_row(worker, rates[worker][1:], waits[worker]) for worker in workers]
    openings = texts.sentences(_STARTS)
    for worker, row in zip(workers, rows, strict=True):
        if worker.cores == 1:
            row["first_result_s"] = round(
                median(seconds_to_first_result(worker.system, t) for t in openings), 3
            )
    return rows


def _rates(worker: Worker, paragraphs: list[str]) -> list[float]:
    """Tokens a second by the clock, and by processor time."""
    text = as_text(paragraphs)
    return [count_tokens(text) / seconds for seconds in worker.seconds([text])[0]]


def _row(worker: Worker, rates: list[list[float]], waits: list[tuple[float, float]]) -> dict[str, Any]:
    model = worker.system.partition(":")[2]
    (clock, processor), (wait, work) = zip(*rates, strict=True), map(median, zip(*waits, strict=True))
    return {
        "system": worker.kind,
        "model": model_info(model).stamp if worker.kind in OURS else Path(model).name,
        "cores": worker.cores,
        "tokens_per_s": round(median(clock)),
        "rounds": list(map(round, clock)),
        "tokens_per_cpu_s": round(median(processor)),
        "sentence_ms": round(1000 * wait, 2),
        "sentence_cpu_ms": round(1000 * work, 2),
        "peak_mb": worker.peak_megabytes(),
    }
