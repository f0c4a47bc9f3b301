"""`hf-mrl evaluate`: one or several systems against a gold file."""

import argparse
import json
from functools import partial

from hf_mrl.cli.options import add_file_options, check_needs, positive_int, write_output
from hf_mrl.documents.entities import KEY
from hf_mrl.errors import FileError, HfMrlError
from hf_mrl.inference.inputs import refuse_output_among
from hf_mrl.scoring.entities import parse_classes
from hf_mrl.scoring.files import ScoredFile, read_scored_file
from hf_mrl.scoring.mset import SIGNATURE_FIELDS
from hf_mrl.scoring.report import Report, describe_errors, describe_score, format_report, score_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD", help="CoNLL-U, lattices with one path a token, or a file of entity labels")
    add("predicted", metavar="PREDICTED", nargs="+", help="each system's output; - is standard input")
    add("--json", action="store_true", help="print JSON, with precision, recall and counts for every system")
    add("--bootstrap", action="store_true", help="add 95%% intervals, and test each system against the first")
    add("--samples", type=positive_int, metavar="N", help="of the bootstrap (default: 1000)")
    add("--seed", type=int, help="of the bootstrap (default: 0)")
    add("--errors", action="store_true", help="count the segmentation errors by class, with examples")
    add("--examples", type=positive_int, metavar="N", help="of each error class (default: 3)")
    meaning = f"one more aligned mset, over any of {', '.join(SIGNATURE_FIELDS)}"
    add("--signature", action="append", default=[], type=_signature, metavar="FIELD+FIELD", help=meaning)
    add_entity_options(parser)
    meaning = "the tokens of SPMRL lattices or NEMO's words: once for all files, or once for each, in order"
    add("--tokens", action="append", default=[], metavar="FILE", help=meaning)
    add_file_options(parser)


def add_entity_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--entities", metavar="KEY", help="score the entity labels under this MISC key, such as NER")
    meaning = "score only these entity classes; in LOC+GPE, both count as one"
    add("--classes", nargs="+", default=[], metavar="CLASS", help=meaning)


def run(args: argparse.Namespace) -> None:
    check_needs(args, samples="--bootstrap", seed="--bootstrap", examples="--errors")
    paths = [args.gold, *args.predicted]
    refuse_output_among([*paths, *args.tokens], args.output_file)
    if len(args.tokens) not in (0, 1, len(paths)):
        raise HfMrlError(f"give --tokens once, or once for each of the {len(paths)} files")
    tokens = args.tokens if len(args.tokens) > 1 else (args.tokens or [None]) * len(paths)
    labels, classes = [args.entities] if args.entities else [], parse_classes(args.classes)
    read = partial(read_scored_file, encoding=args.encoding)
    gold = read(args.gold, tokens=tokens[0], labels=labels)
    labels = labels or [KEY] * (gold.kind == "bmes")
    files = (read(path, tokens=each, labels=labels) for path, each in zip(paths[1:], tokens[1:], strict=True))
    _check_options(gold, args)
    systems: list[Report] = []
    baseline = None
    samples, seed = (args.samples or 1000) if args.bootstrap else None, args.seed or 0
    for file in files:
        scores = score_file(gold, file, signatures=args.signature, entities=args.entities, classes=classes)
        described = {
            metric: describe_score(
                score, baseline=baseline.get(metric) if baseline else None, samples=samples, seed=seed
            )
            for metric, score in scores.items()
        }
        errors = {"errors": describe_errors(gold, file, examples=args.examples or 3)} if args.errors else {}
        systems.append({"name": file.name, "scores": described, **errors})
        baseline = baseline or scores
    as_json = json.dumps({"gold": gold.name, "systems": systems}, ensure_ascii=False, indent=2) + "\n"
    write_output([as_json if args.json else format_report(systems)], args.output_file)


def _signature(value: str) -> str:
    if not set(value.split("+")) <= set(SIGNATURE_FIELDS):
        raise argparse.ArgumentTypeError(f"expected any of {', '.join(SIGNATURE_FIELDS)}, joined by +")
    return value


def _check_options(gold: ScoredFile, args: argparse.Namespace) -> None:
    if gold.kind == "bmes":
        if args.errors or args.signature:
            raise FileError(gold.name, None, "--errors and --signature need CoNLL-U or lattices")
    elif args.classes and not args.entities:
        raise HfMrlError("--classes needs --entities")
    elif args.entities and not any(word.labels for sentence in gold.sentences for word in sentence.words):
        raise FileError(gold.name, None, f"no word has {args.entities}= in its MISC column")
