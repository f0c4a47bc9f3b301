"""`hf-mrl models`: what each shipped model is, and whether a company may use it."""

import argparse
from dataclasses import asdict
from typing import Any

from hf_mrl.checkpoints import ModelInfo
from hf_mrl.checkpoints.locating import model_info, shipped_models, short_names
from hf_mrl.cli.options import write_output
from hf_mrl.formats.jsonl import to_json

_ANSWERS = {True: "yes", False: "no", None: "unknown"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="names, folders or Hub ids (default: shipped)"
    )
    parser.add_argument("--json", action="store_true", help="one JSON object a line, with the whole hash")


def run(args: argparse.Namespace) -> None:
    short = {model_info(name): name for name in short_names()}
    infos = map(model_info, args.models or shipped_models())
    listed = list(infos if args.models else dict.fromkeys([*short, *infos]))
    records = [
        asdict(info) | {"commercial": info.commercial, "short_name": short.get(info)} for info in listed
    ]
    lines = map(to_json, records) if args.json else _table(listed, records)
    write_output((f"{line}\n" for line in lines), "-")


def _table(infos: list[ModelInfo], records: list[dict[str, Any]]) -> list[str]:
    rows = [list(records[0])]
    for info, record in zip(infos, records, strict=True):
        cells = record | {"content_hash": info.short_hash, "commercial": _ANSWERS[info.commercial]}
        cells |= {"fields": ",".join(info.fields), "schemes": ",".join(info.schemes)}
        rows.append([str(cell or "-") for cell in cells.values()])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
