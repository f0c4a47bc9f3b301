"""`hf-mrl train cats`."""

import argparse
from pathlib import Path

from hf_mrl.cli.train import add_config_option, add_treebank_options, run_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank_options(parser)
    add = parser.add_argument_group("the data").add_argument
    add("--labels", nargs="+", default=[], metavar="KEY", help="MISC keys to learn too, such as NER")
    add("--labelled", type=Path, nargs="+", default=[], metavar="FILE", help="model-labelled CoNLL-U")
    add("--no-augment", action="store_true", help="train on the treebank's sentences as they are, only")
    add = parser.add_argument_group("the model").add_argument
    add(
        "--from", dest="base", metavar="MODEL", help="fine-tune this CATS model: a name, a folder or a Hub id"
    )
    add("--decoder", choices=("edit", "attention"), help="default: edit; attention is the paper's")
    add("--encoder", metavar="MODEL", help="a pretrained transformer as the context: a Hub id or a folder")
    add("--freeze-encoder", action="store_true", help="do not fine-tune it")
    add("--cache", type=Path, metavar="FILE", help="keep a frozen encoder's vectors here, to make them once")
    add("--analyser", nargs="+", default=[], metavar="SPEC", help="hspell, or CoNLL-UL lexicons, as features")
    add(
        "--most-strings",
        type=count,
        metavar="N",
        help="how many letter strings get a vector, besides those of --from (default: 75000)",
    )
    add_config_option(add, "CatsConfig")


def count(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, not {text}")
    return int(text)


def run(args: argparse.Namespace) -> None:
    from hf_mrl.training.cats_runs import CatsData, CatsDesign, train_cats

    data = CatsData(
        train=args.train,
        dev=args.dev,
        labelled=args.labelled,
        labels=args.labels,
        encoding=args.encoding,
        augment=not args.no_augment,
    )
    config = {name: getattr(args, name) for name in ("decoder", "freeze_encoder") if getattr(args, name)}
    # A saved teacher must find its lexicons from any folder.
    analysers = [spec if spec == "hspell" else str(Path(spec).resolve()) for spec in args.analyser]
    given = {name: getattr(args, name) for name in ("base", "encoder", "cache", "most_strings")}
    options = {name: value for name, value in given.items() if value is not None}
    design = CatsDesign(**options, analysers=analysers, config=config | dict(args.config))
    train_cats(data, design, run_settings(args))
