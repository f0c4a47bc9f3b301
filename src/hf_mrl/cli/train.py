"""`hf-mrl train`. An option fills the field of its name in the design or in the run's settings."""

import argparse
import json
from dataclasses import fields
from importlib import import_module
from itertools import zip_longest
from pathlib import Path
from typing import Any

from hf_mrl.cli.options import add_encoding_option, positive_int
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.mentions import KEY
from hf_mrl.inference.analyzer import rare_collections
from hf_mrl.languages import language_code
from hf_mrl.models.papers.cats_processor import SYSTEMS
from hf_mrl.training.labelling import read_texts
from hf_mrl.training.mixing import assign_dev, group_files, ud_code, without_texts
from hf_mrl.training.treebank import Treebank, read_pairs, read_sentences

_FILES: dict[str, Any] = {"type": Path, "nargs": "+", "default": [], "metavar": "FILE"}
_ANALYSERS: dict[str, Any] = {"dest": "analysers", "nargs": "+", "default": [], "metavar": "SPEC"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="architecture", required=True)
    for name, add_options, summary in (
        ("cats", add_cats_options, "train a model that analyses raw text"),
        (
            "ptrnet",
            _add_ptrnet_options,
            "train a model that chooses paths in lattices, and analyses raw text",
        ),
        ("paper-cats", _add_paper_options, "train one of the systems of the CATS paper's tables"),
        ("tagger", _add_tagger_options, "train a baseline that gives an unsplit token its words' tags"),
    ):
        add_options(subparsers.add_parser(name, help=summary, description=summary))


def run(args: argparse.Namespace) -> None:
    # These load torch, which `--help` does not need.
    from hf_mrl.training.runs import train_model
    from hf_mrl.training.settings import RunSettings, check_output

    if args.language:
        language_code(args.language)  # A slip is reported before any file is read or fetched.
    settings, design = from_options(RunSettings, args), _design(args)
    check_output(settings, has_tokenizer=bool(design.pretrained_encoder()))
    design = design.checked()
    with rare_collections():
        train_model(design, args.read_treebanks(args), settings)


def from_options(kind: Any, args: argparse.Namespace, **others: Any) -> Any:
    """The dataclass `kind`, from the options that were given and have the names of its fields."""
    given = {each.name: getattr(args, each.name, None) for each in fields(kind)} | others
    return kind(**{name: value for name, value in given.items() if value is not None})


def _design(args: argparse.Namespace) -> Any:
    module, name = args.design
    config = {key: getattr(args, key) for key in ("decoder", "freeze_encoder") if getattr(args, key, None)}
    others: dict[str, Any] = {"config": config | dict(args.config)}
    for kind in {"labelled", "generated"} & vars(args).keys():
        others[kind] = (read_sentences(path, [*args.labels, KEY]) for path in list(getattr(args, kind)))
    return from_options(getattr(import_module(f"hf_mrl.training.{module}"), name), args, **others)


def _about(args: argparse.Namespace) -> dict[str, Any]:
    return {"language": args.language, "scheme": args.scheme, "licence": args.licence}


def _read_conllu(args: argparse.Namespace) -> list[Treebank]:
    labels = [args.label] if getattr(args, "label", None) else []
    return [Treebank.read(*args.train, dev=args.dev, labels=labels, encoding=args.encoding, **_about(args))]


def _read_several(args: argparse.Namespace) -> list[Treebank]:
    treebanks = [
        Treebank.read(*files, labels=[*args.labels, KEY], encoding=args.encoding, **each)
        for files, each in list_treebanks(args)
    ]
    return without_texts(treebanks, (text for path in args.test for text in read_texts(path, args.encoding)))


def list_treebanks(args: argparse.Namespace) -> list[tuple[list[Path], dict[str, Any]]]:
    """The files of each treebank of `train cats`, and its keywords for `Treebank.read`."""
    groups = group_files(args.train, args.encoding)
    found: list[tuple[list[Path], dict[str, Any]]] = [_fetch(name, args) for name in args.treebank]
    if not (groups or found):
        raise HfMrlError("name what to learn from: files with --train, or a UD treebank with --treebank")
    found += [(files, {}) for files in groups]
    free = [each for each in found if not each[1].get("dev")]
    for (_, about), dev in zip(
        free, assign_dev([files for files, _ in free], args.dev, args.encoding), strict=True
    ):
        about["dev"] = dev
    for option in ("scheme", "weight"):
        if len(values := getattr(args, option)) > len(found):
            raise HfMrlError(f"--{option} takes one value for each treebank, and there are {len(found)}")
        for (_, about), value in zip(found, values, strict=False):
            about[option] = value
    for files, about in found:
        about["language"] = args.language
        about["licence"] = " AND ".join(filter(None, [about.get("licence"), args.licence])) or None
        # Several entity corpora, or one's own treebanks, are often all called train.
        about.setdefault("scheme", (ud_code(files[0]) or _long_name(files[0])) if found[1:] else None)
    return found


