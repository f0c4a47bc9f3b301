"""`hf-mrl disambiguate`: one path for each token of a lattice file."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import repeat

from hf_mrl.cli import options
from hf_mrl.documents import Document
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.conllu_reader import document_parts
from hf_mrl.formats.model_comments import model_comments
from hf_mrl.formats.writers import WRITERS
from hf_mrl.inference.analyzer import Analyzer, rare_collections
from hf_mrl.inference.inputs import refuse_output_among
from hf_mrl.inference.loading import load
from hf_mrl.lattices import Lattice, format_lattice, read_lattices
from hf_mrl.models.predictions import MAX_N_BEST
from hf_mrl.models.ptrnet.gold import Coverage, pair_with_gold, read_gold
from hf_mrl.models.ptrnet.predictor import Infusion, PtrNetPredictor
from hf_mrl.models.ptrnet.sentences import OUTSIDE_LATTICE, chosen_lattice, is_outside, token_path

Results = Iterable[tuple[Lattice, Document]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "lattices",
        nargs="?",
        default="-",
        metavar="LATTICES",
        help="CoNLL-UL or SPMRL (default: standard input)",
    )
    options.add_model_options(parser)
    add("--tokens", metavar="FILE", help="the tokens of SPMRL lattices (default: guessed from the paths)")
    add(
        "--output",
        choices=("conllu", "jsonl", "lattice"),
        default="conllu",
        help="lattice is the input's format",
    )
    add("--closed", action="store_true", help=f"keep to the given paths; others are marked {OUTSIDE_LATTICE}")
    add("--gold", metavar="FILE", help="report how much of this gold the lattices cover")
    add("--infuse", action="store_true", help="add the --gold path wherever it is missing, as the paper does")
    add(
        "--n-best",
        type=options.positive_int,
        metavar="N",
        help=f"up to {MAX_N_BEST} ranked alternatives, with --output jsonl",
    )
    add(
        "--placeholder-tree",
        action="store_true",
        help="fill HEAD and DEPREL, for tools that insist on a tree",
    )
    options.add_encoding_option(parser)
    options.add_output_file_option(parser)


def run(args: argparse.Namespace) -> None:
    _check_options(args)
    refuse_output_among([args.lattices, args.tokens, args.gold], args.output_file)
    analyzer = load(args.model, threads=args.threads, device=args.device)
    analyzer.disambiguate([])  # Refuses a model of another architecture.
    predictor = analyzer.predictor
    assert isinstance(predictor, PtrNetPredictor)
    coverage, counts = Coverage(predictor.processor.lattice_map), Counter[bool]()
    with rare_collections():
        results = predictor.stream(_read(args, coverage), closed=args.closed, n_best=args.n_best)
        options.write_output(_format(_counted(results, counts), analyzer, args), args.output_file)
    print(
        f"{counts.total():,} tokens, {counts[True]:,} with an analysis outside their lattice", file=sys.stderr
    )
    if args.gold:
        print(coverage, file=sys.stderr)


def _check_options(args: argparse.Namespace) -> None:
    if args.infuse and not args.gold:
        raise HfMrlError("--infuse needs --gold")
    if args.n_best and args.output != "jsonl":
        raise HfMrlError("--n-best needs --output jsonl")
    if args.placeholder_tree and args.output != "conllu":
        raise HfMrlError("--placeholder-tree needs --output conllu")


def _read(args: argparse.Namespace, coverage: Coverage) -> Iterator[Infusion]:
    lattices = read_lattices(args.lattices, tokens=args.tokens, encoding=args.encoding)
    if not args.gold:
        yield from zip(lattices, repeat(None), strict=False)
        return
    for lattice, sentence in pair_with_gold(
        lattices, read_gold(args.gold, tokens=args.tokens, encoding=args.encoding)
    ):
        gold = list(map(token_path, sentence.tokens))
        coverage.add(lattice, gold)
        yield lattice, gold if args.infuse else None


def _counted(results: Results, counts: Counter[bool]) -> Results:
    for lattice, document in results:
        counts.update(map(is_outside, document.tokens))
        yield lattice, document


def _format(results: Results, analyzer: Analyzer, args: argparse.Namespace) -> Iterator[str]:
    if args.output == "lattice":
        return (
            format_lattice(chosen_lattice(lattice, document.sentences[0])) for lattice, document in results
        )
    parts = filter(None, document_parts(_stamped(results, analyzer)))
    return WRITERS[args.output].format(parts, **vars(args))


def _stamped(results: Results, analyzer: Analyzer) -> Iterator[Document]:
    for index, (_, document) in enumerate(results):
        document.model, document.language = analyzer.info.stamp, analyzer.info.language
        [sentence] = document.sentences
        if not index or document.id is not None:
            stamp = model_comments(analyzer.info.stamp, analyzer.info.language, None)
            sentence.comments = [*(sentence.comments or ()), *stamp]
        yield document
