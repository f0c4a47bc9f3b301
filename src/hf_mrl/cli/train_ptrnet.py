"""`hf-mrl train ptrnet`."""

import argparse
from dataclasses import fields
from pathlib import Path

from hf_mrl.cli.options import add_encoding_option
from hf_mrl.cli.train import add_config_option, add_run_options, run_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--train",
        type=Path,
        nargs="+",
        required=True,
        metavar="FILE",
        help="gold: CoNLL-U, or one-path lattices",
    )
    add(
        "--lattices",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="the lattices of each --train file",
    )
    add("--tokens", type=Path, nargs="+", default=[], metavar="FILE", help="for SPMRL, the tokens of each")
    add("--dev", type=Path, metavar="FILE", help="chooses the best checkpoint (default: a tenth of --train)")
    add("--dev-lattices", type=Path, metavar="FILE", help="the lattices of --dev")
    add("--dev-tokens", type=Path, metavar="FILE", help="for SPMRL, the tokens of --dev")
    add_run_options(parser)
    add_encoding_option(parser)
    add = parser.add_argument_group("the model").add_argument
    add(
        "--from",
        dest="base",
        metavar="MODEL",
        help="fine-tune this PtrNetMD model: a name, a folder or a Hub id",
    )
    add("--pointer", choices=("open", "paper"), default="open", help="default: open, which is ours")
    add("--vectors", type=Path, metavar="FILE", help="frozen word vectors, as fastText's .vec or .bin file")
    add(
        "--analyser",
        nargs="+",
        default=[],
        metavar="SPEC",
        help="learn to use hspell or a lexicon on raw text",
    )
    add("--no-augment", action="store_true", help="train on the treebank's sentences as they are, only")
    add_config_option(add, "PtrNetConfig")


def run(args: argparse.Namespace) -> None:
    from hf_mrl.training.ptrnet_data import PtrNetData
    from hf_mrl.training.ptrnet_runs import PtrNetDesign, train_ptrnet

    data = PtrNetData(**{each.name: getattr(args, each.name) for each in fields(PtrNetData)})
    design = PtrNetDesign(
        pointer=args.pointer,
        analysers=args.analyser,
        vectors=args.vectors,
        base=args.base,
        augment=not args.no_augment,
        config=dict(args.config),
    )
    train_ptrnet(data, design, run_settings(args))
