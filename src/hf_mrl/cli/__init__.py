"""The `hf-mrl` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from hf_mrl import __version__
from hf_mrl.errors import HfMrlError, needing_transformers

# name: (module of this package, summary). Only the module of the command that runs is imported.
COMMANDS: dict[str, tuple[str, str]] = {
    "analyze": ("analyze", "split text into sentences, tokens and words, with lemmas, tags and features"),
    "desegment": ("desegment", "restore the text that --output segments was made from"),
    "serve": ("serve", "answer over HTTP: JSON, UDPipe's REST protocol, and a page to try it in"),
    "disambiguate": ("disambiguate", "choose one analysis for each token of a lattice file"),
    "evaluate": ("evaluate", "score one or several systems against gold CoNLL-U, lattices or entities"),
    "register-metrics": ("register_metrics", 'make evaluate.load("aligned_mset") work from any folder'),
    "models": ("models", "list the shipped models, with version, hash, language, fields and licence"),
    "train": ("train", "train a model on a treebank"),
    "distill": ("distill", "train a small model on raw text that teachers label"),
    "convert": ("convert", "give a checkpoint the graphs with which it runs without torch"),
    "publish": ("publish", "upload the shipped models, and the metric as a Space, to the Hub"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status."""
    _fill_closed_streams()
    _use_utf8()
    _unwind_when_terminated()
    atexit.register(gc.freeze)  # Python's last collections would walk a whole model, to no purpose.
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        with needing_transformers(" ".join(arguments[:1])):
            return _run(arguments)
    except BrokenPipeError:
        # The reader has what it wanted. Python flushes once more at exit, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (HfMrlError, OSError) as error:
        print(f"hf-mrl: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="hf-mrl", description="Analyse morphologically rich languages.")
    parser.add_argument("--version", action="version", version=f"hf-mrl {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            command = import_module(f"{__name__}.{module_name}")
            command.add_arguments(subparser)
    args = parser.parse_args(argv)
    status = command.run(args)
    sys.stdout.flush()
    return status or 0


def _fill_closed_streams() -> None:
    """Otherwise messages would fail, or land in the next file that is opened, which takes the free number."""
    if sys.stdin is None:
        os.open(os.devnull, os.O_RDONLY)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))


def _use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _unwind_when_terminated() -> None:
    """Make `kill` an exit like any other, which removes a half-written output file."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
