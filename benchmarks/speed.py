"""Time hf_mrl beside other analysers, record the results as JSON, and draw speed against accuracy.

    pip install -e ".[benchmark]"
    python benchmarks/speed.py [PART...] [--peer udpipe:FILE --peer stanza:he] [--long]

Each part replaces its own results in the JSON file and leaves the others there. docs/performance.md
explains the method.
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

from timing import accuracy, interfaces, peers
from timing.systems import KINDS
from timing.texts import Texts

from hf_mrl.checkpoints.locating import shipped_models
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.textfile import write_atomically

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED = REPOSITORY.parent / "shared"
LANGUAGES = {"he": "hebrew", "ar": "arabic", "tr": "turkish"}
LATTICES = {"he": "he_htb-ud-dev.heblex.conllul*", "tr": "tr_imst-ud-dev.trmorph2.conllul*"}
PARTS = ("peers", "accuracy", "precision", "interfaces", "outputs", "memory")

Rows = Iterable[dict[str, Any]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}, or only chart (default: all)")
    add("--language", choices=LANGUAGES, default="he", help="of the comparison with peers (default: he)")
    add("--model", help="ours in that comparison (default: the language's shipped CATS model)")
    add("--peer", action="append", metavar="KIND:MODEL", help="udpipe:FILE, stanza:LANGUAGE or hf-mrl:MODEL")
    add("--peers-dir", type=Path, default=SHARED / "peers", help="where peers are found when none is named")
    add("--data-dir", type=Path, default=SHARED / "data", help="holds text/LANGUAGE/, ud-2.5/ and conll-ul/")
    add("--text", type=Path, nargs="+", help="the language's raw text instead, one paragraph a line")
    add("--split", choices=("dev", "test"), default="test", help="scored for the chart (default: test)")
    add("--rounds", type=int, default=5)
    add("--round-seconds", type=float, default=1.0, help="each system's share of a round (default: 1)")
    add("--long", action="store_true", help="a million tokens an interface, and ten million for memory")
    add("--results", type=Path, default=REPOSITORY / "benchmarks" / "results" / "speed.json")
    add("--chart", type=Path, default=REPOSITORY / "docs" / "speed.svg")
    args = parser.parse_args()
    if unknown := set(args.parts) - {*PARTS, "chart"}:
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}, chart")
    if any(peer.partition(":")[0] not in KINDS for peer in args.peer or ()):
        parser.error("a peer is udpipe:FILE, stanza:LANGUAGE, stanza:PREFIX or hf-mrl:MODEL")
    args.model = args.model or f"cats-{LANGUAGES[args.language]}"
    return args


class Benchmark:
    """A method for each part."""

    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.corpus_tokens = 1_000_000 if args.long else 100_000
        self.texts = cache(self._read_texts)

    def peers(self) -> Rows:
        args = self.args
        systems = [f"hf-mrl:{args.model}", *(args.peer or peers.find_peers(args.peers_dir, args.language))]
        texts = self.texts(args.language)
        return peers.compare(systems, texts, rounds=args.rounds, round_seconds=args.round_seconds)

    def accuracy(self) -> Rows:
        return [
            accuracy.score(
                self.args.model, self._treebank(self.args.language, self.args.split), weights="int8"
            )
        ]

    def precision(self) -> Rows:
        treebank = self._treebank(self.args.language, "dev")
        return [accuracy.score(self.args.model, treebank, weights=weights) for weights in ("fp32", "int8")]

    def interfaces(self) -> Iterator[dict[str, Any]]:
        for language, name in LANGUAGES.items():
            model, size = f"cats-{name}", self.corpus_tokens
            if model in shipped_models():
                yield from interfaces.time_text(model, self.texts(language), size, self.scratch)
                yield interfaces.time_training(model, self._treebank(language, "dev"), self.scratch)
            if f"ptrnet-{name}" in shipped_models():
                lattices = self._find(f"conll-ul/*/{LATTICES[language]}")[0]
                yield interfaces.time_lattices(f"ptrnet-{name}", lattices, size, self.scratch)

    def outputs(self) -> Rows:
        return interfaces.time_outputs(self.args.model, self.texts(self.args.language), 100_000, self.scratch)

    def memory(self) -> Rows:
        texts = self.texts(self.args.language)
        return interfaces.measure_memory(self.args.model, texts, 10 * self.corpus_tokens, self.scratch)

    def _read_texts(self, language: str) -> Texts:
        given = self.args.text if language == self.args.language else None
        return Texts(given or self._find(f"text/{language}/*"))

    def _treebank(self, language: str, split: str) -> Path:
        return self._find(f"ud-2.5/*/{language}_*-ud-{split}.conllu")[0]

    def _find(self, pattern: str) -> list[Path]:
        if not (files := sorted(self.args.data_dir.glob(pattern))):
            raise HfMrlError(f"{self.args.data_dir / pattern}: not found; name the folder with --data-dir")
        return files


def describe_machine() -> dict[str, Any]:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = {"hf-mrl", "numpy", "onnxruntime", "stanza", "torch", "ufal.udpipe"}
    return {
        "processor": processor[1] if processor else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "python": platform.python_version(),
        **dict(sorted((found.name, found.version) for found in distributions() if found.name in packages)),
    }


def print_table(title: str, rows: list[dict[str, Any]]) -> None:
    print(f"\n## {title}\n")
    for cells in [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)] if rows else []:
        print("|", " | ".join("" if cell is None else str(cell) for cell in cells), "|", flush=True)


def main() -> None:
    args = parse_arguments()
    results = json.loads(args.results.read_text(encoding="utf-8")) if args.results.exists() else {}
    setting = {"language": args.language, "machine": describe_machine()}
    parts = [part for part in PARTS if part in (args.parts or PARTS)]
    if parts and any(results.get(key) != value for key, value in setting.items()):
        results = setting  # Figures of another machine or language must not stand beside these.
    args.results.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(args, Path(scratch))
        for part in parts:
            results[part] = list(getattr(benchmark, part)())
            print_table(part, results[part])
            if part == "peers":
                results["times_faster"] = peers.ratios(results[part])
                print_table("times faster", results["times_faster"])
            with write_atomically(args.results) as file:
                print(json.dumps(results, indent=1), file=file)
    if "peers" in results and "accuracy" in results:
        from timing.chart import draw

        draw(results, args.chart)


if __name__ == "__main__":
    try:
        main()
    except HfMrlError as error:
        raise SystemExit(f"speed.py: {error}") from None
