"""Options that several commands share, so that each is spelt and explained once."""

import argparse
import sys
from collections.abc import Iterable

from hf_mrl.documents import Part
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.textfile import named_descriptor, write_atomically
from hf_mrl.formats.writers import WRITERS
from hf_mrl.inference.analyzer import rare_collections
from hf_mrl.models.predictions import MAX_N_BEST


def positive_int(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {value!r}")
    return int(value)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Those of the commands that run a model and write documents."""
    add = parser.add_argument
    add("--model", required=True, help="a shipped name (see hf-mrl models), a folder or a Hub id")
    add("--threads", type=positive_int, metavar="N", help="default: one for each core")
    add("--device", default="cpu", help="cpu (default), or a torch device such as cuda")
    add("--n-best", type=positive_int, metavar="N", help=f"rank N analyses a token, {MAX_N_BEST} at most")
    add("--placeholder-tree", action="store_true", help="in conllu, hang each sentence on its first word")


def add_text_input_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", default=["-"], metavar="PATH", help="files or folders (default: standard input)")
    add("--text-field", metavar="NAME", help="the field or column that holds the text (default: text)")


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="utf-8", help="of input without a byte-order mark (default: utf-8)"
    )


def add_file_options(parser: argparse.ArgumentParser) -> None:
    add_encoding_option(parser)
    meaning = "written whole or not at all (default: standard output)"
    parser.add_argument("--output-file", default="-", metavar="FILE", help=meaning)


def check_needs(args: argparse.Namespace, **needs: str) -> None:
    """An option that would have no effect is a misunderstanding, and is not passed over in silence.

    Each keyword is an option, and its value what that needs: "--gold", or "--output jsonl or html".
    """
    for name, need in needs.items():
        other, _, values = need.partition(" ")
        given, found = getattr(args, name), getattr(args, other.removeprefix("--"))
        if (
            given is not None
            and given is not False
            and not (found in values.split(" or ") if values else found)
        ):
            raise HfMrlError(f"--{name.replace('_', '-')} needs {need}")


def write_documents(parts: Iterable[Part], args: argparse.Namespace) -> None:
    writer = WRITERS[args.output]
    chosen = {name: getattr(args, name) for name in writer.options}
    with rare_collections():
        write_output(writer.format(parts, **chosen), args.output_file)


def write_output(pieces: Iterable[str], path: str) -> None:
    """On standard output each piece goes out at once, since a reader may be waiting for it."""
    is_stdout = path == "-" or named_descriptor(path) == 1
    if is_stdout and sys.__stdout__ is None:
        raise HfMrlError("standard output is closed, so the results have nowhere to go")
    with write_atomically(path) as file:
        for piece in pieces:
            file.write(piece)
            if is_stdout:
                file.flush()