def _long_name(path: Path) -> str:
    name = path.name.partition(".")[0]
    return path.resolve().parent.name if name == "train" else name


def _fetch(name: str, args: argparse.Namespace) -> tuple[list[Path], dict[str, Any]]:
    from hf_mrl.corpora.building import CorpusOptions  # These load `datasets`, which files do not need.
    from hf_mrl.corpora.ud import stated_licence, ud_files

    locate = ud_files(name, args.release, CorpusOptions(data_dir=args.data_dir))
    if not (files := locate("train")):
        raise HfMrlError(f"{name} has no training file in {args.data_dir or f'UD {args.release}'}")
    return files, {"dev": next(iter(locate("dev")), None), "licence": stated_licence(files[0])}


def _read_with_lattices(args: argparse.Namespace) -> list[Treebank]:
    if args.pointer == "paper" and not args.lattices:
        raise HfMrlError("the paper's pointer needs --lattices")
    for option, files in (("--lattices", args.lattices), ("--tokens", args.tokens)):
        if len(files) not in (0, len(args.train)):
            raise HfMrlError(
                f"{option} needs one file for each of the {len(args.train)} of --train, in order"
            )
    if not args.dev and (args.dev_lattices or args.dev_tokens):
        raise HfMrlError("--dev-lattices and --dev-tokens need the gold that goes with them, as --dev")
    if args.dev and bool(args.lattices) != bool(args.dev_lattices):
        raise HfMrlError("with --dev, give both --lattices and --dev-lattices, or neither")
    files = zip_longest(args.train, args.lattices, args.tokens)
    train = [pair for each in files for pair in read_pairs(*each, args.encoding)]
    dev = read_pairs(args.dev, args.dev_lattices, args.dev_tokens, args.encoding) if args.dev else []
    return [Treebank.of_pairs(train, dev, files=args.train, **_about(args))]


def add_cats_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(design=("cats", "CatsDesign"), read_treebanks=_read_several)
    add = parser.add_argument
    help_text = "CoNLL-U, or entity labels as BIO or JSON lines; repeat the option for each further treebank"
    add("--train", action="append", **_FILES, help=help_text)
    add("--dev", action="extend", **_FILES, help="one for each treebank (default: a tenth of the first)")
    add(
        "--treebank",
        nargs="+",
        default=[],
        metavar="NAME",
        help="UD treebanks to download, such as fa_seraji",
    )
    add("--release", default="2.17", help="that of UD, for --treebank (default: %(default)s)")
    add("--data-dir", type=Path, metavar="DIR", help="a copy of UD, in place of the download")
    each: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    add("--scheme", **each, help="the annotation that each treebank follows (default: its file's name)")
    add("--weight", type=positive_float, **each, help="how often an epoch draws each treebank (default: 1)")
    _add_shared_options(parser, "CatsConfig", gold=None)
    add = _add_product_options(parser, "CATS")
    add("--labels", nargs="+", default=[], metavar="KEY", help="MISC keys to learn besides NER")
    add("--labelled", **_FILES, help="model-labelled CoNLL-U")
    add("--generated", **_FILES, help="made-up CoNLL-U, such as paradigms; no word list takes its words")
    add("--generated-scheme", metavar="NAME", help="the scheme of those files (default: the first)")
    add("--lemmas", type=Path, metavar="FILE", help="known lemmas: on each line one, a tab and its UPOS")
    add("--test", **_FILES, help="text that nothing may teach: CoNLL-U, entity labels, JSON or lines")
    add("--decoder", choices=("edit", "attention"), help="default: edit; attention is the paper's")
    add("--encoder", metavar="MODEL", help="a pretrained transformer as the context: a Hub id or a folder")
    add("--freeze-encoder", action="store_true", help="do not fine-tune it")
    add("--cache", type=Path, metavar="FILE", help="keep a frozen encoder's vectors here, to make them once")
    add("--analyser", type=_absolute_spec, **_ANALYSERS, help="hspell, or CoNLL-UL lexicons, as features")
    help_text = "how many letter strings get a vector, besides those of --from (default: 75000)"
    add("--most-strings", type=count, metavar="N", help=help_text)
    add("--muon", action="store_true", help="train --from with a new model's optimiser, for a long run")


def _add_ptrnet_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(design=("ptrnet", "PtrNetDesign"), read_treebanks=_read_with_lattices)
    _add_shared_options(parser, "PtrNetConfig", gold="gold: CoNLL-U, or one-path lattices")
    add = _add_product_options(parser, "PtrNetMD")
    add("--lattices", **_FILES, help="the lattices of each --train file")
    add("--tokens", **_FILES, help="for SPMRL, the tokens of each")
    add("--dev-lattices", type=Path, metavar="FILE", help="the lattices of --dev")
    add("--dev-tokens", type=Path, metavar="FILE", help="for SPMRL, the tokens of --dev")
    add("--pointer", choices=("open", "paper"), help="default: open, which is ours")
    add("--vectors", type=Path, metavar="FILE", help="frozen word vectors, as fastText's .vec or .bin file")
    add("--analyser", **_ANALYSERS, help="learn to use hspell or a lexicon on raw text")


