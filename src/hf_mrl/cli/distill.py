"""`hf-mrl distill`: teachers label raw text, and a student trains on that and on the treebank."""

import argparse
import re
from pathlib import Path

from hf_mrl.cli import train
from hf_mrl.cli.options import positive_int
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.textfile import uncompressed_name
from hf_mrl.inference.loading import load
from hf_mrl.training.labelling import RawText, label_text
from hf_mrl.training.treebank import stated_language


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the labelling").add_argument
    add("--teacher", nargs="+", required=True, metavar="MODEL", help="several take turns")
    add("--text", type=Path, nargs="+", required=True, metavar="FILE", help="raw text, one paragraph a line")
    add("--teacher-scheme", metavar="NAME", help="the scheme in which they answer (default: their first)")
    add(
        "--novelty",
        type=positive_int,
        default=RawText.novelty,
        metavar="N",
        help="use a sentence only if it has a word seen under N times so far (default: %(default)s)",
    )
    add("--labelled-dir", type=Path, metavar="DIR", help="where the labels are kept (default: OUT-labelled)")
    add("--label-only", action="store_true", help="stop before training; `train cats --labelled` goes on")
    train.add_cats_options(parser)


def run(args: argparse.Namespace) -> None:
    treebanks = train.list_treebanks(args)
    if not (devs := [about["dev"] for _, about in treebanks if about["dev"]]):
        raise HfMrlError("distill needs --dev: sentences held out of --train are known to the teacher")
    given = [path for files, _ in treebanks for path in files]
    beside = (each for path in (*devs, *given) for each in _held_out_beside(path) if each not in given)
    held_out = list(dict.fromkeys([*devs, *args.test, *beside]))
    text = RawText(paths=args.text, held_out=held_out, novelty=args.novelty, encoding=args.encoding)
    folder = args.labelled_dir or Path(f"{args.out.resolve()}-labelled")
    _label(args, text, folder, stated_language(args.language, given))
    if not args.label_only:
        train.run(args)


def _held_out_beside(path: Path) -> list[Path]:
    """The files of its folder and its format that are named as dev or test sets."""
    kind = Path(uncompressed_name(path.name)).suffix
    named = (each for each in sorted(path.parent.iterdir()) if re.match(r"(?!\.).*(dev|test)", each.name))
    return [each for each in named if each.is_file() and Path(uncompressed_name(each.name)).suffix == kind]


def _label(args: argparse.Namespace, text: RawText, folder: Path, language: str | None) -> None:
    """Add the teachers' labels to `args`, and their language if nothing else states one."""
    import torch

    from hf_mrl.training.settings import RunSettings, check_output, choose_device

    if not args.label_only:
        check_output(train.from_options(RunSettings, args), has_tokenizer=bool(args.encoder))
    device = choose_device(args.device)
    teachers = [load(name, device=str(device), scheme=args.teacher_scheme) for name in args.teacher]
    if not args.base:
        args.language = language or teachers[0].info.language
    for teacher in teachers:
        teacher.threads = 1  # Autocast holds in this thread only, and torch spreads the work itself.
    with torch.autocast(device.type, dtype=torch.bfloat16, enabled=bool(args.bf16)):
        args.labelled = [*args.labelled, *label_text(teachers, text, folder)]
