"""Build a Parquet dataset repository from CoNLL-UL lattices or a lexicon."""

from argparse import ArgumentParser, Namespace

from datasets import DatasetDict

from hf_mrl import load_conllul
from hf_mrl.integrations.dataset_repository import CorpusCard, run_script

CARD = CorpusCard(
    title="CoNLL-UL lattices",
    description="A sentence, or a lexicon entry, a row. Each token holds the edges of all its analyses. "
    "In TRmorph2's lattices an edge's `misc` holds `goldId`, which gives the answer away.",
    credit="More et al. 2018, from the [CoNLL-UL project](https://github.com/conllul). The lexicons are "
    "Sagot's UDLexicons. The licences of each treebank and of each analyser apply.",
)


def load(args: Namespace, **options: str) -> tuple[str, DatasetDict]:
    config = "-".join(filter(None, [args.treebank, "lexicon" if args.lexicon else args.analyser]))
    return config, load_conllul(args.treebank, args.analyser, lexicon=args.lexicon, **options)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="such as he_htb")
    parser.add_argument("--analyser", help="default: heblex, trmorph2 or calima-star, by the treebank")
    parser.add_argument("--lexicon", action="store_true", help="the treebank's lexicon, not its lattices")
    run_script(parser, CARD, load)
