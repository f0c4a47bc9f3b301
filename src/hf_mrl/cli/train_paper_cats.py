"""`hf-mrl train paper-cats`."""

import argparse
from pathlib import Path

from hf_mrl.cli.train import add_config_option, add_treebank_options, run_settings
from hf_mrl.models.papers.cats_processor import SYSTEMS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank_options(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--system", choices=SYSTEMS, required=True)
    add(
        "--label",
        metavar="KEY",
        help="for j-cats, js-cats and classifier: a MISC key to learn instead of UPOS",
    )
    add("--vectors", type=Path, metavar="FILE", help="for fasttext and rnn: fastText's .vec or .bin file")
    add("--encoder", metavar="MODEL", help="a Hub id or a folder (default: multilingual BERT)")
    add("--cache", type=Path, metavar="FILE", help="keep a frozen encoder's vectors here, for other runs too")
    add_config_option(add, "PaperCatsConfig")


def run(args: argparse.Namespace) -> None:
    from hf_mrl.training.cats_runs import CatsData
    from hf_mrl.training.paper_cats_runs import PaperCatsDesign, train_paper_cats

    labels = [args.label] if args.label else []
    data = CatsData(train=args.train, dev=args.dev, labels=labels, encoding=args.encoding)
    options = {name: getattr(args, name) for name in ("system", "label", "vectors", "encoder", "cache")}
    train_paper_cats(data, PaperCatsDesign(**options, config=dict(args.config)), run_settings(args))