def _add_paper_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(design=("paper_cats", "PaperCatsDesign"), read_treebanks=_read_conllu)
    _add_shared_options(parser, "PaperCatsConfig")
    add = parser.add_argument_group("the model").add_argument
    add("--system", choices=SYSTEMS, required=True)
    add("--label", metavar="KEY", help="for j-cats, js-cats and classifier: a MISC key to learn, not UPOS")
    add("--vectors", type=Path, metavar="FILE", help="for fasttext and rnn: fastText's .vec or .bin file")
    add("--encoder", metavar="MODEL", help="a Hub id or a folder (default: multilingual BERT)")
    add("--cache", type=Path, metavar="FILE", help="keep a frozen encoder's vectors here, for other runs too")


def _add_tagger_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(design=("tagger", "TokenTaggerDesign"), read_treebanks=_read_conllu)
    _add_shared_options(parser, "TokenTaggerConfig")
    add = parser.add_argument_group("the model").add_argument
    add("--decoder", choices=("multitag", "seqtag"), default="multitag", help="default: multitag")
    add("--vectors", type=Path, metavar="FILE", help="fastText's .vec or .bin file")


def _add_product_options(parser: argparse.ArgumentParser, name: str) -> Any:
    """Those that CATS and PtrNetMD share. It gives the function that adds more to their group."""
    add = parser.add_argument_group("the model and its data").add_argument
    add("--from", dest="base", metavar="MODEL", help=f"fine-tune this {name} model: a name, folder or Hub id")
    add("--no-augment", dest="augment", action="store_false", help="add no changed copies of the sentences")
    return add


def _add_shared_options(
    parser: argparse.ArgumentParser, config_class: str, gold: str | None = "CoNLL-U"
) -> None:
    add = parser.add_argument
    if gold:
        add("--train", type=Path, nargs="+", required=True, metavar="FILE", help=gold)
        add("--dev", type=Path, metavar="FILE", help="chooses the checkpoint (default: a tenth of --train)")
        add("--scheme", help="the annotation that it follows (default: the treebank's file name)")
    help_text = f"any field of {config_class}"
    settings: dict[str, Any] = {"action": "extend", "nargs": "+", "default": [], "metavar": "KEY=VALUE"}
    add("--config", type=config_setting, **settings, help=help_text)
    add_encoding_option(parser)
    add("--out", type=Path, required=True, metavar="DIR", help="the folder of the new model")
    add = parser.add_argument_group("the run").add_argument
    add("--epochs", type=positive_float, help="passes over the data (default: by its size)")
    add("--batch-size", type=positive_int, help="sentences a batch, on average (default: by the data)")
    add("--learning-rate", type=positive_float)
    add("--encoder-learning-rate", type=positive_float, help="that of a pretrained encoder (default: 4e-5)")
    add("--weight-decay", type=float)
    add("--minutes", type=positive_float, help="shorten the schedule to end within this time")
    add("--evaluations", type=positive_int, help="how often to score dev and save (default: 10)")
    add("--keep-last", action="store_true", help="save the last weights, and not those that are best on dev")
    add("--seed", type=int)
    add("--device", help="cpu, or a torch device such as cuda:1 or mps (default: a GPU if there is one)")
    add("--bf16", action=argparse.BooleanOptionalAction, help="mixed precision (default: where it pays)")
    add("--workers", type=int, help="processes that prepare batches (default: none)")
    add("--resume", action="store_true", help="go on from the last checkpoint in --out, or else in --push")
    add("--overwrite", action="store_true", help="replace the model or the unfinished run in --out")
    add("--push", metavar="ORG/NAME", help="upload each checkpoint and the model to this Hub repository")
    add("--public", action="store_true", help="make a new repository public; a model holds words of its data")
    add = parser.add_argument_group("what the model says of itself").add_argument
    add("--language", help="an ISO 639 code such as he (default: that of UD's file name, or of --from)")
    add("--name", help="default: that of --out")
    add("--licence", help="that of the weights, usually the treebank's; --from adds its own")


def _absolute_spec(text: str) -> str:
    """A saved teacher must find its lexicons from any folder."""
    return text if text == "hspell" else str(Path(text).resolve())


def count(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, not {text}")
    return int(text)


def positive_float(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"expected a number above 0, not {text}")
    return float(text)


def config_setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, such as context_size=256, not {text!r}")
    try:
        return key, json.loads(value)
    except json.JSONDecodeError:
        return key, value
