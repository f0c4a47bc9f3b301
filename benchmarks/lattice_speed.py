"""Tokens a second and peak memory on one core, from a lattice file to CoNLL-U.

    python benchmarks/lattice_speed.py he_htb-ud-test.heblex.conllul he_htb-ud-train.heblex.conllul

Each row is a new process, whose caches start empty. Loading the model is timed apart from the rest.
`--copies` reads a file several times over: that shows how memory grows, and flatters the speed.
"""

import argparse
import os
import resource
import time
from itertools import chain, islice
from multiprocessing import get_context
from pathlib import Path

import hf_mrl
from hf_mrl.formats.conllu_writer import format_conllu
from hf_mrl.inference.analyzer import rare_collections


def measure(model: str, path: str, tokens_file: str | None, copies: int) -> str:
    started = time.perf_counter()
    analyzer = hf_mrl.load(model, threads=1)
    analyzer.disambiguate(islice(hf_mrl.read_lattices(path, tokens=tokens_file), 1))
    loaded, cpu = time.perf_counter(), time.process_time()

    lattices = chain.from_iterable(hf_mrl.read_lattices(path, tokens=tokens_file) for _ in range(copies))
    sizes: list[int] = []
    # As `hf-mrl disambiguate` does it.
    with rare_collections(), Path(os.devnull).open("w", encoding="utf-8") as file:
        counted = ((sizes.append(len(lattice.tokens)) or lattice, None) for lattice in lattices)
        file.writelines(format_conllu(analyzer.complete_lattices(counted)))
    tokens, seconds, cpu = sum(sizes), time.perf_counter() - loaded, time.process_time() - cpu
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    cells = [tokens, tokens / seconds, tokens / cpu, megabytes]
    return f"| {Path(path).name} | {' | '.join(f'{cell:,.0f}' for cell in cells)} | {loaded - started:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+")
    parser.add_argument("--model", default="ptrnet-hebrew")
    parser.add_argument("--tokens", help="the tokens file of SPMRL lattices")
    parser.add_argument("--copies", type=int, nargs="+", default=[1])
    args = parser.parse_args()
    print(
        "| file | tokens | tokens/s | tokens a CPU second | peak MB | loading, s |\n|---|---|---|---|---|---|"
    )
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for path in args.files:
            for copies in args.copies:
                print(pool.apply(measure, (args.model, path, args.tokens, copies)), flush=True)
        pool.close()  # Or the next worker is killed as it starts, with a warning.
        pool.join()


if __name__ == "__main__":
    main()
