"""Python in another process, with an environment of its own.

Importing torch takes longer than most tests, so a process is forked from one that has it already. That one
has neither hf_mrl nor any Hugging Face library, since those read the Hub's settings as they are imported.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["torch._dynamo", "onnx", "pandas", "pyarrow.dataset", "scipy.optimize", "aiohttp", "pytest"]
)
# Before any test has run, since evaluate and transformers add the folders of their caches to it.
PATH = list(sys.path)


def enter(folder, env, path):
    """The first call in a forked process. `path` is the parent's `PATH`."""
    assert not {"hf_mrl", "huggingface_hub", "transformers"} & sys.modules.keys()
    gc.freeze()
    multiprocessing.set_start_method(None, force=True)
    sys.path[:] = path
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)


def run_python(*arguments, env=None, cwd=None, status=0, fresh=False):
    """As `python ARGUMENTS`. A `fresh` one is not forked, so it has no imports, and its own hash seed."""
    arguments, env, cwd = list(map(str, arguments)), dict(env or os.environ), cwd or Path.cwd()
    if fresh:
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8", input="")
    else:
        with TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("stdout", "stderr")]
            process = FORKS.Process(target=_run, args=(arguments, streams, cwd, env, PATH))
            process.start()
            process.join()
            outputs = (path.read_text(encoding="utf-8") for path in streams)
            done = subprocess.CompletedProcess(arguments, process.exitcode, *outputs)
    assert done.returncode == status, done.stderr[-3000:]
    return done


def _run(arguments, streams, *setting):
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    enter(*setting)
    match arguments:
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_]:
            sys.argv = arguments
            sys.path.insert(0, str(Path(script).parent))
            runpy.run_path(script, run_name="__main__")
