"""Every way to use a model, on one sentence and on a corpus, on two cores. Each starts with empty caches."""

import gc
import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from dictionary_speed import ENTRIES, write_dictionary
from serving import serving

import hf_mrl
from hf_mrl.checkpoints.locating import model_info
from hf_mrl.documents import Document, Part, packed_tokens
from hf_mrl.formats.conllu_writer import format_conllu
from hf_mrl.formats.writers import WRITERS
from timing.processes import run_command, seconds_to_first_result
from timing.texts import SENTENCE_TOKENS, Texts, as_text, count_tokens, take

CORES = 2
_SENTENCES = 30
# The slowest interfaces get only this share of the corpus.
_SHARE = 4
_CLIENTS, _TEXTS_A_REQUEST = 4, 50

Row = dict[str, Any]


class Trial:
    """One language's model, and the text that every interface gets."""

    def __init__(self, language: str, model: str, texts: Texts, tokens: int, scratch: Path) -> None:
        self.language, self.model, self.tokens = language, model, tokens
        self.sentences, self.paragraphs = texts.sentences(_SENTENCES), texts.paragraphs(tokens)
        self.fewer = take(iter(self.paragraphs), tokens // _SHARE)
        self.folder = scratch / f"{language}-{tokens}"
        self.folder.mkdir()

    def light_rows(self) -> Iterator[Row]:
        """Those that need neither transformers nor spaCy."""
        analyze, ours, others = hf_mrl.load(self.model), [], []
        yield self._time("Python", lambda texts: ours.append(analyze(texts)), self.paragraphs)
        yield self._command_line()
        yield self._server()
        yield self._time("`n_best=3`", partial(hf_mrl.load(self.model), n_best=3), self.fewer)
        write_dictionary(self.paragraphs, self.folder / "words.csv", analyze.splitter.normalizer)
        listed = hf_mrl.load(self.model, dictionary=self.folder / "words.csv")
        yield self._time(
            f"{ENTRIES:,} dictionary entries", lambda texts: others.append(listed(texts)), self.fewer
        )
        corpus, *singles = ours
        for name, writer in WRITERS.items():
            unread = [[Part(_unread(document)) for document in each] for each in ours]
            yield self._time(f"Writing `{name}`", lambda parts, w=writer: _drain(w.format(parts)), *unread)
        yield self._time("Building `Word` objects", lambda each: [d.words for d in each], corpus, *singles)
        pairs = [(gold[: len(each)], each) for gold, each in zip(ours, others, strict=True)]
        score = lambda pair: hf_mrl.conll18_scores(*pair)  # noqa: E731
        yield self._time("`conll18_scores`", score, *pairs, tokens=count_tokens(as_text(self.fewer)))
        files = [self.folder / f"{number}.conllu" for number in range(len(ours))]
        for documents, file in zip(ours, files, strict=True):
            hf_mrl.write_conllu(documents, file)
        yield self._time("`read_conllu`", lambda file: _drain(hf_mrl.read_conllu(file)), *files)

    def heavy_rows(self) -> Iterator[Row]:
        import datasets
        import transformers

        from hf_mrl import spacy_bridge

        yield self._time(
            "`pipeline`", transformers.pipeline("morphological-analysis", self.model), self.paragraphs
        )
        nlp = spacy_bridge.load(self.model)
        yield self._time("spaCy", lambda texts: list(nlp.tokenizer.pipe(texts)), self.paragraphs)
        datasets.disable_progress_bars()
        load, cache = hf_mrl.load_ud, str(self.folder / "cache")
        load("he_htb", data_files={"test": str(self.folder / "1.conllu")}, cache_dir=cache)
        files = [{"test": str(self.folder / f"{number}.conllu")} for number in (0, 2, 3, 4)]
        yield self._time("`load_ud`", lambda each: load("he_htb", data_files=each, cache_dir=cache), *files)

    def lattices(self, model: str, path: Path) -> Row:
        """From the file to CoNLL-U. Lattices are scarce, so these are of the model's own training text."""
        analyze, lattices, sizes = hf_mrl.load(model), hf_mrl.read_lattices(path), []
        singles = list(islice((each for each in lattices if len(each.tokens) == SENTENCE_TOKENS), 10))

        def corpus() -> Iterator[Any]:
            for lattice in hf_mrl.read_lattices(path):
                sizes.append(len(lattice.tokens))
                yield lattice
                if sum(sizes) >= self.tokens // _SHARE:
                    return

        def convert(given: Iterable[Any]) -> None:
            _drain(format_conllu(analyze.complete_lattices((each, None) for each in given)))

        waits = [_seconds(convert, [each])[0] for each in singles]
        spent = _seconds(convert, corpus())
        return self._row("Lattices", median(waits), sum(sizes), *spent) | {"model": model_info(model).stamp}

    def _time(
        self, name: str, call: Callable[[Any], Any], corpus: Any, *singles: Any, tokens: int = 0
    ) -> Row:
        """Without `singles`, the call takes a list of texts."""
        tokens = tokens or count_tokens(as_text(self.paragraphs if singles else corpus))
        spent = _seconds(call, corpus)
        waits = [_seconds(call, each)[0] for each in singles or [[text] for text in self.sentences]]
        return self._row(name, median(waits), tokens, *spent)

    def _command_line(self) -> Row:
        text, path = as_text(self.paragraphs), self.folder / "corpus.txt"
        path.write_text(text, encoding="utf-8")
        spent = _seconds(run_command, ["analyze", path, "--model", self.model])
        wait = seconds_to_first_result(f"hf-mrl:{self.model}", self.sentences[0])
        return self._row("`hf-mrl analyze`, with its start", wait, count_tokens(text), *spent)

    def _server(self) -> Row:
        size = _TEXTS_A_REQUEST
        batches = [self.paragraphs[start : start + size] for start in range(0, len(self.paragraphs), size)]
        with serving(["--model", self.model]) as server, ThreadPoolExecutor(_CLIENTS) as clients:
            post = partial(_post, server.url)
            _drain(clients.map(post, [self.sentences[:1] * size] * _CLIENTS))
            before = server.cpu_seconds()
            seconds, _ = _seconds(lambda each: _drain(clients.map(post, each)), batches)
            cpu, waits = server.cpu_seconds() - before, [_seconds(post, [each])[0] for each in self.sentences]
        return self._row(
            "`hf-mrl serve`", median(waits), count_tokens(as_text(self.paragraphs)), seconds, cpu
        )

    def _row(self, interface: str, wait: float, tokens: int, seconds: float, cpu: float) -> Row:
        about = {"interface": interface, "language": self.language, "model": model_info(self.model).stamp}
        return about | {"sentence_ms": round(1000 * wait, 2)} | _speeds(tokens, seconds, cpu)


def large_file(model: str, texts: Texts, tokens: int, scratch: Path) -> Row:
    """The command line on one text file. Equal peaks for two sizes mean that memory is flat."""
    with (scratch / "corpus.txt").open("w", encoding="utf-8") as file:
        file.writelines(f"{paragraph}\n\n" for paragraph in texts.repeated(tokens))
    peaks = []
    spent = _seconds(lambda each: peaks.append(run_command(each)), ["analyze", file.name, "--model", model])
    return {"model": model_info(model).stamp, "peak_mb": peaks[0]} | _speeds(tokens, *spent)


def _speeds(tokens: int, seconds: float, cpu: float) -> Row:
    return {
        "tokens": tokens,
        "tokens_per_s": round(tokens / seconds),
        "tokens_per_cpu_s": round(tokens / max(cpu, 0.01)),
    }


def _seconds(call: Callable[[Any], Any], argument: Any) -> tuple[float, float]:
    """By the clock, and by the processor time of this process and of those that it has waited for."""
    gc.freeze()  # What earlier rows have left is not this one's to collect.
    start, cpu = perf_counter(), sum(os.times()[:4])
    call(argument)
    spent = perf_counter() - start, sum(os.times()[:4]) - cpu
    gc.unfreeze()
    return spent


def _post(url: str, texts: Sequence[str]) -> None:
    with closing(HTTPConnection(url.removeprefix("http://").rstrip("/"))) as connection:
        connection.request(
            "POST", "/analyze", json.dumps({"texts": texts}), {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        if (answer := response.read()) and response.status != 200:
            raise SystemExit(f"the server answered {response.status}: {answer[:200]!r}")


def _unread(document: Document) -> Document:
    """A copy whose tokens are still packed, as a writer gets them from an analyser."""
    return replace(
        document, sentences=[replace(s, tokens=replace(packed_tokens(s))) for s in document.sentences]
    )


def _drain(items: Iterable[Any]) -> None:
    deque(items, maxlen=0)
