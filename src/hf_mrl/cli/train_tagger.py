"""`hf-mrl train tagger`."""

import argparse
from pathlib import Path

from hf_mrl.cli.options import add_encoding_option
from hf_mrl.cli.train import add_run_options, config_setting, run_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--train", type=Path, nargs="+", required=True, metavar="FILE", help="CoNLL-U files")
    add("--dev", type=Path, metavar="FILE", help="chooses the best checkpoint (default: a tenth of --train)")
    add_run_options(parser)
    add_encoding_option(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--decoder", choices=("multitag", "seqtag"), default="multitag", help="default: multitag")
    add("--vectors", type=Path, metavar="FILE", help="fastText's .vec file")
    help_text = "any field of TokenTaggerConfig"
    add("--config", type=config_setting, nargs="+", default=[], metavar="KEY=VALUE", help=help_text)


def run(args: argparse.Namespace) -> None:
    from hf_mrl.training.cats_runs import CatsData
    from hf_mrl.training.tagger_runs import train_tagger

    data = CatsData(train=args.train, dev=args.dev, encoding=args.encoding)
    config = {"decoder": args.decoder} | dict(args.config)
    train_tagger(data, run_settings(args), vectors=args.vectors, config=config)
