"""Each system as a function from text to CoNLL-U.

As a script, `systems.py KIND:MODEL` analyses standard input. It imports only that system, so that its
start can be timed.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

Convert = Callable[[str], Any]


def _ours(model: str, threads: int, skip: tuple[str, ...] = ()) -> Convert:
    import hf_mrl

    analyze = hf_mrl.load(model, skip=skip, threads=threads)
    return lambda text: analyze(text).to_conllu()


def _pipeline(model: str, threads: int) -> Convert:
    """It gives dicts and not CoNLL-U, since that is what its users get."""
    import torch
    import transformers

    import hf_mrl

    torch.set_num_threads(threads)
    return transformers.pipeline("morphological-analysis", model=str(hf_mrl.model_path(model)), device="cpu")


def _udpipe(model: str, threads: int, parses: bool = False) -> Convert:
    from ufal.udpipe import Model, Pipeline

    loaded = Model.load(model)
    if loaded is None:
        raise SystemExit(f"{model}: not a UDPipe model")
    parser = Pipeline.DEFAULT if parses else Pipeline.NONE
    # The pipeline does not keep its model alive, so the function has to.
    return lambda text: Pipeline(loaded, "tokenize", Pipeline.DEFAULT, parser, "conllu").process(text)


def _stanza(model: str, threads: int) -> Convert:
    """`model` is a language that Stanza has downloaded, or what precedes ".tokenize.pt" in a file's path."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    import stanza
    import torch

    torch.set_num_threads(threads)
    steps = ("tokenize", "mwt", "pos", "lemma")
    options = {"processors": ",".join(steps), "download_method": None, "use_gpu": False, "verbose": False}
    with TemporaryDirectory() as empty:
        if Path(f"{model}.tokenize.pt").exists():
            Path(empty, "resources.json").write_text("{}")
            options |= {f"{step}_model_path": f"{model}.{step}.pt" for step in steps}
            options |= {"dir": empty, "allow_unknown_language": True}
        pipeline = stanza.Pipeline(Path(model).name.partition("_")[0], **options)
    return lambda text: f"{pipeline(text):C}"


BEYOND_WORDS = ("trees", "entities")
OURS = {"hf-mrl": _ours, "hf-mrl-words": partial(_ours, skip=BEYOND_WORDS), "pipeline": _pipeline}
KINDS = OURS | {"udpipe": _udpipe, "udpipe-parser": partial(_udpipe, parses=True), "stanza": _stanza}


def open_system(system: str, threads: int) -> Convert:
    kind, _, model = system.partition(":")
    return KINDS[kind](model, threads)


if __name__ == "__main__":
    print(open_system(sys.argv[1], 1)(sys.stdin.buffer.read().decode()))
