"""`hf-mrl convert`: make a checkpoint ready to run without torch."""

import argparse
from pathlib import Path

from transformers import AutoModel

from hf_mrl import checkpoints
from hf_mrl.checkpoints.graphs import is_exportable
from hf_mrl.checkpoints.locating import model_info, model_path
from hf_mrl.errors import CheckpointError, HfMrlError
from hf_mrl.runtime.export import export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a folder, which gains graphs and keeps its other files as they are")
    add("--out", type=Path, metavar="FOLDER", help="write a copy with 8-bit weights; MODEL may be a Hub id")


def run(args: argparse.Namespace) -> None:
    source = Path(model_path(args.model))
    if not is_exportable(checkpoints.read_json(source, checkpoints.CONFIG)):
        raise CheckpointError(f"{args.model} runs on torch only, so there is nothing to convert")
    name, target = model_info(source).name, args.out or source
    if args.out is None and source != Path(args.model).resolve():
        raise HfMrlError(f"{args.model} is not a folder of yours; name one for the copy with --out")
    if args.out is not None:
        if args.out.exists() and (args.out.is_file() or any(args.out.iterdir())):
            raise HfMrlError(f"{args.out} is not empty; give --out a new folder")
        model = AutoModel.from_pretrained(model_path(args.model))
        model.processor.about.setdefault("name", name)
        model.save_pretrained(args.out, compact=True, graphs=False)
    checkpoints.replace_file(target / checkpoints.GRAPHS, export(target))
    print(f"{model_info(target).stamp} in {target} runs without torch")
