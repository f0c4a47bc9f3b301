"""Build a Parquet dataset repository from the NEMO corpus of Hebrew named entities."""

from argparse import ArgumentParser, Namespace

from datasets import DatasetDict

from hf_mrl import load_nemo
from hf_mrl.integrations.dataset_repository import CorpusCard, run_script

CARD = CorpusCard(
    title="NEMO Hebrew named entities",
    description="A sentence a row. Each token keeps its words, and each word has a BIOSE label.",
    credit="Bareket and Tsarfaty 2021, from [NEMO-Corpus](https://github.com/OnlpLab/NEMO-Corpus). "
    "The text is the Hebrew Treebank's, whose terms apply too.",
)


def load(args: Namespace, **options: str) -> tuple[str, DatasetDict]:
    return args.scheme, load_nemo(args.scheme, **options)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("scheme", nargs="?", default="ud", choices=["ud", "spmrl"])
    run_script(parser, CARD, load)
