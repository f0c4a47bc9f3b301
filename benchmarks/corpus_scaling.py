"""Show that reading, writing, loading and scoring grow no faster than their input.

Each job runs in a process of its own, on a file and on ten copies of it end to end.
"""

import argparse
import resource
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import hf_mrl
from hf_mrl.formats.conllu import stream_conllu
from hf_mrl.formats.textfile import read_text
from hf_mrl.scoring.files import read_scored_file
from hf_mrl.scoring.report import score_file

FACTOR = 10


def copy_conllu(path: Path) -> None:
    hf_mrl.write_conllu(stream_conllu(path), path.with_suffix(".copy"))


def load_ud(path: Path) -> None:
    hf_mrl.load_ud("xx_scaling", data_files=path, cache_dir=path.with_suffix(".cache"))


def evaluate(path: Path) -> None:
    score_file(read_scored_file(path), read_scored_file(path))


def list_paths(path: Path) -> None:
    deque((lattice.paths() for lattice in hf_mrl.read_lattices(path)), maxlen=0)


def load_conllul(path: Path) -> None:
    hf_mrl.load_conllul(data_files=path, cache_dir=path.with_suffix(".cache"))


JOBS = {"treebank": [copy_conllu, load_ud, evaluate], "lattices": [list_paths, load_conllul]}


def measure(job_name: str, path: Path) -> tuple[float, float]:
    """CPU seconds without imports, and the process's peak megabytes."""
    if job_name.startswith("load"):
        from datasets import disable_progress_bars

        disable_progress_bars()
        getattr(hf_mrl, job_name)
    started = time.process_time()
    globals()[job_name](path)
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(job_name: str, path: Path) -> tuple[float, float]:
    # A spawned child would report its parent's peak as its own; one forked from the small server does not.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(measure, job_name, path).result()


def write_copies(source: str, count: int, path: Path) -> Path:
    text = read_text(source).rstrip("\n") + "\n\n"
    with path.open("w", encoding="utf-8") as file:
        file.writelines([text] * count)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--treebank", help="a CoNLL-U file")
    parser.add_argument("--lattices", help="a CoNLL-UL file")
    sources = {kind: source for kind, source in vars(parser.parse_args()).items() if source}
    if not sources:
        parser.error("give --treebank, --lattices or both")
    print(f"| job | CPU s, 1x | {FACTOR}x | ratio | peak MB, 1x | {FACTOR}x | ratio |\n|{'---|' * 7}")
    with TemporaryDirectory() as folder:
        for kind, source in sources.items():
            paths = [write_copies(source, n, Path(folder, f"{kind}{n}")) for n in (1, FACTOR)]
            for job in JOBS[kind]:
                runs = [in_new_process(job.__name__, path) for path in paths]
                cells = [
                    f"{small:.1f} | {large:.1f} | {large / small:.1f}"
                    for small, large in zip(*runs, strict=True)
                ]
                print(f"| `{job.__name__}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
