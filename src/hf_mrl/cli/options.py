"""Options that several commands share, so that each is spelt and explained once."""

import argparse
import sys
from collections.abc import Iterable

from hf_mrl.errors import HfMrlError
from hf_mrl.formats.textfile import named_descriptor, write_atomically


def positive_int(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {value!r}")
    return int(value)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", required=True, help="a shipped name (see hf-mrl models), a folder or a Hub id"
    )
    parser.add_argument("--threads", type=positive_int, metavar="N", help="default: one for each core")
    parser.add_argument("--device", default="cpu", help="cpu (default), or a torch device such as cuda")


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="utf-8", help="of input without a byte-order mark (default: utf-8)"
    )


def add_output_file_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output-file",
        default="-",
        metavar="FILE",
        help="written whole or not at all (default: standard output)",
    )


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
