"""Build a Parquet dataset repository from a Universal Dependencies treebank."""

from argparse import ArgumentParser, Namespace

from datasets import DatasetDict

from hf_mrl import load_ud
from hf_mrl.integrations.dataset_repository import CorpusCard, run_script

CARD = CorpusCard(
    title="Universal Dependencies, by token",
    description="A sentence a row. Each written token keeps its syntactic words, with every CoNLL-U column.",
    credit="Annotated by each treebank's contributors to [Universal Dependencies]"
    "(https://universaldependencies.org). Each treebank has its own licence, often non-commercial: "
    "see `LICENSE.txt` and the credits in its [repository](https://github.com/UniversalDependencies).",
)


def load(args: Namespace, **options: str) -> tuple[str, DatasetDict]:
    return args.treebank, load_ud(args.treebank, args.version, **options)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="such as he_htb or UD_Hebrew-HTB")
    parser.add_argument("--version", default="2.5", help="the release to download (default: 2.5)")
    run_script(parser, CARD, load)
