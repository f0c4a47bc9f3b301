"""`hf-mrl train`, and the options that every training command shares."""

import argparse
import json
from collections.abc import Callable
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from hf_mrl.cli.options import add_encoding_option, positive_int
from hf_mrl.training.settings import RunSettings

# name: (module of this package, summary)
ARCHITECTURES = {
    "cats": ("train_cats", "train a model that analyses raw text"),
    "ptrnet": ("train_ptrnet", "train a model that chooses paths in lattices, and analyses raw text too"),
    "paper-cats": ("train_paper_cats", "train one of the systems of the CATS paper's tables"),
    "tagger": ("train_tagger", "train a baseline that gives a token its words' tags, without splitting it"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="architecture", required=True)
    for name, (module_name, summary) in ARCHITECTURES.items():
        module = import_module(f"hf_mrl.cli.{module_name}")
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        module.add_arguments(subparser)
        subparser.set_defaults(run_architecture=module.run)


def run(args: argparse.Namespace) -> None:
    args.run_architecture(args)


def run_settings(args: argparse.Namespace) -> RunSettings:
    given = {each.name: getattr(args, each.name, None) for each in fields(RunSettings)}
    return RunSettings(**{name: value for name, value in given.items() if value is not None})


def add_treebank_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--train", type=Path, nargs="+", required=True, metavar="FILE", help="CoNLL-U files")
    add("--dev", type=Path, metavar="FILE", help="chooses the best checkpoint (default: a tenth of --train)")
    add_run_options(parser)
    add_encoding_option(parser)


def add_config_option(add: Callable[..., object], config_class: str) -> None:
    help_text = f"any field of {config_class}"
    add("--config", type=config_setting, nargs="+", default=[], metavar="KEY=VALUE", help=help_text)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the folder of the new model")
    add = parser.add_argument_group("the run").add_argument
    add("--epochs", type=positive_float, help="passes over the data (default: by its size)")
    add("--batch-size", type=positive_int, help="sentences a batch, on average (default: by the data)")
    add("--learning-rate", type=positive_float)
    add("--encoder-learning-rate", type=positive_float, help="that of a pretrained encoder (default: 4e-5)")
    add("--weight-decay", type=float)
    add("--minutes", type=positive_float, help="shorten the schedule to end within this time")
    add("--evaluations", type=positive_int, help="how often to score dev and save (default: 10)")
    add("--seed", type=int)
    add("--device", help="cpu, or a torch device such as cuda:1 or mps (default: a GPU if there is one)")
    add("--bf16", action="store_true", help="mixed precision, for GPUs and recent CPUs")
    add("--workers", type=int, help="processes that prepare batches (default: none)")
    add("--resume", action="store_true", help="go on from the last checkpoint in --out, or else in --push")
    add("--overwrite", action="store_true", help="replace the model or the unfinished run in --out")
    add(
        "--push",
        metavar="ORG/NAME",
        help="upload each checkpoint and the finished model to this Hub repository",
    )
    add("--public", action="store_true", help="make a new repository public; a model holds words of its data")
    add = parser.add_argument_group("what the model says of itself").add_argument
    add("--language", help="an ISO 639 code such as he (default: that of UD's file name, or of --from)")
    add("--name", help="default: that of --out")
    add("--scheme", help="the annotation that it follows (default: the treebank's file name)")
    add("--licence", help="that of the weights, usually the treebank's; --from adds its own")


def positive_float(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"expected a number above 0, not {text}")
    return float(text)


def config_setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, such as context_size=256, not {text!r}")
    try:
        return key, json.loads(value)
    except json.JSONDecodeError:
        return key, value
