"""Processes of their own for what is measured, held to a number of cores. This needs Linux."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time, sleep
from typing import Any

from timing import systems

COMMAND = [sys.executable, "-m", "hf_mrl"]
_loaded: list[systems.Convert] = []


class Worker:
    """One system, loaded once, that waits between its turns."""

    def __init__(self, system: str, cores: int) -> None:
        self.system, self.kind, self.cores = system, system.partition(":")[0], cores
        self._process = ProcessPoolExecutor(1, get_context("spawn"))
        self._pid = self._process.submit(_load, system, cores).result()

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.shutdown()

    def seconds(self, inputs: Sequence[Any]) -> list[tuple[float, float]]:
        """How long each call took inside the process, by the clock and in processor time."""
        return self._process.submit(_time, inputs).result()

    def peak_megabytes(self) -> float:
        return peak_megabytes(self._pid)


def _load(system: str, cores: int) -> int:
    hold_to(cores)
    _loaded.append(systems.open_system(system, cores))
    return os.getpid()


def _time(inputs: Sequence[Any]) -> list[tuple[float, float]]:
    durations = []
    for item in inputs:
        start, cpu = perf_counter(), process_time()
        _loaded[0](item)
        durations.append((perf_counter() - start, process_time() - cpu))
    return durations


def hold_to(cores: int) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


def peak_megabytes(pid: int) -> float:
    """Unlike `getrusage`, this leaves out what the parent held when the process began."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return round(int(found[1]) * 1024 / 1e6, 1)
    return 0.0


def seconds_to_first_result(system: str, text: str) -> float:
    """From starting a process to its first line of output."""
    kind, _, model = system.partition(":")
    ours = [
        *COMMAND,
        "analyze",
        "--model",
        model,
        *["--skip", *systems.BEYOND_WORDS] * kind.endswith("words"),
    ]
    command = ours if kind.startswith("hf-mrl") else [sys.executable, systems.__file__, system]
    start = perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(text.encode())
        process.stdin.close()
        process.stdout.readline()
        seconds = perf_counter() - start
        process.stdout.read()
    _check(process)
    return seconds


def run_command(arguments: Sequence[object]) -> float:
    """The peak megabytes of one `hf-mrl` command."""
    peak = 0.0
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            sleep(0.03)
    _check(process)
    return peak


def _check(process: subprocess.Popen[bytes]) -> None:
    if process.returncode:
        raise SystemExit(f"failed with status {process.returncode}: {process.args}")
