"""How well the search terms retrieve, whether a word needs its sentence, and what each output format costs.

    python benchmarks/retrieval.py ranking   he.json --model cats-hebrew
    python benchmarks/retrieval.py agreement he.json --model cats-hebrew
    python benchmarks/retrieval.py formats   corpus.txt --model cats-hebrew

A question file is {"passages": [text, ...], "queries": [{"text": ..., "passage": index}, ...]}.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import bm25s
import numpy as np
from Stemmer import Stemmer

import hf_mrl
from hf_mrl.formats.terms import word_terms
from hf_mrl.formats.writers import WRITERS

SNOWBALL = {"ar": "arabic", "tr": "turkish"}
RESAMPLES = 2000
RUNS = 3


def reciprocal_ranks(passages: list[list[str]], queries: list[list[str]], answers: list[int]) -> np.ndarray:
    """For each query, 100 / the rank of its answer among the first ten, with bm25s at its defaults."""
    retriever = bm25s.BM25()
    retriever.index(passages, show_progress=False)
    found, scores = retriever.retrieve(queries, k=min(10, len(passages)), show_progress=False)
    hits = (found == np.array(answers)[:, None]) & (scores > 0)
    return 100 * (hits / np.arange(1, hits.shape[1] + 1)).sum(axis=1)


def plain_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def four_grams(text: str) -> list[str]:
    return [word[i : i + 4] for word in plain_words(text) for i in range(max(1, len(word) - 3))]


def ranking(path: Path, model: str) -> None:
    data, analyze = json.loads(path.read_text(encoding="utf-8")), hf_mrl.load(model)
    texts = [*data["passages"], *(query["text"] for query in data["queries"])]
    answers, count = [query["passage"] for query in data["queries"]], len(data["passages"])
    baselines: dict[str, Callable[[str], list[str]]] = {"4-grams": four_grams, "plain words": plain_words}
    if language := SNOWBALL.get(analyze.info.language or ""):
        baselines["Snowball"] = lambda text: Stemmer(language).stemWords(plain_words(text))
    systems = {name: list(map(split, texts)) for name, split in baselines.items()}
    systems["terms"] = [document.terms() for document in analyze.stream(texts)]
    ranks = {name: reciprocal_ranks(terms[:count], terms[count:], answers) for name, terms in systems.items()}
    samples = np.random.default_rng(0).integers(len(answers), size=(RESAMPLES, len(answers)))
    half = len(answers) // 2
    print(f"{'MRR@10':24}   all  first half  second half  less 4-grams (95% interval)")
    for name, each in ranks.items():
        gain = each - ranks["4-grams"]
        low, high = np.percentile(gain[samples].mean(axis=1), [2.5, 97.5])
        print(
            f"{name:24}{each.mean():6.1f}{each[:half].mean():12.1f}{each[half:].mean():13.1f}"
            f"  {gain.mean():+.1f} ({low:+.1f} to {high:+.1f})"
        )


def phrases(documents: list[hf_mrl.Document], size: int) -> Iterator[tuple[str, list[hf_mrl.Token]]]:
    """Runs of `size` tokens with letters in them, as a query would quote them."""
    for document in documents:
        for sentence in document.sentences:
            for start in range(0, len(sentence.tokens) - size + 1, size):
                tokens = sentence.tokens[start : start + size]
                if all(any(map(str.isalpha, token.text)) for token in tokens):
                    yield document.text[tokens[0].start : tokens[-1].end], tokens


def agreement(path: Path, model: str) -> None:
    """Of the tokens that have a term in their sentence, how many get just the same terms in a query."""
    analyze = hf_mrl.load(model)
    documents, language = (
        analyze(json.loads(path.read_text(encoding="utf-8"))["passages"]),
        analyze.info.language,
    )
    for size in (1, 2, 3):
        texts, runs = zip(*phrases(documents, size), strict=True)
        same = []
        for query, tokens in zip(analyze.stream(texts), runs, strict=True):
            alone = {(token.start, token.text): word_terms(token.words, language) for token in query.tokens}
            for token in tokens:
                if terms := word_terms(token.words, language):
                    same.append(alone.get((token.start - tokens[0].start, token.text)) == terms)
        print(f"queries of {size}: {np.mean(same):.1%} of {len(same):,} tokens keep their terms")


def processor_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": "1"})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def formats(path: Path, model: str) -> None:
    """The whole command on one thread. The formats take turns, and each keeps its best run."""
    command = [sys.executable, "-m", "hf_mrl", "analyze", str(path), "--model", model, "--threads", "1"]
    runs = [[processor_seconds([*command, "--output", name]) for name in WRITERS] for _ in range(RUNS)]
    best = dict(zip(WRITERS, np.min(runs, axis=0), strict=True))
    for name, seconds in best.items():
        print(f"{name:10}{seconds:6.2f} s  {seconds / best['conllu']:.2f} of CoNLL-U's time")


def main() -> None:
    measures = {measure.__name__: measure for measure in (ranking, agreement, formats)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("path", type=Path, help="a question file, or a text file for formats")
    parser.add_argument("--model", required=True)
    args = parser.parse_args()
    measures[args.measure](args.path, args.model)


if __name__ == "__main__":
    main()
