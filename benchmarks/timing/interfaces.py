"""Every way to use a model, on one sentence and on a corpus, on two cores."""

from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import hf_mrl
from hf_mrl.formats.conllu import stream_conllu
from hf_mrl.formats.writers import WRITERS
from hf_mrl.lattices import write_lattices
from timing.processes import Worker, run_command, seconds_to_first_result
from timing.texts import Texts, as_text, count_tokens

CORES = 2
_SENTENCES = 30

Row = dict[str, Any]


def time_text(model: str, texts: Texts, tokens: int, scratch: Path) -> Iterator[Row]:
    """`hf_mrl.load`, `pipeline` and the command line. The last one's times include its start."""
    sentences, paragraphs = texts.sentences(_SENTENCES), texts.paragraphs(tokens)
    text = as_text(paragraphs)
    for name, kind, corpus in (("load", "hf-mrl", text), ("pipeline", "pipeline", paragraphs)):
        with Worker(f"{kind}:{model}", CORES) as worker:
            *waits, seconds = worker.seconds([*sentences, corpus])
        yield _row(name, model, median(waits), count_tokens(text), seconds)
    (scratch / "corpus.txt").write_text(text, encoding="utf-8")
    seconds, _ = run_command(["analyze", scratch / "corpus.txt", "--model", model], CORES)
    wait = seconds_to_first_result(f"hf-mrl:{model}", sentences[0])
    yield _row("command line", model, wait, count_tokens(text), seconds)


def time_lattices(model: str, path: Path, tokens: int, scratch: Path) -> Row:
    """Lattices are scarce, so the file's are repeated to fill the corpus. Reading them is timed too."""
    lattices = list(hf_mrl.read_lattices(path))
    size = round(tokens * len(lattices) / sum(len(lattice.tokens) for lattice in lattices))
    corpus = list(islice(cycle(lattices), size))
    write_lattices(corpus, scratch / "corpus.conllul")
    analyze, waits = hf_mrl.load(model), []
    for lattice in sorted(lattices, key=lambda lattice: abs(len(lattice.tokens) - 20))[:_SENTENCES]:
        start = perf_counter()
        analyze.disambiguate([lattice])
        waits.append(perf_counter() - start)
    seconds, _ = run_command(["disambiguate", scratch / "corpus.conllul", "--model", model], CORES)
    return _row("lattices", model, median(waits), sum(len(lattice.tokens) for lattice in corpus), seconds)


def time_training(model: str, treebank: Path, scratch: Path) -> Row:
    """One epoch from scratch on the treebank's tokens, with the command's start, fitting and saving."""
    arguments = ["train", "cats", "--train", treebank, "--out", scratch / model, "--epochs", 1]
    tokens = sum(len(sentence.tokens) for sentence in stream_conllu(treebank))
    return _row("training", model, None, tokens, run_command(arguments, CORES)[0])


def time_outputs(model: str, texts: Texts, tokens: int, scratch: Path) -> Iterator[Row]:
    """The command line with each output format, the faster of two runs."""
    (scratch / "corpus.txt").write_text(as_text(texts.paragraphs(tokens)), encoding="utf-8")
    arguments = ["analyze", scratch / "corpus.txt", "--model", model, "--output"]
    runs = [{output: run_command([*arguments, output], CORES)[0] for output in WRITERS} for _ in range(2)]
    best = {output: min(run[output] for run in runs) for output in WRITERS}
    for output, seconds in best.items():
        yield {
            "output": output,
            "seconds": round(seconds, 2),
            "to_conllu": round(seconds / best["conllu"], 2),
        }


def measure_memory(model: str, texts: Texts, tokens: int, scratch: Path) -> Iterator[Row]:
    """The command line on one text file, and on a tenth of it. Equal peaks mean that memory is flat."""
    for size in (tokens // 10, tokens):
        with (scratch / "corpus.txt").open("w", encoding="utf-8") as file:
            file.writelines(f"{paragraph}\n\n" for paragraph in texts.repeated(size))
        seconds, peak = run_command(["analyze", scratch / "corpus.txt", "--model", model], CORES)
        yield {"model": model, "tokens": size, "seconds": round(seconds, 1), "peak_mb": peak}


def _row(interface: str, model: str, wait: float | None, tokens: int, seconds: float) -> Row:
    return {
        "interface": interface,
        "model": model,
        "sentence_ms": None if wait is None else round(1000 * wait, 2),
        "tokens": tokens,
        "tokens_per_s": round(tokens / seconds),
    }
