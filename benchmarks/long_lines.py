"""Show that one very long line takes linear time and bounded memory.

    python benchmarks/long_lines.py corpus.txt --model cats-hebrew [--input lines] [--output jsonl]
    python benchmarks/long_lines.py corpus.txt --model he --tokens 100000

The lines are made from the corpus. With --tokens, they are single sentences of up to so many tokens.
Options that are not listed here go to `hf-mrl analyze`.
"""

import argparse
import os
import re
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_mrl.formats.textfile import read_lines

FACTOR = 4
# What is taken out of the corpus to make each kind of line.
KINDS = {"no punctuation": r"[^\w ]|_", "no spaces": r"\s", "neither": r"\W|_"}


def write_line(corpus: str, removed: str, size: int, path: Path) -> None:
    """Piece by piece, since a child process starts with its parent's peak memory."""
    with path.open("wb") as file:
        for _, line in read_lines(corpus):
            if file.write(re.sub(removed, "", line + " ").encode()) and file.tell() >= size:
                return
    sys.exit(f"{corpus} is too short for a line of {size:,} bytes")


def measure(arguments: list[str]) -> tuple[float, float]:
    """The whole command's CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "hf_mrl", "analyze", *arguments, "--output-file", os.devnull]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure_sentences(corpus: str, most: int, path: Path, options: list[str]) -> None:
    """A sentence is held whole, so its memory grows too. That of one token shows the cost of starting."""
    print(f"| tokens | CPU s | peak MB | µs a token | kB a token |\n|{'---|' * 5}")
    start = None
    for count in (1, most // FACTOR, most // 2, most):
        tokens = list(islice((token for _, line in read_lines(corpus) for token in line.split()), count))
        if len(tokens) < count:
            sys.exit(f"{corpus} is too short for a sentence of {count:,} tokens")
        path.write_text(" ".join(tokens), encoding="utf-8")
        seconds, peak = measure([str(path), "--input", "tokens", *options])
        start = start or (seconds, peak)
        each = f"{(seconds - start[0]) * 1e6 / count:.0f} | {(peak - start[1]) * 1e3 / count:.1f}"
        print(f"| {count:,} | {seconds:.1f} | {peak:.0f} | {each} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--megabytes", type=float, default=10)
    parser.add_argument("--kind", action="append", choices=KINDS, help="default: each in turn")
    parser.add_argument("--tokens", type=int, metavar="N")
    args, others = parser.parse_known_args()
    sizes = [args.megabytes / FACTOR, args.megabytes]
    with TemporaryDirectory() as folder:
        path = Path(folder, "line.txt")
        if args.tokens:
            measure_sentences(args.corpus, args.tokens, path, others)
            return
        print(f"| line | CPU s, {sizes[0]:g} MB | {sizes[1]:g} MB | ratio | peak MB |\n|{'---|' * 5}")
        for kind in args.kind or KINDS:
            runs = []
            for size in sizes:
                write_line(args.corpus, KINDS[kind], int(size * 1e6), path)
                runs.append(measure([str(path), *others]))
            (short, _), (long, peak) = runs
            print(f"| {kind} | {short:.1f} | {long:.1f} | {long / short:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
