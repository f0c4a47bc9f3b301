"""Time hf_mrl beside other analysers and through each interface, and rewrite the figures of the manual.

    pip install -e ".[benchmark,spacy]"
    python benchmarks/speed.py [PART...] [--peer udpipe:FILE udpipe-parser:FILE stanza:he]

Each part replaces its own results in the JSON file and leaves the others there. `memory` and `million` take
long, so they run only when they are named. docs/performance.md explains the method.
"""

import argparse
import json
import os
import platform
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from timing import accuracy, interfaces, peers, tables
from timing.processes import hold_to
from timing.systems import KINDS
from timing.texts import Texts

from hf_mrl.errors import HfMrlError
from hf_mrl.formats.textfile import write_atomically

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED = REPOSITORY.parent / "shared"
LANGUAGES = {code: name.lower() for code, name in tables.LANGUAGES.items()}
LATTICES = {"he": "he_htb-ud-train.heblex.conllul*", "tr": "tr_imst-ud-train.trmorph2.conllul*"}
USUAL_PARTS = ("peers", "interfaces", "precision")
PARTS = (*USUAL_PARTS, "memory", "million")

Rows = Iterable[dict[str, Any]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; or docs, which measures nothing"
    )
    add("--model", default="he", help="the Hebrew model (default: he)")
    add("--also", nargs="+", default=[], metavar="MODEL", help="more Hebrew models for the chart")
    add("--peer", nargs="+", action="extend", metavar="KIND:MODEL", help=f"KIND is one of {', '.join(KINDS)}")
    add("--peers-dir", type=Path, default=SHARED / "peers", help="where peers are found when none is named")
    add("--data-dir", type=Path, default=SHARED / "data", help="holds text/LANGUAGE/, ud-2.5/ and conll-ul/")
    add(
        "--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES), help="for interfaces and memory"
    )
    add("--rounds", type=int, default=9)
    add("--round-seconds", type=float, default=1.5, help="each system's share of a round (default: 1.5)")
    add("--tokens", type=int, default=100_000, help="for each interface; million takes ten times as many")
    add("--memory-tokens", type=int, default=10_000_000, help="in Hebrew; every language reads a tenth too")
    add("--results", type=Path, default=REPOSITORY / "benchmarks" / "results" / "speed.json")
    add("--docs", type=Path, default=REPOSITORY / "docs", help="the folder of performance.md and speed.svg")
    args = parser.parse_args()
    if unknown := set(args.parts) - {*PARTS, "docs"}:
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}, docs")
    if any(peer.partition(":")[0] not in KINDS for peer in args.peer or ()):
        parser.error("a peer is udpipe:FILE, udpipe-parser:FILE, stanza:LANGUAGE or stanza:PREFIX")
    return args


class Benchmark:
    """A method for each part."""

    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.texts = cache(lambda language: Texts(self._find(f"text/{language}/*")))
        self.models = {code: code for code in LANGUAGES} | {"he": args.model}

    def peers(self) -> Rows:
        args = self.args
        # The peers' published accuracies are on the treebank of cats-hebrew.
        models = list(dict.fromkeys([self.models["he"], "cats-hebrew", *args.also]))
        systems = peers.line_up(models, args.peer or peers.find_peers(args.peers_dir))
        return peers.compare(systems, self.texts("he"), rounds=args.rounds, round_seconds=args.round_seconds)

    def interfaces(self) -> Rows:
        return self._interfaces(self.args.tokens)

    def million(self) -> Rows:
        return self._interfaces(10 * self.args.tokens)

    def _interfaces(self, tokens: int) -> Iterator[dict[str, Any]]:
        trials = [
            interfaces.Trial(each, self.models[each], self.texts(each), tokens, self.scratch)
            for each in self.args.languages
        ]
        for trial in trials:
            yield from trial.light_rows()
            if trial.language in LATTICES:
                path = self._find(f"conll-ul/*/{LATTICES[trial.language]}")[0]
                yield trial.lattices(f"ptrnet-{LANGUAGES[trial.language]}", path)
        for trial in trials:
            yield from trial.heavy_rows()

    def precision(self) -> Rows:
        (treebank,) = self._find("ud-2.5/*/he_htb-ud-dev.conllu")
        return [accuracy.score("cats-hebrew", treebank, weights=weights) for weights in ("int8", "fp32")]

    def memory(self) -> Iterator[dict[str, Any]]:
        most = self.args.memory_tokens
        for language in self.args.languages:
            for tokens in [most // 10, most] if language == "he" else [most // 10]:
                figures = interfaces.large_file(
                    self.models[language], self.texts(language), tokens, self.scratch
                )
                yield {"language": language, **figures}

    def _find(self, pattern: str) -> list[Path]:
        if not (files := sorted(self.args.data_dir.glob(pattern))):
            raise HfMrlError(f"{self.args.data_dir / pattern}: not found; name the folder with --data-dir")
        return files


def describe_machine() -> dict[str, Any]:
    described = Path("/proc/cpuinfo").read_text()
    processor = re.search(r"model name\s*: (.*)", described)
    packages = {"hf-mrl", "numpy", "onnxruntime", "stanza", "torch", "ufal.udpipe"}
    return {
        "processor": processor[1] if processor else platform.machine(),
        "instructions": sorted(
            {"avx2", "avx512f", "avx_vnni", "avx512_vnni", "asimddp"} & set(described.split())
        ),
        "cores": len(os.sched_getaffinity(0)),
        "python": platform.python_version(),
        **dict(sorted((found.name, found.version) for found in distributions() if found.name in packages)),
    }


def main() -> None:
    args = parse_arguments()
    hold_to(interfaces.CORES)
    results = json.loads(args.results.read_text(encoding="utf-8")) if args.results.exists() else {}
    parts, machine = [part for part in PARTS if part in (args.parts or USUAL_PARTS)], describe_machine()
    if parts and results.get("machine") != machine:
        results = {"machine": machine}  # Figures of another machine must not stand beside these.
    args.results.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(args, Path(scratch))
        for part in parts:
            results[part] = []
            for row in getattr(benchmark, part)():
                print(*(f"{key}={value}" for key, value in row.items()), flush=True)
                results[part].append(row)
            with write_atomically(args.results) as file:
                print(json.dumps(results, indent=1), file=file)
    tables.rewrite(args.docs / "performance.md", results)
    if "peers" in results:
        from timing.chart import draw

        draw(results["peers"], args.docs / "speed.svg")


if __name__ == "__main__":
    try:
        main()
    except HfMrlError as error:
        raise SystemExit(f"speed.py: {error}") from None
