"""Build a Parquet dataset repository from the SPMRL Hebrew lattices."""

from argparse import ArgumentParser, Namespace

from datasets import DatasetDict

from hf_mrl import load_spmrl
from hf_mrl.integrations.dataset_repository import CorpusCard, run_script

CARD = CorpusCard(
    title="SPMRL Hebrew lattices",
    description="A sentence a row. Each token holds the edges of its gold path or of its ambiguous lattice.",
    credit="The Hebrew Treebank as published by the ONLP Lab in "
    "[HebrewResources](https://github.com/OnlpLab/HebrewResources), whose terms apply.",
)


def load(args: Namespace, **options: str) -> tuple[str, DatasetDict]:
    return args.content, load_spmrl(args.content, **options)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("content", nargs="?", default="gold", choices=["gold", "ambiguous", "tokens"])
    run_script(parser, CARD, load)
