"""`hf-mrl train tagger`."""

import argparse
from pathlib import Path

from hf_mrl.cli.train import add_config_option, add_treebank_options, run_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank_options(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--decoder", choices=("multitag", "seqtag"), default="multitag", help="default: multitag")
    add("--vectors", type=Path, metavar="FILE", help="fastText's .vec or .bin file")
    add_config_option(add, "TokenTaggerConfig")


def run(args: argparse.Namespace) -> None:
    from hf_mrl.training.cats_runs import CatsData
    from hf_mrl.training.tagger_runs import train_tagger

    data = CatsData(train=args.train, dev=args.dev, encoding=args.encoding)
    config = {"decoder": args.decoder} | dict(args.config)
    train_tagger(data, run_settings(args), vectors=args.vectors, config=config)
