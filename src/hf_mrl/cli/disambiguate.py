"""`hf-mrl disambiguate`: one path for each token of a lattice file."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import repeat, tee

from hf_mrl.cli import options
from hf_mrl.documents import Part
from hf_mrl.inference.analyzer import rare_collections
from hf_mrl.inference.inputs import refuse_output_among
from hf_mrl.inference.lattices import Infusion, chosen_lattice, is_outside
from hf_mrl.inference.loading import load
from hf_mrl.lattices import format_lattice, read_lattices
from hf_mrl.models.ptrnet.gold import Coverage, pair_with_gold, read_gold, token_path
from hf_mrl.models.ptrnet.predictor import OUTSIDE_LATTICE

_OUTPUTS = ("conllu", "jsonl", "lattice")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", nargs="?", default="-", metavar="LATTICES", help="CoNLL-UL or SPMRL (default: stdin)")
    options.add_model_options(parser)
    add("--tokens", metavar="FILE", help="the tokens of SPMRL lattices (default: guessed from the paths)")
    add("--output", choices=_OUTPUTS, default="conllu", help="lattice is the input's format")
    add("--closed", action="store_true", help=f"keep to the given paths; others are marked {OUTSIDE_LATTICE}")
    add("--gold", metavar="FILE", help="report how much of this gold the lattices cover")
    add("--infuse", action="store_true", help="add the --gold path wherever it is missing, as the paper does")
    options.add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    options.check_needs(args, infuse="--gold", n_best="--output jsonl", placeholder_tree="--output conllu")
    refuse_output_among([args.lattices, args.tokens, args.gold], args.output_file)
    analyzer = load(args.model, threads=args.threads, device=args.device)
    analyzer.disambiguate([])  # Refuses a model of another architecture.
    coverage, counts = Coverage(analyzer.predictor.processor.lattice_map), Counter[bool]()
    # A second reader is made only where it is used, since it holds all that it has not yet given.
    infusions, *again = tee(_read(args, coverage), 2 if args.output == "lattice" else 1)
    parts = _counted(analyzer.complete_lattices(infusions, closed=args.closed, n_best=args.n_best), counts)
    if again:
        sentences = (sentence for part in parts for sentence in part.document.sentences)
        chosen = (chosen_lattice(given[0], each) for each, given in zip(sentences, *again, strict=True))
        with rare_collections():
            options.write_output(map(format_lattice, chosen), args.output_file)
    else:
        options.write_documents(parts, args)
    summary = f"{counts.total():,} tokens, {counts[True]:,} with an analysis outside their lattice"
    print(f"{summary}\n{coverage}" if args.gold else summary, file=sys.stderr)


def _read(args: argparse.Namespace, coverage: Coverage) -> Iterator[Infusion]:
    lattices = read_lattices(args.lattices, tokens=args.tokens, encoding=args.encoding)
    if not args.gold:
        yield from zip(lattices, repeat(None), strict=False)
        return
    sentences = read_gold(args.gold, tokens=args.tokens, encoding=args.encoding)
    for lattice, sentence in pair_with_gold(lattices, sentences):
        gold = list(map(token_path, sentence.tokens))
        coverage.add(lattice, gold)
        yield lattice, gold if args.infuse else None


def _counted(parts: Iterable[Part], counts: Counter[bool]) -> Iterator[Part]:
    for part in parts:
        counts.update(map(is_outside, part.document.tokens))
        yield part
